"""Ranges and limits. The limits are far above real use, and keep a typo from taking the machine."""

import math
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..data.errors import CrowdError
from ..data.recording import IDS_PER_POPULATION
from ..data.scenario import Character, Force, Goal, Mesh, Mover, Population, Scenario

MOST_AGENTS = 1_000_000
MOST_SAMPLES = 500_000_000  # agents times frames: about 15 GB of recording
LONGEST = 36_000.0  # s
FARTHEST = 1e8  # m from the world's origin


def checked(scenario: Scenario) -> Scenario:
    """The same scenario with every default filled in, or a CrowdError."""
    _whole("The scenario", scenario, seed=(-(2**63), 2**64 - 1))
    _within(
        "The scenario", scenario, duration=(0, LONGEST), pre_roll=(0, LONGEST), fps=(0.01, 1000)
    )
    if scenario.cell_size != 0:
        _within("The scenario", scenario, cell_size=(0.001, 10))
    ground = [_mesh(mesh, f"Ground '{mesh.name}'") for mesh in scenario.ground]
    if not any(len(mesh.triangles) for mesh in ground):
        raise CrowdError("There is no ground to walk on. Add a ground with at least one face")
    if not scenario.populations:
        raise CrowdError("There is no population. Add one")
    populations = [_population(p, index) for index, p in enumerate(scenario.populations)]
    owners: dict[int | None, Population] = {}
    for population in populations:
        if owners.setdefault(population.key, population) is not population:
            raise CrowdError(
                f"Populations '{owners[population.key].name}' and '{population.name}' both have "
                f"the key {population.key}. Give each its own"
            )
    agents, frames = sum(p.count for p in populations), round(scenario.duration * scenario.fps) + 1
    if agents > MOST_AGENTS:
        raise CrowdError(f"{agents:,} agents are more than {MOST_AGENTS:,}. Lower a count")
    if agents * frames > MOST_SAMPLES:
        raise CrowdError(
            f"{agents:,} agents over {frames:,} frames are more than {MOST_SAMPLES:,} samples. "
            "Lower a count, the duration or the frame rate"
        )
    return replace(
        scenario,
        ground=ground,
        obstacles=[_mesh(mesh, f"Obstacle '{mesh.name}'") for mesh in scenario.obstacles],
        movers=[_mover(mover, index) for index, mover in enumerate(scenario.movers)],
        forces=[_force(force, index) for index, force in enumerate(scenario.forces)],
        populations=populations,
    )


def _within(owner: str, item: Any, **ranges: tuple[float, float]) -> None:
    for name, (low, high) in ranges.items():
        value = getattr(item, name)
        # Blender stores float32, which can fall a hair outside a limit that it was set to.
        if not (
            isinstance(value, Real) and low - 1e-6 * abs(low) <= float(value) <= high * 1.000001
        ):
            shown = f"{value:g}" if isinstance(value, float) else repr(value)
            span = f"{low:,} or more" if high == math.inf else f"from {low:,} to {high:,}"
            raise CrowdError(f"{owner} has a {name} of {shown}. Make it {span}")


def _whole(owner: str, item: Any, **ranges: tuple[float, float]) -> None:
    for name in ranges:
        if not isinstance(getattr(item, name), Integral):
            raise CrowdError(f"{owner} has a {name} of {getattr(item, name)!r}. Use a whole number")
    _within(owner, item, **ranges)


def _choice(owner: str, name: str, value: str, options: Sequence[str]) -> None:
    if value not in options:
        raise CrowdError(f"{owner} has a {name} of {value!r}. Use one of {', '.join(options)}")


def _array(owner: str, name: str, value: Any, *shape: int | None) -> np.ndarray:
    """As float64, finite and of this shape, where None is any length. Points may omit z."""
    wanted = ", ".join("n" if side is None else str(side) for side in shape)
    try:
        array = np.asarray(value, np.float64)
    except (TypeError, ValueError):
        raise CrowdError(f"{owner} has a {name} that is no array. Give it ({wanted})") from None
    if array.size == 0 and shape[0] is None:
        array = array.reshape(0, *shape[1:])
    if array.ndim == len(shape) and shape[-1] == 3 and array.shape[-1] == 2:
        array = np.concatenate([array, np.zeros((*array.shape[:-1], 1))], axis=-1)
    if array.ndim != len(shape) or any(
        b not in (a, None) for a, b in zip(array.shape, shape, strict=True)
    ):
        raise CrowdError(f"{owner} has a {name} of shape {array.shape}. Give it ({wanted})")
    if not (np.abs(array) < FARTHEST).all():
        raise CrowdError(f"{owner} has a {name} that is not finite, or is huge. Check its values")
    return array


def _times(owner: str, value: Any) -> np.ndarray:
    times = _array(owner, "times", value, None)
    if not len(times) or (np.diff(times) <= 0).any():
        raise CrowdError(f"{owner} has times that do not rise. List one or more, in order")
    return times


def _mesh(mesh: Mesh, owner: str) -> Mesh:
    triangles = _array(owner, "mesh", mesh.triangles, None, 3, 3)
    cost = np.full(len(triangles), mesh.cost) if np.ndim(mesh.cost) == 0 else mesh.cost
    cost = _array(owner, "cost", cost, len(triangles))
    if ((cost < 0.00999) | (cost > 100.001)).any():
        raise CrowdError(f"{owner} has a cost out of range. Make it from 0.01 to 100")
    return replace(mesh, triangles=triangles, cost=cost)


def _area(mesh: Mesh, owner: str) -> Mesh:
    mesh = _mesh(mesh, owner)
    if not len(mesh.triangles):
        raise CrowdError(f"{owner} has no faces. Give it some")
    return mesh


def _mover(mover: Mover, index: int) -> Mover:
    owner = f"Moving obstacle '{mover.name or index + 1}'"
    times = _times(owner, mover.times)
    return replace(
        mover,
        times=times,
        centers=_array(owner, "centers", mover.centers, len(times), 3),
        sizes=np.abs(_array(owner, "sizes", mover.sizes, len(times), 3)),
        headings=_array(owner, "headings", mover.headings, len(times)),
    )


def _force(force: Force, index: int) -> Force:
    owner = f"Force '{force.name or index + 1}'"
    _choice(owner, "kind", force.kind, ("wind", "vortex", "radial"))
    _within(owner, force, falloff=(0, 10), min_distance=(0, math.inf), max_distance=(0, math.inf))
    times = _times(owner, force.times)
    return replace(
        force,
        times=times,
        positions=_array(owner, "positions", force.positions, len(times), 3),
        directions=_array(owner, "directions", force.directions, len(times), 3),
        strengths=_array(owner, "strengths", force.strengths, len(times)),
    )


def _population(population: Population, index: int) -> Population:
    name = population.name or str(index + 1)
    owner = f"Population '{name}'"
    population = replace(population, key=index if population.key is None else population.key)
    _whole(owner, population, key=(0, 2**31 // IDS_PER_POPULATION - 1), count=(0, MOST_AGENTS))
    _within(owner, population, speed=(0, 50), speed_spread=(0, 50), radius=(0.005, 10))
    _within(owner, population, headroom=(0.01, 100), max_step=(0, 10), force_response=(-100, 100))
    if not 0 <= population.max_slope <= math.radians(80.001):
        raise CrowdError(f"{owner} has a max_slope out of range. Make it from 0 to 80 degrees")
    if population.max_step > 0.6 * population.headroom:
        raise CrowdError(
            f"{owner} has a max_step of {population.max_step:g} and a headroom of "
            f"{population.headroom:g}. Keep the step under 0.6 of the headroom"
        )
    _choice(owner, "goal_order", population.goal_order, ("in_order", "loop", "nearest", "weighted"))
    if population.emitter:
        _within(f"The emitter of '{name}'", population.emitter, rate=(0.0001, 1_000_000))
        _whole(f"The emitter of '{name}'", population.emitter, burst=(1, MOST_AGENTS))
    if population.positions is not None:
        positions = _array(owner, "positions", population.positions, None, 3)
        if population.count not in (0, len(positions)):
            raise CrowdError(
                f"{owner} has a count of {population.count} and {len(positions)} positions. "
                "Leave the count out"
            )
        population = replace(population, positions=positions, count=len(positions))
    if population.area is not None:
        population = replace(population, area=_area(population.area, f"The spawn area of '{name}'"))
    for character in population.characters:
        label = f"Character '{character.name}'"
        _within(label, character, share=(0, math.inf), run_speed=(0, 1000))
        _within(label, character, walk_speed=(0.001, 1000), walk_stride=(0.001, 1000))
        _within(label, character, run_stride=(0.001 if character.run_speed else 0, 1000))
    characters = population.characters or [Character()]
    goals = [_goal(goal, number, name) for number, goal in enumerate(population.goals, 1)]
    if not any(character.share for character in characters):
        raise CrowdError(f"Every character of '{name}' has a share of 0. Raise one")
    if population.goal_order == "weighted" and goals and not any(goal.weight for goal in goals):
        raise CrowdError(f"Every goal of '{name}' has a weight of 0. Raise one")
    return replace(population, name=name, goals=goals, characters=characters)


def _goal(goal: Goal, number: int, population: str) -> Goal:
    goal = replace(goal, name=goal.name or str(number))
    owner = f"Goal '{goal.name}' of '{population}'"
    _within(owner, goal, radius=(0, 10_000), width=(0, 1000), weight=(0, math.inf))
    _within(owner, goal, start=(-LONGEST, 1e9), wait=(0, 1e9))
    _choice(owner, "then", goal.then, ("stay", "leave"))
    if sum(place is not None for place in (goal.position, goal.area, goal.path, goal.track)) != 1:
        raise CrowdError(f"{owner} needs exactly one of position, area, path and track")
    if goal.area is not None:
        return replace(goal, area=_area(goal.area, owner))
    if goal.track is not None:
        times = _times(owner, goal.track.times)
        positions = _array(owner, "track", goal.track.positions, len(times), 3)
        return replace(goal, track=replace(goal.track, times=times, positions=positions))
    if goal.path is not None:
        path = _array(owner, "path", goal.path, None, 3)
        if len(path) < 2 or not np.ptp(path[:, :2], axis=0).any():
            raise CrowdError(f"{owner} is a path of no length. Give it two or more points")
        return replace(goal, path=path)
    return replace(goal, position=_array(owner, "position", goal.position, 3))
