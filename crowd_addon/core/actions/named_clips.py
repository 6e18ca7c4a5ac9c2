"""Times the clips that rules, objects, cues and edits ask for by name."""

from dataclasses import replace

import numpy as np

from ..animation.gestures import FADE, ONCE, is_loop
from ..animation.script import Cue
from ..animation.skeleton import ROTATION, Clip
from ..maths.rotations import dot, norm
from ..recording.acts import Act
from ..scenario.audience import ARMS_UP
from ..scenario.root_motion import RootMotion, root_at
from .scripts import Role, ScriptWriter
from .skills import Skills

BRISK_FADE = 0.2  # s; the root does not wait for a fade, so feet would slide through a longer one
WALKING = 0.2  # of the move weight, above which an agent has not stopped for a clip
TELLING = 0.2  # m that a root must travel to show the tempo of its clip


def fit_whole_body(writer: ScriptWriter, act: Act, agent: int) -> None:
    """Play the act's clip on the whole body while the agent stands, and else on the upper body."""
    skills = writer.skills[agent]
    playable = skills.playables.get(act.clip)
    if not (playable and (motion := playable.root_motion) and _stands_through(writer, act, agent)):
        _play(writer, act, agent, True)
        return
    length, once = act.end - act.start, motion.seconds / _tempo_of(writer, act, agent, motion)
    times, loops = (act.start, act.start + once), ONCE
    if motion.loops:
        times, loops = (act.start, act.end), (0.0, length / once)
    is_held = motion.ends_lying or (not motion.loops and length > once + FADE)
    fades = min(BRISK_FADE, length / 2), min(FADE if is_held else BRISK_FADE, length / 2)
    cue = Cue(f"{act.clip} whole body", act.start, act.end, fades, times, loops)
    cues, cue = writer.scripts[act.agent].cues, cue._replace(moves_feet=True, is_exclusive=True)
    opening, ending = writer.shared(_signed_like_idle, skills, playable.clip)[0]
    if ending and not motion.loops and (middle := act.start + once / 2) < act.end - fades[1]:
        writer.roles[skills][cue.role] = Role(opening)
        cues.append(cue._replace(end=middle + 2 / writer.recording.fps, fades=(fades[0], 0)))
        cue = cue._replace(role=f"{act.clip} ending", start=middle, fades=(0, fades[1]))
        opening = ending
    writer.roles[skills][cue.role] = Role(opening)
    cues.append(cue)


def fit_upper_body(writer: ScriptWriter, act: Act, agent: int) -> None:
    """Play the act's clip on the upper body. A user's own clip also moves standing legs."""
    _play(writer, act, agent, False)


def _play(writer: ScriptWriter, act: Act, agent: int, is_whole: bool) -> None:
    """Add the cues that play an act's named clip to an agent's script, looped or once."""
    if (playable := writer.skills[agent].playables.get(act.clip)) is None:
        return
    fade, once = min(FADE, (act.end - act.start) / 2), max(playable.clip.seconds, 1e-3)
    if act.clip == ARMS_UP:  # part of a wave, which has its own time
        fade = min(fade, (act.end - act.start) / 6)
        times, loops = (act.start, act.end), ONCE
    elif is_loop(playable.clip):
        # A crowd that is set off together must not move in unison.
        draw = float(writer.recording.variation[agent, 0])
        entry = 0.0 if playable.moves_feet else (draw + act.start) % 1
        times = act.start, act.end
        loops = entry, entry + (act.end - act.start) / once * (0.92 + 0.16 * draw)
    else:
        times, loops = (act.start, act.start + once), ONCE
    cue = Cue(act.clip, act.start, act.end, (fade, fade), times, loops)
    cues = writer.layered(agent, cue, playable, is_whole or playable.moves_feet)
    writer.scripts[act.agent].cues += cues


def _signed_like_idle(skills: Skills, clip: Clip) -> tuple[Clip, Clip | None]:
    """Return a clip with the idle's quaternion signs at its start, and another for its end.

    Blender blends quaternions as they are, and a somersault ends with the other sign. Without
    one, the second clip is None.
    """
    alike = dot(clip.poses[[0, -1]][..., ROTATION], skills.actor.standing.poses[0, :, ROTATION])
    signs, clips = np.where(alike < 0, -1, 1), []
    for sign in signs:
        clips.append(replace(clip, poses=clip.poses.copy()))
        clips[-1].poses[..., ROTATION] *= sign[:, None]
    return clips[0], clips[1] if np.diff(signs, axis=0).any() else None


def _stands_through(writer: ScriptWriter, act: Act, agent: int) -> bool:
    """Return whether an agent neither walks, sits nor rides during an act."""
    first, last = writer.frame_at(act.start + BRISK_FADE), writer.frame_at(act.end - BRISK_FADE)
    walks = writer.recording.move_weight[first : last + 1, agent].max(initial=0) > WALKING
    walks |= writer.is_mounted(agent, act.start)
    seats = writer.scripts[act.agent].seats
    return not (walks or any(seat.start < act.end and act.start < seat.end for seat in seats))


def _tempo_of(writer: ScriptWriter, act: Act, agent: int, motion: RootMotion) -> float:
    """Return how much faster than its clip the root travels, as it does after a Retime edit."""
    recording = writer.recording
    frames = np.arange(writer.frame_at(act.start - 0.5 / recording.fps), writer.frame_at(act.end))
    if act.start < 0 or len(frames) < 2:
        return 1.0
    gone = np.r_[0, norm(np.diff(recording.position[frames, agent, :2], axis=0)).cumsum()]
    times = np.arange(0, 4 * (frames[-1] / recording.fps - act.start), 1 / recording.fps)
    own = np.r_[0, np.abs(np.diff(root_at(motion, times)[0])).cumsum()] * writer.sizes[agent]
    # Part of the way, since a wall may have stopped the root.
    if (mark := 0.6 * min(gone[-1], own[-1])) < TELLING:
        return 1.0
    taken = np.interp(mark, gone, frames / recording.fps) - act.start
    tempo = float(np.interp(mark, own, times) / max(taken, 1e-3))
    return tempo if abs(tempo - 1) > 0.05 else 1.0
