"""Two hundred cars in traffic against 2,000 walkers, from the click to the last key."""

import json
import time

from .apart import measure_apart
from .baking import set_up

LANES, WALKERS = 10, 2000
LENGTH, RATE = 660.0, 20.0  # m and cars a minute, at which a lane holds over 20 cars


def _run() -> dict[str, float]:
    import bpy

    import crowd_addon
    from crowd_addon.blender import workflow

    crowd_addon.register()
    try:
        figures = {}
        for _ in range(2):  # the first round loads the kernels
            scene = set_up(WALKERS)
            scene.crowd.bake_mode, start = "INSTANCES", time.perf_counter()
            workflow.bake(scene)
            figures["walkers"] = time.perf_counter() - start
            scene = set_up(WALKERS)
            scene.crowd.populations.clear()
            for number in range(LANES):
                curve = bpy.data.curves.new("Lane", "CURVE")
                points = curve.splines.new("POLY").points
                points.add(1)
                points.foreach_set("co", [0, 4 * number, 0, 1, LENGTH, 4 * number, 0, 1])
                lane = scene.crowd.lanes.add()
                lane.target, lane.rate = bpy.data.objects.new("Lane", curve), RATE
                scene.collection.objects.link(lane.target)
            start = time.perf_counter()
            rides = workflow.bake(scene).rides
            figures["cars"] = time.perf_counter() - start
        return figures | {"shown": float(sum(ride.shown.mean() for ride in rides))}
    finally:
        crowd_addon.unregister()


def measure() -> dict[str, float]:
    """Return the seconds of both bakes, and how many cars are in the shot at a time."""
    return measure_apart(__name__)


if __name__ == "__main__":
    print(json.dumps(_run()))
