import numpy as np
import pytest

from crowd_addon.blender.characters.mannequin import mannequin_clip, mannequin_performer
from crowd_addon.blender.characters.mannequin.gaits import JOG, WALK
from crowd_addon.blender.characters.mannequin.repertoire import CLIPS
from crowd_addon.core.pose.figure import Figure

BODY = mannequin_performer()
SPEEDS = {
    "walk": WALK.speed,
    "tired walk": WALK.speed * WALK.seconds / CLIPS["tired walk"][1],  # the walk's stride
    "jog": JOG.speed,
    "run": BODY.motion.run_speed,
}


def joints(name):
    figure = Figure(BODY.skeleton, mannequin_clip(name).poses)
    return np.stack([figure.head(bone) for bone in range(len(BODY.bones))], axis=1)


@pytest.mark.parametrize("name", CLIPS)
def test_soles_rest_on_the_ground_without_slipping(name):
    clip = mannequin_clip(name)
    figure = Figure(BODY.skeleton, clip.poses)
    for leg in BODY.anatomy.legs:
        sole = figure.skin(leg.sole, leg.sole_bones, leg.sole_weights)
        assert sole[..., 2].min() == pytest.approx(0, abs=0.004)
        down = np.maximum(sole[1:, :, 2], sole[:-1, :, 2]) < 0.002
        speed = np.diff(sole[..., 0], axis=0) * (len(sole) - 1) / clip.seconds
        assert np.abs(speed[down] + SPEEDS.get(name, 0)).mean() < 0.03


def test_sitting_down_and_standing_up_join_the_idle_and_the_seat():
    standing, seated = joints("idle")[0], joints("sit")[0]
    assert joints("sit down")[[0, -1]] == pytest.approx(np.array([standing, seated]), abs=0.003)
    assert joints("stand up")[[0, -1]] == pytest.approx(np.array([seated, standing]), abs=0.003)
    assert seated[BODY.bones.index("thigh.L")] == pytest.approx((-0.36, 0.09, 0.53), abs=0.02)
