"""Collects each agent's script, and the clips that the scripts call for."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple, TypeVar, TypeVarTuple, cast

import numpy as np

from ..animation.script import Cue, Script
from ..animation.skeleton import Clip
from ..recording.acts import Act
from ..recording.recording import Recording
from ..scenario.geometry import Track
from .skills import Playable, Skills

SIZE_STEP = 0.04  # agents within this share of each other's size play the same fitted clips

_Fitted = TypeVar("_Fitted")
_Arguments = TypeVarTuple("_Arguments")


class Role(NamedTuple):
    """Holds a clip that some script calls for."""

    clip: Clip
    bones: tuple[int, ...] | None = None  # that it moves, if not all


class ScriptWriter:
    """Gives the actions' fitting functions what they need, and keeps what they write.

    An `agent` is a column of the recording, and `skills` and `sizes` are in that order.
    """

    def __init__(
        self,
        recording: Recording,
        skills: Sequence[Skills],
        sizes: Sequence[float],
        subjects: Mapping[str, Track],
    ) -> None:
        self.recording, self.skills, self.sizes = recording, skills, sizes
        self.subjects = subjects  # that acts look at, by name
        self.columns = {each: index for index, each in enumerate(recording.agent_id.tolist())}
        self.scripts: dict[int, Script] = defaultdict(Script)  # by id
        self.roles: dict[Skills, dict[str, Role]] = defaultdict(dict)
        self._shared: dict[Hashable, tuple[object, str]] = {}
        self._counts: Counter[Hashable] = Counter()

    def shared(
        self, fit: Callable[[Skills, *_Arguments], _Fitted], skills: Skills, *arguments: *_Arguments
    ) -> tuple[_Fitted, str]:
        """Call `fit` once for these arguments. Return its result, and a suffix for its roles."""
        key = fit, skills, arguments
        if key not in self._shared:
            number = self._counts[fit, skills] = self._counts[fit, skills] + 1
            self._shared[key] = fit(skills, *arguments), f" {number}" if number > 1 else ""
        return cast(tuple[_Fitted, str], self._shared[key])

    def layered(self, agent: int, cue: Cue, playable: Playable, is_whole: bool) -> list[Cue]:
        """Return cues that play a clip on the whole body at a stand, and else on the upper body."""
        skills = self.skills[agent]
        clip, bones, walks, cues = playable.clip, playable.bones, bool(skills.actor.limbs), []
        if (is_whole and not self.is_mounted(agent, cue.start)) or not walks:
            role = f"{cue.role} whole body"
            self.roles[skills][role] = Role(clip)
            cues += [cue._replace(role=role, yields_to_steps=walks, moves_feet=playable.moves_feet)]
        if bones and walks:
            role = f"{cue.role} upper body"
            self.roles[skills][role] = Role(clip, bones)
            cues += [cue._replace(role=role, bones=bones)]
        return cues

    def is_mounted(self, agent: int, seconds: float) -> bool:
        """Tell whether an agent is on its mount at a time."""
        script = self.scripts.get(int(self.recording.agent_id[agent]))
        return bool(script and script.riding and seconds < script.riding.leaves)

    def seat_of(self, agent: int, seconds: float) -> np.ndarray:
        """Return where a rider sits at a time, in world space, without the bounce of the gait."""
        recording, frame = self.recording, self.frame_at(seconds)
        riding = self.scripts[int(recording.agent_id[agent])].riding
        assert riding
        (x, y, z), heading = riding.seat, float(recording.heading[frame, agent])
        level = complex(x, y) * np.exp(1j * heading)
        return recording.position[frame, agent] + np.array([level.real, level.imag, z])

    def partner_of(self, act: Act) -> int | None:
        """Return the other agent of a paired act, or None if either of the two lacks its clips."""
        other = self.columns.get(act.other)
        if other is None:
            return None
        pair = self.skills[self.columns[act.agent]], self.skills[other]
        return other if all(act.kind in each.built_in for each in pair) else None

    def fitted_size(self, agent: int) -> float:
        """Return the agent's size, rounded so that agents can share fitted clips."""
        return max(round(self.sizes[agent] / SIZE_STEP), 1) * SIZE_STEP

    def frame_at(self, seconds: float) -> int:
        """Return the recording's frame that is nearest to a time."""
        last = len(self.recording.active) - 1
        return round(min(max(seconds * self.recording.fps, 0), last))
