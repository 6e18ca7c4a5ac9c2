"""Finds ways round obstacles for edited walkers, on their population's navmesh."""

import numpy as np

from ..build import build, check
from ..build.scenery import body_of
from ..build.whole_routes import drape, route_to_point
from ..decision.behavior.cost_field import update_cost_field
from ..decision.mind.navmesh_queries import NavmeshQueries
from ..maths.signals import ease, smoothed
from ..scenario.placement import Emitter
from ..scenario.population import Population
from ..scenario.scenario import Scenario
from .lines import SPACING, evenly, flat, least_around, marks_of, raised, ways_of

REACH = 3.0  # m from a place that is not walkable, within which another stands in for it
CLEARANCE = 0.2  # m more than it must that a body keeps from walls, where there is room
SWERVE = 0.6  # m over which companions move over for an obstacle
ROUNDING = (0.5, 0.35, 0.25, 0.15)  # m over which corners are rounded, in one pass after another


class Router:
    """Answers where a body of one population's size can walk. Points are in world space."""

    def __init__(self, scenario: Scenario, population: Population) -> None:
        scout = Population(
            count=1,
            emitter=Emitter(),
            characters=population.characters,
            radius=body_of(population, scenario).radius,
            **{x: getattr(population, x) for x in ("headroom", "max_slope", "max_step")},
        )
        names = "cell_size", "ground", "obstacles", "keep_off", "crossings"
        survey = Scenario(
            duration=0, populations=[scout], **{x: getattr(scenario, x) for x in names}
        )
        self._built = built = build(check(survey), 1, lambda part: None)
        self._cohort, self._origin = built.model.cohorts[0], built.model.origin
        self._queries = NavmeshQueries(self._cohort.navmesh, self._origin)
        update_cost_field(self._cohort, built.model, built.state)

    def places(self, points: np.ndarray, reach: float = REACH) -> tuple[np.ndarray, np.ndarray]:
        """Return the nearest walkable places, and their regions or -1."""
        return self._queries.places(np.array(points, float), reach)

    def clear(self, start: np.ndarray, way: complex) -> float:
        """Return the share of a straight walk that nothing blocks."""
        if abs(way) < 1e-3:
            return 1.0
        end = self._queries.probe(tuple(start.tolist()), float(np.angle(way)), abs(way))
        return float(abs(complex(*end[:2]) - flat(start)) / abs(way))

    def route(self, start: np.ndarray, end: np.ndarray) -> np.ndarray | None:
        """Return the shortest line from one place to another, or None if there is no way."""
        if self._queries.is_clear(tuple(start.tolist()), tuple(end.tolist())):
            return np.array([start, end])
        places, regions = self.places(np.array([start, end]))
        if regions[0] != regions[1] or regions[0] < 0:
            return None
        state = self._built.state
        state.movement.position[0], state.routes.region[0] = places[0] - self._origin, regions[0]
        parts = route_to_point(self._built, self._cohort, 0, places[1] - self._origin)
        line = np.concatenate([[start], *(part + self._origin for part in parts)])
        return np.r_[line, [end]] if abs(flat(line[-1] - places[1])) < 0.5 else None

    def through(self, points: np.ndarray) -> np.ndarray | None:
        """Return a line through these places, which goes round what is between any two."""
        parts = [self.route(*points[at : at + 2]) for at in range(len(points) - 1)]
        found = [part for part in parts if part is not None]
        return np.concatenate(found) if found and len(found) == len(parts) else None

    def rounded(self, line: np.ndarray, half_width: float) -> np.ndarray:
        """Return a line with round corners, which leaves so much more room on either side."""
        line = evenly(line)
        for width in ROUNDING:
            near, regions = self.places(smooth := smoothed(line, width / SPACING), 0.6)
            push = np.where(regions >= 0, flat(near - smooth), 0)
            for side in (1j, -1j):
                ways = ways_of(smooth) * side * CLEARANCE
                push -= ways * [1 - self.clear(*each) for each in zip(near, ways, strict=True)]
            marks = marks_of(smooth)
            push *= np.minimum(np.minimum(marks, marks[-1] - marks) / 0.6, 1)
            line = evenly(smooth + raised(push))
        line = self.draped(smoothed(line, 1.5))
        return self.draped(self._widened(line, half_width)) if half_width else line

    def _widened(self, line: np.ndarray, half_width: float) -> np.ndarray:
        """Return a line moved over to leave room on both sides, or to the middle of a gap."""
        lefts, reach = 1j * ways_of(line), 2 * half_width
        rooms = (
            reach * np.array([self.clear(*each) for each in zip(line, side * lefts, strict=True)])
            for side in (reach, -reach)
        )
        left, right = (least_around(each, round(1.5 * SWERVE / SPACING)) for each in rooms)
        kept = np.minimum(half_width, (left + right) / 2)
        shift = np.clip(0, kept - right, left - kept)
        marks = marks_of(line)
        fade = ease(np.minimum(marks, marks[-1] - marks) / (1 + 2 * half_width))
        return evenly(line + raised(smoothed(shift * lefts, SWERVE / SPACING) * fade))

    def draped(self, line: np.ndarray) -> np.ndarray:
        """Return a line on the floor on which it starts."""
        local, floors = np.ascontiguousarray(line - self._origin), self._cohort.navmesh.floors
        rises = floors.step + floors.slope * np.diff(marks_of(line), prepend=0)
        drape(self._cohort.navmesh, local, rises, True)
        return np.asarray(local + self._origin)
