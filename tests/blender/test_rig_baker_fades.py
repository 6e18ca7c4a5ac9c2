"""Feet stay on the ground in a blend of two clips, and in place in an uneven one."""

import numpy as np
import pytest
from blender.made_characters import TRUTH, action_of, full_person, person
from blender.made_recordings import add_character, bake, first_performer, footing, skins, walking


@pytest.mark.parametrize("own", [False, True])
@pytest.mark.parametrize(("move", "run"), [(0.25, 0), (0.5, 0), (0.75, 0), (1, 0.5)])
def test_feet_neither_sink_nor_hover_in_a_fade(scene, own, move, run):
    performer = TRUTH
    if own:
        scene.unit_settings.scale_length = 0.01
        add_character(scene, full_person()[0]).height = 1.75
        performer = first_performer(scene)
    weights = {"move_weight": np.full((30, 1), move), "run_weight": np.full((30, 1), run)}
    rig = bake(scene, performer, walking(performer.motion, 1, 30, **weights))[0]
    feet = footing(skins(rig, range(1, 31)) * scene.unit_settings.scale_length)
    assert feet.lowest > -0.012
    assert run or feet.highest < 0.012
    assert rig.location.z == 0


def test_a_walk_whose_feet_move_unevenly_does_not_skate(scene):
    def uneven(poses):
        samples = np.arange(len(poses))
        turn = 4 * np.pi / samples[-1]
        warped = samples + 0.18 * np.sin(samples * turn) / turn
        return np.apply_along_axis(lambda values: np.interp(warped, samples, values), 0, poses)

    rig, _ = person()
    action_of("Walk", "walk", uneven)
    add_character(scene, rig)
    assert footing(skins(bake(scene, first_performer(scene))[0], range(1, 49))).skate < 0.04
