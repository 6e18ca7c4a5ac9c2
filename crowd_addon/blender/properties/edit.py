"""Declares the settings of edits, frozen agents and protected agents, which go by agent id."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Material, Mesh, Object, PropertyGroup, Scene

from ...core.errors import CrowdError, counted
from ...core.scenario.setting import ANGLE
from ..last_bake.selection import agent_rigs, rig_above, select_agents
from .declaration import number, property_group
from .goal import CrowdGoal
from .options import (
    ANY_FRAME,
    HIDDEN,
    LIST,
    POINTER,
    SETTING,
    IconItem,
    color_property,
    frame_or_zero,
    picker,
    remember_target,
)
from .rows import Rows, active_row, crowd_of, scene_of
from .span import CrowdSpan
from .suggestions import CLIPS

if TYPE_CHECKING:
    from .settings import CrowdSettings, CrowdWarning

KINDS: list[IconItem] = [
    ("HIDE", "Hide", "Take the agents out of the shot", "HIDE_ON", 0),
    ("MOVE", "Move", "Shift their whole paths, along the ground", "VIEW_PAN", 1),
    ("TURN", "Turn", "Turn each whole path about where its agent is", "FILE_REFRESH", 2),
    ("RETIME", "Retime", "Make them earlier or later, and faster or slower", "TIME", 3),
    ("LOOK", "Change Look", "Another character, outfit, color or height", "MOD_CLOTH", 4),
    ("CLIP", "Play Clip", "A gesture or a clip of the whole body, for some frames", "ACTION", 5),
    ("LOOK_AT", "Look At", "Turn their heads to an object. They become rigs", "TRACKER", 6),
    ("GOALS", "Own Goals", "Simulate them again, round everyone else", "EMPTY_AXIS", 7),
    ("PATH", "Edit Path", "Show their path as a curve to drag, or use one", "CURVE_BEZCURVE", 8),
    ("PIN", "Pin", "Have them at a place on a frame, facing one way", "PINNED", 9),
    ("DUPLICATE", "Duplicate", "Add copies of them, elsewhere or later", "DUPLICATE", 10),
    ("THIN", "Thin", "Hide a share of them, or of all in an area", "MOD_DECIM", 11),
]
_AGENTS: dict[str, Any] = {"name": "Agents", "description": "Their ids, with spaces between"}


def ids_of(row: "CrowdEdit | CrowdFrozen | CrowdWarning") -> list[int]:
    """Return the agent ids that a row lists, and refuse text that is no id."""
    try:
        return list(dict.fromkeys(map(int, row.agents.replace(",", " ").split())))
    except ValueError as error:
        raise CrowdError(
            f"The agents of '{row.name}' are not all ids. Give whole numbers, with spaces between"
        ) from error


def readable_ids(row: "CrowdEdit | CrowdFrozen | CrowdWarning") -> list[int]:
    """Return the agent ids that a row lists, skipping any text that is no id."""
    return [int(word) for word in row.agents.replace(",", " ").split() if word.isdecimal()]


def copies_of(row: "CrowdEdit") -> dict[int, int]:
    """Return the id of each agent's copy, if the edit duplicates them."""
    copies = [int(word) for word in row.copies.split() if word.isdecimal()]
    return dict(zip(readable_ids(row), copies, strict=False)) if row.kind == "DUPLICATE" else {}


def shown_ids(row: "CrowdEdit") -> list[int]:
    """Return the ids of the agents in whom an edit shows: its copies, or else its agents."""
    return list(copies_of(row).values()) or readable_ids(row)


def text_of(ids: Iterable[int]) -> str:
    """Format agent ids as sorted text, with spaces between."""
    return " ".join(map(str, sorted(set(ids))))


def named(ids: list[int]) -> str:
    """Describe agent ids for a message, as "agent 7" or "3 agents"."""
    return f"agent {ids[0]}" if len(ids) == 1 else counted(len(ids), "agent")


def active_edit(scene: Scene) -> Any:
    return active_row(scene.path_resolve("crowd"), "edit")


def select_active(crowd: "CrowdSettings", context: Context) -> None:
    """Select the agents of the active edit."""
    edit = active_edit(scene_of(crowd))
    if edit is not None and context.scene == scene_of(crowd) and context.mode == "OBJECT":
        select_agents(context, shown_ids(edit))


def _target_picked(edit: "CrowdEdit", context: Context) -> None:
    """Remember the name of an edit's new target, and its agent id if it is a baked rig."""
    rig = rig_above(edit.target, agent_rigs(scene_of(edit)))
    edit.target_agent = rig["crowd_agent_id"] if rig else -1
    remember_target(edit, context)


class CrowdEditColor(PropertyGroup):
    part: EnumProperty(
        name="Part",
        description="What gets the color",
        items=[
            ("TOP", "Top", "Of a built-in person", 0),
            ("TROUSERS", "Trousers", "Of a built-in person", 1),
            ("SHOES", "Shoes", "Of a built-in person", 2),
            ("HAIR", "Hair", "Of a built-in person", 3),
            ("SKIN", "Skin", "Of a built-in person", 4),
            ("MATERIAL", "Material", "One of your own character's materials", 5),
        ],
        **SETTING,
    )
    material: picker(Material, "Material", "Of the character. It is only read")
    color: color_property("It replaces a plain color, and multiplies a texture", (0.05, 0.15, 0.6))


class CrowdEditPart(PropertyGroup):
    object: picker(Object, "Part", "An object of the character, such as a hat")
    worn: BoolProperty(
        name="Worn", description="Whether the agents wear it", default=True, **SETTING
    )


@property_group()
class CrowdEdit(PropertyGroup):
    kind: EnumProperty(name="Kind", description="What the edit changes", items=KINDS, **SETTING)
    enabled: BoolProperty(
        name="Enabled", description="An edit that is off is only kept", default=True, **SETTING
    )
    agents: StringProperty(**_AGENTS, **SETTING)
    problem: StringProperty(name="Problem", description="As the last bake found it", **HIDDEN)
    offset: FloatVectorProperty(
        name="Offset (m)",
        description="Along the world's axes, in meters. For those on the ground, Z picks the floor",
        subtype="XYZ",
        min=-1e5,
        max=1e5,
        soft_min=-50.0,
        soft_max=50.0,
        step=10,
        **SETTING,
    )
    angle: number(
        0.0, label="Angle", unit=ANGLE, limits=(-6.2832, 6.2832),
        help="To the agent's left",
    )  # fmt: skip
    frame: IntProperty(
        name="At Frame",
        description="At which each agent stays where it is, is at its pin, or is in the area",
        default=1,
        **ANY_FRAME,
        **SETTING,
    )
    delay: number(
        0.0, label="Frames Later", limits=(-1_000_000, 1_000_000), slider=(-250, 250),
        help="Below 0 they are earlier. Before their start, they stand and wait",
    )  # fmt: skip
    speed: number(
        1.0, label="Speed", limits=(0.1, 4), slider=(0.5, 1.6),
        help="How many times as fast they are. A walk stays a walk",
    )  # fmt: skip
    variant: number(
        0, label="Variant", limits=(0, 1_000_000),
        help="Each number is another draw of clothes, parts and colors. 0 keeps theirs",
    )  # fmt: skip
    character: picker(
        Object,
        "Character",
        "The rig of another of their population's characters. Empty keeps theirs",
        poll=lambda edit, rig: any(
            each.rig == rig for people in crowd_of(edit).populations for each in people.characters
        ),
    )
    height: number(
        0.0, label="Height", unit="m", limits=(0, 100), slider=(0, 2.5),
        help="In meters; in a flock, the length. 0 keeps theirs",
    )  # fmt: skip
    colors: Rows[CrowdEditColor]
    parts: Rows[CrowdEditPart]
    clip: StringProperty(
        name="Clip",
        description="A built-in clip, or an action for the rig",
        default="wave",
        **CLIPS,
    )
    body: EnumProperty(
        name="Body",
        description="How much of it plays the clip",
        items=[
            ("UPPER", "Upper", "A gesture: the agents go on as they were", 0),
            ("WHOLE", "Whole", "Walkers stop for it, and spectators get up to clap or cheer", 1),
        ],
        **SETTING,
    )
    target: PointerProperty(
        name="Target",
        description="The object or agent to look at, the curve, the pin, or the area to thin",
        type=Object,
        update=_target_picked,
        **POINTER,
    )
    # Blender empties the pointer to a deleted object, and each bake replaces an agent's rig.
    target_name: StringProperty(**HIDDEN)
    target_agent: IntProperty(default=-1, min=-1, **HIDDEN)
    start_frame: frame_or_zero("Start Frame", "At which it begins. 0 is before the shot")
    end_frame: frame_or_zero("End Frame", "At which it ends. 0 is after the shot")
    stagger: number(
        0, label="Stagger", limits=(0, 10_000), slider=(0, 48),
        help="Frames by which each may start late or end early, so that none is in unison",
    )  # fmt: skip
    goals: Rows[CrowdGoal]
    react: BoolProperty(
        name="Neighbors React",
        description="Simulate again those whom the agents now run into, so that they make way",
        **SETTING,
    )
    stop: number(
        0, label="Stop Frames", limits=(0, 1_000_000), slider=(0, 250),
        help="For which they stand at the pin. With 0 they walk on",
    )  # fmt: skip
    share: number(
        0.3, label="Share", limits=(0, 1),
        help="Of the agents, that is hidden. A larger share hides the same ones, and more",
    )  # fmt: skip
    copies: StringProperty(name="Copies", description="The id of each agent's copy", **HIDDEN)


class CrowdFrozen(PropertyGroup):
    """Holds a group of agents that were frozen together, and their motion."""

    agents: StringProperty(**_AGENTS, **HIDDEN)
    data: PointerProperty(name="Data", description="Holds their motion", type=Mesh, **POINTER)
    frame_start: IntProperty(
        name="Start Frame", description="Of that motion", **ANY_FRAME, **HIDDEN
    )
    spans: CollectionProperty(name="Spans", description="Of their bake", type=CrowdSpan, **LIST)


class CrowdProtected(PropertyGroup):
    agent_id: IntProperty(name="Agent", description="Its id", min=0, **HIDDEN)
    rig: PointerProperty(name="Rig", description="That no bake touches", type=Object, **POINTER)


CLASSES = (CrowdEditColor, CrowdEditPart, CrowdEdit, CrowdFrozen, CrowdProtected)
