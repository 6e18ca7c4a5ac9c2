"""Checks a whole scenario against its limits, and fills in its defaults.

The limits are far above real use, and keep a typo from taking the machine.
"""

import math
from dataclasses import replace

import numpy as np

from ..errors import CrowdError
from ..recording.recording import is_whole
from ..scenario.numbering import frame_count, walks
from ..scenario.population import Character, Population
from ..scenario.root_motion import RootMotion
from ..scenario.scenario import FINEST_CELL, Scenario
from ..scenario.scenery import Force, Mover, SmartObject
from ..scenario.setting import MOST_AGENTS
from .combat import check_combat
from .flocks import check_prey, checked_flock
from .goals import checked_goal
from .kinds import check_features, check_flock_rules, check_ground_of_audiences
from .minds import check_names, checked_mind, checked_objects
from .motion_planning import checked_planning
from .mounts import check_mounts
from .placement import checked_placement
from .ragdolls import check_ragdoll
from .ranges import check_settings, checked_area, checked_array, checked_mesh, checked_times, within
from .trajectories import checked_trajectories
from .vehicles import checked_vehicle
from .ways import with_checked_ways

MOST_IN_A_HEAP = 1000  # the time of a tick grows with the square of this
MOST_SAMPLES = 5_000_000_000  # agents times frames: about 150 GB of recording


def checked(scenario: Scenario) -> Scenario:
    """Return the scenario with every default filled in, or raise CrowdError."""
    check_settings("The scenario", scenario)
    check_settings("Physics", scenario.physics)
    if scenario.cell_size != 0:
        within("The scenario", scenario, cell_size=(FINEST_CELL, math.inf))
    ground = [checked_mesh(mesh, f"Ground '{mesh.name}'") for mesh in scenario.ground]
    none_walk = scenario.populations and not any(map(walks, scenario.populations))
    if not (
        (none_walk and not (scenario.vehicles or scenario.lanes))
        or any(len(mesh.triangles) for mesh in ground)
    ):
        raise CrowdError("There is no ground to walk on. Add a ground with at least one face")
    if not (scenario.populations or scenario.vehicles or scenario.lanes):
        raise CrowdError("There is no population. Add one")
    for mesh in scenario.obstacles:
        check_settings(f"Obstacle '{mesh.name}'", mesh)
    if (frozen := scenario.frozen) and not (
        is_whole(frozen.motion) and frozen.ends.shape == frozen.motion.agent_id.shape
    ):
        raise CrowdError("The arrays of the frozen motion do not fit each other. Freeze it again")
    objects = checked_objects(scenario.objects)
    populations = [
        _checked_population(p, index, objects) for index, p in enumerate(scenario.populations)
    ]
    populations = [checked_placement(each, scenario.seed) for each in populations]
    check_prey(populations)
    check_combat(populations)
    for population in populations:
        check_flock_rules(population)
    check_ground_of_audiences(replace(scenario, populations=populations))
    check_names(populations, objects)
    owners: dict[int | None, Population] = {}
    for population in populations:
        if owners.setdefault(population.key, population) is not population:
            raise CrowdError(
                f"Populations '{owners[population.key].name}' and '{population.name}' both have "
                f"the key {population.key}. Give each its own"
            )
    agents, frames = sum(p.count for p in populations), frame_count(scenario)
    if agents > MOST_AGENTS:
        raise CrowdError(f"{agents:,} agents are more than {MOST_AGENTS:,}. Lower a count")
    if agents * frames > MOST_SAMPLES:
        raise CrowdError(
            f"{agents:,} agents over {frames:,} frames are more than {MOST_SAMPLES:,} samples. "
            "Lower a count, the duration or the frame rate"
        )
    scenario = replace(
        scenario,
        ground=ground,
        keep_off=[checked_mesh(mesh, f"Keep-off '{mesh.name}'") for mesh in scenario.keep_off],
        obstacles=[checked_mesh(mesh, f"Obstacle '{mesh.name}'") for mesh in scenario.obstacles],
        movers=[_checked_mover(mover, index) for index, mover in enumerate(scenario.movers)],
        forces=[_checked_force(force, index) for index, force in enumerate(scenario.forces)],
        objects=list(objects.values()),
        populations=populations,
        vehicles=[checked_vehicle(each, index) for index, each in enumerate(scenario.vehicles)],
    )
    return with_checked_ways(scenario)


def _checked_mover(mover: Mover, index: int) -> Mover:
    owner = f"Moving obstacle '{mover.name or index + 1}'"
    check_settings(owner, mover)
    times = checked_times(owner, mover.times)
    return replace(
        mover,
        times=times,
        centers=checked_array(owner, "centers", mover.centers, len(times), 3),
        sizes=np.abs(checked_array(owner, "sizes", mover.sizes, len(times), 3)),
        headings=checked_array(owner, "headings", mover.headings, len(times)),
    )


def _checked_force(force: Force, index: int) -> Force:
    owner = f"Force '{force.name or index + 1}'"
    check_settings(owner, force)
    times = checked_times(owner, force.times)
    return replace(
        force,
        times=times,
        positions=checked_array(owner, "positions", force.positions, len(times), 3),
        directions=checked_array(owner, "directions", force.directions, len(times), 3),
        strengths=checked_array(owner, "strengths", force.strengths, len(times)),
    )


def _check_heaps(positions: np.ndarray, radius: float, owner: str) -> None:
    """Refuse start positions of which too many are on one spot."""
    heap = np.unique(positions // radius, axis=0, return_counts=True)[1].max()
    if heap > MOST_IN_A_HEAP:
        raise CrowdError(
            f"{owner} has {heap:,} positions on one spot. Spread them out, or check their unit"
        )


def _checked_population(
    population: Population, index: int, objects: dict[str, SmartObject]
) -> Population:
    name = population.name or str(index + 1)
    owner = f"Population '{name}'"
    population = replace(population, key=index if population.key is None else population.key)
    check_settings(owner, population)
    check_settings(owner, population.mind)
    for part in ("emitter", "routing", "formation", "planning", "ragdoll"):
        if settings := getattr(population, part):
            check_settings(f"The {part} of '{name}'", settings)
    if population.max_step > 0.6 * population.headroom:
        raise CrowdError(
            f"{owner} has a max_step of {population.max_step:g} and a headroom of "
            f"{population.headroom:g}. Keep the step under 0.6 of the headroom"
        )
    population = checked_trajectories(population, owner)
    if population.positions is not None:
        positions = checked_array(owner, "positions", population.positions, None, 3)
        if population.count not in (0, len(positions)):
            raise CrowdError(
                f"{owner} has a count of {population.count} and {len(positions)} positions. "
                "Leave the count out"
            )
        population = replace(population, positions=positions, count=len(positions))
        if len(positions) > MOST_IN_A_HEAP and not population.emitter:
            _check_heaps(positions, population.radius, owner)
    if population.area is not None:
        population = replace(
            population, area=checked_area(population.area, f"The spawn area of '{name}'")
        )
    for character in population.characters:
        label = f"Character '{character.name}'"
        check_settings(label, character)
        if character.run_speed:
            within(label, character, run_stride=(0.001, math.inf))
    characters = list(map(_with_checked_motions, population.characters)) or [Character()]
    goals = [
        checked_goal(goal, str(number), name, objects)
        for number, goal in enumerate(population.goals, 1)
    ]
    if not any(character.share for character in characters):
        raise CrowdError(f"Every character of '{name}' has a share of 0. Raise one")
    if population.goal_order == "weighted" and goals and not any(goal.weight for goal in goals):
        raise CrowdError(f"Every goal of '{name}' has a weight of 0. Raise one")
    population = replace(population, name=name, goals=goals, characters=characters)
    check_features(population)
    check_mounts(population)
    check_ragdoll(population)
    return checked_mind(checked_flock(checked_planning(population)), objects)


def _with_checked_motions(character: Character) -> Character:
    def checked(motion: RootMotion) -> RootMotion:
        label = f"Root motion '{motion.name}' of character '{character.name}'"
        within(label, motion, seconds=(0.001, 10**6), size_spread=(0, 0.39))
        path = checked_array(label, "path", motion.path, None, 3)
        if len(path) < 2 or path[0].any():
            raise CrowdError(f"{label} has no path from 0. Give it two rows or more, the first 0")
        reach = checked_array(label, "reach", motion.reach, len(path))
        return replace(motion, path=path, reach=reach)

    motions = list(map(checked, character.root_motions))
    return replace(character, root_motions=motions) if motions else character
