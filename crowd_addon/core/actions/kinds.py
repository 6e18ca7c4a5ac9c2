"""Describes each kind of action in one table, which all code that depends on the kind reads.

An action is a kind, such as "handshake". An act is one agent doing it at one time.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ..animation.gestures import FADE
from ..animation.script import Correction
from ..animation.skeleton import Anatomy, Clip, Skeleton
from ..recording.acts import CLASP, REACH_OUT, SIT_DOWN, STAND_UP, Act
from ..scenario.audience import ARMS_UP
from . import audience_cues, blows, distance_matching, handshakes, looks, named_clips, rails, seats
from .scripts import ScriptWriter

LYING, SEATED, RAISED = 0.15, 0.72, 1.2  # of a standing figure's height


@dataclass(frozen=True, kw_only=True)
class Pairing:
    """Says how two agents stand for an action that they do together, face to face."""

    seconds: float  # with the ways in and out
    apart: float  # of their mean height, between their roots
    contact: float  # of their mean height, from the floor to where they touch
    is_greeting: bool = False  # friends who meet may choose it
    is_fight: bool = False  # combat lines the two up, and an edit of one reaches both
    # Tells from two bodies and their idles whether they can touch across a distance.
    can_reach: Callable[[Sequence[tuple[Skeleton, Anatomy, Clip]], float], bool] | None = None


@dataclass(frozen=True, kw_only=True)
class Action:
    """Holds all that differs between the kinds of action."""

    layer: int  # higher ones cover lower ones, and are fitted later
    limbs: Literal["whole body", "upper body", "head", "none"]
    fit: Callable[[ScriptWriter, Act, int], None]  # adds an act to the script of this column
    # Returns what the pose pass must change after the clips are blended.
    correction: Callable[[ScriptWriter, Act, int], Correction | None] | None = None
    clips: tuple[str, ...] = ()  # built-in ones, which only a humanoid can borrow
    verb: str = ""  # for messages: "It cannot <verb>"
    plays_named_clip: bool = False  # the act names one of the character's own, or a built-in one
    ways: tuple[float, float] = (0.0, FADE)  # s that it takes to get into and out of
    pairing: Pairing | None = None
    owns_root: bool = False  # through the clips' controller, with the clip's root motion
    can_break_off: bool = False  # an edit may cut it short, and otherwise waits for its end
    is_planned: bool = False  # for one character's body; it moves the root, also off the ground
    is_seated: bool = False  # the act's point is on a seat
    needs_feet: bool = False  # a rider leaves it out, and so does a rider's partner
    is_resting: bool = False  # the agent does it all along, between its other acts
    # How tall the preview draws the agent, if not as it stands, and the same by the act's clip.
    height: float = 0.0
    heights: Mapping[str, float] = field(default_factory=dict)


_FIGHTING = Pairing(seconds=1.1, apart=0.8, contact=0.75, is_fight=True)

ACTIONS = {
    "maneuver": Action(
        layer=0, limbs="whole body", fit=distance_matching.fit_maneuver, is_planned=True
    ),
    "watch": Action(
        layer=1,
        limbs="whole body",
        fit=audience_cues.fit_watching,
        clips=audience_cues.SPECTATING,
        verb="sit on a seat",
        is_seated=True,
        is_resting=True,
    ),
    "react": Action(
        layer=2,
        limbs="whole body",
        fit=audience_cues.fit_reaction,
        heights={"clap": SEATED, "cheer": 0.9, "stand_and_clap": 1.0}
        | {"stand_and_cheer": RAISED, "wave": RAISED},
    ),
    "sit": Action(
        layer=3,
        limbs="whole body",
        fit=seats.fit_sit,
        clips=seats.SITTING,
        verb="sit down",
        ways=(SIT_DOWN, STAND_UP),
        needs_feet=True,
        is_seated=True,
    ),
    "lean": Action(
        layer=3,
        limbs="whole body",
        fit=rails.fit_lean,
        clips=("lean",),
        verb="lean on a rail",
        ways=(rails.SETTLING, rails.SETTLING),
        needs_feet=True,
        can_break_off=True,
    ),
    "clip": Action(
        layer=4,
        limbs="whole body",
        fit=named_clips.fit_whole_body,
        owns_root=True,
        plays_named_clip=True,
        can_break_off=True,
        heights={"clap": 1.0, "cheer": RAISED, ARMS_UP: RAISED},
    ),
    "gesture": Action(
        layer=5,
        limbs="upper body",
        fit=named_clips.fit_upper_body,
        plays_named_clip=True,
        can_break_off=True,
    ),
    "handshake": Action(
        layer=6,
        limbs="whole body",
        fit=handshakes.fit_handshake,
        correction=handshakes.palm_correction,
        clips=("handshake",),
        verb="shake hands",
        ways=(REACH_OUT, REACH_OUT),
        needs_feet=True,
        pairing=Pairing(
            seconds=CLASP + 2 * REACH_OUT,
            apart=0.44,  # too little for a third to push through
            contact=0.6,
            is_greeting=True,
            can_reach=handshakes.can_reach,
        ),
    ),
    "guard": Action(layer=3, limbs="whole body", fit=blows.fit_guard, can_break_off=True),
    "charge": Action(layer=6, limbs="upper body", fit=blows.fit_charge, pairing=_FIGHTING),
    "defense": Action(layer=6, limbs="whole body", fit=blows.fit_move, pairing=_FIGHTING),
    "blow": Action(layer=6, limbs="whole body", fit=blows.fit_blow, pairing=_FIGHTING),
    "shot": Action(layer=6, limbs="whole body", fit=blows.fit_move),
    "arrow": Action(layer=6, limbs="upper body", fit=lambda writer, act, agent: None),
    "knockdown": Action(layer=8, limbs="whole body", fit=blows.fit_fall, height=LYING),
    "death": Action(layer=9, limbs="whole body", fit=blows.fit_fall, height=LYING),
    "look": Action(layer=7, limbs="head", fit=looks.fit_look, can_break_off=True),
    # It adds no clip: the gaits of states are chosen with those of the libraries.
    "state": Action(layer=0, limbs="none", fit=lambda *_: None, can_break_off=True),
}


def action_of(act: Act) -> Action:
    """Return the record of an act's kind."""
    return ACTIONS[act.kind]


def write_act(writer: ScriptWriter, act: Act) -> None:
    """Add an act's clips and correction to its agent's script. Give acts in order of layer."""
    action, agent = action_of(act), writer.columns.get(act.agent)
    both = (each for each in (agent, writer.columns.get(act.other)) if each is not None)
    if action.needs_feet and any(writer.is_mounted(each, act.start) for each in both):
        return
    if agent is not None:
        action.fit(writer, act, agent)
        if action.correction and (correction := action.correction(writer, act, agent)):
            writer.scripts[act.agent].corrections.append(correction)
