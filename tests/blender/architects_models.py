"""Models as architects hand them over: not sorted into ground and obstacles."""

from math import radians

import bpy
import numpy as np
from blender.crowd_scenes import add, box, plane
from mathutils import Matrix, Vector


def painted(member, material):
    member.data.materials.append(
        bpy.data.materials.get(material) or bpy.data.materials.new(material)
    )
    return member


def slab(name, x, y, z, material="Concrete"):
    """A box between two values on each axis."""
    size = [high - low for low, high in (x, y, z)]
    return painted(box(name, size, (np.mean(x), np.mean(y), z[0])), material)


def bench(name, at, turn=0):
    """With a backrest on its own +Y side."""
    seat = painted(box(name, (1.8, 0.5, 0.45), at), "Wood")
    painted(box("Back", (1.8, 0.06, 0.45), (0, 0.22, 0.45)), "Wood").parent = seat
    seat.rotation_euler.z = radians(turn)
    return seat


def high_street():
    """A road along y between two sidewalks, with a zebra, houses, and a bed on the wider side."""
    painted(plane("Gelände", (90, 90), (0, 0, -0.2)), "Rasen")
    slab("Fahrbahn", (-3, 3), (-30, 30), (-0.2, -0.12), "Belag")
    slab("Gehweg", (3, 11), (-20, 20), (-0.2, 0), "Stein")
    slab("Gehweg", (-7, -3), (-20, 20), (-0.2, 0), "Stein")
    for x in np.arange(-2.5, 3):
        painted(plane("Zebrastreifen", (0.5, 3), (x, 4, -0.115)), "Weiß")
    for y in (-19, -6, 7):
        slab("Haus", (11, 22), (y, y + 12), (-0.2, 9), "Ziegel")
    slab("Beet", (6, 8), (-8, -4), (0, 0.2), "Erde")
    bench("Sitzbank", (10.4, 2, 0), -90)


def on_the_sidewalks(points):
    x, y, z = points.T
    return (np.abs(z) < 0.03) | ((np.abs(x) < 3.7) & (np.abs(y - 4) < 1.6))


def park():
    """A ring and two straight paths on a lawn, with a pond in the ring and benches beside it."""
    painted(plane("Terrain", (70, 60)), "Lawn")
    turns = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    points = [(r * np.cos(a), r * np.sin(a), 0.01) for a in turns for r in (9, 12.5)]
    faces = [(n, n + 1, (n + 3) % 96, (n + 2) % 96) for n in range(0, 96, 2)]
    mesh = bpy.data.meshes.new("Ring")
    mesh.from_pydata(points, [], faces)
    painted(add("Ring", mesh), "Gravel")
    for side in (-1, 1):
        painted(plane("Path", (22, 3), (side * 23, 0, 0.012)), "Asphalt")
        bench("Bench", (side * 20, 1.7, 0))
    painted(plane("Pond", (9, 9), (0, 0, 0.02)), "Water")
    for x, y in ((-17, 8), (18, -7), (5, 18), (-8, -17)):
        slab("Trunk", (x, x + 0.4), (y, y + 0.4), (0, 3), "Wood")
        slab("Crown", (x - 2, x + 2), (y - 2, y + 2), (3, 6), "Leaves")


def on_the_paths(points):
    radius = np.linalg.norm(points[:, :2], axis=1)
    return (np.abs(radius - 10.75) < 1.85) | ((radius > 12) & (np.abs(points[:, 1]) < 1.9))


def office():
    """Two rooms under one roof, with a door between them and chairs in the larger."""
    slab("Slab", (0, 24), (0, 12), (-0.2, 0))
    slab("Roof", (-1, 25), (-1, 13), (3, 3.2))
    for x in (-0.2, 24):
        slab("Wall", (x, x + 0.2), (0, 12), (0, 3), "Plaster")
    for y in (-0.2, 12):
        slab("Wall", (0, 24), (y, y + 0.2), (0, 3), "Plaster")
    for y, z in (((0, 5), 0), ((7, 12), 0), ((5, 7), 2.1)):
        slab("Wall", (15, 15.2), y, (z, 3), "Plaster")
    for y in (5, 6):
        slab("Porte", (15.08, 15.12), (y + 0.01, y + 0.99), (0.01, 2.1), "Wood")
    for x in (4, 6, 8):
        slab("Chaise", (x, x + 0.5), (11, 11.5), (0, 0.45), "Wood")


def station():
    """An open hall, with an escalator to a gallery."""
    slab("Hall", (0, 20), (0, 14), (-0.2, 0))
    slab("Gallery", (0, 20), (10, 14), (2.8, 3))
    steps = add("Rolltreppe", None)
    for n in range(15):
        slab("Stufe", (9.5, 10.5), (4.75 + 0.35 * n, 10), (0.2 * n, 0.2 * n + 0.2)).parent = steps


def without_names():
    for number, block in enumerate([*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials]):
        block.name = f"Item{number}"


def joined():
    members = [each for each in bpy.context.scene.objects if each.type == "MESH"]
    bpy.context.view_layer.update()
    with bpy.context.temp_override(active_object=members[0], selected_editable_objects=members):
        bpy.ops.object.join()


def moved(turn=0, to=(0, 0, 0), unit=1):
    """Turn, move and rescale the model. Return the matrix from meters back to where it was."""
    scene, matrix = (
        bpy.context.scene,
        Matrix.Translation(to) @ Matrix.Rotation(radians(turn), 4, "Z"),
    )
    scene.unit_settings.scale_length = unit
    bpy.context.view_layer.update()
    for member in (each for each in scene.objects if not each.parent):
        member.matrix_world = Matrix.Scale(1 / unit, 4) @ matrix @ member.matrix_world
    return np.array(matrix.inverted())


def camera(at, aim, lens=28):
    made = bpy.context.scene.camera = add("Camera", bpy.data.cameras.new("Camera"), at)
    made.rotation_euler = (Vector(aim) - Vector(at)).to_track_quat("-Z", "Y").to_euler()
    made.data.lens = lens
    return made
