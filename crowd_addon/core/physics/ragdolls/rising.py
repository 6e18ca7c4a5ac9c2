"""Getting up is a clip, so physics only picks where it ends."""

from typing import NamedTuple

import numpy as np

from ...data.ragdolls import FACE_DOWN, RISE_SECONDS
from ...data.surface import Surface
from ...data.ticks import TICK
from ...maths.rotations import wrapped
from ...maths.signals import ease
from ...pose.postures import between_samples
from .custody import Custody
from .doll import Doll
from .figures import Person, Stance, stance_of
from .footing import footing_near

REACH = 1.0  # m in a person, within which there must be ground to stand on
_SHIFTING = 0.8  # s in which the root, which nobody sees, moves there


class Rise(NamedTuple):
    person: Person
    side: int
    first_tick: int
    node: int
    start: np.ndarray  # (4,) the root's place and heading
    stand: np.ndarray

    def share(self, tick: int) -> float:
        return (tick - self.first_tick) * TICK / RISE_SECONDS

    def root(self, tick: int) -> np.ndarray:
        share = ease(np.array((tick - self.first_tick) * TICK / _SHIFTING))
        return self.start + share * (self.stand - self.start)

    def stance(self, tick: int) -> Stance:
        posture = between_samples(self.person.physique.rises[self.side], self.share(tick))
        return stance_of(posture, self.stand[:3], self.stand[3], self.person.size)


def rise_of(doll: Doll, custody: Custody, surface: Surface, tick: int) -> Rise | None:
    """None with no ground to stand on."""
    person, side = doll.person, doll.side
    lying, (x, y, _) = person.physique.rises[side, 0], doll.spine
    if abs(lying[1, 0]) < np.pi / 4:  # it has no such clip, and rights itself where it faces
        heading = custody.heading
    else:
        heading = float(np.arctan2(y, x)) + (0 if side == FACE_DOWN else np.pi)
    heading = custody.heading + float(wrapped(heading - custody.heading))
    point = doll.places[0] - stance_of(lying, np.zeros(3), heading, person.size).place
    node, place = footing_near(surface, point, REACH * doll.reach, REACH * doll.reach)
    if node < 0:
        return None
    start = np.append(custody.place, custody.heading)
    return Rise(person, side, tick, node, start, np.append(place, heading))
