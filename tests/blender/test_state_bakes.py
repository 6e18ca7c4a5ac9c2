"""A change of state changes the gait, as Blender plays it."""

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import add, poses, read, rigs, square
from blender.edited_scenes import add_edit, bake, only, update
from blender.instanced_scenes import bake_as, drawn
from blender.made_libraries import bent_walk, folder_of, import_library
from blender.made_recordings import footing, skins

from crowd_addon.blender.extract.fingerprint import scene_fingerprint
from crowd_addon.blender.properties.rows import add_row


@pytest.fixture
def people(scene, tmp_path):
    """Two who stoop from frame 40 to frame 100."""
    people = square(count=2, frames=144)
    people.variety.height_spread = people.variety.gesture_rate = 0
    library = import_library(folder_of(tmp_path, {"a": bent_walk(spine=(0, 30, 0))}))
    people.library = "BUILT_IN"
    add_row(people.states, name="human")
    add_row(people.states, name="zombie", speed=0.8, library=library.name)
    add_row(people.rules, when="FRAME", frame=40, then="STATE", state="zombie")
    add_row(people.rules, when="STATE", when_state="zombie", then="STATE", state="human", delay=2.5)
    return people


def lean(frame):
    bpy.context.scene.frame_set(frame)
    bones = rigs()[0].pose.bones
    return np.degrees((bones["head"].head - bones["hips"].head).angle((0, 0, 1)))


@pytest.mark.parametrize("pose_pass", ["ALL", "OFF"])
def test_a_rig_blends_into_the_library_of_its_state_and_back(scene, people, pose_pass):
    scene.crowd.pose_pass = pose_pass
    bake_as("RIGS")
    leans = np.array([lean(frame) for frame in range(1, 145)])
    assert max(leans[20:39].max(), leans[120:].max()) < 13 < 20 < leans[58:98].min()
    assert np.abs(np.diff(leans[20:])).max() < 4
    joints = np.array([poses(frame)[0] for frame in range(20, 144)])
    assert np.linalg.norm(np.diff(joints, axis=0), axis=2).max() < 0.25
    if pose_pass == "ALL":
        assert footing(skins(rigs()[0], range(30, 130))).skate < 0.03


def test_an_instance_does_too(scene, people):
    scene.crowd.instances.viewport.level = "LOW"
    bake_as("INSTANCES")

    def head_ahead(frame):
        piece = drawn(frame)[0][0]
        return piece.points[piece.points[:, 2].argmax(), 0] - piece.matrix[0, 3]

    before, between, during, after = map(head_ahead, (35, 47, 80, 135))
    assert max(before, after) + 0.15 < during
    assert before + 0.04 < between < during - 0.04


def test_the_change_goes_along_with_edits_and_stays_when_frozen(scene, people):
    before = bake()
    add_edit("RETIME", 0, delay=24)
    update()
    assert lean(60) < 13 < 20 < lean(115)
    scene.crowd.edits.clear()
    update()
    assert bpy.ops.crowd.freeze_agents(agent_id=0) == {"FINISHED"}
    people.rules.clear()
    np.testing.assert_allclose(only(bake(), [0])[0]["points"], before[0]["points"], atol=2e-3)
    assert lean(80) > 20


def test_the_panels_settings_reach_the_scenario_and_outdate_the_bake(scene, people):
    near = {"when": "NEAR", "distance": 3, "other_state": "zombie", "in_state": "human"}
    add_row(people.rules, behavior="PLAY", clip="wave", **near).near.population = people.name
    people.active_rule = 2
    bpy.ops.crowd.add_rule_clip()
    people.rules[2].clips[1].clip = "clap"
    bpy.ops.crowd.duplicate_rule()
    rule = read().populations[0].rules[3]
    assert (rule.when, rule.subject, rule.distance) == ("near", people.name, 3)
    assert (rule.other_state, rule.in_state) == ("zombie", "human")
    assert [x.clip for x in rule.clips] == ["wave", "clap"]
    prints = {scene_fingerprint(scene)}
    for owner, name, value in (
        (people.rules[3].clips[0], "weight", 2),
        (people.states[1], "speed", 2),
        (people.states[1], "library", "OWN_CLIPS"),
    ):
        setattr(owner, name, value)
        prints.add(scene_fingerprint(scene))
    assert len(prints) == 4


def test_an_agent_with_goals_of_its_own_keeps_its_states_and_their_pace(scene, people):
    people.rules.remove(1)
    bake()
    add_edit("GOALS", 0, start_frame=10).goals.add().target = add("Aside", None, (0, 9, 0))
    update()
    way = poses(120)[0][0] - poses(96)[0][0]
    assert way[1] > 0.3 and np.linalg.norm(way) < 1 and lean(110) > 20
