"""Scenes in which agents fall, and what their skin and joints do in them."""

from dataclasses import replace

import bpy
import numpy as np
from blender.acted_scenes import stage
from blender.crowd_scenes import rigs
from blender.made_recordings import go_to, skin_of

from crowd_addon import api
from crowd_addon.blender import workflow

STEPS, RISE, GOING, FOOT = 8, 0.17, 0.3, 1.0  # the stairs climb toward +X from FOOT


def add_stairs():
    """One concave solid, whose hull would be a ramp."""
    outline = [(FOOT + (i // 2) * GOING, ((i + 1) // 2) * RISE) for i in range(2 * STEPS)]
    outline += [(12, STEPS * RISE), (12, 0)]
    count = len(outline)
    faces = [range(count), range(2 * count - 1, count - 1, -1)]
    faces += [(i, i + count, (i + 1) % count + count, (i + 1) % count) for i in range(count)]
    mesh = bpy.data.meshes.new("Stairs")
    mesh.from_pydata([(x, y, z) for y in (-12, 12) for x, z in outline], [], list(map(list, faces)))
    bpy.context.scene.crowd.ground.objects.link(bpy.data.objects.new("Stairs", mesh))


def height_at(x):
    return RISE * np.clip(np.floor((x - FOOT) / GOING) + 1, 0, STEPS)


def depth_of(points):
    """How far each is inside the floor or the stairs: the shortest way out."""
    depths = np.maximum(height_at(points[..., 0]) - points[..., 2], 0)
    x, _, z = points[depths > 0].T
    corners = [(FOOT + step * GOING, step * RISE) for step in range(STEPS)]
    ways = [np.hypot(np.maximum(x - a, 0), np.maximum(b - z, 0)) for a, b in corners]
    depths[depths > 0] = np.min([*ways, depths[depths > 0]], axis=0)
    return depths


def gust(time, strength, direction):
    return api.Force(
        kind="wind",
        times=time + np.array([-1, 0, 3, 4]) / 24,
        positions=np.zeros((4, 3)),
        directions=np.tile(direction, (4, 1)),
        strengths=np.array([0, strength, strength, 0.0]),
    )


def staged(seconds):
    (people,) = stage(seconds=seconds)
    people.ragdoll.enabled, people.ragdoll.down_time = True, 1.5
    add_stairs()
    return people


def bake_thrown(starts, force, goal=None, shot=None):
    positions = np.array([(x, y, height_at(x)) for x, y in starts])
    goals = [api.Goal(position=goal)] if goal else []
    scene = bpy.context.scene
    shot = shot or workflow.prepare(scene)
    changes = {"positions": positions, "goals": goals, "area": None, "count": 0}
    crowd = [replace(shot.scenario.populations[0], **changes)]
    scenario = replace(shot.scenario, populations=crowd, forces=[force], pre_roll=0.0)
    return workflow.bake_shot(scene, replace(shot, scenario=scenario), 1, lambda *_: None)


def watch(limbs):
    """By id: the skin (frames, points, 3), and the limbs' bones (frames, limbs, 3, 4, 4)."""
    scene, skins, bones = bpy.context.scene, {}, {}
    baked = {
        agent: (rig, [obj for obj in rig.children_recursive if obj.type == "MESH"])
        for agent, rig in rigs().items()
    }
    for frame in range(scene.frame_start, scene.frame_end + 1):
        go_to(frame)
        for agent, (rig, meshes) in baked.items():
            skins.setdefault(agent, []).append(skin_of(meshes).astype(np.float32))
            own = [[rig.matrix_world @ rig.pose.bones[b].matrix for b in limb] for limb in limbs]
            bones.setdefault(agent, []).append(own)
    return {each: (np.array(skins[each]), np.array(bones[each])) for each in skins}


def bends(bones, walking):
    """(frames, limbs) degrees, positive the way that each limb folds in the `walking` frames."""
    upper, lower = np.moveaxis(np.diff(bones[..., :3, 3], axis=2), 2, 0)
    folds = np.einsum("flij,fli->flj", bones[:, :, 0, :3, :3], np.cross(upper, lower))
    folds /= np.linalg.norm(bones[:, :, 0, :3, 0], axis=-1, keepdims=True)
    hinge = folds[walking].mean(axis=0)
    hinge /= np.linalg.norm(hinge, axis=-1, keepdims=True)
    return np.degrees(np.arctan2((folds * hinge).sum(axis=-1), (upper * lower).sum(axis=-1)))
