"""Draws random numbers that depend only on who asks and what for, never on the order of asking."""

from enum import IntEnum

import numpy as np

from .kernel import inlined

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_WORD = 2**64 - 1


class Purpose(IntEnum):
    """Names what a random number is drawn for.

    The numbers are permanent: a change would reshuffle every saved shot.
    """

    PLACE = 1
    SPEED = 2
    CHARACTER = 3
    VARIATION = 4
    HEADING = 5
    GAIT_PHASE = 6
    LANE = 7
    GOAL = 8
    SPOT = 10
    ENTRY = 11
    DRIVE = 12
    LEVEL = 13
    REACTION = 14
    FRIEND = 15
    COMPANION = 16
    RULE = 17
    WHIM = 18
    RULE_DETAIL = 19
    LAYOUT = 20
    SEAT = 21
    CUE = 22
    NATURAL = 23
    CONVEYOR = 24
    CURB = 25
    SPLICE = 30
    FALL = 40
    THROW = 45
    FIGHTER = 60
    FIGHT = 61


def _scramble(bits: np.ndarray) -> np.ndarray:
    """Mix the bits of 64-bit integers, with the finalizer of SplitMix64."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


_compiled_scramble = inlined(_scramble)


def streams_of(seed: int, ids: np.ndarray) -> np.ndarray:
    """Return the key of each agent's random stream, from the seed and its id."""
    start = _scramble(np.array([seed % 2**64], np.uint64) + _GOLDEN)
    return _scramble(start + ids.astype(np.uint64) * _GOLDEN)


def draws(streams: np.ndarray, purpose: int, index: int = 0) -> np.ndarray:
    """Return one random number in [0, 1) for each stream, exact in float32."""
    bits = _scramble(streams ^ _scramble(np.array([(purpose << 40) + index], np.uint64)))
    return (bits >> np.uint64(40)) / 2.0**24


def normal_draws(streams: np.ndarray, purpose: int, index: int = 0) -> np.ndarray:
    """Return one number from the standard normal distribution for each stream."""
    length = np.sqrt(-2 * np.log(1 - draws(streams, purpose, 2 * index)))
    return length * np.cos(2 * np.pi * draws(streams, purpose, 2 * index + 1))


def draw_one(stream: int, purpose: int, index: int) -> float:
    """Return what `draws` gives for one stream, in Python's integers, which are quicker."""
    bits = (purpose << 40) + index
    for key in (0, stream):
        bits ^= key
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & _WORD
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & _WORD
        bits ^= bits >> 31
    return (bits >> 40) / 2.0**24


@inlined
def draw(stream: np.ndarray, purpose: int, index: int) -> float:
    """Return what `draws` gives for one stream, inside a kernel."""
    key = np.uint64((purpose << 40) + index)
    bits = _compiled_scramble(stream ^ _compiled_scramble(key))  # type: ignore[arg-type]
    return float(bits >> np.uint64(40)) / 2.0**24
