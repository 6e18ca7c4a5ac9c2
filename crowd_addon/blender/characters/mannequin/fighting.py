"""Makes the clips of fighting with a sword and shield, a spear and shield, and fists.

Each starts and ends in its weapon's guard, with the left foot ahead.
"""

from collections.abc import Callable
from functools import partial
from math import cos, radians, sin
from typing import NamedTuple

from ....core.scenario.combat import FightRole
from .key_poses import Keys, Pose, key_poses
from .posing import Poses

FRONT, REAR = (0.2, 0.13, 0), (-0.2, -0.15, 0)
# fmt: off
_LEGS: Pose = {
    "hips": (0, 0, 0.85), "turn": (6, 0, -25), "chest": (5, 0, 5), "head": (-6, 0, 20),
    "foot.L": FRONT, "foot.R": REAR, "heel.L": (0, -5), "heel.R": (0, -40),
}
_SHIELD: Pose = {"hand.L": (0.37, 0.15, -0.23), "shield": (0.9, 0.25, 0.05)}
GUARDS: dict[str, Pose] = {
    "sword": {**_LEGS, **_SHIELD, "hand.R": (0.2, -0.29, -0.22), "blade": (0.45, 0.05, 0.9)},
    "spear": {**_LEGS, **_SHIELD, "hand.R": (-0.05, -0.29, -0.36), "blade": (1, 0.1, 0.22)},
    "fists": {**_LEGS, "hand.L": (0.35, 0.06, -0.03), "shield": (0.55, -0.2, 0.8),
              "hand.R": (0.2, -0.1, -0.04), "blade": (-0.25, 0.35, 0.9)},
    "bow": {**_LEGS, "hips": (0, 0, 0.88), "hand.L": (0.3, 0.2, -0.33), "shield": (0.9, 0.1, -0.3),
            "hand.R": (0.14, -0.2, -0.36), "blade": (0.2, 0.4, 0.9)},
}
_STANDING: Pose = {
    "hips": (0, 0, 0.915), "turn": (0, 0, 0), "chest": (1, 0, 0), "head": (0, 0, 0),
    "foot.L": (0, 0.1, 0), "foot.R": (0, -0.1, 0), "heel.L": (0, 8), "heel.R": (0, -8),
    "hand.L": (0.25, 0.25, -0.3), "shield": (0.8, 0.55, 0.05),
}
CARRIES: dict[str, Pose] = {
    "sword": {**_STANDING, "hand.R": (0.17, -0.27, -0.36), "blade": (0.6, -0.05, 0.8)},
    "spear": {**_STANDING, "hand.R": (0.22, -0.27, -0.28), "blade": (0.12, -0.03, 1)},
    "bow": {**_STANDING, "hand.L": (0.14, 0.27, -0.44), "shield": (0.6, 0, -0.8),
            "hand.R": (0.1, -0.25, -0.48), "blade": (0.9, 0.2, 0.2)},
}
_OPEN: Pose = {"hand.L": (0.12, 0.34, -0.3), "shield": (0.45, 0.9, 0)}
_LUNGE: Pose = {"hips": (0.2, 0.01, 0.82), "turn": (10, 0, 0), "chest": (6, 0, 22),
                "head": (-10, 0, -20), "heel.R": (24, -40)}
_COILED: Pose = {"hips": (-0.06, -0.02, 0.85), "turn": (2, 0, -36), "chest": (-3, 0, -20),
                 "head": (2, 0, 50), "heel.R": (0, -40)}


class Move(NamedTuple):
    """Describes one clip of a fight. An attack's contact is measured, like that of any clip."""

    role: FightRole
    seconds: float
    keys: Keys
    contact: float = 0.0  # s


def _step(foot: str, ahead: float, *times: float) -> Keys:
    """Return the keys of a foot that steps out between two times, and back between two more."""
    home = FRONT if foot == "foot.L" else REAR
    out = home[0] + ahead, *home[1:]
    return [(time, {foot: at}) for time, at in zip(times, (home, out, out, home), strict=True)]


def _breathing(guard: Pose) -> Move:
    def swayed(by: float) -> Pose:
        (x, y, z), (u, v, w) = guard["hand.R"], guard["hand.L"]
        return {"hips": (0.025 * by, 0.012 * by, 0.842), "chest": (5 + by, 0, 5 + 3 * by),
                "hand.R": (x - 0.02 * by, y, z + 0.025 * by), "hand.L": (u + 0.015 * by, v, w)}

    return Move("guard", 2.0, [(0.5, swayed(1)), (1.0, guard), (1.5, swayed(-0.8))])


_STEP_IN = _step("foot.L", 0.22, 0.3, 0.5, 0.78, 1.0)
_CUT = Move("attack", 1.15, [
    *_STEP_IN,
    (0.34, {**_COILED, **_SHIELD, "hand.R": (-0.1, -0.3, 0.24), "blade": (-0.75, -0.1, 0.55)}),
    (0.46, {"hand.R": (0.3, -0.25, 0.3), "blade": (0.1, -0.2, 1)}),
    (0.56, {**_LUNGE, **_OPEN, "hand.R": (0.56, -0.07, -0.05), "blade": (1, 0.08, 0.18)}),
    (0.7, {**_LUNGE, "hand.R": (0.42, 0.04, -0.24), "blade": (0.85, 0.45, 0.05)}),
])
_SLASH = Move("attack", 1.15, [
    *_STEP_IN,
    (0.34, {**_COILED, **_SHIELD, "hand.R": (-0.14, -0.42, -0.06), "blade": (-0.5, -0.6, 0.6)}),
    (0.46, {"hand.R": (0.25, -0.52, -0.1), "blade": (0.35, -0.9, 0.3)}),
    (0.56, {**_LUNGE, **_OPEN, "hand.R": (0.55, -0.1, -0.16), "blade": (1, 0.1, 0.12)}),
    (0.7, {**_LUNGE, "hand.R": (0.42, 0.08, -0.2), "blade": (0.7, 0.65, 0.2)}),
])
_THRUST = Move("attack", 1.1, [
    *_STEP_IN,
    (0.34, {**_COILED, **_SHIELD, "hand.R": (-0.16, -0.27, -0.32), "blade": (1, 0.12, 0.16)}),
    (0.53, {**_LUNGE, **_OPEN, "hand.R": (0.5, -0.11, -0.22), "blade": (1, 0.08, 0.08)}),
    (0.7, {**_LUNGE, "hand.R": (0.3, -0.2, -0.28), "blade": (1, 0.08, 0.18)}),
])
_HIGH_THRUST = Move("attack", 1.15, [
    *_STEP_IN,
    (0.36, {**_COILED, **_SHIELD, "hand.R": (-0.18, -0.32, -0.2), "blade": (1, 0.14, 0.2)}),
    (0.55, {**_LUNGE, **_OPEN, "hand.R": (0.48, -0.14, -0.06), "blade": (1, 0.09, 0.1)}),
    (0.72, {**_LUNGE, "hand.R": (0.25, -0.24, -0.2), "blade": (1, 0.1, 0.2)}),
])
_LEADING: Pose = {"hips": (0.17, 0.02, 0.83), "turn": (10, 0, -32), "chest": (6, 0, -12),
                  "head": (-10, 0, 40), "heel.R": (18, -40)}
_UPRIGHT: Pose = {"hand.R": (0.02, -0.32, -0.28), "blade": (0.25, -0.1, 1)}
_BASH = Move("attack", 1.0, [
    *_step("foot.L", 0.2, 0.24, 0.42, 0.64, 0.86),
    (0.26, {"hips": (-0.07, 0, 0.83), "chest": (8, 0, 18), "hand.L": (0.22, 0.12, -0.16),
            **_UPRIGHT}),
    (0.45, {**_LEADING, "hand.L": (0.56, 0.04, -0.08), "shield": (1, -0.05, 0.1)}),
    (0.6, {**_LEADING, **_UPRIGHT, "hand.L": (0.44, 0.1, -0.16)}),
])
_KICK = Move("attack", 1.2, [
    (0.16, {"foot.R": REAR, "heel.R": (20, -40), "hips": (0.08, 0.07, 0.86)}),
    (0.38, {"foot.R": (0.32, -0.05, 0.55), "heel.R": (5, -5), "hips": (0.17, 0.1, 0.88),
            "turn": (-6, 0, 0), "head": (6, 0, 0), "hand.R": (0.05, -0.36, -0.25)}),
    (0.52, {"foot.R": (0.95, -0.02, 0.78), "heel.R": (-65, 0), "hips": (0.24, 0.09, 0.88),
            "turn": (-24, 0, 8), "chest": (16, 0, -8), **_OPEN}),
    (0.72, {"foot.R": (0.3, -0.08, 0.42), "heel.R": (10, -10), "hips": (0.15, 0.09, 0.87)}),
    (1.0, {"foot.R": REAR, "heel.R": (0, -40)}),
])
_JAB = Move("attack", 0.8, [
    *_step("foot.L", 0.14, 0.16, 0.33, 0.48, 0.68),
    (0.2, {"hips": (-0.03, 0, 0.84), "hand.L": (0.3, 0.08, -0.04), "shield": (0.6, -0.2, 0.75)}),
    (0.35, {**_LEADING, "hand.L": (0.62, 0.02, 0.09), "shield": (1, -0.1, 0.15)}),
    (0.52, {"hand.L": (0.38, 0.06, -0.02), "shield": (0.6, -0.2, 0.75)}),
])
_CROSS = Move("attack", 0.95, [
    *_step("foot.L", 0.16, 0.22, 0.4, 0.6, 0.82),
    (0.25, {**_COILED, "hand.R": (0.02, -0.22, -0.06), "blade": (0, 0.35, 0.9)}),
    (0.43, {**_LUNGE, "hand.R": (0.57, -0.03, 0.1), "blade": (0.5, 0.7, 0.5),
            "hand.L": (0.18, 0.14, -0.06)}),
    (0.6, {"hand.R": (0.32, -0.08, -0.02), "blade": (0, 0.45, 0.9)}),
])
_BODY_BLOW = Move("attack", 1.0, [
    *_step("foot.L", 0.18, 0.24, 0.43, 0.64, 0.86),
    (0.28, {**_COILED, "hand.R": (-0.1, -0.3, -0.3), "blade": (0.4, 0.1, 0.9)}),
    (0.47, {**_LUNGE, "hips": (0.22, 0.02, 0.77), "hand.R": (0.52, -0.04, -0.2),
            "blade": (0.4, 0.2, 0.9), "hand.L": (0.18, 0.14, -0.04)}),
    (0.64, {"hand.R": (0.28, -0.14, -0.16)}),
])


def _block(raised: Pose, jolted: Pose) -> Move:
    braced: Pose = {"hips": (0.02, 0, 0.82), "chest": (10, 0, 0), "head": (2, 0, 22)}
    return Move("block", 0.95, [
        (0.26, {**braced, **raised}),
        (0.35, {**braced, **raised}),
        (0.45, {"hips": (-0.08, 0, 0.81), "chest": (0, 0, 8), "head": (8, 0, 18), **jolted}),
    ], 0.35)


_SHIELD_BLOCK = _block({"hand.L": (0.4, 0.03, -0.05), "shield": (1, -0.05, 0.2)},
                       {"hand.L": (0.3, 0.07, -0.05), "shield": (0.9, 0.1, 0.4)})
_ARM_BLOCK = _block(
    {"hand.L": (0.3, 0.04, 0.13), "hand.R": (0.28, -0.06, 0.12), "shield": (0.15, -0.1, 1)},
    {"hand.L": (0.22, 0.05, 0.12), "hand.R": (0.2, -0.07, 0.11), "shield": (0.1, -0.1, 1)},
)
_AWAY: Pose = {"hips": (-0.34, -0.04, 0.8), "turn": (-4, 0, -35), "chest": (-10, 0, -5),
               "head": (10, 0, 36), "hand.L": (0.16, 0.22, -0.22)}
_DODGE = Move("dodge", 1.05, [
    *_step("foot.R", -0.32, 0.06, 0.27, 0.72, 0.95), (0.36, _AWAY), (0.52, _AWAY),
], 0.4)
_CAUGHT: Pose = {**_OPEN, "hips": (0, 0, 0.86), "turn": (5, 0, -20), "chest": (4, 0, 8),
                 "head": (-6, 0, 12)}
_FLUNG: Pose = {"hand.L": (0.15, 0.44, -0.25), "hand.R": (0.15, -0.44, -0.15)}
_REEL = Move("hit", 1.15, [
    *_step("foot.R", -0.26, 0.22, 0.4, 0.82, 1.05),
    (0.2, _CAUGHT),
    (0.33, {"turn": (-6, -3, -12), "chest": (-16, -8, 16), "head": (-24, -12, -18), **_FLUNG}),
    (0.55, {"hips": (-0.24, -0.03, 0.8), "turn": (4, 0, -20), "chest": (10, 0, 4),
            "head": (14, 0, 0)}),
], 0.2)
_DOUBLE_OVER = Move("hit", 1.25, [
    *_step("foot.R", -0.2, 0.22, 0.4, 0.92, 1.15),
    (0.2, _CAUGHT),
    (0.36, {"hips": (-0.2, 0, 0.8), "turn": (20, 0, -16), "chest": (28, 4, 4), "head": (10, 0, 8),
            "hand.L": (0.02, 0.3, -0.36)}),
    (0.68, {"hips": (-0.2, 0, 0.78), "turn": (20, 0, -18), "chest": (22, 0, 4),
            "head": (-14, 0, 12)}),
], 0.2)


def _shot(role: FightRole, degrees: float) -> Move:
    """Return the taking of an arrow from the shoulder, the draw to the jaw, and the loose."""
    ahead, up = cos(radians(degrees)), sin(radians(degrees))

    def on_the_line(along: float, aside: float) -> tuple[float, ...]:
        return along * ahead - 0.1 * up, aside, 0.1 * ahead + along * up

    aimed: Pose = {"turn": (2, 0, -55), "chest": (0, -0.6 * degrees, -28),
                   "head": (-0.3 * degrees, 0, 78), "blade": (0, 0.2, 1),
                   "hand.L": on_the_line(0.66, -0.08), "shield": (ahead, 0, up)}
    return Move(role, 2.7, [
        (0.4, {"hand.R": (0.02, -0.24, 0.16), "blade": (-0.8, 0.3, 0.3), "turn": (4, 0, -35)}),
        (0.85, {"hand.L": (0.5, 0.02, -0.1), "shield": (1, 0, 0), "hand.R": (0.24, -0.08, -0.07),
                "blade": (0, 0.3, 1), "turn": (4, 0, -42), "head": (6, 0, 45)}),
        (1.45, {**aimed, "hand.R": on_the_line(0.0, -0.14)}),
        (1.75, {**aimed, "hand.R": on_the_line(-0.02, -0.14)}),
        (1.87, {**aimed, "hand.R": on_the_line(-0.12, -0.2)}),
        (2.15, {**aimed, "hand.R": on_the_line(-0.12, -0.21)}),
    ], 1.75)


_ANSWERS = {"dodge": _DODGE, "reel": _REEL, "double over": _DOUBLE_OVER}
_MOVES = {
    "sword": {"cut": _CUT, "slash": _SLASH, "thrust": _THRUST, "bash": _BASH,
              "block": _SHIELD_BLOCK},
    "spear": {"thrust": _THRUST, "high thrust": _HIGH_THRUST, "bash": _BASH,
              "block": _SHIELD_BLOCK},
    "fists": {"jab": _JAB, "cross": _CROSS, "body blow": _BODY_BLOW, "kick": _KICK,
              "block": _ARM_BLOCK},
    "bow": {"shoot": _shot("shoot", 4), "lob": _shot("lob", 30), "cross": _CROSS, "kick": _KICK},
}
# fmt: on

# By weapon, and then by the clip's name.
MOVES = {
    weapon: {
        f"{weapon} {name}": move
        for name, move in {"guard": _breathing(GUARDS[weapon]), **own, **_ANSWERS}.items()
    }
    for weapon, own in _MOVES.items()
}
CLIPS: dict[str, tuple[Callable[[], Poses], float]] = {
    name: (partial(key_poses, move.seconds, GUARDS[weapon], move.keys), move.seconds)
    for weapon, moves in MOVES.items()
    for name, move in moves.items()
} | {
    f"carry {weapon}": (partial(key_poses, 0.1, pose, ()), 1.0) for weapon, pose in CARRIES.items()
}
