"""Finds the objects that stand between an agent and a goal that it cannot reach."""

from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from ..scenario.geometry import Mesh
from ..scenario.goals import Goal
from ..scenario.population import Population
from ..scenario.scenario import Scenario
from ..world.floor_plan import CELL, FloorPlan, components, floor_plan_of
from ..world.scatter import sample_evenly
from .scenery import FLAT_OBSTACLE, layered_ground

_MARGIN = 25.0  # m round the agent and the goal, in which a way is looked for
_LARGEST = 40_000.0  # m² that are searched
_BESIDE = CELL * np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)])


class Blocker(NamedTuple):
    """Names a mesh that is in the way."""

    name: str
    is_kept_off: bool  # it is ground that people keep off, and no solid


def blockers_between(
    scenario: Scenario, population: Population, start: np.ndarray, goal: Goal
) -> list[Blocker]:
    """Return the fewest and smallest meshes that close the way, from the start on.

    There are none where the ground itself does not join, or a gap is only too narrow.
    """
    ends = _points_of(goal)
    both = np.r_[ends, [start]][:, :2]
    window = np.array([both.min(axis=0) - _MARGIN, both.max(axis=0) + _MARGIN])
    if not len(ends) or np.prod(window[1] - window[0]) > _LARGEST:
        return []
    ground = layered_ground(scenario)
    meshes = [*ground, *(_standing(mesh) for mesh in scenario.obstacles if len(mesh.triangles))]
    owner = np.repeat(np.arange(len(meshes)), [len(mesh.triangles) for mesh in meshes])
    triangles = np.concatenate([mesh.triangles for mesh in meshes])
    plan = floor_plan_of(
        triangles, owner < len(ground), window, population.max_step, population.headroom
    )
    is_off = np.array([np.isinf(mesh.cost).any() for mesh in meshes])
    under = np.where(is_off[owner[plan.floor]], owner[plan.floor], -1)
    closing = np.where(plan.blocker >= 0, owner[plan.blocker], under)
    first, last = plan.spots_at(start + _BESIDE, 0.5), plan.spots_at(ends, 1.5)
    first, last = first[first >= 0], last[last >= 0]
    # The cell of one who stands by a wall may have that wall in it.
    first, last = (x[closing[x] < 0] if (closing[x] < 0).any() else x for x in (first, last))
    # A small thing is more likely the door than the wall beside it.
    sizes = np.array([1 + np.linalg.norm(np.ptp(mesh.triangles, axis=(0, 1))) for mesh in meshes])
    found = _cheapest_way(plan, closing, np.sqrt(sizes), first[:1], last)
    blockers = [Blocker(meshes[x].name, bool(is_off[x])) for x in found if meshes[x].name]
    return list(dict.fromkeys(blockers))


def _standing(mesh: Mesh) -> Mesh:
    """Return an obstacle as the navmesh has it, which lifts one that is flat."""
    lift = FLAT_OBSTACLE * (np.ptp(mesh.triangles[..., 2]) < 0.03)
    return Mesh(name=mesh.name, triangles=mesh.triangles + np.array([0, 0, lift]))


def _points_of(goal: Goal) -> np.ndarray:
    """Return (points, 3) some places at which a goal is reached."""
    if goal.area is not None:
        return sample_evenly(goal.area.triangles, 64)
    if goal.path is not None:
        return goal.path[-1:]
    if goal.track is not None:
        return goal.track.positions[-1:]
    return np.reshape([] if goal.position is None else goal.position, (-1, 3))


def _cheapest_way(
    plan: FloorPlan, closing: np.ndarray, costs: np.ndarray, first: np.ndarray, last: np.ndarray
) -> list[int]:
    """Return the meshes on the cheapest way between spots. `closing` has each spot's, or -1."""
    links = plan.links(np.ones(len(closing), bool))
    is_alike = closing[links[0]] == closing[links[1]]
    part = components(len(closing), links[:, is_alike])
    mesh_of = np.full(part.max(initial=0) + 1, -1)
    mesh_of[part] = closing
    neighbors: dict[int, list[int]] = {}
    for one, other in np.unique(part[links[:, ~is_alike]], axis=1).T.tolist():
        neighbors.setdefault(one, []).append(other)
        neighbors.setdefault(other, []).append(one)
    queue: list[tuple[float, int, list[int]]] = [(0.0, x, []) for x in part[first].tolist()]
    ends, seen = set(part[last].tolist()), set()
    while queue:
        cost, here, way = heappop(queue)
        if here in ends:
            return way
        if here not in seen:
            seen.add(here)
            for other in set(neighbors.get(here, ())) - seen:
                added = [int(mesh_of[other])] if mesh_of[other] >= 0 else []
                heappush(queue, (cost + float(costs[added].sum()), other, way + added))
    return []
