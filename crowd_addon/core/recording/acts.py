"""Records what agents do with their bodies besides walking. The pose pass plays these."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..io.typed_values import typed

SIT_DOWN, STAND_UP = 1.7, 1.5  # s at the two ends of a "sit"
SEAT_BEHIND = 0.36  # m from where a person stands to the hips, once seated
SEAT_DEPTH = 0.2  # m from a seat's edge to the hips
REACH_OUT, CLASP = 0.8, 1.5  # s at each end of a "handshake", and between them
LEAVE_SEAT = "leave"  # the "react" in which a spectator gets up for good
STATE = "state"  # the kind of act, and of event, that says which state an agent is in
GLANCING = "glancing"  # the clip of an "arrow" that meets a moving obstacle
LOOKED_AT = 0.85  # of a smart object's height


@dataclass
class Act:
    """Records one thing that an agent does with its body. Looks and gestures may overlap others.

    - "clip": the whole body plays `clip`. One that travels has carried the root along.
    - "gesture": the upper body plays `clip`.
    - "look": at the agent `other`, else at the smart object `subject`, else at `point`.
    - "sit": `point` is on the seat, under the hips.
    - "lean": `point` is on top of the rail, between the hands.
    - "handshake": with the agent `other`; the right hands meet near `point`, as their arms allow.
    - "maneuver": one jump, or a whole stretch of ducking, crawling or riding with the ways into and
      out of it. `clip` names one of the character's maneuvers.
    - "watch": it has been on the seat at `point` all along, and sits as the clip `clip` does.
    - "react": one who watches follows a cue, whose kind is `clip`.
    - "guard": it is ready to fight.
    - "blow" and "defense": the attack on the agent `other`, and that one's block, dodge or hit.
      Each plays `clip`, and has its partner's clip in `subject`.
    - "charge": it runs the agent `other` down.
    - "knockdown" and "death": it falls as `clip` does. After a knockdown it gets up.
    - "shot": it draws and looses, as `clip` does.
    - "arrow": its arrow is in the air, and then sticks at `point`, or in the agent `other`.
      If `clip` is "glancing", it drops from there. One whose archer an edit has taken away is its
      victim's own act, and comes into sight at `point`.
    - "state": it is in its population's state `subject`.
    """

    kind: Literal[
        "clip", "gesture", "look", "sit", "lean", "handshake", "maneuver", "watch", "react",
        "guard", "blow", "defense", "charge", "knockdown", "death", "shot", "arrow",
        "state",
    ]  # fmt: skip
    agent: int  # id
    start: float  # s from the first frame; it may lie in the pre-roll
    end: float  # it may lie after the last frame
    clip: str = ""
    other: int = -1  # id
    subject: str = ""
    point: tuple[float, float, float] = (0.0, 0.0, 0.0)  # world space


def acts_to_json(acts: Sequence[Act]) -> str:
    return json.dumps([vars(act) for act in acts])


def acts_from_json(text: str) -> list[Act]:
    return typed(list[Act], json.loads(text), "An act")
