"""Finds the point that an agent's head follows during a look."""

import numpy as np

from ..animation.foot_locking import UP
from ..animation.riding import in_saddle
from ..animation.script import GazeCue
from ..animation.sitting import seated
from ..recording.acts import Act
from ..scenario.geometry import Track
from .scripts import ScriptWriter

EYES = 0.4  # of the way from the head's joint to the top of the body
HIPS = 0.83  # m from a standing person's feet to what it sits on


def fit_look(writer: ScriptWriter, act: Act, agent: int) -> None:
    """Aim the head at another agent's eyes, at a subject or at the act's point."""
    recording, end = writer.recording, act.end
    if act.other >= 0:
        other = writer.columns.get(act.other)
        frames = np.arange(writer.frame_at(act.start), writer.frame_at(act.end + 1) + 1)
        if other is None or not len(frames := frames[recording.active[frames, other]]):
            return
        times = frames / recording.fps
        places = recording.position[frames, other] + _joint_and_eyes(writer, other)[1] * UP
        for seat in writer.scripts[act.other].seats:
            places += np.outer(seated([seat], times), seat.sinking)
        if riding := writer.scripts[act.other].riding:
            hips = writer.skills[other].actor.size * writer.sizes[other] * HIPS
            places[:, 2] += in_saddle(riding, times) * (riding.seat[2] - hips)
        end = end if frames[-1] == len(recording.active) - 1 else min(end, times[-1])
    elif act.subject in writer.subjects:
        times, places = writer.subjects[act.subject].times, writer.subjects[act.subject].positions
    elif act.subject:
        return
    else:
        times, places = np.zeros(1), np.array([act.point])
    joint, eyes = _joint_and_eyes(writer, agent)
    track = Track(times=times, positions=places - (eyes - joint) * UP)
    writer.scripts[act.agent].looks.append(GazeCue(act.start, end, track))


def _joint_and_eyes(writer: ScriptWriter, agent: int) -> tuple[float, float]:
    """Return the heights of the head's joint and of the eyes."""
    skills, size = writer.skills[agent], writer.sizes[agent]
    neck = skills.actor.anatomy.neck
    joint = float(skills.actor.standing.head(neck[-1])[0, 2]) if neck else 0.6 * skills.height
    return joint * size, (joint + EYES * max(skills.height - joint, 0)) * size
