"""Runs small shots that use every kernel, so that compiling is over before a real run."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .animation.ground import MeshGround
from .animation.spread_traits import dealt
from .build import check
from .io.polygons import extrude, triangulate
from .maths.kernel import on_compile
from .maths.parallel import SMALLEST_SHARE
from .maths.warm_up_notes import is_warmed_up, note_warmed_up
from .scenario.combat import Combat
from .scenario.flocks import Flock
from .scenario.geometry import Mesh, Volume
from .scenario.goals import Goal
from .scenario.minds import Mind, Rule
from .scenario.motion_planning import Planning
from .scenario.numbering import has_rows, is_mindful
from .scenario.placement import Seats
from .scenario.population import Population
from .scenario.routing import Routing
from .scenario.scenario import Scenario
from .scenario.scenery import Mover, SmartObject

Progress = Callable[[str, float], None]

COMPILING = "Compiling the simulator: once only"


def needed_by(scenario: Scenario) -> list[str]:
    """Name the warm-ups whose kernels the simulation of a checked scenario uses."""
    populations = scenario.populations
    walks = any(has_rows(each, scenario) for each in populations)
    needed = {
        flocking_warm_up: any(each.flock for each in populations),
        walking_warm_up: walks or any(each.goal is not None for each in scenario.vehicles),
        thinking_warm_up: any(is_mindful(each, scenario) for each in populations),
        fighting_warm_up: any(each.combat for each in populations),
        routing_warm_up: any(each.routing for each in populations),
        planning_warm_up: any(each.planning for each in populations),
    }
    return [warm_up.__name__ for warm_up in needed if needed[warm_up]]


def compile_once(
    scenario: Scenario, run: Callable[[Scenario], None], progress: Progress
) -> Progress:
    """Run the warm-ups that a shot needs and the cache lacks, and return the progress left."""
    for name in needed_by(scenario):
        if not is_warmed_up(name):
            progress = _compile(name, run, progress)
    return progress


def _compile(name: str, run: Callable[[Scenario], None], progress: Progress) -> Progress:
    """Run one warm-up, and return the progress left."""
    share, parts = 0.85 if name == walking_warm_up.__name__ else 0.5, []  # of the progress bar

    def tell(part: float) -> None:
        parts.append(part)
        progress(COMPILING, part * share)

    with on_compile(tell):
        if sample := WARM_UPS[name]():
            run(check(sample))
    note_warmed_up(name)
    return (lambda stage, part: progress(stage, share + part * (1 - share))) if parts else progress


def walking_warm_up() -> Scenario:
    """Return a tiny scenario that uses every kernel of walking."""
    square = np.array([[-1.0, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
    parked = Mover(
        times=np.zeros(1),
        centers=np.array([[9, 9, 1]]),
        sizes=np.ones((1, 3)),
        headings=np.zeros(1),
    )
    return Scenario(
        duration=0.1,
        ground=[Mesh(triangles=triangulate(square * 20))],
        obstacles=[Mesh(triangles=extrude(square, 2))],
        movers=[parked],
        populations=[Population(count=2 * SMALLEST_SHARE, goals=[Goal(position=(5, 0, 0))])],
    )


def thinking_warm_up() -> Scenario:
    """Return a tiny scenario that uses every kernel of minds and seats."""
    walking = walking_warm_up()
    rules = [Rule(behavior="chat"), Rule(when="enter", area=walking.ground[0], then="speed")]
    rules.append(Rule(when="near", then="speed"))
    (crowd,), sight = (
        walking.populations,
        SmartObject(name="sight", kind="sight", position=(0, 9, 0)),
    )
    audience = Population(count=8, rules=[Rule(behavior="gather", target="sight")])
    seats = Seats(positions=np.array([[9.0, 0, 0.45]]))
    spectator = Population(seats=seats, rules=[Rule(behavior="wander")], mind=Mind(reaction=0.0))
    populations = [replace(crowd, rules=rules), audience, spectator]
    return replace(walking, populations=populations, objects=[sight])


def planning_warm_up() -> Scenario:
    """Return a tiny scenario that uses every kernel of motion planning."""
    walking = walking_warm_up()
    return replace(
        walking, populations=[replace(walking.populations[0], count=1, planning=Planning())]
    )


def routing_warm_up() -> Scenario:
    """Return a tiny scenario that uses every kernel of varied routes."""
    walking = walking_warm_up()
    walker = replace(walking.populations[0], count=1, positions=np.array([[-15.0, 0, 0]]))
    return replace(walking, populations=[replace(walker, routing=Routing(lanes=2, iterations=1))])


def fighting_warm_up() -> Scenario:
    """Return a tiny scenario that uses every kernel of combat."""
    sides = [
        Population(name=name, positions=np.array([[x, 9.0, 0]]), face=(0, 9, 0), combat=Combat())
        for name, x in (("left", -0.6), ("right", 0.6))
    ]
    archer = replace(sides[0], name="archer", positions=np.array([[-9.0, 9, 0]]))
    archer = replace(archer, combat=Combat(team="left", weapon="bow"))
    return replace(walking_warm_up(), duration=4.5, populations=[*sides, archer])


def flocking_warm_up() -> Scenario:
    """Return a tiny scenario that uses every kernel of flocks."""
    flock = Flock(bounds=Volume(center=(0, 0, 0), size=(20, 20, 20)))
    school = Population(name="school", count=2 * SMALLEST_SHARE, flock=flock)
    hunter = Population(count=1, flock=replace(flock, prey=["school"]))
    return Scenario(duration=0.1, populations=[school, hunter])


def ground_warm_up() -> None:
    """Call the kernel that finds the ground under feet."""
    MeshGround(check(walking_warm_up()).ground)(np.zeros((1, 3)), np.ones(1))


def looks_warm_up() -> None:
    """Call the kernel that deals looks out among neighbors."""
    dealt(np.zeros((9, 3)), np.ones(3), np.random.default_rng(0))


# Each calls kernels that a bake uses after the simulation, with the argument types of a bake.
# After a change here or to a kernel's arguments, run scripts/list_kernels.py.
BAKE_WARM_UPS: list[Callable[[], None]] = [ground_warm_up, looks_warm_up]
# The kernels of the pose pass need a character, which only Blender can make. So they have no
# warm-up, and are compiled from the list of signatures alone, under this name.
POSING = "posing"

# By name, the most used first. One that returns a scenario is run by simulating that.
WARM_UPS: dict[str, Callable[[], Scenario | None]] = {
    warm_up.__name__: warm_up
    for warm_up in (
        walking_warm_up,
        *BAKE_WARM_UPS,
        thinking_warm_up,
        flocking_warm_up,
        routing_warm_up,
        planning_warm_up,
        fighting_warm_up,
    )
}
