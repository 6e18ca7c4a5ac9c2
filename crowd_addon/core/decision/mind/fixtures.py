"""Keeps the state of smart objects: their places, who is at them, and who waits."""

import math
from typing import TYPE_CHECKING

import numpy as np

from ...errors import CrowdError
from ...recording.acts import LOOKED_AT, SEAT_BEHIND, SEAT_DEPTH
from ...scenario.behaviors import Place
from ...scenario.facts import condition_of
from ...scenario.numbering import FLEETING, STANDING, USABLE, places_at
from ...scenario.scenery import SmartObject
from .claims import Claims
from .navmesh_queries import NavmeshQueries, bearing, gap, toward
from .task_planner import Operator

if TYPE_CHECKING:
    from .avatar import Avatar
    from .behaviors.gathering import Audience

USUAL_SECONDS = {"use": 3.0, "gate": 0.6, "seat": 20.0, "sight": 12.0}
USUAL_SECONDS |= {"table": 60.0, "window": 9.0, "rail": 25.0, "stop": 45.0}
ELBOW = 0.12  # m between a user and the object, unless its kind needs more
ROOM = {"use": 0.25, "window": 0.45, "rail": 0.2, "stop": 0.3}
_NO_GROUND = "no ground"  # in place of a user
IN_LINE = 3.3  # radii from one to the next in a queue
WALKING = 10.0  # s that a plan reckons for getting to any object
FLAT = 0.3  # m
_BENDS = np.radians([0, 20, -20, 45, -45, 80, -80, 120, -120]).tolist()


class Fixture:
    """Holds one smart object during a run, with its users."""

    def __init__(
        self, spec: SmartObject, terrain: NavmeshQueries, radius: float, lines: Claims
    ) -> None:
        self.spec, self.name, self.kind = spec, spec.name, spec.kind
        self.condition = condition_of(spec.needs)
        self.gives, self.takes = condition_of(spec.gives).needs, condition_of(spec.takes).needs
        usual = USUAL_SECONDS.get(spec.kind, 0.0)
        self.duration = usual if spec.duration is None else spec.duration
        self.start = spec.start or -math.inf
        self.reach = max(spec.size[0], spec.size[1]) / 2
        self.users: list[Avatar | str | None] = []
        self.crossing: list[Station] = []  # one entry for each who is in the gate, by their side
        self.side: Station | None = None  # from which its users came
        self.stations: list[Station] = []
        self.audience: Audience | None = None
        self.watchers = 0
        self.area = _area_of(spec)
        if spec.kind in USABLE:
            self.users = [None] * places_at(spec)
            far = {"gate": [(math.pi, 0.0)], "lift": [(0.0, spec.rise)]}.get(spec.kind, [])
            self.stations = [Station(self, x, terrain, radius, lines) for x in [(0.0, 0.0), *far]]

    @property
    def entrances(self) -> list["Station"]:
        """Return the sides from which the object may be used."""
        return self.stations[:1] if self.spec.one_way else self.stations

    def is_there(self, time: float) -> bool:
        """Return whether the object can be perceived at a time."""
        return self.kind not in FLEETING or self.start <= time < self.spec.end

    def base(self, time: float) -> Place:
        """Return where the object stands at a time."""
        track, position = self.spec.track, self.spec.position
        if track is not None:
            position = [float(np.interp(time, track.times, axis)) for axis in track.positions.T]
        assert position is not None
        return float(position[0]), float(position[1]), float(position[2])

    def top(self, time: float) -> Place:
        """Return the point that agents look at, at a time."""
        x, y, z = self.base(time)
        return x, y, z + LOOKED_AT * float(self.spec.size[2])


def _area_of(spec: SmartObject) -> np.ndarray | None:
    """Return the triangles of a landmark that is flat and wide enough to walk about on."""
    across, deep, high = spec.size
    if spec.kind != "landmark" or spec.position is None or high > FLAT or min(across, deep) < 1:
        return None
    cos, sin = math.cos(spec.heading), math.sin(spec.heading)
    halves = np.array([[-sin * across, cos * across, 0], [cos * deep, sin * deep, 0]]) / 2
    signs = np.array([[(-1, -1), (1, 1), (1, -1)], [(-1, -1), (-1, 1), (1, 1)]])
    return signs @ halves + spec.position


class Station:
    """Holds one side from which a smart object is used, with its places and its queue."""

    def __init__(
        self,
        fixture: Fixture,
        where: tuple[float, float],
        terrain: NavmeshQueries,
        radius: float,
        lines: Claims,
    ) -> None:
        """Take `where`: radians from the object's front, and meters above its base."""
        spec, count = fixture.spec, len(fixture.users)
        (side, rise), (x, y, z) = where, fixture.base(0)
        self.boarded = 0  # of a lift: those who have got in here, and are not yet out
        self.fixture, self.outward = fixture, spec.heading + side
        self.waiting: list[Avatar] = []
        self.since: dict[Avatar, float] = {}
        self.coming = 0
        self._terrain, self._lines, self._pitch = terrain, lines, IN_LINE * radius
        self._regions: dict[NavmeshQueries, int] = {}
        apart = max(spec.size[0] / count, 2.3 * radius)
        middles = [
            toward((x, y, z + rise), spec.heading + math.pi / 2, (place - (count - 1) / 2) * apart)
            for place in range(count)
        ]
        depth = spec.size[1] / 2
        room = ROOM.get(spec.kind, ELBOW)
        wanted = [toward(middle, self.outward, depth + radius + room) for middle in middles]
        places, regions = terrain.places(np.array(wanted), 1.0)
        is_bare = regions < 0
        if spec.kind in STANDING:  # a pillar or a planter may stand before part of it
            is_bare |= np.linalg.norm((places - wanted)[:, :2], axis=1) > 0.3
            fixture.users = [_NO_GROUND if bare else None for bare in is_bare]
        if is_bare.all() or (is_bare.any() and spec.kind not in STANDING):
            raise CrowdError(
                f"There is no walkable ground {'behind' if side else 'in front of'} object "
                f"'{spec.name}'. Turn it, move it onto the ground, or lower its capacity"
            )
        self.places: list[Place] = list(map(tuple, places.tolist()))
        self.seats = [toward(m, self.outward, max(depth - SEAT_DEPTH, 0.0)) for m in middles]
        self.seat_marks = [toward(seat, self.outward, SEAT_BEHIND) for seat in self.seats]
        self.middle = self.places[np.flatnonzero(~is_bare)[(~is_bare).sum() // 2]]
        for place in self.places:
            lines.take(place)
        self._line = [terrain.probe(self.middle, self.outward, 1.3 * self._pitch)]
        lines.take(self._line[0])

    @property
    def opposite(self) -> "Station":
        """Return the far side of a gate or a lift, or this side of any other object."""
        stations = self.fixture.stations
        return stations[-1] if self is stations[0] else stations[0]

    def region(self, terrain: NavmeshQueries) -> int:
        """Return the navmesh region that this side lies in."""
        if terrain not in self._regions:
            self._regions[terrain] = terrain.place(self.middle, 1.0)[1]
        return self._regions[terrain]

    def used_from(self, terrain: NavmeshQueries) -> int:
        """Return this side's region, or -1 at a gate that has no ground beyond it for this body."""
        return self.region(terrain) if self.opposite.region(terrain) >= 0 else -1

    def operator(self, terrain: NavmeshQueries) -> Operator:
        """Return the task planner's action for using the object from this side."""
        fixture = self.fixture
        regions = self.region(terrain), self.opposite.region(terrain)
        return Operator(fixture.condition, fixture.gives, fixture.takes, *regions, WALKING)

    def slot(self, index: int) -> Place:
        """Return where the agent at this index of the queue stands. The line bends along walls."""
        line, pitch = self._line, self._pitch
        while len(line) <= index:
            last = line[-1]
            course = bearing(line[-2], last) if len(line) > 1 else self.outward
            for bend in _BENDS:
                ahead = self._terrain.probe(last, course + bend, 2.2 * pitch)
                if gap(last, ahead) > 2.1 * pitch and self._lines.is_free(ahead, 1.2 * pitch):
                    place = self._terrain.probe(last, course + bend, pitch)
                    if self._lines.is_free(place, 0.9 * pitch):
                        self._lines.take(place)
                        line.append(place)
                        break
            else:
                return last  # no more room, so the rest crowd round its end
        return line[index]

    def free_places(self) -> list[int]:
        return [place for place, user in enumerate(self.fixture.users) if user is None]
