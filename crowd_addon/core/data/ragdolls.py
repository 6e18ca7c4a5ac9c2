"""Ragdolls: a population's settings, a character's physique, and the falls of a run."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

FACE_UP, FACE_DOWN = range(2)
RISE_CLIPS = ("rise face up", "rise face down")
RISE_SECONDS = 2.8


@dataclass(frozen=True, kw_only=True, eq=False)
class Ragdoll:
    """Lets a population be knocked down."""

    balance: float = 2.5  # m/s of a hit or a force field that fells; a lesser one staggers
    dodging: float = 1.0  # the share who get out of the way of moving obstacles and vehicles
    tone: float = 0.5  # of the muscles in a fall: 0 is limp, and 1 braces
    gets_up: bool = True
    down_time: float = 2.0  # s at rest before getting up, on average
    size_spread: float = 0.0  # standard deviation of the agents' sizes, as they are baked


@dataclass(frozen=True, kw_only=True, eq=False)
class Physique:
    """Rigid parts, depth first from the pelvis. With all angles at 0 it faces +X, limbs hanging.

    A part turns about Y, then about X, then about Z. A posture is (1 + parts, 3): the place of the
    pelvis from the root, and then those three angles of each part against its parent.
    """

    roles: Sequence[str]  # by part, such as "chest" or "shin"
    parents: np.ndarray  # (parts,) -1 for the pelvis
    anchors: np.ndarray  # (parts, 3) its joint, in its parent's frame
    limits: np.ndarray  # (parts, 3, 2) radians; equal where it cannot turn
    slack: np.ndarray  # (parts, 3) the angles that loose muscles tend to
    capsules: np.ndarray  # (capsules, 7) two ends and a radius, in their part's frame
    owners: np.ndarray  # (capsules,) that part
    masses: np.ndarray  # (parts,) kg
    overlaps: np.ndarray  # (pairs, 2) parts that are in each other as it walks, so never collide
    gaits: np.ndarray  # (3, samples, 1 + parts, 3) a cycle each of idle, walk and run
    rises: np.ndarray  # (2, samples, 1 + parts, 3) from FACE_UP and FACE_DOWN to standing
    # Of a rigged character only: each part's bone, and that bone's axes in the part's frame.
    bones: Sequence[int] = ()
    bindings: np.ndarray | None = None  # (parts, 3, 3)


@dataclass(frozen=True, kw_only=True, eq=False)
class Fall:
    """One agent's time in physics, with a sample for each tick.

    In a "fall" the body keeps the last sample unless it rises, which takes RISE_SECONDS more.
    In a "stagger" `turns` are how far the parts are from the clips, in the root's own axes.
    """

    kind: Literal["fall", "stagger"]
    agent: int  # id
    start: float  # s from the first frame; it may lie in the pre-roll
    places: np.ndarray  # (ticks, 3) of the pelvis, in world space
    turns: np.ndarray  # (ticks, parts, 4) quaternions, in world space
    rises_from: int = -1  # FACE_UP or FACE_DOWN; -1 if it stays down
    stand: Sequence[float] = ()  # x, y, z and heading at which it then stands


def falls_to_arrays(falls: Sequence[Fall]) -> dict[str, np.ndarray]:
    if not falls:
        return {}
    rows = [vars(fall) | {"places": len(fall.places), "turns": fall.turns.shape} for fall in falls]
    return {
        "falls": np.frombuffer(json.dumps(rows).encode(), np.uint8),
        "fall_places": np.concatenate([fall.places for fall in falls]),
        "fall_turns": np.concatenate([fall.turns.reshape(-1, 4) for fall in falls]),
    }


def falls_from_arrays(stored: Mapping[str, Any]) -> list[Fall]:
    """Raises KeyError, TypeError or ValueError if they are damaged."""
    if "falls" not in stored:
        return []
    places, turns, falls = stored["fall_places"], stored["fall_turns"], []
    for row in json.loads(stored["falls"].tobytes().decode()):
        ticks, parts, _ = row["turns"]
        own, places = np.split(places, [ticks])
        theirs, turns = np.split(turns, [ticks * parts])
        arrays = {"places": own.reshape(ticks, 3), "turns": theirs.reshape(ticks, parts, 4)}
        falls.append(Fall(**row | arrays))
    return falls
