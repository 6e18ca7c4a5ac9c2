"""Reads goals, whose target makes each a path, a moving goal, an area or a point."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import ceil, inf
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.scenario.geometry import Mesh, Track
from ...core.scenario.goals import Goal
from ...core.scenario.kinds import Feature, Kind
from ...core.scenario.scenery import Mover
from ..access.animation import may_change
from ..properties.declaration import values_for
from ..properties.goal import CrowdGoal
from ..properties.kinds import populations_of_kind, supports
from ..properties.population import CrowdPopulation
from ..properties.rows import crowd_of
from ..properties.settings import CrowdSettings, settings_of
from ..properties.smart_object import WAYS
from .clock import Clock
from .geometry import ObjectShape
from .inputs import meshes_of_rig
from .movers import ObjectMotion
from .paths import is_cyclic, path_of
from .transforms import RATE, placements_of

_STILL = 0.05  # meters
_MOST_LAPS = 200


@dataclass(frozen=True, eq=False)
class Place:
    """Says where a goal is: at a point, in an area, along a path, on a track or at an object."""

    where: dict[str, Any]  # one of a Goal's position, area, path, track and object
    reach: float = 0.0  # meters from a track to the edge of the solid thing that it follows


def bodies_of(target: Object) -> set[Object]:
    """Return the meshes that show where a target is. A rig's origin may stay behind."""
    if target.type == "ARMATURE":
        return meshes_of_rig(target)
    return {target} if target.type == "MESH" or target.instance_type == "COLLECTION" else set()


def places_of(
    scene: Scene,
    targets: Iterable[Object],
    paths: set[Object],
    shapes: dict[Object, ObjectShape],
    areas: dict[Object, Mesh],
    motions: list[ObjectMotion],
    solids: set[Object],
    clock: Clock,
) -> dict[Object, Place]:
    """Return the place that each target stands for: a path, a track, an area or a point."""
    places, points = {}, []
    flocks = populations_of_kind(settings_of(scene), Kind.FLOCK)
    aloft = {goal.target for people in flocks for goal in people.goals}
    for target in targets:
        bodies, triangles = bodies_of(target), shapes[target].triangles
        movers = [box for motion in motions if motion.members & bodies for box in motion.outlines]
        chase = _chase(movers, bool(bodies & solids)) if movers else None
        if target in paths:
            places[target] = Place({"path": path_of(scene, target, clock.first)})
        elif chase and _travels(chase.where["track"].positions, target in aloft):
            places[target] = chase
        elif target.type == "MESH" and len(triangles):
            places[target] = Place({"area": areas[target]})
        else:
            places[target] = Place({"position": shapes[target].origin})
            points += [target] if may_change(target) else []
    frames = clock.frames(RATE)
    for target, placement in placements_of(scene, points, frames).items():
        positions = placement.matrices[:, :3, 3]
        if _travels(positions, target in aloft):
            places[target] = Place(
                {"track": Track(times=clock.seconds(frames), positions=positions)}
            )
    return places


def used_objects(crowd: CrowdSettings) -> set[Object]:
    """Return the smart objects that, as goals, are used or looked at and not just walked to."""
    return {
        row.target
        for row in crowd.objects
        if row.kind not in {"THREAT", "LANDMARK", "TABLE", *WAYS}
    }


def paths_in(goals: Iterable[Any]) -> set[Object]:
    """Return the curves that these goals follow. A smart object made of curves is not one."""
    return {
        goal.target
        for goal in goals
        if goal.target and goal.target.type == "CURVE"
        if goal.target not in used_objects(crowd_of(goal))
    }


def goals_of(
    people: CrowdPopulation, top_speed: float, places: dict[Object, Place], clock: Clock
) -> tuple[list[Goal], Any]:
    """Return a population's goals as the core takes them, and their order."""
    goals = [goal_of(goal, places[goal.target], clock) for goal in people.goals]
    if not supports(people, Feature.GOAL_NEEDS):
        goals = [replace(goal, needs=()) for goal in goals]
    if not supports(people, Feature.GOAL_ENDS):
        goals = [replace(goal, end=inf) for goal in goals]
    order = people.goal_order.lower() if len(goals) > 1 else "in_order"
    if not (goals and circles(people, people.goals[-1])):
        return goals, order
    lap = replace(goals[-1], start=0.0)
    if len(goals) == 1:
        return [*goals, lap], "loop"
    # No order loops over the last goal alone, so it is listed for as many laps as can be walked.
    length = np.linalg.norm(np.diff(places[people.goals[-1].target].where["path"], axis=0), axis=1)
    walk = 2 * top_speed * (clock.pre_roll + float(clock.seconds(clock.last)))
    return goals + [lap] * min(ceil(walk / max(length.sum(), 1.0)), _MOST_LAPS), order


def circles(people: CrowdPopulation, goal: CrowdGoal) -> bool:
    """Tell whether agents go round a goal for good, as it is a closed curve that they stay at."""
    is_last = goal == people.goals[-1] and (
        people.goal_order == "IN_ORDER" or len(people.goals) == 1
    )
    return is_last and goal.then == "STAY" and any(map(is_cyclic, paths_in([goal])))


def goal_of(goal: CrowdGoal, place: Place, clock: Clock) -> Goal:
    where = dict(place.where)
    if goal.reverse and "path" in where:
        where["path"] = where["path"][::-1]
    return Goal(
        name=goal.target.name,
        radius=goal.radius + place.reach,
        start=max(0.0, float(clock.seconds(goal.start_frame))),
        end=max(float(clock.seconds(goal.end_frame)), -clock.pre_roll) if goal.end_frame else inf,
        **values_for(Goal, goal, but=["radius"]),
        **where,
    )


def _chase(movers: list[Mover], is_solid: bool) -> Place:
    """Return a moving place that follows the foot of the largest of these boxes."""
    mover = max(movers, key=lambda m: (m.sizes.prod(axis=1).max(), m.centers.tobytes()))
    size = mover.sizes.max(axis=0)
    heights = np.where(mover.sizes[:, 2] > 0, mover.sizes[:, 2], size[2])
    track = Track(times=mover.times, positions=mover.centers - heights[:, None] * [0, 0, 0.5])
    return Place({"track": track}, float(size[:2].max() if is_solid else size[:2].min()) / 2)


def _travels(positions: np.ndarray, is_aloft: bool) -> bool:
    """Tell whether a target moves enough to be a moving goal.

    Bobbing up and down counts only for a flock, which can rise with it.
    """
    return bool(np.ptp(positions[:, : 2 + is_aloft], axis=0).max() > _STILL)
