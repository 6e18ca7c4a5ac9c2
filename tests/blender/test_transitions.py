"""Clips are entered and left where their poses are most alike, as Blender plays them."""

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import rigs, square
from blender.made_characters import TRUTH, action_of, person
from blender.made_recordings import add_character, go_to
from blender.test_pose_layer import heads
from blender.test_styles import gesture

from crowd_addon.blender.session.store import store
from crowd_addon.core.animation import cadence, gestures, layers
from crowd_addon.core.animation.skeleton import ROTATION
from crowd_addon.core.maths.rotations import multiply, quaternion_of

JOINTS = ("hand.L", "hand.R", "forearm.L", "forearm.R", "foot.L", "foot.R", "shin.L", "shin.R")


def swung(poses, angles):
    for side, sign in (("L", 1), ("R", -1)):
        arm = TRUTH.bones.index(f"upper_arm.{side}")
        turn = quaternion_of(np.outer(sign * angles, [1, 0, 0]))
        poses[:, arm, ROTATION] = multiply(poses[:, arm, ROTATION], turn)
    return poses


def restless(poses):
    return swung(poses, 0.6 * np.sin(np.linspace(0, 2 * np.pi, len(poses))))


def gap_in_fades(track, frames):
    """How far joints are from where they would be without the track, while it fades."""
    gaps = []
    for rig in rigs().values():
        own = rig.animation_data.nla_tracks[track]
        for strip in own.strips:
            curve = strip.fcurves.find("influence")
            within = [f for f in frames if strip.frame_start <= f <= strip.frame_end]
            for frame in (f for f in within if 0.3 < curve.evaluate(f) < 0.7):
                own.mute = False
                blend = heads(rig, JOINTS, [frame])
                own.mute = True
                gap = np.linalg.norm(blend - heads(rig, JOINTS, [frame]), axis=2).mean()
                gaps.append(gap / curve.evaluate(frame))
    assert len(gaps) > 10
    return np.mean(gaps)


@pytest.mark.parametrize("kind", ["start", "stop", "gesture"])
def test_poses_are_nearer_across_a_blend_than_by_chance(scene, monkeypatch, kind):
    rig, _ = person(walk="Walk")
    action_of("Idle", "idle", restless)
    people = square(count=10, frames=130)
    add_character(scene, rig)
    people.spawn_area.scale.y = 4
    if kind == "stop":
        people.goals[0].target.location.x, people.goals[0].radius = -2, 0.5
        people.spawn_area.scale.y, people.radius = 1, 0.06  # so small that they stop abruptly
    if kind == "gesture":
        gesture(people, "ACTION").action = action_of("Fidget", "idle", restless, seconds=1.7)
    module = {"start": cadence, "stop": layers, "gesture": gestures}[kind]
    track = "Gesture Fidget" if kind == "gesture" else "Walk"
    frames = range(1, 20) if kind == "start" else range(30, 131)
    bpy.ops.crowd.bake()
    chosen = gap_in_fades(track, frames)
    rng = np.random.default_rng(0)
    monkeypatch.setattr(module, "among_nearest", lambda ways, *_: rng.integers(len(ways)))
    store.clear()  # or the bake would see no change
    bpy.ops.crowd.bake()
    chance = gap_in_fades(track, frames)
    assert chosen < 0.9 * chance


def test_those_who_set_off_from_the_same_pose_do_not_march_in_step(scene):
    rig, _ = person(walk="Walk")
    action_of("Idle", "walk", lambda poses: poses[[12, 12]])
    people = square(count=24, frames=72)
    add_character(scene, rig).idle_action = bpy.data.actions["Idle"]
    people.spawn_area.scale.y, people.speed_spread, people.variety.height_spread = 6, 0, 0
    people.goals[0].radius = 8
    bpy.ops.crowd.bake()
    go_to(72)
    strips = [agent.animation_data.nla_tracks["Walk"].strips[-1] for agent in rigs().values()]
    phases = [s.fcurves.find("strip_time").evaluate(72) / s.action_frame_end for s in strips]
    assert abs(np.exp(2j * np.pi * np.array(phases)).mean()) < 0.6
