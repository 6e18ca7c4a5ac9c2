"""The cameras that a shot is seen through."""

from bpy.types import Object, Scene


def cameras_of(scene: Scene) -> set[Object]:
    """The scene's own, and those that markers switch to."""
    return set(filter(None, [scene.camera, *(marker.camera for marker in scene.timeline_markers)]))
