"""Writes a 3ds Max script that builds a keyed helper for each agent, with its clip timing."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ..core.actions.kinds import action_of
from ..core.maths.signals import runs
from ..core.recording.recording import Recording
from ..core.runtime.ticks import TICK
from .samples import Life, filled, lives_in

Span = tuple[float, float, str]  # from and to, in seconds, and the clip

_CHANNELS = ("heading", "pitch", "bank", "gait_phase", "move_weight", "run_weight")
_PRELUDE = """\
-- A crowd from Autonomous Crowds. Run it with Scripting > Run Script.
-- Lengths are meters and times are seconds, whatever the scene's units and frame rate.
global crowdFirstFrame = {first_frame}
global crowdMeter = units.decodeValue "1m"
global crowdNode
global crowdGait = attributes crowdGait attribID:#(0x43726f77, 0x64476169)
(
    parameters main
    (
        gaitPhase type:#float
        moveWeight type:#float
        runWeight type:#float
    )
)
fn crowdTime secs = ((crowdFirstFrame + secs * frameRate) as time)
fn crowdSet ctrl secs amount =
(
    local added = addNewKey ctrl (crowdTime secs)
    added.value = amount
    added.inTangentType = #linear
    added.outTangentType = #linear
)
fn crowdAgent label agentId population =
(
    crowdNode = Point name:label size:(0.4 * crowdMeter) axistripod:true
    setUserProp crowdNode "crowd_agent_id" agentId
    setUserProp crowdNode "crowd_population" population
    crowdNode.position.controller = Position_XYZ()
    crowdNode.rotation.controller = Euler_XYZ()
    custAttributes.add crowdNode crowdGait
    crowdNode.gaitPhase.controller = Bezier_Float()
    crowdNode.moveWeight.controller = Bezier_Float()
    crowdNode.runWeight.controller = Bezier_Float()
    crowdNode.visibility = On_Off()
    addNoteTrack crowdNode (NoteTrack "Clips")
)
fn crowdKey secs px py pz rx ry rz cycles moving running =
(
    local place = #(px, py, pz)
    local turn = #(rx, ry, rz)
    for i = 1 to 3 do
    (
        crowdSet crowdNode.position.controller[i].controller secs (place[i] * crowdMeter)
        crowdSet crowdNode.rotation.controller[i].controller secs turn[i]
    )
    crowdSet crowdNode.gaitPhase.controller secs cycles
    crowdSet crowdNode.moveWeight.controller secs moving
    crowdSet crowdNode.runWeight.controller secs running
)
fn crowdToggle secs = (addNewKey (getVisController crowdNode) (crowdTime secs))
fn crowdClip clipName begins ends =
(
    local added = addNewNoteKey (getNoteTrack crowdNode 1).keys (crowdTime begins)
    added.value = clipName + " until " + ((crowdTime ends) as string)
)
animationRange = interval (crowdTime 0) (crowdTime {duration:.6f})
"""
# In brackets, or a minus sign could subtract from the argument before it.
_KEY = "crowdKey %.6f" + " (%.4f)" * 3 + " (%.2f)" * 3 + " (%.4f)" * 3 + "\n"


def maxscript_lines(recording: Recording, first_frame: int) -> Iterator[str]:
    fps, frames, acts = recording.fps, len(recording.active), _acts_by_agent(recording)
    duration = max(frames - 1, 1) / fps
    yield _PRELUDE.format(first_frame=first_frame, duration=duration)
    for life in lives_in(recording, *_CHANNELS):
        label = _string(f"Agent {life.id}")
        yield f"crowdAgent {label} {life.id} {_string(life.population)}\n"
        heading, pitch, bank = np.degrees(life.values[:, 3:6]).T
        turns = 0.0 - bank, 0.0 - pitch, heading
        yield filled(_KEY, life.frames / fps, life.values[:, :3], *turns, life.values[:, 6:])
        shows = np.isin(np.arange(frames), life.frames)
        for frame in np.flatnonzero(shows != np.r_[True, shows[:-1]]):
            yield f"crowdToggle {frame / fps:.6f}\n"
        for start, end, clip in sorted([*_gaits(life, fps), *acts[life.id]]):
            if end >= 0 and start <= duration:
                yield f"crowdClip {_string(clip)} {max(start, 0):.6f} {min(end, duration):.6f}\n"


def _gaits(life: Life, fps: float) -> Iterator[Span]:
    """Yield the spans of time in which idle, walk or run has the most weight."""
    move, run = life.values[:, -2:].T
    strongest = np.argmax([1 - move, move * (1 - run), move * run], axis=0)
    for index, clip in enumerate(("idle", "walk", "run")):
        flags = np.isin(np.arange(life.frames[-1] + 1), life.frames[strongest == index])
        yield from ((first / fps, end / fps, clip) for first, end in runs(flags).tolist())


def _acts_by_agent(recording: Recording) -> dict[int, list[Span]]:
    spans: dict[int, list[Span]] = defaultdict(list)
    for act in (each for each in recording.acts if action_of(each).limbs not in ("head", "none")):
        spans[act.agent].append((act.start, act.end, act.clip or act.kind))
    for fall in recording.falls:
        spans[fall.agent].append((fall.start, fall.start + len(fall.places) * TICK, fall.kind))
    return spans


def _string(text: str) -> str:
    """Quote a text as a MaxScript string."""
    plain = re.sub(r"[\x00-\x1f\x7f]", " ", text)
    return '"' + plain.replace("\\", "\\\\").replace('"', '\\"') + '"'
