import bmesh
import bpy
import numpy as np
import pytest
from blender.made_recordings import bake, footing, go_to, mannequin, skins, walking


def head_of(rig, bone, frames):
    points = []
    for frame in frames:
        go_to(frame)
        points.append((rig.matrix_world @ rig.pose.bones[bone].head)[:])
    return np.array(points)


def test_it_has_a_persons_size_and_stands_still_on_the_ground(scene):
    performer = mannequin(scene)
    recording = walking(performer.motion, speed=0, frames=150, move_weight=np.zeros((150, 2)))
    skin = skins(bake(scene, performer, recording)[0], range(1, 150, 4))
    assert skin[..., 2].max() == pytest.approx(1.75, abs=0.015)
    feet = footing(skin, fps=6)
    assert feet.skate < 0.002
    assert -0.002 < feet.lowest <= feet.highest < 0.002
    assert np.ptp(skin, axis=0).max() > 0.03  # but it is alive


@pytest.mark.parametrize("fps", [24, 29.97, 60])
def test_walking_feet_stay_planted(scene, fps):
    performer = mannequin(scene)
    rig = bake(scene, performer, walking(performer.motion, fps=fps, frames=70))[0]
    feet = footing(skins(rig, range(1, 71)), fps)
    assert feet.skate < 0.02
    assert -0.003 < feet.lowest <= feet.highest < 0.002


def test_running_plants_the_feet_and_leaves_the_ground(scene):
    performer = mannequin(scene)
    motion = performer.motion
    phase = np.arange(48)[:, None] / 60 * motion.run_speed / motion.run_stride
    recording = walking(
        motion, 1, fps=60, speed=motion.run_speed, gait_phase=phase, run_weight=np.ones((48, 1))
    )
    feet = footing(skins(bake(scene, performer, recording)[0], range(1, 49)), 60)
    assert feet.skate < 0.1
    assert feet.lowest > -0.005
    assert feet.highest > 0.02


def test_the_left_heel_strikes_at_a_whole_phase_and_the_arms_swing_against_the_legs(scene):
    performer = mannequin(scene)
    phase = np.linspace(0, 1, 21)[:, None]
    recording = walking(performer.motion, 1, 21, speed=0, heading=0, gait_phase=phase)
    rig = bake(scene, performer, recording)[0]
    ankle, ball, hand, hips = (
        head_of(rig, bone, range(1, 21)) for bone in ("foot.L", "toe.L", "hand.L", "hips")
    )
    assert ankle[0, 0] > 0.25 and ankle[0, 1] > 0
    assert ball[0, 2] > ball[4, 2] + 0.03  # the heel lands first
    assert np.corrcoef(ankle[:, 0], hand[:, 0])[0, 1] < -0.8
    assert hips[6, 1] - hips[16, 1] > 0.02  # over the planted foot


def test_the_body_is_closed_and_fully_weighted(scene):
    mesh = bake(scene, mannequin(scene))[0].children[0].data
    assert all(sum(g.weight for g in v.groups) == pytest.approx(1, abs=1e-5) for v in mesh.vertices)
    surface = bmesh.new()
    surface.from_mesh(mesh)
    below_the_face = [edge for edge in surface.edges if edge.verts[0].co.z < 1.5]
    assert all(edge.is_manifold for edge in below_the_face)
    surface.free()


def test_agents_share_a_mesh_and_dress_differently_in_solid_view_and_render(scene):
    performer = mannequin(scene)
    bodies = [rig.children[0] for rig in bake(scene, performer, walking(performer.motion, 30))]
    assert len({body.data for body in bodies}) == 1
    assert len({tuple(slot.material for slot in body.material_slots) for body in bodies}) > 27
    assert len({body.color[:] for body in bodies}) > 10
    for body in bodies:
        top = body.material_slots[0].material
        shader = top.node_tree.nodes["Principled BSDF"]
        assert top.diffuse_color[:] == body.color[:] == shader.inputs[0].default_value[:]


def test_making_it_leaves_the_users_edit_mode_alone(scene):
    bpy.ops.mesh.primitive_cube_add()
    cube = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    assert len(bake(scene, mannequin(scene))[0].data.bones) == 21
    assert bpy.context.object == cube and cube.mode == "EDIT"
