"""Gives agents whose paths an edit has replaced the steps that go with the new ones."""

from dataclasses import replace

import numpy as np

from ..maths.signals import ease, smoothed
from ..recording.recording import Recording
from ..runtime.gait_rule import STILL, move_weight, run_threshold, stride_of
from ..scenario.mounts import Mount
from ..scenario.population import Character
from ..scenario.scenario import Scenario
from .lines import flat

FADE = 0.3  # s in which the weights pass from the recorded to the new


def gait_of(own: Recording, column: int, scenario: Scenario) -> Character | Mount:
    """Return what holds the speeds and strides of an agent's clips."""
    cast = scenario.populations[own.population[column]].characters
    character = cast[own.character[column]] if cast else Character()
    is_thrown = any(each.agent == own.agent_id[column] for each in own.throws)
    return character if is_thrown else character.mount or character


def with_new_steps(own: Recording, first: int, last: int, scenario: Scenario) -> Recording:
    """Return a recording whose gait follows its path between two frames, and goes on from there."""
    move, run, phase = (x.copy() for x in (own.move_weight, own.run_weight, own.gait_phase))
    frames = np.arange(first, min(last + 1, len(move)))
    if len(frames) < 2:
        return own
    share = ease(np.minimum(frames - first, last - frames) / (FADE * own.fps))
    for column in range(len(own.agent_id)):
        body = gait_of(own, column, scenario)
        steps = np.diff(flat(own.position[frames, column]))
        travel = np.maximum((steps * np.exp(-1j * own.heading[frames[1:], column])).real, 0)
        speed = smoothed(np.r_[travel[0], travel] * own.fps, 0.06 * own.fps)
        switch = run_threshold(body.walk_speed, body.walk_stride, body.run_speed)
        runs = smoothed((speed > switch) * float(body.run_speed > 0), 0.1 * own.fps).clip(0, 1)
        for old, new in ((move, move_weight(speed - STILL, body.walk_speed)), (run, runs)):
            old[frames, column] += share * (new - old[frames, column])
        weights = move[frames[1:], column], run[frames[1:], column]
        cycles = np.cumsum(travel / stride_of(body.walk_stride, body.run_stride, *weights))
        phase[frames[-1] :, column] += phase[first, column] + cycles[-1] - phase[frames[-1], column]
        phase[frames[1:], column] = phase[first, column] + cycles
    return replace(own, move_weight=move, run_weight=run, gait_phase=phase)
