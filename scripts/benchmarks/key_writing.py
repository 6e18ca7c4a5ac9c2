"""Root keys: the baker's curve writer against `keyframe_insert`, on the same paths."""

from collections.abc import Callable
from time import perf_counter

import bpy
import numpy as np

from crowd_addon.blender.bake.curves import assign, new_root_action, write_root

AGENTS, FRAMES, ROUNDS = 40, 250, 3

Writer = Callable[[list[bpy.types.Object], np.ndarray, np.ndarray], None]


def measure() -> dict[str, float]:
    """Seconds for each way, the best of a few rounds."""
    # Paths that jitter, so that the baker gains nothing by dropping keys.
    paths = np.random.default_rng(0).normal(0, 0.05, (AGENTS, FRAMES, 4)).cumsum(axis=1)
    writers: dict[str, Writer] = {"baker": _bake, "keyframe_insert": _insert}
    return {
        name: min(_time(writer, paths) for _ in range(ROUNDS)) for name, writer in writers.items()
    }


def _time(writer: Writer, paths: np.ndarray) -> float:
    actions = set(bpy.data.actions)
    objects = [bpy.data.objects.new("Agent", None) for _ in paths]
    start = perf_counter()
    writer(objects, np.arange(1.0, FRAMES + 1), paths)
    seconds = perf_counter() - start
    bpy.data.batch_remove([*objects, *(set(bpy.data.actions) - actions)])
    return seconds


def _bake(objects: list[bpy.types.Object], frames: np.ndarray, paths: np.ndarray) -> None:
    blank = new_root_action("Path")
    for obj, path in zip(objects, paths, strict=True):
        action = blank.copy()
        write_root(action, frames, path[:, :3], path[:, 3])
        assign(obj.animation_data_create(), action)


def _insert(objects: list[bpy.types.Object], frames: np.ndarray, paths: np.ndarray) -> None:
    for obj, path in zip(objects, paths.tolist(), strict=True):
        for frame, (x, y, z, turn) in zip(frames.tolist(), path, strict=True):
            obj.location = x, y, z
            obj.rotation_euler.z = turn
            obj.keyframe_insert("location", frame=frame)
            obj.keyframe_insert("rotation_euler", index=2, frame=frame)
