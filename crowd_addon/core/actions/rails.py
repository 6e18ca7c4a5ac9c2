"""Fits the clip of leaning to one body and one rail."""

from dataclasses import replace

import numpy as np

from ..animation.forward_kinematics import Figure
from ..animation.script import Cue
from ..animation.skeleton import Clip
from ..recording.acts import Act
from .scripts import Role, ScriptWriter
from .seats import move_hand
from .skills import Skills

SETTLING = 0.9  # s
WRIST = 0.07, 0.035  # m before the rail's middle and over its top, for a person
_STEP = 0.02  # m within which rails share a fitted clip


def fit_lean(writer: ScriptWriter, act: Act, agent: int) -> None:
    """Play leaning, with both hands on the rail."""
    skills, size = writer.skills[agent], writer.fitted_size(agent)
    if act.kind not in skills.built_in:
        return
    way = np.array(act.point) - writer.recording.position[writer.frame_at(act.start), agent]
    ahead, up = (round(x / size / _STEP) * _STEP for x in (np.hypot(*way[:2]), way[2]))
    clip, suffix = writer.shared(_on_rail, skills, ahead, up)
    writer.roles[skills][role := f"lean{suffix}"] = Role(clip)
    fade, entry = min(SETTLING, (act.end - act.start) / 2), writer.recording.variation[agent, 0]
    loops = float(entry), float(entry) + (act.end - act.start) / clip.seconds
    cue = Cue(role, act.start, act.end, (fade, fade), (act.start, act.end), loops)
    writer.scripts[act.agent].cues.append(cue)


def _on_rail(skills: Skills, ahead: float, up: float) -> Clip:
    """Return the clip with its wrists at a rail that is so far from the root."""
    actor, clip = skills.actor.without_stretch(), skills.built_in["lean"]["lean"].clip
    figure = Figure(actor.skeleton, clip.poses.copy())
    goal = np.array([ahead - WRIST[0] * actor.bulk, 0, up + WRIST[1] * actor.bulk])
    for arm in actor.anatomy.arms:
        move_hand(figure, arm, (goal - figure.head(arm[-1])) * (1, 0, 1))
    return replace(clip, poses=figure.poses, extras={})
