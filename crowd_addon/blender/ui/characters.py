"""Draws a population's characters, with what was measured of each."""

from bpy.types import Context, UILayout

from ...core.errors import counted
from ...core.rigging.anatomy import PARTS
from ...core.scenario.kinds import Kind
from ..characters.cast import demographics_of
from ..characters.clips.clip import ROLES
from ..characters.clips.flock_clips import population_of
from ..characters.creatures import creature_for
from ..characters.mounts import has_mount
from ..properties.character import CrowdCharacter
from ..properties.kinds import kind_of
from ..properties.population import CrowdPopulation
from ..properties.rows import active_row
from .layout import RowList, draw_add_and_remove, draw_foldout, draw_form, draw_list, draw_paragraph


class CROWD_UL_characters(RowList):
    def draw_row(self, layout: UILayout, item: CrowdCharacter) -> None:
        usable = item.rig is not None and _has_walk(item) and not item.problem
        layout.label(
            text=item.rig.name if item.rig else "No rig",
            icon="OUTLINER_OB_ARMATURE" if usable else "ERROR",
            translate=False,
        )


def draw_characters(layout: UILayout, context: Context, population: CrowdPopulation) -> None:
    if not population.characters:
        _draw_built_in(layout, population)
        return
    buttons = draw_list(layout, population, "character")
    draw_add_and_remove(buttons, "character")
    buttons.separator()
    buttons.operator("crowd.add_cast", icon="FILE_FOLDER", text="")
    if character := active_row(population, "character"):
        _draw_character(layout, context, character, len(demographics_of(population)) > 1)


def _draw_built_in(layout: UILayout, population: CrowdPopulation) -> None:
    if kind_of(population) is Kind.FLOCK:
        layout.label(
            text=f"Built-in {creature_for(population).lower()}", icon="OUTLINER_OB_ARMATURE"
        )
    else:
        form = draw_form(layout, population.built_in, "wardrobe")
        draw_form(form, population, *["on_horseback"] * (kind_of(population) is Kind.WALKER))
    row = layout.row(align=True)
    row.operator("crowd.add_character", text="Your Rig", icon="ADD")
    row.operator("crowd.add_cast", text="Folder", icon="FILE_FOLDER")


def _draw_character(
    layout: UILayout, context: Context, character: CrowdCharacter, has_company: bool
) -> None:
    layout.use_property_split = True
    layout.use_property_decorate = False
    layout.prop(character, "rig")
    if character.rig is None:
        return
    locomotion = population_of(character).locomotion
    missing = (
        ""
        if _has_walk(character)
        else f"No {locomotion.lower()} clip was found. Import or pick one"
    )
    if trouble := character.problem or missing or character.caution:
        box = layout.box()
        box.alert = trouble != character.caution  # a caution does not stop a bake
        draw_paragraph(box, context, trouble, "ERROR")
    if has_company or character.share != 1:  # alone, a share of 0 stops the bake
        layout.prop(character, "share")
    if body := draw_foldout(layout, "crowd_character", "Height, Clips and Mount"):
        _draw_details(body.column(), character)
    if character.rig.type == "ARMATURE" and locomotion == "WALK":
        _draw_bones(layout, character)


def _draw_details(layout: UILayout, character: CrowdCharacter) -> None:
    locomotion = population_of(character).locomotion
    facing = f"Faces {character.found_facing}" if character.found_facing else ""
    _draw_field(layout, character, "height", "Height (m)", *_heights(character))
    if locomotion == "WALK":
        layout.prop(character, "age")
    _draw_field(layout, character, "facing", "Facing", facing)
    for role, stroke in zip(ROLES, ("Glide", locomotion.title(), "Fast"), strict=True):
        if locomotion == "WALK":
            _draw_clip(layout, character, role)
        else:
            layout.prop(character, f"{role}_action", text=stroke, placeholder="None")
            _draw_slot(layout, character, role)
    layout.separator()
    buttons = layout.row(align=True)
    buttons.operator("crowd.import_clips", icon="IMPORT")
    buttons.operator("crowd.find_clips", icon="VIEWZOOM")
    if kind_of(population_of(character)) is Kind.WALKER:
        _draw_mount(layout, character)


def _draw_mount(layout: UILayout, character: CrowdCharacter) -> None:
    is_on_horseback = population_of(character).on_horseback
    layout.prop(population_of(character), "on_horseback")
    layout.prop(character, "mount", placeholder="Built-in Horse" if is_on_horseback else "None")
    if has_mount(character):
        layout.prop(character, "mount_height", text="Height (m)")
        for role in ROLES:
            layout.prop(
                character, f"mount_{role}_action", text=role.title(), placeholder="Automatic"
            )


def _heights(character: CrowdCharacter) -> list[str]:
    """Return the lines of text that tell a character's measured and automatic height."""
    lines = [f"Rig is {_meters(character.own_height)}"] if character.own_height else []
    if character.automatic_height and not character.height:
        lines.append(f"Scaled to {_meters(character.automatic_height)}")
    return lines


def _meters(length: float) -> str:
    """Format a length in meters."""
    return f"{length:.2f} m" if length >= 0.1 else f"{length:.2g} m"


def _draw_clip(layout: UILayout, character: CrowdCharacter, role: str) -> None:
    is_borrowed = role.upper() in character.borrowed
    layout.prop(character, f"{role}_action", placeholder="Mannequin's" if is_borrowed else "None")
    _draw_slot(layout, character, role)
    if role != "idle" and (is_borrowed or getattr(character, f"{role}_action") is not None):
        speed = getattr(character, f"{role}_speed")
        finding = f"Covers {speed:.2f} m/s" if speed else "Covers no ground"
        # With a problem, nothing was measured.
        findings = [] if character.problem else [finding]
        if speed and character.automatic_height and not character.height:
            size = character.automatic_height / character.own_height
            findings.append(f"Scaled to {speed * size:.2f} m/s")
        _draw_field(layout, character, f"{role}_speed_override", "Override", *findings)


def _draw_slot(layout: UILayout, character: CrowdCharacter, role: str) -> None:
    action = getattr(character, f"{role}_action")
    if action and len(action.slots) > 1 and getattr(character, f"{role}_slot"):
        layout.prop(character, f"{role}_slot", icon="ACTION_SLOT")


def _has_walk(character: CrowdCharacter) -> bool:
    return character.walk_action is not None or "WALK" in character.borrowed


def _draw_bones(layout: UILayout, character: CrowdCharacter) -> None:
    """Draw the fields that pick the bones of a character's body parts."""
    legs = character.leg_count
    title = f"Bones: {counted(legs, 'leg')}" if legs else "Bones: no feet found"
    body = draw_foldout(layout, "crowd_character_bones", "Bones" if character.problem else title)
    if body is None:
        return
    column = body.column()
    for part in PARTS:
        label = part.replace("_", " ").title()
        if legs == 4:
            label = label.replace("Leg", "Hind Leg").replace("Foot", "Hind Foot")
            label = label.replace("Arm", "Front Leg").replace("Hand", "Front Foot")
        # Without its namespace, which would fill the field.
        found = getattr(character, f"found_{part}").rpartition(":")[2]
        found = found or ("" if character.problem else "Not found")
        column.prop(character, f"{part}_bone", text=label, icon="BONE_DATA", placeholder=found)


def _draw_field(
    layout: UILayout, character: CrowdCharacter, name: str, label: str, *findings: str
) -> None:
    """Draw a field, with the measurements that it corrects dimmed close under it."""
    column = layout.column(align=True)
    column.prop(character, name, text=label)
    for finding in filter(None, findings):
        split = column.split(factor=0.4)
        split.active, split.scale_y = False, 0.8
        split.label()
        split.label(text=finding, translate=False)
    if any(findings):
        column.separator()


CLASSES = (CROWD_UL_characters,)
