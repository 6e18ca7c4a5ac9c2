"""Sampling the state at the recording's own rate."""

from dataclasses import replace

import numpy as np

from .build import Built
from .data.acts import Act
from .data.model import TICK_RATE
from .data.recording import Recording
from .maths.kernel import kernel
from .reporting import report_of

NEAR_ORIGIN = 1000.0  # m within which float32 holds a tenth of a millimetre
AFTERMATH = 5.0  # s past the last frame at which an endless act is cut
_CHANNELS = ("position", "heading", "gait_phase", "move_weight", "run_weight")


class Recorder:
    def __init__(self, built: Built) -> None:
        self._built = built
        scenario, model = built.scenario, built.model
        frames, agents = round(scenario.duration * scenario.fps) + 1, len(built.roster.id)
        self._ticks = np.round((np.arange(frames) / scenario.fps - model.start_time) * TICK_RATE, 6)
        self._frame = 0
        farthest = np.abs([*model.origin, *(model.origin[:2] + model.extent)]).max()
        self._samples = {name: np.empty((frames, agents), np.float32) for name in _CHANNELS}
        self._samples["position"] = np.empty(
            (frames, agents, 3), "f4" if farthest < NEAR_ORIGIN else "f8"
        )
        self._active = np.empty((frames, agents), bool)
        self._before: list[np.ndarray] = []

    def sample(self) -> None:
        """Call once at each tick. Frames between two ticks are interpolated."""
        tick = self._built.state.tick
        if self._frame == len(self._ticks) or self._ticks[self._frame] >= tick + 1:
            return
        now = self._now()
        while self._frame < len(self._ticks) and self._ticks[self._frame] <= tick:
            early = tick - self._ticks[self._frame]
            values = now
            if early:
                values = [
                    b + (a - b) * early for a, b in zip(self._before[:-1], now[:-1], strict=True)
                ]
                values.append(self._before[-1] & now[-1])
            for target, value in zip([*self._samples.values(), self._active], values, strict=True):
                target[self._frame] = value
            self._frame += 1
        if self._frame < len(self._ticks) and self._ticks[self._frame] < tick + 1:
            self._before = [value.copy() for value in now]

    def _now(self) -> list[np.ndarray]:
        model, state = self._built.model, self._built.state
        movement, gait = state.movement, state.gait
        position = np.empty_like(self._samples["position"][0])
        _to_world(movement.position, movement.lift, model.origin, position)
        weights = gait.move_weight, gait.run_weight
        return [position, movement.heading, gait.phase, *weights, state.intention.present]

    def finish(self) -> Recording:
        roster, model = self._built.roster, self._built.model
        outline = np.empty((0, 2, 3))
        if model.cohorts:
            outline = model.cohorts[0].surface.walls.ends.reshape(-1, 2, 3)
        entry = self._active.argmax(axis=0)
        for agent in np.flatnonzero(entry):
            # It was turned to face its way as it entered, which must not show as a spin.
            for name in ("heading", "move_weight", "run_weight"):
                shown = self._samples[name][
                    min(entry[agent] + (name != "heading"), len(self._ticks) - 1), agent
                ]
                self._samples[name][: entry[agent] + 1, agent] = shown
        return Recording(
            fps=float(self._built.scenario.fps),
            agent_id=roster.id,
            population=roster.population,
            character=roster.character,
            variation=roster.variation,
            active=self._active,
            report=report_of(self._built, self._active.any(axis=0)),
            population_name=np.array([p.name for p in self._built.scenario.populations], str),
            outline=outline + model.origin,
            acts=self._acts(),
            **self._samples,
        )

    def _acts(self) -> list[Act]:
        minds, after = self._built.state.minds, self._built.scenario.duration + AFTERMATH
        acts = minds.society.acts if minds and minds.society else []
        return [
            replace(act, end=min(act.end, after)) for act in acts if act.end > max(act.start, 0)
        ]


@kernel
def _to_world(local: np.ndarray, lift: np.ndarray, origin: np.ndarray, world: np.ndarray) -> None:
    for agent in range(len(lift)):
        world[agent, 0], world[agent, 1] = local[agent, 0] + origin[0], local[agent, 1] + origin[1]
        world[agent, 2] = local[agent, 2] + lift[agent] + origin[2]
