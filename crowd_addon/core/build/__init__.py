"""Builds a Model and its first State from a Scenario. All bad input is refused here."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..decision.behavior.one_ways import OneWays
from ..decision.behavior.varied_routes import Splicer
from ..decision.mind import MindPool
from ..maths.streams import Purpose, draws
from ..perception.visibility import exposed_to, visible
from ..runtime.model import SHIFTS, Agents, Cohort, Model
from ..runtime.navmesh import BodySize, Navmesh
from ..runtime.state import State, new_state
from ..runtime.ticks import TICK, TICK_RATE
from ..scenario.conveyors import Belt
from ..scenario.numbering import has_rows, with_only
from ..scenario.scenario import Scenario
from ..scenario.seating import taken_seats
from ..validation.floats import with_floats
from ..validation.scenario import checked
from ..world.navmesh.cache import navmesh_for
from .agents import Roster, agents_of, recast_frozen, roster_of, traits_of
from .goals import build_goals
from .groups import bands_of
from .minds import minds_of, needs_senses, topics_of
from .mounts import with_room_for_mounts
from .path_lanes import sort_lanes
from .placement import place_everyone
from .row_order import reordered, round_of, rows_by_place, shifts_of
from .scenery import body_of, check_size, check_walkable, local_geometry, origin_of
from .seats import seat_poses, zone_of
from .timelines import forces_by_tick, movers_by_tick, parked_at_end, resting_places, tick_times
from .vehicles import box_of, stopping_places
from .ways import costly_places, with_costs, with_ways


class Built(NamedTuple):
    """Holds a simulation that is ready to run: its scenario, model, first state and navmeshes."""

    scenario: Scenario  # with every name, key and count filled in
    model: Model
    state: State
    roster: Roster  # in the order of the rows, which is not that of the ids
    group_kind: np.ndarray  # (agents,) as a recording has it
    navmeshes: list[Navmesh]  # of each population
    bystanders: dict[str, np.ndarray]  # by audience that has no rows: (people, 3) roots

    @property
    def pool(self) -> MindPool | None:
        """Return the minds, if any agent has one."""
        return self.state.minds and self.state.minds.pool


def check(scenario: Scenario) -> Scenario:
    """Validate a scenario as far as needs no navmesh, and return it with defaults filled in."""
    scenario = with_floats(checked(scenario))
    populations = [each for each in scenario.populations if has_rows(each, scenario)]
    if bodies := [body_of(each, scenario) for each in populations]:
        check_size(scenario, bodies)
    return scenario


def build(scenario: Scenario, threads: int, progress: Callable[[float], None]) -> Built:
    """Make the model and its first state from a scenario that `check` has returned."""
    scenario = with_room_for_mounts(scenario)
    scenario, bystanders = _on_the_ground(with_ways(scenario, tick_times(scenario)))
    populations = scenario.populations
    bodies = [body_of(population, scenario) for population in populations]
    kinds = list(dict.fromkeys(bodies))
    origin, extent = origin_of(scenario)
    lead = round(scenario.pre_roll * TICK_RATE)
    times = tick_times(scenario)
    ticks, vehicles = len(times) - 2, [box_of(each, times[0]) for each in scenario.vehicles]
    movers = movers_by_tick([*scenario.movers, *vehicles], times, origin)
    detail = np.r_[resting_places(movers, kinds), stopping_places(scenario.vehicles, origin)]
    detail = np.r_[detail, costly_places(scenario, origin)]
    navmeshes: dict[BodySize, Navmesh] = {}
    for body in kinds:
        navmeshes[body] = navmesh_for(
            local_geometry(scenario, origin, detail, np.inf),
            body,
            threads,
            lambda part: progress((len(navmeshes) + part) / len(kinds)),
        )
    navmeshes = {body: with_costs(each, scenario, origin) for body, each in navmeshes.items()}
    own_navmeshes = [navmeshes[body] for body in bodies]
    for population, navmesh in zip(populations, own_navmeshes, strict=True):
        if population.count:
            check_walkable(population, navmesh)
    goals, goal_ranges = build_goals(scenario, own_navmeshes, origin, parked_at_end(movers))
    roster = roster_of(scenario)
    position, region, grouping = place_everyone(
        scenario, roster, own_navmeshes, origin, goals, goal_ranges, movers.at(0)
    )
    recast_frozen(scenario, roster)
    order = rows_by_place(populations, roster, position, grouping)
    roster, grouping = reordered(roster, grouping, order)
    position, region = position[order], region[order]
    agents = agents_of(scenario, roster, grouping, goal_ranges, -lead * TICK)
    for rows in roster.rows:
        sort_lanes(agents, goals, position, rows)
    traits, keyed = traits_of(scenario, roster, agents, times)
    kind_of = np.array([kinds.index(body) for body in bodies])[roster.population]
    cohorts: list[Cohort] = []
    for index, body in enumerate(kinds):
        if len(members := np.flatnonzero(kind_of == index)):
            nodes = sum(len(cohort.navmesh.node_area) for cohort in cohorts)
            cohorts.append(_cohort(agents, members, position, navmeshes[body], body.radius, nodes))
    forces = forces_by_tick(scenario.forces, times, origin)
    model = Model(
        origin, extent, -lead * TICK, ticks, agents, goals, movers, forces, tuple(cohorts), keyed
    )
    heading = (draws(roster.stream, Purpose.HEADING) - 0.5) * 2 * np.pi
    heading = np.where(np.isnan(grouping.facing), heading, grouping.facing)
    phase = draws(roster.stream, Purpose.GAIT_PHASE)
    state = new_state(model, traits, position, region, heading, phase, threads)
    state.splicers += [
        Splicer(population, rows)
        for population, rows in zip(populations, roster.rows, strict=True)
        if population.routing
    ]
    if scenario.conveyors:
        state.one_ways = OneWays([Belt(each, origin) for each in scenario.conveyors], model)
    if needs_senses(model) or (vehicles and cohorts):  # a vehicle may come to rest anywhere
        state.minds = minds_of(scenario, roster, bands_of(grouping, position), times, model, state)
    if agents.mindful.any():
        state.minds.pool = MindPool(
            scenario,
            model,
            state,
            roster.rows,
            own_navmeshes,
            topics_of(scenario),
            visible,
            exposed_to,
        )
    bystanders = {name: roots - origin for name, roots in bystanders.items()}
    return Built(scenario, model, state, roster, grouping.kind, own_navmeshes, bystanders)


def _on_the_ground(scenario: Scenario) -> tuple[Scenario, dict[str, np.ndarray]]:
    """Return the scenario of only the simulated populations, with seats as obstacles.

    Also return the root positions of each audience that is left out.
    """
    own = with_only(scenario, lambda each: has_rows(each, scenario))
    zones, bystanders, seed = [], {}, scenario.seed
    for audience in (each for each in scenario.populations if each.seats):
        may_leave = audience in own.populations
        if own.populations or own.vehicles:
            zones.append(zone_of(seed, audience, may_leave))
        if not may_leave:
            bystanders[audience.name] = seat_poses(seed, audience)[taken_seats(seed, audience), :3]
    return replace(own, obstacles=[*scenario.obstacles, *zones]), bystanders


def _cohort(
    agents: Agents,
    members: np.ndarray,
    places: np.ndarray,
    navmesh: Navmesh,
    radius: float,
    first_node: int,
) -> Cohort:
    """Return the cohort of these agents, ordered by place and split by the tick they think on."""
    members = round_of(members, places).astype(np.int32)
    shift = shifts_of(agents.id[agents.group[members]])  # companions enter and leave on one tick
    shifts = tuple(members[shift == turn] for turn in range(SHIFTS))
    return Cohort(navmesh, radius, first_node, members, shifts)
