"""Declares a character's settings: its rig, its clips and what was measured of them."""

from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty, PointerProperty, StringProperty
from bpy.types import Context

from ...core.rigging.anatomy import PARTS
from ..characters import findings
from ..characters.clips.actions import candidates_in
from ..characters.clips.clip import ROLES, Role
from ..characters.rig.checks import rigs_in
from .declaration import number
from .options import HIDDEN, SETTING, is_own, own_of_type


def _clip(role: Role, description: str) -> Any:
    """Declare the property that picks the action for a role."""
    return PointerProperty(
        name=role.title(),
        description=description,
        type=bpy.types.Action,
        poll=is_own,
        update=lambda character, _: findings.clip_picked(character, role),
        **SETTING,
    )


def _mount_clip(role: Role) -> Any:
    """Declare the property that picks the mount's action for a role."""
    return PointerProperty(
        name=f"Mount {role.title()}",
        description=f"The mount's {role} clip. With none, it is found among the file's actions",
        type=bpy.types.Action,
        poll=is_own,
        **SETTING,
    )


def _slot(role: Role) -> Any:
    """Declare the property that picks the slot of a role's action."""

    def names(character: "CrowdCharacter", context: Context, typed: str) -> list[str]:
        action, rig = getattr(character, f"{role}_action"), character.rig
        return [each.slot for each in candidates_in(action, rig)] if action and rig.pose else []

    text: Any = StringProperty
    return text(
        name="Slot",
        description=f"Which of the action's clips is the {role}, if it holds several",
        search=names,
        search_options=set(),
        update=lambda character, _: findings.corrected(character),
        **SETTING,
    )


def _rig_picked(character: "CrowdCharacter", _context: Context) -> None:
    """Switch to the control rig of the object that was picked, and measure the character."""
    rig = character.rig
    is_new = rig and rig != character.examined_rig and (rig.pose or rig.instance_collection)
    if is_new and (meant := rigs_in(rig)) and rig not in meant:
        character.rig = meant[0]  # which comes back here
        return
    findings.rig_picked(character)


def _amount(name: str, description: str, **more: Any) -> Any:
    """Declare a float property that cannot be negative."""
    return FloatProperty(name=name, description=description, min=0, max=1e6, **SETTING, **more)


_ROLE_FLAGS = [(role.upper(), role.title(), "", 1 << bit) for bit, role in enumerate(ROLES)]
_MEASURED = "Meters a second that the clip's feet cover, at the rig's own size"
_OVERRIDE = f"{_MEASURED}. 0 uses the measured speed"


class CrowdCharacter(bpy.types.PropertyGroup):
    rig: PointerProperty(
        name="Rig",
        description="The character's armature. Its clips are found among the file's actions",
        type=bpy.types.Object,
        poll=own_of_type("ARMATURE"),
        update=_rig_picked,
        **SETTING,
    )
    examined_rig: PointerProperty(
        name="Examined Rig",
        description="The rig that the clips and bones were picked for",
        type=bpy.types.Object,
        **HIDDEN,
    )
    height: _amount(
        "Height (m)",
        "In meters. 0 keeps the rig's size, unless that is in the wrong unit",
        soft_max=3,
    )
    share: _amount(
        "Share", "How often it appears, relative to the other characters", default=1, soft_max=10
    )
    age: EnumProperty(
        name="Age",
        description="With the height, it sets the pace. A child walks with adults, in a family",
        items=[("ADULT", "Adult", "", 0), ("CHILD", "Child", "", 1), ("OLDER", "Older", "", 2)],
        **SETTING,
    )
    facing: EnumProperty(
        name="Facing",
        description="The world axis that the rig faces, as it stands in this file",
        items=[
            ("AUTO", "Automatic", "The way that its walk goes", 0),
            ("NEG_Y", "-Y", "", 1),
            ("POS_Y", "+Y", "", 2),
            ("NEG_X", "-X", "", 3),
            ("POS_X", "+X", "", 4),
        ],
        update=lambda character, _: findings.corrected(character),
        **SETTING,
    )

    idle_action: _clip("idle", "Played while standing. If cleared, agents hold a standing pose")
    walk_action: _clip("walk", "A walk cycle, in place or traveling")
    run_action: _clip("run", "A run cycle. If cleared, agents walk at every speed")
    idle_slot: _slot("idle")
    walk_slot: _slot("walk")
    run_slot: _slot("run")
    walk_speed_override: _amount("Walk Speed", _OVERRIDE, soft_max=10)
    run_speed_override: _amount("Run Speed", _OVERRIDE, soft_max=20)
    declined: EnumProperty(
        name="Declined Clips",
        description="Clips that were cleared by hand, and so are not looked for",
        items=_ROLE_FLAGS,
        options={"ENUM_FLAG", "HIDDEN"},
        override={"LIBRARY_OVERRIDABLE"},
    )

    # Findings, for the panel only: a bake measures afresh.
    walk_speed: _amount("Measured Walk Speed", _MEASURED)
    run_speed: _amount("Measured Run Speed", _MEASURED)
    own_height: _amount("Measured Height", "Of the rig as it stands in this file, in meters")
    automatic_height: _amount(
        "Automatic Height", "Meters that a rig in the wrong unit is scaled to. 0 if it is not"
    )
    found_facing: StringProperty(
        name="Measured Facing",
        description="The way that the rig looks, as read from its bones and clips",
        **SETTING,
    )
    leg_count: number(
        0, label="Legs Found", limits=(0, 1000),
        help="How many legs the rig walks on",
    )  # fmt: skip
    borrowed: EnumProperty(
        name="Borrowed Clips",
        description="Clips that the rig lacks, and takes from the built-in mannequin",
        items=_ROLE_FLAGS,
        options={"ENUM_FLAG", "HIDDEN"},
        override={"LIBRARY_OVERRIDABLE"},
    )
    problem: StringProperty(name="Problem", description="Why the rig cannot be used", **SETTING)
    caution: StringProperty(name="Caution", description="Why a clip may look wrong", **SETTING)

    mount: PointerProperty(
        name="Mount",
        description="The armature of an animal that it rides. Its clips are found in the file",
        type=bpy.types.Object,
        poll=own_of_type("ARMATURE"),
        **SETTING,
    )
    mount_height: _amount(
        "Mount Height (m)",
        "To the top of its head. 0 keeps the rig's size, unless that is in the wrong unit",
        soft_max=5,
    )
    mount_idle_action: _mount_clip("idle")
    mount_walk_action: _mount_clip("walk")
    mount_run_action: _mount_clip("run")


def _bone_names(character: "CrowdCharacter", context: Context, typed: str) -> list[str]:
    rig = character.rig
    return list(rig.data.bones.keys()) if rig and rig.type == "ARMATURE" else []


def _part_properties(part: str) -> dict[str, Any]:
    """Declare the picked and the found bone of one body part."""
    label = part.replace("_", " ").title()
    text: Any = StringProperty
    return {
        f"{part}_bone": text(
            name=label,
            description="Corrects the bone that was found. An arm's or a leg's is its upper bone",
            search=_bone_names,
            search_options=set(),
            update=lambda character, _: findings.corrected(character),
            **SETTING,
        ),
        f"found_{part}": text(
            name=f"Found {label}", description="The bone that is used if you name none", **SETTING
        ),
    }


for _part in PARTS:
    CrowdCharacter.__annotations__.update(_part_properties(_part))

CLASSES = (CrowdCharacter,)
