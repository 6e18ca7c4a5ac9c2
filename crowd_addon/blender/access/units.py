"""A scene's units of length and time."""

from bpy.types import Scene


def meters_per_unit(scene: Scene) -> float:
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else units.scale_length


def frames_per_second(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base
