"""Gives instances near the camera meshes of their own, which move while the shutter is open.

Between two frames, such a mesh goes from the pose of one to that of the other. On a frame, it is
the flipbook's pose.
"""

from collections.abc import Sequence
from typing import NamedTuple

import bpy
from bpy.types import Mesh, NodeTree, Object

from ..draft import Draft
from .level_of_detail import SOURCE
from .node_builder import NodeBuilder, Socket
from .solid_colors import Outfit, change_outfit

_INPUTS = {
    "Points": "Geometry",
    "Level": "Int",
    "Before": "Int",
    "After": "Int",
    "Part": "Float",
    "Rotation": "Rotation",
    "Scale": "Float",
    "Outfit": "Int",
}


class PoseTables(NamedTuple):
    """Holds the objects whose points are the vertices of a flipbook's poses."""

    objects: Sequence[Object]
    poses: int  # in each but the last
    vertices: int  # of a pose


def new_pose_mixer(
    draft: Draft, name: str, meshes: Sequence[Mesh], outfits: Sequence[Outfit], tables: PoseTables
) -> NodeTree:
    """Build the nodes that put a mesh on each point, a part of the way between two poses.

    `meshes` is by level, and has the first of the `outfits`.
    """
    graph = NodeBuilder(draft, name, _INPUTS, {"Instances": "Geometry"})
    given, own = graph.inputs, {}
    first, last = graph.for_each(given["Points"])
    for field in ("Level", "Before", "After", "Outfit"):
        last.input_items.new("INT", field)
        graph.feed(first.inputs[field], given[field])
        own[field] = first.outputs[field]
    unposed = [
        draft.add(bpy.data.objects.new("Crowd Draft", mesh), f"{name} Level {number}")
        for number, mesh in enumerate(meshes, 1)
    ]
    pages = [graph.geometry_of(each) for each in tables.objects]
    source = graph.attribute(SOURCE, "INT")

    def vertex_in(pose: Socket) -> Socket:
        table = graph.pick(graph.whole("DIVIDE", pose, tables.poses), pages)
        row = graph.whole("MODULO", pose, tables.poses)
        index = graph.whole("MULTIPLY_ADD", row, tables.vertices, source)
        return graph.sample(table, "position", "FLOAT_VECTOR", index)

    before, after = vertex_in(own["Before"]), vertex_in(own["After"])
    way = graph.vector("SUBTRACT", after, before)
    mesh = graph.pick(own["Level"], [graph.geometry_of(each) for each in unposed])
    position = graph.vector("MULTIPLY_ADD", way, given["Part"], before)
    posed = graph.out("SetPosition", {"Geometry": mesh, "Position": position})
    posed = graph.pick(own["Outfit"], [change_outfit(graph, posed, outfits[0], x) for x in outfits])
    placing = {"Points": given["Points"], "Rotation": given["Rotation"], "Scale": given["Scale"]}
    placing |= {"Instance": graph.instances_from(last, posed), "Pick Instance": True}
    placing |= {"Instance Index": graph.out("InputIndex")}
    return graph.finish(graph.out("InstanceOnPoints", placing))
