"""A camera, a sun and a sky."""

from math import radians
from typing import Any

import bpy

from .modeling import Triple, new_collection, place

Aim = tuple[float, float]  # degrees up from straight down, and round from +Y


def add_camera_and_light(scene: Any, at: Triple, aim: Aim, lens: float, sun: Aim) -> None:
    collection = new_collection(scene, "Camera and Light")
    camera = bpy.data.cameras.new("Camera")
    camera.lens = lens
    scene.camera = place(collection, camera, at)
    scene.camera.rotation_euler = (radians(aim[0]), 0, radians(aim[1]))
    light: Any = bpy.data.lights.new("Sun", "SUN")
    light.energy, light.color, light.angle = 4.5, (1.0, 0.9, 0.76), radians(2)
    place(collection, light, (at[0], 0, 16)).rotation_euler = (radians(sun[0]), 0, radians(sun[1]))
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.use_nodes = True
    sky = scene.world.node_tree.nodes["Background"]
    sky.inputs["Color"].default_value = (0.5, 0.68, 1.0, 1)
    scene.view_settings.look = "AgX - Medium High Contrast"
    scene.render.resolution_x, scene.render.resolution_y = 1920, 1080
    for screen in bpy.data.screens:
        for area in screen.areas:
            view: Any = area.spaces.active
            if area.type == "VIEW_3D":
                view.region_3d.view_perspective = "CAMERA"
                view.region_3d.view_camera_zoom = 20
                view.clip_start = 0.2  # or windows flicker through their walls from afar
