"""Meshes from boxes, cones and balls, each part with a plain color."""

from collections.abc import Sequence
from math import pi
from typing import Any

import bmesh
import bpy
from mathutils import Matrix, Vector

Triple = Sequence[float]


def paint(name: str, color: Triple, roughness: float = 0.8) -> Any:
    material: Any = bpy.data.materials.get(name)
    if material is None:
        material = bpy.data.materials.new(name)
        material.use_nodes = True
        shader = material.node_tree.nodes["Principled BSDF"]
        shader.inputs["Base Color"].default_value = material.diffuse_color = (*color, 1)
        shader.inputs["Roughness"].default_value = material.roughness = roughness
    return material


def paving(name: str, color: Triple, stone: tuple[float, float]) -> Any:
    """Stones of slightly different shades, `stone` meters long and wide."""
    material = paint(name, color)
    nodes, links = material.node_tree.nodes, material.node_tree.links
    bricks, geometry = nodes.new("ShaderNodeTexBrick"), nodes.new("ShaderNodeNewGeometry")
    bricks.location, geometry.location = (-400, 300), (-600, 300)
    for socket, shade in (("Color1", 1.12), ("Color2", 0.8), ("Mortar", 0.5)):
        bricks.inputs[socket].default_value = (*(part * shade for part in color), 1)
    sizes = {"Scale": 1, "Mortar Size": 0.008, "Brick Width": stone[0], "Row Height": stone[1]}
    for socket, size in sizes.items():
        bricks.inputs[socket].default_value = size
    links.new(geometry.outputs["Position"], bricks.inputs["Vector"])
    links.new(bricks.outputs["Color"], nodes["Principled BSDF"].inputs["Base Color"])
    return material


class Model:
    def __init__(self) -> None:
        self._mesh: Any = bmesh.new()
        self._materials: list[Any] = []

    def box(self, material: Any, center: Triple, size: Triple, tilt: float = 0.0) -> None:
        matrix = _placed(center, size, tilt)
        self._color(material, bmesh.ops.create_cube(self._mesh, size=1, matrix=matrix))

    def beam(self, material: Any, start: Triple, end: Triple, width: float, depth: float) -> None:
        along = Vector(end) - Vector(start)
        turn = along.to_track_quat("X", "Z")
        matrix = Matrix.LocRotScale(Vector(start) + along / 2, turn, (along.length, width, depth))
        self._color(material, bmesh.ops.create_cube(self._mesh, size=1, matrix=matrix))

    def cone(
        self, material: Any, base: Triple, height: float, radii: Triple, sides: int = 10
    ) -> None:
        """Upright, with a lower and an upper radius. With four sides it is square to the axes."""
        matrix = Matrix.Translation((base[0], base[1], base[2] + height / 2))
        made = bmesh.ops.create_cone(
            self._mesh,
            cap_ends=True,
            segments=sides,
            radius1=radii[0],
            radius2=radii[1],
            depth=height,
            matrix=matrix @ Matrix.Rotation(pi / sides, 4, "Z"),
        )
        self._color(material, made)

    def ball(self, material: Any, center: Triple, size: Triple, detail: int = 1) -> None:
        matrix = _placed(center, size, 0.0)
        made = bmesh.ops.create_icosphere(
            self._mesh, subdivisions=detail, radius=0.5, matrix=matrix
        )
        self._color(material, made)

    def sheet(self, material: Any, corners: Sequence[Triple]) -> None:
        points = [self._mesh.verts.new(corner) for corner in corners]
        self._mesh.faces.new(points)
        self._color(material, {"verts": points})

    def finish(self, name: str) -> Any:
        mesh = bpy.data.meshes.new(name)
        self._mesh.to_mesh(mesh)
        self._mesh.free()
        for material in self._materials:
            mesh.materials.append(material)
        return mesh

    def _color(self, material: Any, made: Any) -> None:
        if material not in self._materials:
            self._materials.append(material)
        for point in made["verts"]:
            for face in point.link_faces:
                face.material_index = self._materials.index(material)


def _placed(center: Triple, size: Triple, tilt: float) -> Matrix:
    scale = Matrix.Diagonal((*size, 1))
    return Matrix.Translation(center) @ Matrix.Rotation(tilt, 4, "X") @ scale


def new_collection(scene: Any, name: str) -> Any:
    collection = bpy.data.collections.new(name)
    scene.collection.children.link(collection)
    return collection


def place(collection: Any, data: Any, location: Triple = (0, 0, 0), turn: float = 0.0) -> Any:
    member = bpy.data.objects.new(data.name, data)
    member.location, member.rotation_euler = location, (0, 0, turn)
    collection.objects.link(member)
    return member


def rectangle(name: str, material: Any, length: float, width: float) -> Any:
    x, y = length / 2, width / 2
    model = Model()
    model.sheet(material, [(-x, -y, 0), (x, -y, 0), (x, y, 0), (-x, y, 0)])
    return model.finish(name)
