"""Writes a character's posed meshes.

The file holds only the vertices of each pose. Nodes that do not depend on time make the meshes
from them once, and those share their faces, UVs and all else.
"""

from collections.abc import Generator, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Mesh, NodeTree, Object

from ...last_bake.quality import LEVELS
from ..draft import Draft
from .joining import CUT
from .level_of_detail import SOURCE
from .limb_blur import PoseTables, new_pose_mixer
from .node_builder import NodeBuilder
from .pieces import Bundle
from .solid_colors import Outfit, change_outfit
from .tables import add_nodes, new_table

MOST_POSES, FEWEST_POSES = 1024, 48  # of a character; more would slow every frame down
# Poses in one object. On each frame, Blender's time for one that is picked from grows with the
# square of its poses, and one that nobody needs is free.
PAGE = 256
VERTEX_BYTES, MESH_BYTES, OUTFIT_MESH_BYTES = 12, 3000, 8000
PICKER_INPUTS = {
    "Points": "Geometry",
    "Level": "Int",
    "Pose": "Int",
    "Rotation": "Rotation",
    "Scale": "Float",
    "Outfit": "Int",
}
OUTFIT_PAGE = "crowd_page"
OTHER_OUTFIT = "Solid View"  # the label of a picker's nodes that exports leave out


class Placers(NamedTuple):
    """Holds the node groups that put one mesh on points."""

    picker: Any  # in a pose of the flipbook
    mixer: Any  # between two poses


def pose_bytes(vertices: int, bundles: Iterable[Sequence[Mesh]]) -> int:
    """Estimate the bytes of one pose.

    Its `vertices` in the file, and each bundle's meshes at all levels.
    """
    meshes = [mesh for levels in bundles for mesh in levels]
    vertices += sum(len(mesh.vertices) for mesh in meshes)
    return vertices * VERTEX_BYTES + len(meshes) * MESH_BYTES


def outfit_bytes(poses: int) -> int:
    """Estimate the bytes of one more outfit for a bundle, whose meshes share their vertices."""
    return poses * len(LEVELS) * OUTFIT_MESH_BYTES


def write_flipbook(
    draft: Draft,
    name: str,
    skins: np.ndarray,
    bundles: Mapping[Bundle, Sequence[Mesh]],
    outfits: Mapping[Bundle, Sequence[Outfit]],
) -> Generator[None, None, dict[Bundle, Placers]]:
    """Write the poses, and return for each bundle the node groups that put it on points.

    `skins` is (poses, vertices, 3). A bundle's meshes get the first of its `outfits`.
    """
    tables, pages = [], []
    for first in range(0, max(len(skins), 1), PAGE):
        label, own = f"{name} Poses {first // PAGE + 1}", skins[first : first + PAGE]
        tables.append(new_table(draft, label, {"position": own.reshape(-1, 3)}))
        pages.append(_posing_tree(draft, label, tables[-1], *own.shape[:2]))
    placers, stored = {}, PoseTables(tables, PAGE, skins.shape[1])
    for number, (bundle, meshes) in enumerate(bundles.items(), 1):
        yield
        usual, *others = outfits[bundle]
        pose_pages: list[Object] = []
        for level, mesh in zip(LEVELS, meshes, strict=True):
            label = f"{name} {level.title()} {number}"
            draft.add(mesh, label)
            _strip(mesh)
            for slot, material in enumerate(mesh.materials):
                mesh.materials[slot] = material and usual.get(material, material)
            for page, tree in enumerate(pages, 1):
                obj = draft.add(bpy.data.objects.new("Crowd Draft", mesh), f"{label}-{page}")
                obj.vertex_groups.clear()
                add_nodes(obj, tree)
                pose_pages.append(obj)
        changed = [
            _in_outfit(draft, f"{name} Outfit {number}-{index}", pose_pages, usual, outfit)
            for index, outfit in enumerate(others, 2)
        ]
        placers[bundle] = Placers(
            _picker(draft, f"{name} Picker {number}", [pose_pages, *changed]),
            new_pose_mixer(draft, f"{name} Mixer {number}", meshes, outfits[bundle], stored),
        )
    return placers


def _strip(mesh: Mesh) -> None:
    """Remove what a pose does not need.

    On each frame, Blender goes through every attribute and vertex group of every pose.
    """
    for name in (".select_vert", ".select_edge", ".select_poly", CUT):
        if attribute := mesh.attributes.get(name):
            mesh.attributes.remove(attribute)


def _posing_tree(draft: Draft, name: str, table: Object, poses: int, size: int) -> NodeTree:
    """Build the nodes that turn a mesh into an instance of it in each pose of `size` vertices."""
    graph = NodeBuilder(draft, name, {"Geometry": "Geometry"}, {"Geometry": "Geometry"})
    vertices = graph.geometry_of(table)
    first, last = graph.for_each(graph.out("Points", {"Count": poses}))
    source = graph.attribute(SOURCE, "INT")
    index = graph.whole("MULTIPLY_ADD", first.outputs["Index"], size, source)
    position = graph.sample(vertices, "position", "FLOAT_VECTOR", index)
    posed = graph.out("SetPosition", {"Geometry": graph.inputs[0], "Position": position})
    posed = graph.out("RemoveAttribute", {"Geometry": posed, "Name": SOURCE})
    return graph.finish(graph.instances_from(last, posed))


def _in_outfit(
    draft: Draft, name: str, pose_pages: list[Object], usual: Outfit, outfit: Outfit
) -> list[Object]:
    """Return an object for each of the pose pages, which has its poses in another outfit."""
    graph = NodeBuilder(draft, name, {"Geometry": "Geometry"}, {"Geometry": "Geometry"})
    # An object's one point tells which page it is, so that all can share these nodes.
    page = graph.sample(graph.inputs[0], OUTFIT_PAGE, "INT", 0)
    poses = graph.pick(page, [graph.geometry_of(each) for each in pose_pages])
    tree, objects = graph.finish(change_outfit(graph, poses, usual, outfit)), []
    for index in range(len(pose_pages)):
        columns = {"position": np.zeros((1, 3)), OUTFIT_PAGE: np.array([index])}
        objects.append(new_table(draft, f"{name}-{index + 1}", columns))
        add_nodes(objects[-1], tree)
    return objects


def _picker(draft: Draft, name: str, pose_pages: list[list[Object]]) -> NodeTree:
    """Build the nodes that put a pose on each point.

    `pose_pages` is by outfit, and then by level and page. A point whose level is negative gets
    nothing.
    """
    graph = NodeBuilder(draft, name, PICKER_INPUTS, {"Instances": "Geometry"})
    given, pages = graph.inputs, len(pose_pages[0]) // len(LEVELS)
    page = graph.whole("DIVIDE", given["Pose"], PAGE)
    page = graph.whole("MULTIPLY_ADD", given["Level"], pages, page)
    number = graph.whole("MULTIPLY_ADD", page, len(pose_pages), given["Outfit"])
    points, own = graph.capture(given["Points"], {"Shelf": ("INT", number)})
    shared = {"Points": points, "Rotation": given["Rotation"], "Scale": given["Scale"]}
    shared |= {"Pick Instance": True, "Instance Index": graph.whole("MODULO", given["Pose"], PAGE)}
    results = []
    for index, objects in enumerate(zip(*pose_pages, strict=True)):
        for outfit, obj in enumerate(objects):
            poses = graph.geometry_of(obj)
            if outfit:
                poses.node.label = OTHER_OUTFIT
            is_own = graph.equal(own["Shelf"], index * len(objects) + outfit)
            picks = {"Selection": is_own, "Instance": poses}
            results.append(graph.out("InstanceOnPoints", shared | picks))
    return graph.finish(graph.join(results))
