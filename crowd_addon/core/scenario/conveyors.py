"""Defines ground that moves: escalators and moving walkways, and the timetable of a lift."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..maths.signals import ease
from .geometry import Point
from .scenery import SmartObject
from .setting import setting

TREAD = 0.4  # m from one step to the next
LANDING = 0.75  # m of level steps at each end of an escalator
COMB = 0.4  # m at each end over which a body passes from still ground to moving
JOINT = 0.15  # m past each end, over which it bridges a gap to the floor
LEVEL = 0.3  # m of rise up to which it is a walkway
_BEND = 0.35  # m to either side of a slope's end, over which it levels out
LIFT_SPEED, LIFT_WAITS = 1.0, 10.0  # m/s on average, and s at each floor

# fmt: off

@dataclass(frozen=True, kw_only=True, eq=False)
class Conveyor:
    """Describes an escalator or a moving walkway, by the middle of its two ends.

    An escalator's are where the line over the edges of its steps meets the floors.
    """

    name: str = ""
    start: Point
    end: Point
    width: float = setting(1.0, limits=(0.5, 10))
    # Meters of still floor between its rails, before the moving steps and after them.
    lead_in: float = setting(0.0, limits=(0, 50))
    lead_out: float = setting(0.0, limits=(0, 50))
    speed: float = setting(
        0.5, label="Speed", unit="m/s", limits=(0.1, 3), slider=(0.3, 1), help="Of the steps",
    )
    walking: float = setting(
        0.25, label="Walking", limits=(0, 1),
        help="The share of people who walk on it. The rest stand, on the right",
    )
# fmt: on


class Belt:
    """Measures along a conveyor. A mark is the level distance from where people step on."""

    def __init__(self, conveyor: Conveyor, origin: np.ndarray | float = 0.0) -> None:
        start, end = (np.array(each, float) - origin for each in (conveyor.start, conveyor.end))
        self.conveyor, self.rise = conveyor, float(end[2] - start[2])
        self._run = float(np.linalg.norm((end - start)[:2]))
        self.ahead = (end - start) * (1, 1, 0) / self._run
        self.left = np.array([-self.ahead[1], self.ahead[0], 0])
        self.has_steps = abs(self.rise) > LEVEL
        self._landing = LANDING * self.has_steps
        self.entry, self.length = start - self.ahead * self._landing, self._run + 2 * self._landing
        self.pace = conveyor.speed * self._run / float(np.hypot(self._run, self.rise))  # level m/s

    @property
    def ends(self) -> np.ndarray:
        """Return the marks at which it meets the floors."""
        return np.array([-self.conveyor.lead_in, self.length + self.conveyor.lead_out])

    @cached_property
    def heading(self) -> float:
        return float(np.arctan2(self.ahead[1], self.ahead[0]))

    def height(self, marks: np.ndarray) -> np.ndarray:
        """Return the height of a step whose middle is at these marks.

        Steps stay above the line over the modeled ones, which they would otherwise cut through.
        """
        if not self.has_steps:
            return np.asarray(self.entry[2] + self.rise * np.clip(marks / self._run, 0, 1))
        along = marks - self._landing + np.copysign(TREAD / 2 + _BEND / 4, self.rise)
        climbed = _rounded(along) - _rounded(along - self._run)
        return np.asarray(self.entry[2] + self.rise * climbed / self._run)

    def at(self, marks: np.ndarray, aside: np.ndarray | float = 0.0) -> np.ndarray:
        """Return (marks, 3) the points at these marks, so far to the left."""
        points = self.entry + np.outer(marks, self.ahead) + np.reshape(aside, (-1, 1)) * self.left
        points[:, 2] = self.height(marks)
        return np.asarray(points)

    def locate(self, points: np.ndarray, rise: np.ndarray | float = 0.5) -> tuple[np.ndarray, ...]:
        """Return the marks of points, how far to the left they are, and whether they are on it."""
        marks, aside = (points - self.entry) @ self.ahead, (points - self.entry) @ self.left
        is_over = (marks >= 0) & (marks <= self.length) & (np.abs(aside) <= self.conveyor.width / 2)
        return marks, aside, is_over & (np.abs(points[..., 2] - self.height(marks)) <= rise)

    def pace_at(self, marks: np.ndarray) -> np.ndarray:
        """Return the level speed at which it carries a body. At its ends, one foot is off it."""
        return self.pace * ease(np.minimum(marks, self.length - marks) / COMB)

    def step_under(self, marks: np.ndarray, times: np.ndarray | float) -> np.ndarray:
        """Return the mark of the middle of the step that is under each mark at a time."""
        return np.asarray(np.round((marks - self.pace * times) / TREAD) * TREAD + self.pace * times)


def _rounded(along: np.ndarray) -> np.ndarray:
    """Return what is over zero, with the corner rounded."""
    return np.where(along > _BEND, along, np.clip(along + _BEND, 0, 2 * _BEND) ** 2 / (4 * _BEND))


def lift_period(lift: SmartObject) -> float:
    """Return the seconds in which a lift waits at both floors, and goes there and back."""
    return 2 * (LIFT_WAITS + abs(lift.rise) / LIFT_SPEED + 1)


def cabin_rise(lift: SmartObject, times: np.ndarray) -> np.ndarray:
    """Return how far a lift's cabin is from its first floor, where it arrives at time 0."""
    half = lift_period(lift) / 2
    legs, since = np.divmod(times, half)
    gone = ease((since - LIFT_WAITS) / (half - LIFT_WAITS))
    return np.asarray(lift.rise * np.where(legs % 2, 1 - gone, gone))
