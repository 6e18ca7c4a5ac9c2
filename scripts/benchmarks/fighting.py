"""A battle against as many plain walkers: the simulation alone, and a whole bake of instances."""

import json
import sys
import time
from typing import Any

from crowd_addon import api

from .apart import measure_apart, peak_bytes
from .sets import rectangle
from .stepping import counterflow

AGENTS, SECONDS = 20_000, 20
FRONT = 1000.0  # m, so that a tenth of them are in a front rank
# Each has its team, its weapon, its share of all, and where it stands across the field.
TROOPS = (
    ("Red", "sword", 0.5, (-30, -10)),
    ("Blue", "spear", 0.4, (6, 22)),
    ("Blue", "bow", 0.1, (28, 32)),
)


def battle(agents: int) -> api.Scenario:
    front = FRONT * agents / AGENTS
    return api.Scenario(
        duration=SECONDS,
        ground=[rectangle(-80, -20, 80, front + 20)],
        populations=[
            api.Population(
                count=round(share * agents),
                area=rectangle(near, 0, far, front),
                speed=3.5,
                goals=[api.Goal(area=rectangle(x, 0, x + 1, front), then="leave")],
                combat=api.Combat(team=team, weapon=weapon),  # type: ignore[arg-type]
            )
            for team, weapon, share, (near, far) in TROOPS
            for x in [75 if team == "Red" else -75]
        ],
    )


def _simulate(what: str) -> dict[str, float]:
    def scenario(agents: int) -> api.Scenario:
        return battle(agents) if what == "battle" else counterflow(agents, SECONDS)

    api.simulate(scenario(200), threads=1)  # so that loading the kernels is not timed
    start = time.process_time()
    recording = api.simulate(scenario(AGENTS), threads=1)
    seconds, kinds = time.process_time() - start, [act.kind for act in recording.acts]
    counts = {kind: kinds.count(kind) for kind in ("blow", "arrow", "death")}
    return {"seconds": seconds, "bytes": peak_bytes(), **counts}


def _bake(what: str) -> dict[str, float]:
    import bpy

    import crowd_addon
    from crowd_addon.blender.authoring.presets.site import site_on_ground

    crowd_addon.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    scene: Any = bpy.context.scene
    scene.frame_end, scene.crowd.bake_mode = 24 * SECONDS, "INSTANCES"
    site = site_on_ground(scene, (FRONT + 40, 160))
    for team, weapon, share, (near, far) in TROOPS:
        people = site.population(weapon, share * AGENTS)
        people.spawn_area = site.area(weapon, (0, (near + far) / 2), (FRONT, far - near))
        goal = people.goals.add()
        goal.target, goal.then = (
            site.area(team, (0, 75 if team == "Red" else -75), (FRONT, 1)),
            "LEAVE",
        )
        people.built_in.wardrobe, people.built_in.count = "SOLDIERS", 8
        people.speed = 3.5 if what == "battle" else 1.34
        people.combat.enabled, people.combat.team = what == "battle", team
        people.combat.weapon = weapon.upper()
    start = time.process_time()
    bpy.ops.crowd.bake()  # type: ignore[attr-defined]
    return {"seconds": time.process_time() - start, "bytes": peak_bytes()}


def measure(step: str) -> list[dict[str, float]]:
    """The figures of the battle and of the walkers, for "simulate" or "bake"."""
    return [measure_apart(__name__, step, what) for what in ("battle", "walkers")]


if __name__ == "__main__":
    print(json.dumps({"simulate": _simulate, "bake": _bake}[sys.argv[1]](sys.argv[2])), flush=True)
