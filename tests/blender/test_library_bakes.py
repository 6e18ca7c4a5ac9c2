"""Agents move with their library, as Blender plays them."""

from itertools import combinations

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import add, add_people, places, plane, poses, rigs, square
from blender.edited_scenes import add_edit, bake, only, update, without
from blender.instanced_scenes import bake_as, drawn
from blender.made_characters import full_person
from blender.made_libraries import (
    act_of,
    bent_walk,
    folder_of,
    import_library,
    matched,
    motion_of,
    takes_played,
)
from blender.made_recordings import add_character, footing, skins

from crowd_addon.blender.characters.mannequin import library_files
from crowd_addon.blender.characters.mannequin.library import built_in_walks
from crowd_addon.blender.characters.mannequin.manners import WALKERS

STOOPED = {"spine": (0, 22, 0)}


@pytest.fixture(scope="module")
def moves(tmp_path_factory):
    return folder_of(tmp_path_factory.mktemp("moves"))


def errand(scene):
    """One who stands, sets off, turns right, turns round and stops."""
    people = square(count=1, frames=430)
    people.speed, people.speed_spread, people.spawn_area.scale = 1.2, 0, (0.02, 0.02, 1)
    people.placement.face = people.goals[0].target
    people.goals[0].target.location, people.goals[0].start_frame = (-2, 0, 0), 40
    for place in ((-2, -5, 0), (-2, -1, 0)):
        people.goals.add().target = add("Point", None, place)
    return people


def leans(frames=range(40, 70, 3)):
    """By agent, the mean degrees from upright of the line from its hips to its head."""
    angles = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        bones = [rig.pose.bones for rig in rigs().values()]
        angles.append([(x["head"].head - x["hips"].head).angle((0, 0, 1)) for x in bones])
    return np.degrees(np.mean(angles, axis=0))


def roughness(frames):
    """The largest change of a joint's velocity between two frames, in m/s."""
    joints = np.array([poses(frame)[0] for frame in frames])
    return np.linalg.norm(np.diff(joints, 2, axis=0), axis=2).max() * 24


def test_an_agent_plays_the_start_turns_and_stop_of_its_library(scene, moves):
    errand(scene)
    library = import_library(moves)
    bpy.ops.crowd.bake()
    assert takes_played(rigs()[0], library) >= {"b", "c", "d"}
    assert any("Mirrored" in x.action.name and " c (" in x.action.name for x in matched(rigs()[0]))
    feet = footing(skins(rigs()[0], range(1, 431)))
    assert feet.skate < 0.02
    assert -0.006 < feet.lowest <= feet.highest < 0.01


@pytest.mark.parametrize("takes", ["abcdefg", "a", "c", "e", "g"])
def test_a_library_changes_no_path_and_adds_no_pop_however_thin(scene, moves, takes):
    people, frames = errand(scene), range(1, 431)
    people.library = "OWN_CLIPS"
    bpy.ops.crowd.bake()
    path, rough = [places(frame) for frame in frames[::40]], roughness(frames)
    assert not matched(rigs()[0])
    for row in import_library(moves).clips:
        row.weight = row.name in takes
    people.library = "AUTO"
    bpy.ops.crowd.bake()
    np.testing.assert_allclose([places(frame) for frame in frames[::40]], path, atol=1e-5)
    assert roughness(frames) < 1.25 * rough
    assert footing(skins(rigs()[0], frames)).skate < 0.02


def test_tags_and_weights_decide_what_plays(scene, tmp_path):
    square(count=4, frames=72)
    library = import_library(folder_of(tmp_path, {"a": bent_walk(), "b": bent_walk(**STOOPED)}))
    upright, stooped = library.clips
    stooped.tag = "OTHER"
    bpy.ops.crowd.bake()
    assert leans().max() < 10
    stooped.tag, upright.weight = "WALK", 0
    bpy.ops.crowd.bake()
    assert leans().min() > 15


def test_each_agent_keeps_to_one_actor(scene, tmp_path):
    square(count=10, frames=120)
    folder_of(tmp_path, {"a": bent_walk(), "b": motion_of(" Stroll")})
    library = import_library(folder_of(tmp_path, {"c": bent_walk(**STOOPED)}, size=1.1))
    bpy.ops.crowd.bake()
    early, late = leans() > 13, leans(range(90, 120, 3)) > 13
    assert 0 < early.sum() < 10
    assert (early == late).all()
    for rig, stoops in zip(rigs().values(), early, strict=True):
        assert takes_played(rig, library) <= ({"c"} if stoops else {"a", "b"})


def test_each_population_picks_its_library(scene, tmp_path):
    square(count=1, frames=72)
    for y in (-7, -4, 5):
        add_people(1, (-7, y, 0), (8, y, 0))
    import_library(folder_of(tmp_path / "Old", {"a": bent_walk(**STOOPED)}))
    import_library(folder_of(tmp_path / "Young", {"a": bent_walk()}))
    for index, name in enumerate(("Young", "BUILT_IN", "OWN_CLIPS"), 1):
        scene.crowd.populations[index].library = name
    bpy.ops.crowd.bake()
    assert (leans() > 15).tolist() == [True, False, False, False]
    assert [bool(matched(rig)) for rig in rigs().values()] == [True, True, True, False]


def test_a_characters_own_clips_play_until_a_library_is_imported(scene, tmp_path):
    square(count=2, frames=72)
    add_character(scene, full_person()[0])
    bpy.ops.crowd.bake()
    assert not any(matched(rig) for rig in rigs().values())
    import_library(folder_of(tmp_path, {"a": bent_walk(**STOOPED)}))
    bpy.ops.crowd.bake()
    assert leans().min() > 15


def test_agents_share_the_actions_of_their_strips(scene, tmp_path):
    square(count=6, frames=96)
    import_library(folder_of(tmp_path, {"a": bent_walk()}))
    bpy.ops.crowd.bake()
    strips = [strip for rig in rigs().values() for strip in matched(rig)]
    assert len(strips) >= 6
    assert len({strip.action for strip in strips}) <= 2  # the take and its mirror image


def test_a_take_that_is_no_locomotion_plays_by_name(scene, tmp_path):
    people = square(count=1, frames=72)
    people.goals.clear()
    import_library(folder_of(tmp_path, {"Hooray": act_of("cheer")}))

    def highest_hand():
        bpy.ops.crowd.bake()
        scene.frame_set(50)
        return max(rigs()[0].pose.bones[f"hand.{side}"].head.z for side in "LR")

    assert highest_hand() < 1.2
    add_edit("CLIP", 0, clip="hooray", start_frame=10, end_frame=70)
    assert highest_hand() > 1.5


def test_instances_walk_as_the_library_does(scene, tmp_path):
    square(count=3, frames=72).variety.height_spread = 0
    scene.crowd.instances.viewport.level = "LOW"

    def heads_ahead():
        bake_as("INSTANCES")
        pieces = [own[0] for own in drawn(60).values()]
        return np.array([x.points[x.points[:, 2].argmax(), 0] - x.matrix[0, 3] for x in pieces])

    assert heads_ahead().max() < 0.2
    import_library(folder_of(tmp_path, {"a": bent_walk(spine=(0, 26, 0))}))
    assert heads_ahead().min() > 0.24


def test_an_edit_leaves_the_others_matches_alone_and_a_frozen_agent_keeps_its_own(scene, moves):
    people = square(count=3)
    import_library(moves)
    before = bake()
    add_edit("MOVE", 1, offset=(0, 4, 0))
    np.testing.assert_equal(without(update(), [1]), without(before, [1]))
    assert bpy.ops.crowd.freeze_agents(agent_id=0) == {"FINISHED"}
    people.speed, people.library = 0.8, "BUILT_IN"
    np.testing.assert_allclose(only(bake(), [0])[0]["points"], before[0]["points"], atol=2e-3)


def test_a_frozen_agent_keeps_its_built_in_walk_when_the_cast_or_the_library_changes(scene, moves):
    people = square(count=3)
    before = bake()
    assert bpy.ops.crowd.freeze_population() == {"FINISHED"}
    import_library(moves)
    people.count = 4
    for agent, own in only(bake(), before).items():
        np.testing.assert_allclose(own["points"], before[agent]["points"], atol=2e-3)


def test_an_actor_with_no_steady_walk_is_nobodys_manner(scene, tmp_path):
    square(count=8, frames=72)
    folder_of(tmp_path, {"a": bent_walk(**STOOPED)})
    import_library(folder_of(tmp_path, {"b": motion_of("Step Up")}, size=1.1))
    bpy.ops.crowd.bake()
    assert leans().min() > 15


def test_the_built_in_library_has_many_walks(scene):
    people = square(count=40, frames=30)
    people.spawn_area = plane("Wide", (6, 18), (-6, 0, 0))
    bpy.ops.crowd.bake()
    actions = [" ".join(x.action.name for x in matched(rig)) for rig in rigs().values()]
    walkers = [{x.name for x in WALKERS if x.name in names} for names in actions]
    assert max(map(len, walkers)) == 1
    assert len(set().union(*walkers)) >= 8


def test_built_in_idles_move_the_feet_and_neither_loop_nor_go_in_unison(scene):
    square(count=3, frames=720).goals.clear()
    bpy.ops.crowd.bake()
    frames, agents = range(1, 721, 4), []
    for rig in rigs().values():
        joints = []
        for frame in frames:
            scene.frame_set(frame)
            joints.append([bone.tail[:] for bone in rig.pose.bones])
        agents.append(joints := np.array(joints))
        gaps = [np.std(joints[lag:] - joints[:-lag]) for lag in range(9, 120)]
        assert min(gaps) > 0.3 * np.median(gaps)
        feet = [rig.pose.bones.find(f"foot.{side}") for side in "LR"]
        assert np.ptp(joints[:, feet], axis=0).max() > 0.03
    assert all(np.std(one - other) > 0.004 for one, other in combinations(agents, 2))


def test_the_built_in_walks_are_kept_on_disk_and_made_anew_if_damaged(tmp_path, monkeypatch):
    cuts, made = built_in_walks(3), []
    monkeypatch.setattr(library_files, "cache_folder", lambda *_: tmp_path)

    def kept():
        return library_files.kept_cuts("x", cuts[0].clip.body, lambda: made.append(1) or list(cuts))

    kept()
    for read, cut in zip(kept(), cuts, strict=True):
        assert (read.tag, read.clip.name, read.clip.is_loop) == (
            cut.tag,
            cut.clip.name,
            cut.clip.is_loop,
        )
        for field in ("poses", "place", "heading", "contact"):
            np.testing.assert_array_equal(getattr(read.clip, field), getattr(cut.clip, field))
    assert len(made) == 1
    (file,) = tmp_path.glob("*.npz")
    file.write_bytes(file.read_bytes()[:-999])
    assert len(kept()) == len(cuts) and len(made) == 2
