"""What Blender shows of each agent, exactly enough to tell whether anything has changed."""

import bpy
import numpy as np
from blender.crowd_scenes import add_people, poses, rigs, square
from blender.instanced_scenes import drawn

FRAMES = (1, 14, 30, 47)
WEST = 1_000_000  # the first id of the second population


def two_ways(mode="RIGS", count=3):
    """Near enough to glance at each other."""
    scene, east = bpy.context.scene, square(count=count)
    east.spawn_area.location.x = -3
    add_people(count, (3, 0, 0), (-8, 0, 0))
    scene.crowd.bake_mode, scene.crowd.instances.viewport.level = mode, "PROXY"
    return scene


def bake():
    assert bpy.ops.crowd.bake() == {"FINISHED"}
    return shown()


def update():
    assert bpy.ops.crowd.update_edits() == {"FINISHED"}
    return shown()


def add_edit(kind, *ids, **settings):
    """As a script would, so that nothing is written yet."""
    edit = bpy.context.scene.crowd.edits.add()
    edit.name, edit.kind, edit.agents = f"{kind} {ids[0]}", kind, " ".join(map(str, ids))
    for name, value in settings.items():
        setattr(edit, name, value)
    return edit


def shown(frames=FRAMES):
    """By id: `points` by frame, with the root first, and `colors`."""
    found = {}
    for frame in frames:
        for agent, points in poses(frame).items():
            meshes = sorted(rigs()[agent].children, key=lambda child: child.name)
            slots = [slot for mesh in meshes for slot in mesh.material_slots if slot.material]
            colors = [slot.material.diffuse_color[:] for slot in slots]
            found.setdefault(agent, {"points": [], "colors": colors})["points"].append(points)
        for agent, pieces in drawn(frame).items():
            assert agent not in rigs()
            own = pieces[0].attributes
            colors = [own[name].tolist() for name in sorted(own) if "color" in name]
            points = np.concatenate([pieces[0].matrix[None, :3, 3], *(x.points for x in pieces)])
            found.setdefault(agent, {"points": [], "colors": colors})["points"].append(points)
    return found


def roots(agent):
    return np.array([points[0] for points in agent["points"]])


def only(agents, ids):
    return {agent: agents[agent] for agent in ids}


def without(agents, ids):
    return only(agents, agents.keys() - set(ids))


def warnings(kind):
    return [row for row in bpy.context.scene.crowd.last_bake.warnings if row.kind == kind]
