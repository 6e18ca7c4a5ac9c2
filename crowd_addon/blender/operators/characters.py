"""Defines the operators that add, remove and measure the active population's characters."""

from collections.abc import Generator
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty
from bpy.types import Context

from ...core.errors import counted
from ..access.tag import is_baked
from ..authoring.casts import AddedCast, add_cast
from ..characters.findings import find_clips
from ..characters.library.importing import files_in
from ..characters.rig.carriers import rig_of
from ..characters.rig.checks import rigs_in
from ..properties.rows import add_active
from ..properties.settings import active_character, active_population, settings_of
from .base import PopulationEdit, SceneEdit, Status, allows, has_population, is_idle
from .clips import CROWD_OT_import_clips
from .folder_import import FolderImport, folder_property
from .rows import remove_active_row


def _has_character(operator: Any, context: Context) -> bool:
    return has_population(operator, context) and allows(
        operator,
        active_character(context.scene) is not None,
        "There is no character. Add one first",
    )


class CROWD_OT_add_character(PopulationEdit, bpy.types.Operator):
    """Add a character to the population, with the rig of the selected object or instance"""

    bl_idname = "crowd.add_character"
    bl_label = "Add Character"
    bl_options = {"REGISTER", "UNDO"}

    def execute(self, context: Context) -> Status:
        population = active_population(context.scene)
        character = add_active(population, "character")
        taken = {other.rig for other in population.characters}
        selected = sorted(context.selected_objects or (), key=lambda o: o != context.active_object)
        for obj, rig in [(each, own) for each in selected for own in rigs_in(each)]:
            if rig not in taken and not is_baked(rig):
                character.rig = rig
                scale = abs(obj.matrix_world.to_scale().z) if rig_of(obj) is None else 1
                if abs(scale - 1) > 1e-3:  # of a collection instance, which the rig does not have
                    character.height = character.own_height * scale
                break
        return {"FINISHED"}


class CROWD_OT_add_cast(FolderImport, bpy.types.Operator):
    """Add every character in a folder of FBX, glTF or .blend files to the population"""

    bl_idname = "crowd.add_cast"
    bl_label = "Add Cast from Folder"
    contents = "characters"

    directory: folder_property(contents)
    all_populations: BoolProperty(
        name="All Populations",
        description="Add them to every population that walks, swims or flies as this one does",
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_idle(cls) and has_population(cls, context)

    def read(self, context: Any, folder: Path) -> Generator[float, None, AddedCast]:
        index = settings_of(context.scene).active_population
        return add_cast(context.scene, index, files_in(folder), self.all_populations)

    def conclude(self, context: Any, folder: Path, result: AddedCast) -> tuple[str, list[str]]:
        for caution in result.cautions:
            self.report({"WARNING"}, caution)
        known = f" to the {result.known} from this folder" * bool(result.known)
        return f"Added {counted(result.added, 'character')}{known}", result.skipped


class CROWD_OT_remove_character(SceneEdit, bpy.types.Operator):
    """Remove the character from the population. Its rig stays in the file"""

    bl_idname = "crowd.remove_character"
    bl_label = "Remove Character"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _has_character(cls, context)

    def execute(self, context: Context) -> Status:
        return remove_active_row(active_population(context.scene), "character")


class CROWD_OT_find_clips(SceneEdit, bpy.types.Operator):
    """Look again for the character's idle, walk and run, and measure them"""

    bl_idname = "crowd.find_clips"
    bl_label = "Find Clips"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        character = active_character(context.scene)
        return _has_character(cls, context) and allows(
            cls, character.rig, "The character has no rig. Choose one first"
        )

    def execute(self, context: Context) -> Status:
        character = active_character(context.scene)
        find_clips(character)
        if character.problem:
            self.report({"WARNING"}, character.problem)
        elif character.walk_action is None and "WALK" not in character.borrowed:
            self.report({"WARNING"}, f"No walk fits '{character.rig.name}'. Import or pick one")
        elif character.caution:
            self.report({"WARNING"}, character.caution)
        return {"FINISHED"}


CLASSES = (
    CROWD_OT_add_character,
    CROWD_OT_add_cast,
    CROWD_OT_remove_character,
    CROWD_OT_find_clips,
    CROWD_OT_import_clips,
)
