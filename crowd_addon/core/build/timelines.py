"""Samples moving obstacles and forces at every tick."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..maths.signals import runs
from ..runtime.model import RADIAL, VORTEX, WIND, Boxes, Forces
from ..runtime.navmesh import BodySize
from ..runtime.ticks import TICK, TICK_RATE
from ..scenario.scenario import Scenario
from ..scenario.scenery import Force, Mover

SLOW, SLOW_TURN = 0.3, 0.05  # m/s of its middle and of its corners round that, as good as at rest
REST = 4 * TICK_RATE  # ticks that a mover must stay still for routes to go round it
LEAVING = TICK_RATE  # ticks before it moves off at which they no longer do
TELEPORT = 100.0  # m/s; a cut from one place to another is not a speed to dodge


def _at(times: np.ndarray, known: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return (times, columns) of keyed values, interpolated linearly."""
    columns = values.reshape(len(known), -1).T
    return np.stack([np.interp(times, known, column) for column in columns], axis=1)


def tick_times(scenario: Scenario) -> np.ndarray:
    """Return the time of each tick, from the start of the pre-roll to one past the last."""
    lead = round(scenario.pre_roll * TICK_RATE)
    shown = np.ceil(round(scenario.duration * scenario.fps) / scenario.fps * TICK_RATE - 1e-6)
    return (np.arange(lead + int(shown) + 2) - lead) * TICK


def movers_by_tick(movers: Sequence[Mover], times: np.ndarray, origin: np.ndarray) -> Boxes:
    """Return the moving obstacles' boxes at each of these times."""
    shape = len(times), len(movers)
    center, half, axis, velocity = (np.zeros((*shape, n), np.float32) for n in (3, 3, 2, 2))
    solid = np.tile(np.array([mover.solid for mover in movers], bool), (len(times), 1))
    boxes = Boxes(center, half, axis, velocity, np.zeros(shape, bool), solid)
    for index, mover in enumerate(movers):
        center = _at(times, mover.times, mover.centers) - origin
        half = _at(times, mover.times, mover.sizes) / 2
        heading = np.interp(times, mover.times, np.unwrap(mover.headings))
        velocity = np.gradient(center, TICK, axis=0)
        corner_speed = np.abs(np.gradient(heading, TICK)) * np.hypot(half[:, 0], half[:, 1])
        still = (np.linalg.norm(velocity, axis=1) < SLOW) & (corner_speed < SLOW_TURN)
        velocity[np.linalg.norm(velocity, axis=1) > TELEPORT] = 0
        boxes.center[:, index], boxes.half_size[:, index] = center, half
        boxes.axis[:, index] = np.c_[np.cos(heading), np.sin(heading)]
        boxes.velocity[:, index] = velocity[:, :2]
        for first, end in runs(still & half.any(axis=1)):
            if end == len(times) or end - first >= REST:
                boxes.resting[first : end if end == len(times) else end - LEAVING, index] = True
    return boxes


def parked_at_end(boxes: Boxes) -> Boxes:
    """Return the boxes at the last tick, with those that are not at rest absent."""
    last = boxes.at(-1)
    return replace(last, half_size=last.half_size * last.resting[:, None])


def resting_places(boxes: Boxes, bodies: Sequence[BodySize]) -> np.ndarray:
    """Return (places, 4) x and y from and to, round wherever a box rests, with room for a body."""
    margin = max((body.radius + 4 * body.cell for body in bodies), default=0.0)
    places = []
    for index in range(boxes.resting.shape[1]):
        for first, end in runs(boxes.resting[:, index]):
            center = boxes.center[first:end, index, :2]
            cos, sin = np.abs(boxes.axis[first:end, index]).T
            long, wide, _ = boxes.half_size[first:end, index].T
            reach = np.c_[long * cos + wide * sin, long * sin + wide * cos] + margin
            places.append([*(center - reach).min(axis=0), *(center + reach).max(axis=0)])
    return np.array(places, np.float64).reshape(-1, 4)


def forces_by_tick(forces: Sequence[Force], times: np.ndarray, origin: np.ndarray) -> Forces:
    """Return the force fields at each of these times."""
    samples = np.zeros((len(times), len(forces), 7))
    for index, force in enumerate(forces):
        direction = _at(times, force.times, force.directions)
        samples[:, index, :3] = _at(times, force.times, force.positions) - origin
        samples[:, index, 3:6] = direction / (np.linalg.norm(direction, axis=1)[:, None] + 1e-12)
        samples[:, index, 6] = np.interp(times, force.times, force.strengths)
    kinds = {"wind": WIND, "vortex": VORTEX, "radial": RADIAL}
    return Forces(
        kind=np.array([kinds[force.kind] for force in forces], np.int64),
        fade=np.array([[f.falloff, f.min_distance, f.max_distance] for f in forces], float).reshape(
            -1, 3
        ),
        samples=samples,
    )
