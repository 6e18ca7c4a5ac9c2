"""Baking 200 rigs again, against the time that Blender needs to take in as many keys."""

import json
import time
from collections.abc import Callable
from statistics import median
from typing import Any

import numpy as np

from .apart import measure_apart
from .baking import set_up

AGENTS, CURVES, KEYS, ROUNDS = 200, 50, 150, 5


def _write_keys() -> None:
    """Fill as many curves as the rigs have in the quickest way, and remove them again."""
    import bpy

    from crowd_addon.blender.access.keying import channelbag_of, new_action

    points = np.c_[np.arange(KEYS), np.random.default_rng(0).random(KEYS)].astype("f").ravel()
    actions = [new_action("Keys") for _ in range(AGENTS)]
    for action in actions:
        for index in range(CURVES):
            curve: Any = channelbag_of(action).fcurves.new(f"value{index}")
            curve.keyframe_points.add(KEYS)
            curve.keyframe_points.foreach_set("co", points)
            curve.update()
    bpy.data.batch_remove(actions)


def _seconds(work: Callable[[], Any]) -> float:
    import bpy

    bpy.data.scenes[0].view_layers[0].update()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _run() -> dict[str, float]:
    import bpy

    import crowd_addon

    crowd_addon.register()
    try:
        bake, populations = bpy.ops.crowd.bake, set_up(AGENTS).crowd.populations  # type: ignore[attr-defined]
        for people in populations:
            people.built_in.wardrobe = "CASUAL"
        goal, figures = populations[0].goals[0].target, dict[str, list[float]]()
        bake()

        def move_goal() -> None:
            goal.location.y += 1

        def change_color() -> None:
            shirt = next(each for each in bpy.data.materials if "Top" in each.name)
            shirt.diffuse_color = 1, 0, 0, 1

        changes = {"goal": move_goal, "color": change_color, "nothing": lambda: None}
        for _ in range(ROUNDS):
            for name, change in changes.items():
                change()
                figures.setdefault(name, []).append(_seconds(bake))
            figures.setdefault("keys", []).append(_seconds(_write_keys))
        return {name: median(seconds) for name, seconds in figures.items()}
    finally:
        crowd_addon.unregister()


def measure() -> dict[str, float]:
    """Return the seconds of a bake after each kind of change, and those of writing keys."""
    return measure_apart(__name__)


if __name__ == "__main__":
    print(json.dumps(_run()))
