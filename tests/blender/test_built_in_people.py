"""The built-in people differ, share their data, and work with all else that a crowd does."""

import bpy
import numpy as np
import pytest
from blender import acted_scenes
from blender.crowd_scenes import census, places, plane, rigs, square
from blender.edited_scenes import add_edit, bake, only, update, without
from blender.instanced_scenes import bake_as, drawn
from blender.made_characters import full_person
from blender.made_recordings import add_character, footing, skins
from blender.seated_scenes import audience, stand

from crowd_addon.blender.characters.people.casting import Mix, people_of, prop_draws
from crowd_addon.blender.characters.people.person import Demographic, Dress, person_of
from crowd_addon.blender.characters.people.surface import surface_of


def people(count=4, frames=48, wardrobe="CASUAL", **mix):
    population = square(count=count, frames=frames)
    population.built_in.wardrobe = wardrobe
    if count > 6:
        population.spawn_area = plane("Wide", (8, 18), (-5, 0, 0))
    for name, value in mix.items():
        setattr(population.built_in, name, value)
    return population


def bodies():
    return [next(x for x in rig.children if "Body" in x.name) for rig in rigs().values()]


def heights():
    return np.array([skins(rig, [1])[..., 2].max() for rig in rigs().values()])


@pytest.mark.parametrize("dress", Dress)
def test_every_person_is_a_sound_skin_of_a_persons_size(dress):
    for who in Demographic:
        for person in people_of(Mix(dress, 0.5, 0.2, 0.4, 14), who):
            surface = surface_of(person.number, "")
            assert person_of(person.number) == person
            low, high = surface.positions.min(axis=0), surface.positions.max(axis=0)
            assert low[2] == 0
            assert 1.73 < high[2] < 1.84
            assert np.abs([low[1], high[1]]).max() < 0.28
            assert surface.weights.min() > -1e-9
            np.testing.assert_allclose(surface.weights.sum(axis=1), 1)


def test_a_crowd_has_many_bodies_which_agents_share_and_neighbors_do_not(scene):
    population = people(60, frames=2)
    population.built_in.count, population.companions = 24, 0
    scene.crowd.pose_pass = "OFF"
    bpy.ops.crowd.bake()
    meshes, at = [body.data for body in bodies()], places(1)
    assert 16 <= len(set(meshes)) <= 26
    assert len({rig.data for rig in rigs().values()}) == 1
    nearest = (np.linalg.norm(at[:, None] - at, axis=2) + 99 * np.eye(len(at))).argmin(axis=1)
    assert not any(mesh == meshes[other] for mesh, other in zip(meshes, nearest, strict=True))


def test_the_sliders_set_the_mix(scene):
    population, scene.crowd.pose_pass = people(8, frames=2, women=0, older=0), "OFF"
    population.variety.height_spread = 0
    bpy.ops.crowd.bake()
    assert heights().min() > 1.7
    assert all(" Man " in body.data.name for body in bodies())
    population.built_in.women = population.built_in.older = 1
    bpy.ops.crowd.bake()
    assert heights().max() < 1.65
    assert all("Older Woman" in body.data.name for body in bodies())


def test_clothes_and_builds_change_no_path(scene):
    population, scene.crowd.pose_pass = people(6, wardrobe="SUMMER"), "OFF"

    def roots():
        """Return the keyed places, without the delta that keeps each one's shoes over the floor."""
        scene.frame_set(48)
        return [tuple(rig.location) for rig in rigs().values()]

    bpy.ops.crowd.bake()
    before, sizes = roots(), [len(body.data.vertices) for body in bodies()]
    population.built_in.wardrobe, population.built_in.heavy = "WINTER", 0.9
    bpy.ops.crowd.bake()
    assert roots() == before
    assert [len(body.data.vertices) for body in bodies()] != sizes


def test_older_people_have_their_own_walks_and_all_keep_their_feet_planted():
    people(3, older=1)
    bpy.ops.crowd.bake()
    for rig in rigs().values():
        played = {x.action.name for track in rig.animation_data.nla_tracks for x in track.strips}
        assert any(walk in name for name in played for walk in ("Stooped", "Ambling", "Reserved"))
        feet = footing(skins(rig, range(1, 49)))
        assert feet.skate < 0.02
        assert -0.005 < feet.lowest <= feet.highest < 0.01


def test_an_instance_is_the_same_person_as_its_rig(scene):
    people(5, frames=8)
    scene.crowd.pose_pass, scene.crowd.instances.viewport.level = "OFF", "FULL"
    bake_as("RIGS")
    skin = {agent: skins(rig, [1])[0] for agent, rig in rigs().items()}
    tops = [body.material_slots[0].material.diffuse_color[:] for body in bodies()]
    bake_as("INSTANCES")
    for (agent, (piece,)), top in zip(drawn(1).items(), tops, strict=True):
        assert np.abs(piece.points - skin[agent]).max() < 0.04
        np.testing.assert_allclose(piece.attributes["crowd_color_top"], top, atol=1e-4)


def test_they_mix_with_a_users_rig(scene):
    population, scene.crowd.pose_pass = people(12, frames=2), "OFF"
    add_character(scene, full_person()[0])
    bpy.ops.crowd.bake()
    assert len({body.data for body in bodies()}) == 1
    population.built_in.share = 1
    bpy.ops.crowd.bake()
    assert 3 <= sum(body.data.name.startswith("Crowd") for body in bodies()) <= 9


@pytest.mark.parametrize("mode", ["RIGS", "INSTANCES"])
def test_an_edit_changes_one_person_and_a_frozen_one_stays_who_they_were(scene, mode):
    population, scene.crowd.bake_mode = people(3), mode
    scene.crowd.instances.viewport.level = "LOW"
    before = bake()
    add_edit("LOOK", 1, variant=2)
    after = update()
    np.testing.assert_equal(without(after, [1]), without(before, [1]))
    assert after[1]["colors"] != before[1]["colors"]
    bpy.ops.crowd.freeze_agents(agent_id=0)
    population.built_in.wardrobe, population.built_in.women = "WINTER", 1
    (frozen,) = only(bake(), [0]).values()
    assert frozen["colors"] == before[0]["colors"]
    np.testing.assert_allclose(frozen["points"], before[0]["points"], atol=0.02)


def test_frozen_people_stay_who_they_are_when_a_character_is_added(scene):
    population, scene.crowd.pose_pass = people(5, frames=2, share=1), "OFF"
    bpy.ops.crowd.bake()
    before = heights()
    bpy.ops.crowd.freeze_population()
    add_character(scene, full_person()[0])
    assert population.characters
    bpy.ops.crowd.bake()
    np.testing.assert_allclose(heights(), before, atol=1e-3)


def test_props_keep_their_shares_among_few_people():
    mix = Mix(Dress.CASUAL, 0.3, 0.15, 0.25, 32)
    adults = {x: draw for x, draw in prop_draws(mix).items() if x.who.age != "child"}
    shares = np.array([mix.share_of(x.who) / sum(y.who == x.who for y in adults) for x in adults])
    for limit in (0.09, 0.14, 0.3, 0.62):
        dealt = shares[np.array(list(adults.values())) < limit].sum() / shares.sum()
        assert dealt == pytest.approx(limit, abs=0.02)


def test_a_woman_and_a_man_shake_hands():
    first, second = acted_scenes.stage(2)
    for population, women in ((first, 1), (second, 0)):
        population.built_in.wardrobe, population.built_in.women = "OFFICE", women
    assert acted_scenes.handshake_gaps(acted_scenes.bake_friends())[0] < 0.015


def test_spectators_of_all_ages_rest_on_their_seats():
    audience(stand(1, 9), frames=2).built_in.wardrobe = "SUMMER"
    bake_as("RIGS")
    assert np.ptp([rig.scale.z for rig in rigs().values()]) > 0.2
    for rig in rigs().values():
        (skin,) = skins(rig, [1])
        assert 2.38 < skin[skin[:, 0] < -0.01, 2].min() < 2.475  # a skirt hangs into the seat
        assert skin[:, 2].min() > 1.975


def test_a_child_is_small_and_walks_with_an_adult(scene):
    population, scene.crowd.pose_pass = people(24, frames=72), "OFF"
    population.companions = population.families = 1
    population.couples = 0
    bpy.ops.crowd.bake()
    is_child, at = heights() < 1.4, places(72)
    assert 6 <= is_child.sum() <= 16
    assert np.linalg.norm(at[is_child, None] - at[~is_child], axis=2).min(axis=1).max() < 1.6


def test_clear_leaves_nothing_of_them():
    people(4, frames=2)
    bpy.ops.crowd.add_everyday_props()
    before = census()
    for mode in ("RIGS", "INSTANCES"):
        bake_as(mode)
    bpy.ops.crowd.clear()
    assert census() == before
