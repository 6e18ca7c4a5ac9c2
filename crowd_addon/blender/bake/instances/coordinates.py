"""Makes procedural textures stay in place on the skin of instances.

Each pose is a mesh of its own, so the textures would otherwise slide over it.
"""

from typing import Any

import numpy as np
from bpy.types import Material, Mesh

from ...access.attributes import read_column, write_column
from ..draft import Draft
from ..dressing import own_copy

_ATTRIBUTES = {"Generated": "crowd_generated", "Object": "crowd_object"}
_OTHER_DEFAULTS = {"TEX_IMAGE", "TEX_ENVIRONMENT", "TEX_SKY", "TEX_IES", "TEX_WHITE_NOISE"}


def store_coordinates(mesh: Mesh, source: Any) -> None:
    """Store the texture coordinates that instances lack.

    `mesh` is at rest in its object's space, and `source` is that object's data, if any.
    """
    points = read_column(mesh, "position")
    space = source if hasattr(source, "texspace_size") else mesh
    generated = (points - np.array(space.texspace_location)) / np.array(space.texspace_size)
    write_column(mesh, _ATTRIBUTES["Generated"], (generated + 1) / 2)
    write_column(mesh, _ATTRIBUTES["Object"], points)


def would_swim(material: Material) -> bool:
    """Tell whether a material uses texture coordinates that would slide on instances."""
    return _swims(material.node_tree)


def pin_textures(material: Material, draft: Draft, groups: dict[int, Any]) -> None:
    """Make a material read the stored rest coordinates in place of Generated and Object.

    `groups` keeps the copies that are made of its node groups, by the originals' `session_uid`.
    """
    _pin(material.node_tree, draft, groups)


def _swims(tree: Any) -> bool:
    return bool(_readers(tree)) or any(_swims(node.node_tree) for node in _groups_in(tree))


def _pin(tree: Any, draft: Draft, groups: dict[int, Any]) -> None:
    for socket, kind in _readers(tree):
        node = tree.nodes.new("ShaderNodeAttribute")
        node.attribute_name = _ATTRIBUTES[kind]
        node.location = socket.node.location.x - 180, socket.node.location.y - 200
        tree.links.new(node.outputs["Vector"], socket)
    for node in (each for each in _groups_in(tree) if _swims(each.node_tree)):
        if (uid := node.node_tree.session_uid) not in groups:
            name = f"Crowd {node.node_tree.name[:40]} Instances"
            groups[uid] = own_copy(draft, node.node_tree, name)
            _pin(groups[uid], draft, groups)
        node.node_tree = groups[uid]


def _groups_in(tree: Any) -> list[Any]:
    return [x for x in (tree.nodes if tree else ()) if x.type == "GROUP" and x.node_tree]


def _readers(tree: Any) -> list[tuple[Any, str]]:
    """Return a tree's node inputs that get Generated or Object coordinates, with the kind."""
    found = []
    for link in tree.links if tree else ():
        node, kind = link.from_node, link.from_socket.name
        if node.type == "TEX_COORD" and (
            kind == "Generated" or (kind == "Object" and not node.object)
        ):
            found.append((link.to_socket, kind))
    for node in tree.nodes if tree else ():
        found += [(x, "Generated") for x in node.inputs if not x.is_linked and _is_generated(x)]
    return found


def _is_generated(socket: Any) -> bool:
    """Tell whether a node's input gets Generated coordinates while nothing is linked to it."""
    node = socket.node
    if node.type == "GROUP" and node.node_tree and socket.hide_value:
        return any(
            link.from_node.type == "GROUP_INPUT"
            and link.from_socket.identifier == socket.identifier
            and _is_generated(link.to_socket)
            for link in node.node_tree.links
        )
    is_procedural = node.type.startswith("TEX_") and node.type not in _OTHER_DEFAULTS
    return bool(is_procedural and socket.name == "Vector")
