"""Recolors a copy of a material."""

import colorsys
from typing import Any

from bpy.types import Material

from .variety import Color, Tint

_COLORED = {"BSDF_DIFFUSE", "BSDF_TOON", "BSDF_SHEEN", "SUBSURFACE_SCATTERING", "GROUP"}


def can_be_tinted(material: Material) -> bool:
    return material.node_tree is None or bool(_color_inputs(material))


def tinted(color: Color, tint: Tint) -> Color:
    if tint.color is not None:
        return tint.color
    hue, saturation, value = colorsys.rgb_to_hsv(*color[:3])
    brightest = max(value, 1.0)  # a surface cannot give back more light than it gets
    return colorsys.hsv_to_rgb((hue + tint.hue) % 1, saturation, min(value * tint.value, brightest))


def apply_tint(material: Any, tint: Tint) -> None:
    """A plain color is set, so that exporters see it. A texture gets a node after it."""
    material.diffuse_color[:3] = tinted(material.diffuse_color[:], tint)
    tree = material.node_tree
    for socket in _color_inputs(material):
        if not socket.is_linked:
            socket.default_value[:3] = tinted(socket.default_value[:], tint)
            continue
        if tint.color is None:
            node = tree.nodes.new("ShaderNodeHueSaturation")
            node.inputs["Hue"].default_value = 0.5 + tint.hue
            node.inputs["Value"].default_value = tint.value
            into, out = node.inputs["Color"], node.outputs[0]
        else:
            node = tree.nodes.new("ShaderNodeMix")
            node.data_type, node.blend_type = "RGBA", "MULTIPLY"
            into, by, out = (s for s in (*node.inputs, *node.outputs) if s.type == "RGBA")
            node.inputs[0].default_value, by.default_value = 1.0, (*tint.color, 1.0)
        node.location = socket.node.location.x - 180, socket.node.location.y + 200
        tree.links.new(socket.links[0].from_socket, into)
        tree.links.new(out, socket)


def _color_inputs(material: Any) -> list[Any]:
    """Those of the surface's shaders; of emission only where there is nothing else."""
    nodes = list(material.node_tree.nodes) if material.node_tree else []
    shaders = [node for node in nodes if any(out.type == "SHADER" for out in node.outputs)]
    sockets = [socket for node in shaders for socket in node.inputs if socket.type == "RGBA"]
    return [
        socket
        for socket in sockets
        if socket.name == "Base Color" or (socket.name == "Color" and socket.node.type in _COLORED)
    ] or [socket for socket in sockets if socket.node.type == "EMISSION"]
