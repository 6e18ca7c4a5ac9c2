"""Makes the built-in horse's idle, walk and canter, from where its hooves are put down.

All is worked out in the side view, with places as complex numbers: ahead, and up.
"""

from typing import NamedTuple

import numpy as np

from ....core.animation.forward_kinematics import Figure
from ....core.animation.skeleton import LOCATION, REST, ROTATION, Clip, Skeleton
from ....core.maths.signals import ease
from ....core.scenario.mounts import Mount
from ..clips.clip import Role
from .horse import LEGS, SIDES
from .species import Rig

_T = np.linspace(0, 1, 49)
IDLE_SECONDS = 6.0
FOLLOWS = 0.22  # of a hoof's way ahead or back, which its shoulder or hip goes too
STRAIGHTEST = 0.985  # of a leg's upper joint


class Gait(NamedTuple):
    """Describes the footwork of a gait. Pairs are for a hind leg and a front leg."""

    speed: float
    stride: float
    strikes: tuple[float, float, float, float]  # left and right hind, then left and right front
    duty: float  # the share of a cycle for which a hoof is down
    lift: tuple[float, float]  # m
    fold: tuple[float, float]  # radians of the hock and the knee, in the air
    curl: float  # radians of the fetlock, in the air


# Four even beats: left hind, left front, right hind, right front.
WALK = Gait(
    Mount.walk_speed, Mount.walk_stride, (0, 0.5, 0.25, 0.75), 0.6, (0.07, 0.09), (0.45, 0.95), 0.9
)
# On the right lead: left hind, then right hind and left front, then right front, then flight.
CANTER = Gait(
    Mount.run_speed, Mount.run_stride, (0, 0.2, 0.27, 0.48), 0.29, (0.2, 0.3), (0.95, 1.7), 1.3
)


class _SideView:
    """Holds each bone's head and its turn from rest, nose up, for each sample of a cycle."""

    def __init__(self, rig: Rig) -> None:
        self.skeleton: Skeleton = rig.skeleton(1.0)
        self.names, rest = rig.names, self.skeleton.rest
        self.rest = rest[:, 0, 3] + 1j * rest[:, 2, 3]
        self.heads = np.repeat(self.rest[:, None], len(_T), axis=1)
        self.turns = np.zeros(self.heads.shape)

    def carried(self, bone: int) -> np.ndarray:
        """Return where a bone's parent takes its head."""
        parent = self.skeleton.parents[bone]
        offset = self.rest[bone] - self.rest[parent]
        return self.heads[parent] + offset * np.exp(1j * self.turns[parent])

    def pose_trunk(self, shift: np.ndarray, **turns: np.ndarray) -> None:
        """Move the body, and turn bones against their parents."""
        self.heads[0], self.turns[0] = self.rest[0] + shift, turns["body"]
        for bone, name in enumerate(self.names[1:], 1):
            self.heads[bone] = self.carried(bone)
            self.turns[bone] = self.turns[self.skeleton.parents[bone]] + turns.get(name, 0)

    def pose_leg(self, first: int, fetlock: np.ndarray, fold: np.ndarray, tip: np.ndarray) -> None:
        """Bend a leg to a place, with a given turn of its hock or knee and of its hoof."""
        upper, middle, cannon = np.diff(self.rest[first : first + 4])
        lower = middle + cannon * np.exp(1j * fold)
        top = self.carried(first) + FOLLOWS * (fetlock - self.rest[first + 3]).real
        reach = np.minimum(np.abs(fetlock - top), STRAIGHTEST * (abs(upper) + np.abs(lower)))
        way = np.exp(1j * np.angle(fetlock - top))
        top = fetlock - way * reach  # a shoulder slides on the ribs
        cosine = (abs(upper) ** 2 + reach**2 - np.abs(lower) ** 2) / (2 * abs(upper) * reach)
        bend = np.sign(np.angle(upper / (middle + cannon))) * np.arccos(cosine.clip(-1, 1))
        joint = top + abs(upper) * way * np.exp(1j * bend)
        turn = np.angle((fetlock - joint) / lower)
        self.heads[first : first + 4] = top, joint, joint + middle * np.exp(1j * turn), fetlock
        self.turns[first : first + 4] = np.angle((joint - top) / upper), turn, turn + fold, tip

    def clip(self, seconds: float, **sways: np.ndarray) -> Clip:
        """Return the poses as a clip. `sways` turn bones to the left and right."""
        poses = np.tile(REST, (len(_T), len(self.names), 1))
        for bone, parent in enumerate(self.skeleton.parents.tolist()):
            above = self.turns[parent] if parent >= 0 else 0.0
            home = self.carried(bone) if parent >= 0 else self.rest[bone]
            shift, axes = (self.heads[bone] - home) * np.exp(-1j * above), self.skeleton.rest[bone]
            half = (self.turns[bone] - above) / 2
            poses[:, bone, LOCATION] = np.c_[shift.real, 0 * _T, shift.imag] @ axes[:3, :3]
            poses[:, bone, ROTATION] = np.c_[np.cos(half), np.outer(-np.sin(half), axes[1, :3])]
        figure = Figure(self.skeleton, poses)
        for name, angles in sways.items():
            figure.turn(
                self.names.index(name), np.outer(angles, (name == "tail", 0, name != "tail"))
            )
        return Clip(seconds=seconds, poses=figure.poses)


def horse_clips(rig: Rig) -> dict[Role, Clip]:
    idle, walk, run = (_SideView(rig) for _ in range(3))
    idle.pose_trunk(
        0.008 * _wave(1, 0.1) + 0.003j * _wave(2, 0),
        body=0.003 * _wave(2, 0.2),
        neck=-0.1 + 0.06 * _wave(1, 0.3),
        head=0.05 + 0.04 * _wave(2, 0.1),
    )
    walk.pose_trunk(
        0.012 * _wave(2, 0.1) + 1j * (0.012 * _wave(2, 0.3) - 0.03),
        body=0.018 * _wave(2, 0.55),
        neck=-0.2 + 0.05 * _wave(2, 0.3),
        head=0.16 + 0.02 * _wave(2, 0.38),
        dock=-0.12 + 0 * _T,
    )
    run.pose_trunk(
        0.03 * _wave(1, 0.5) + 1j * (0.055 * _wave(1, 0.88) - 0.055),
        body=0.085 * _wave(1, 0.1),
        pelvis=0.11 * _wave(1, 0.92),
        neck=-0.33 + 0.08 * _wave(1, 0.05),
        crest=-0.05 + 0 * _T,
        head=0.42 - 0.07 * _wave(1, 0.12),
        dock=-0.75 + 0.16 * _wave(1, 0.15),
        tail=-0.35 + 0.22 * _wave(1, 0.35),
    )
    legs = [(names, side) for names in LEGS for side in SIDES]
    for number, (names, side) in enumerate(legs):
        first, is_front = rig.names.index(f"{names[0]}.{side}"), number // 2
        toe = complex(*LEGS[names][0][-1])
        idle.pose_leg(first, idle.rest[first + 3] + 0.05 * SIDES[side] + 0 * _T, 0 * _T, 0 * _T)
        for view, gait in ((walk, WALK), (run, CANTER)):
            ahead, height, tip, folded = _step(gait, (_T - gait.strikes[number]) % 1, is_front)
            fetlock = toe + ahead + 1j * height + (view.rest[first + 3] - toe) * np.exp(1j * tip)
            view.pose_leg(first, fetlock, folded * gait.fold[is_front] * (1 - 2 * is_front), tip)
    swish = _wave(3, 0) * _wave(1, 0.6).clip(0) ** 2
    return {
        "idle": idle.clip(
            IDLE_SECONDS, crest=0.1 * _wave(1, 0.7), dock=0.3 * swish, tail=0.3 * swish
        ),
        "walk": walk.clip(
            WALK.stride / WALK.speed, neck=0.03 * _wave(1, 0.5), tail=0.1 * _wave(1, 0.2)
        ),
        "run": run.clip(CANTER.stride / CANTER.speed),
    }


def _wave(cycles: int, peak: float) -> np.ndarray:
    return np.cos(2 * np.pi * cycles * (_T - peak))


def _step(gait: Gait, phase: np.ndarray, is_front: int) -> tuple[np.ndarray, ...]:
    """Return a toe's way ahead and its height, the hoof's turn, and how far the leg is folded.

    `phase` is 0 at the strike. On the ground the toe stays put, and the heel lifts before it.
    """
    way, swing = gait.stride * gait.duty, np.clip((phase - gait.duty) / (1 - gait.duty), 0, 1)
    # It leaves and meets the ground with part of the ground's speed, so it swings past both ends.
    overshoot = 0.45 * min(gait.stride - way, 1.6) * swing * (1 - swing) * (1 - 2 * swing)
    ahead = way * (0.5 - np.minimum(phase / gait.duty, 1) + ease(swing)) - overshoot
    arc = np.sin(np.pi * swing)
    heel = 0.6 * ease((phase / gait.duty - 0.7) / 0.45) * (1 - ease(swing / 0.85))
    folded = np.sin(np.pi * swing**0.85) ** 2
    tip = -heel - gait.curl * folded * (1 if is_front else 0.6)
    return ahead + (-0.06 if is_front else 0.08), gait.lift[is_front] * arc**1.3, tip, folded
