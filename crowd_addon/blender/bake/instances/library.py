"""A character's posed meshes.

The file holds only the vertices of each pose. Nodes that do not depend on time make the meshes
from them once, and those share their faces, UVs and all else.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ..draft import Draft
from .graph import Graph
from .levels import LEVELS, SOURCE
from .pieces import Piece
from .tables import add_nodes, new_table, read_column, write_column

LIBRARY_BYTES = 256 * 2**20
MOST_POSES, FEWEST_POSES = 2048, 48  # of a character; more would slow every frame down
VERTEX_BYTES, MESH_BYTES = 12, 3000
_CUT = "crowd_cut"  # on a face: it belongs to another piece


def pose_bytes(levels: Sequence[Sequence[Mesh]], pieces: Iterable[Piece]) -> int:
    """Of one pose: in the file, and as meshes at all levels. `levels` is by surface."""
    vertices, meshes = sum(len(own[0].vertices) for own in levels), 0
    for piece in pieces:
        for mesh in levels[piece.surface]:
            sizes = np.empty(len(mesh.polygons), np.int32)
            mesh.polygons.foreach_get("loop_total", sizes)
            corners = read_column(mesh, ".corner_vert")[np.repeat(~_cut(mesh, piece), sizes)]
            vertices, meshes = vertices + len(np.unique(corners)), meshes + 1
    return vertices * VERTEX_BYTES + meshes * MESH_BYTES


def write_library(
    draft: Draft,
    name: str,
    skins: Sequence[np.ndarray],
    levels: Sequence[Sequence[Mesh]],
    pieces: Iterable[Piece],
) -> dict[Piece, list[Object]]:
    """For each piece and level, an object in no scene that has an instance for each pose."""
    trees: dict[int, Any] = {}
    library: dict[Piece, list[Object]] = {}
    for number, piece in enumerate(pieces, 1):
        if piece.surface not in trees:
            label = f"{name} Poses {piece.surface + 1}"
            trees[piece.surface] = _posing_tree(draft, label, skins[piece.surface])
        library[piece] = []
        for level, source in zip(LEVELS, levels[piece.surface], strict=True):
            label = f"{name} {level.title()} {number}"
            mesh = draft.add(source.copy(), label)
            for slot, material in enumerate(piece.materials[: len(mesh.materials)]):
                mesh.materials[slot] = material
            if piece.slots is not None:
                write_column(mesh, _CUT, _cut(mesh, piece), "FACE")
            library[piece].append(draft.add(bpy.data.objects.new("Crowd Draft", mesh), label))
            add_nodes(library[piece][-1], trees[piece.surface])
    return library


def _cut(mesh: Mesh, piece: Piece) -> np.ndarray:
    if piece.slots is None:
        return np.zeros(len(mesh.polygons), bool)
    slots = np.empty(len(mesh.polygons), np.int32)
    mesh.polygons.foreach_get("material_index", slots)
    return ~np.isin(np.minimum(slots, len(piece.materials) - 1), list(piece.slots))


def _posing_tree(draft: Draft, name: str, skin: np.ndarray) -> Any:
    table = new_table(draft, name, {"position": skin.reshape(-1, 3)})
    graph = Graph(draft, name, {"Geometry": "Geometry"}, {"Geometry": "Geometry"})
    cut = {"Geometry": graph.inputs[0], "Selection": graph.attribute(_CUT, "BOOLEAN")}
    mesh, vertices = graph.out("DeleteGeometry", cut, domain="FACE"), graph.geometry_of(table)
    poses = graph.out("Points", {"Count": len(skin)})
    first, last = (graph.node(f"ForeachGeometryElement{end}") for end in ("Input", "Output"))
    first.pair_with_output(last)
    graph.feed(first.inputs["Geometry"], poses)
    source = graph.attribute(SOURCE, "INT")
    index = graph.whole("MULTIPLY_ADD", first.outputs["Index"], skin.shape[1], source)
    position = graph.sample(vertices, "position", "FLOAT_VECTOR", index)
    posed = graph.out("SetPosition", {"Geometry": mesh, "Position": position})
    last.generation_items[0].domain = "INSTANCE"
    graph.feed(last.inputs["Geometry"], graph.out("GeometryToInstance", {0: posed}))
    return graph.finish([each for each in last.outputs if each.type == "GEOMETRY"][-1])
