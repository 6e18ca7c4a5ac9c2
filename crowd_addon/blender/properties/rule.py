"""Declares the settings of a rule: its trigger, and what it changes in an agent."""

from typing import Annotated

from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Object, PropertyGroup

from ...core.scenario.minds import DRIVES, ClipChoice, Rule
from .declaration import From, property_group
from .goal import CrowdGoal
from .options import ANY_FRAME, HIDDEN, SETTING, active_index, own_of_type, picker
from .rows import Rows
from .subject import CrowdSubject
from .suggestions import BEHAVIORS, CLIPS, FACTS, STATES

_DRIVES = [(drive.upper(), drive.title(), "", number) for number, drive in enumerate(DRIVES)]
_TRIGGERS = [
    ("START", "At the Start", "As each agent enters the shot", "REW", 0),
    ("FRAME", "At Frame", "Those who enter later are told too", "TIME", 1),
    ("MARKER", "At Marker", "At the frame of a marker on the timeline", "MARKER_HLT", 2),
    ("ENTER", "Enters", "The agent walks into an area", "MESH_PLANE", 3),
    ("ARRIVE", "Arrives", "The agent reaches a goal", "EMPTY_AXIS", 4),
    ("SEE", "Sees", "An object or a member of a population comes into view", "HIDE_OFF", 5),
    ("DRIVE", "Feels", "A drive rises to a level", "HEART", 6),
    ("FACT", "Learns", "The agent gets a fact, or loses one", "INFO", 7),
    ("EVERY", "Every So Often", "Again and again, and not in unison", "FILE_REFRESH", 8),
    ("NEAR", "Another Is Near", "Another agent comes within a distance", "COMMUNITY", 9),
    ("HIT", "Is Hit", "By a blow, a vehicle or a moving obstacle", "MOD_PHYSICS", 10),
    ("STATE", "Enters State", "The agent changes to a state, or starts in it", "NODETREE", 11),
]
_BEHAVIORS = [
    ("GO_TO", "Go To", "Walk up to the target, and look for it if its place is not known", 0),
    ("WANDER", "Wander", "Stroll in the area entered, round the target or in the spawn area", 1),
    ("WAIT", "Wait", "Stand, facing the target if there is one", 2),
    ("FOLLOW", "Follow", "Keep a few steps behind the target", 3),
    ("PURSUE", "Pursue", "Run after the target until it is caught", 4),
    ("FLEE", "Flee", "Run from the target, and alarm those who see it", 5),
    ("LOOK_AT", "Look At", "Stand and watch the target", 6),
    ("GATHER", "Gather Round", "Join the ring round an object", 7),
    ("CHAT", "Chat", "Talk in a circle with others who want to", 8),
    ("QUEUE", "Queue", "Line up for the target, or for a quicker one like it", 9),
    ("SIT", "Take a Seat", "On the target, or on the nearest free seat", 10),
    ("USE", "Use", "Use this very machine, gate or seat", 11),
    ("PLAY", "Play Clip", "Stop and play a clip", 12),
    ("DISBAND", "Disband", "Leave the formation or the companions", 13),
    ("FALL", "Fall", "Collapse as a ragdoll or be thrown, and lie for the duration if any", 14),
    ("RESUME", "Go to Goals", "Stop strolling, waiting or chatting, and make for the goals", 15),
    ("CUSTOM", "Custom", "One that a script has registered", 100),
]


def _remember_objects(rule: "CrowdRule", _context: Context) -> None:
    """Store the names of a rule's objects, so a message can name them after they are deleted."""
    rule.area_name = rule.area.name if rule.area else ""
    rule.reached_name = rule.reached.name if rule.reached else ""


@property_group(ClipChoice)
class CrowdClipChoice(PropertyGroup):
    clip: Annotated[str, From(**CLIPS)]
    weight: float


@property_group(Rule)
class CrowdRule(PropertyGroup):
    enabled: BoolProperty(name="Enabled", description="Use this rule", default=True, **SETTING)
    when: EnumProperty(name="When", description="What sets it off", items=_TRIGGERS, **SETTING)
    frame: IntProperty(
        name="Frame", description="At which the rule is set off", default=1, **ANY_FRAME, **SETTING
    )
    marker: StringProperty(
        name="Marker", description="On the timeline. The rule is set off at its frame", **SETTING
    )
    area: picker(
        Object,
        "Area",
        "A mesh on or over the ground",
        poll=own_of_type("MESH"),
        update=_remember_objects,
    )
    area_name: StringProperty(**HIDDEN)
    reached: picker(
        Object,
        "Goal",
        "The target of one of their goals. With none, any goal",
        update=_remember_objects,
    )
    reached_name: StringProperty(**HIDDEN)
    seen: CrowdSubject
    when_drive: EnumProperty(
        name="Drive", description="That sets the rule off as it rises", items=_DRIVES, **SETTING
    )
    level: float
    when_fact: StringProperty(
        name="Fact", description='"ticket" on getting one, "not ticket" on losing it', **FACTS
    )
    then: str
    behavior: EnumProperty(
        name="Behavior",
        description="What they do from then on",
        items=_BEHAVIORS,
        default="WANDER",
        **SETTING,
    )
    custom_behavior: StringProperty(
        name="Name", description="As given to register_behavior", **BEHAVIORS
    )
    target: CrowdSubject
    clip: Annotated[str, From(**CLIPS)]
    duration: float
    goal: CrowdGoal
    fact: Annotated[str, From(**FACTS)]
    speed: float
    drive: EnumProperty(name="Drive", description="That is set", items=_DRIVES, **SETTING)
    amount: float
    probability: float
    delay: float
    repeat: bool
    delay_spread: float
    interval: float
    near: CrowdSubject
    distance: float
    other_state: Annotated[str, From(**STATES)]
    when_state: StringProperty(name="State", description="That the agent enters", **SETTING)
    in_state: str
    state: str
    clips: Rows[CrowdClipChoice]
    active_clip: active_index("Clip")


CLASSES = (CrowdSubject, CrowdClipChoice, CrowdRule)
