"""Registers the add-on with Blender, and unregisters it."""

from collections.abc import Callable
from typing import Any

import bpy

from . import compat
from .background import compiling, inspector, job, live_preview, live_survey, simulating
from .operators import (
    agents,
    baking,
    edits,
    exporting,
    freezing,
    inspecting,
    lanes,
    libraries,
    lists,
    placing,
    presets,
    rules,
    scenery,
    selection,
    shifting,
    smart_objects,
    surfaces,
)
from .operators import characters as character_operators
from .operators import motion_planning as planning_operators
from .operators import panels as panel_operators
from .operators import preview as preview_operators
from .operators import trajectories as trajectory_operators
from .operators import variety as variety_operators
from .operators import vehicles as vehicle_operators
from .overlays import handlers as overlays
from .properties import (
    audience,
    built_in_people,
    character,
    combat,
    edit,
    export,
    flock,
    goal,
    instances,
    keep_out,
    lane,
    library,
    mind,
    motion_planning,
    physics,
    placement,
    population,
    ragdoll,
    routing,
    rule,
    settings,
    smart_object,
    span,
    state,
    surface,
    trajectories,
    variety,
    vehicle,
)
from .session import file_handlers, staleness, tampering
from .ui import characters as character_lists
from .ui import panels, status

# A class comes after those that it points to, and a panel after its parent.
_CLASSES: list[Any] = [
    *character.CLASSES,
    *flock.CLASSES,
    *goal.CLASSES,
    *span.CLASSES,
    *edit.CLASSES,
    *variety.CLASSES,
    *built_in_people.CLASSES,
    *mind.CLASSES,
    *smart_object.CLASSES,
    *rule.CLASSES,
    *state.CLASSES,
    *motion_planning.CLASSES,
    *routing.CLASSES,
    *ragdoll.CLASSES,
    *combat.CLASSES,
    *placement.CLASSES,
    *audience.CLASSES,
    *trajectories.CLASSES,
    *library.CLASSES,
    *population.CLASSES,
    *instances.CLASSES,
    *keep_out.CLASSES,
    *physics.CLASSES,
    *vehicle.CLASSES,
    *lane.CLASSES,
    *surface.CLASSES,
    *export.CLASSES,
    *settings.CLASSES,
    *character_operators.CLASSES,
    *libraries.CLASSES,
    *lists.CLASSES,
    *panel_operators.CLASSES,
    *placing.CLASSES,
    *rules.CLASSES,
    *smart_objects.CLASSES,
    *variety_operators.CLASSES,
    *planning_operators.CLASSES,
    *vehicle_operators.CLASSES,
    *lanes.CLASSES,
    *surfaces.CLASSES,
    *trajectory_operators.CLASSES,
    *scenery.CLASSES,
    *baking.CLASSES,
    *presets.CLASSES,
    *agents.CLASSES,
    *edits.CLASSES,
    *exporting.CLASSES,
    *freezing.CLASSES,
    *shifting.CLASSES,
    *selection.CLASSES,
    *inspecting.CLASSES,
    *preview_operators.CLASSES,
    *character_lists.CLASSES,
    *panels.CLASSES,
]

_commands: list[Any] = []


def register(command: Callable[[list[str]], int] | None = None) -> None:
    """Register all classes and handlers, and `command` as `blender --command crowd`."""
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Scene.crowd = bpy.props.PointerProperty(  # type: ignore[attr-defined, func-returns-value]
        name="Crowd", type=settings.CrowdSettings, override={"LIBRARY_OVERRIDABLE"}
    )
    bpy.types.STATUSBAR_HT_header.prepend(status.draw_status_bar)
    job.register()
    compiling.register()
    file_handlers.register()
    staleness.register()
    tampering.register()
    live_survey.switch.register()
    inspector.register()
    live_preview.switch.register()
    overlays.register()
    if command is not None:
        _commands.append(bpy.utils.register_cli_command("crowd", command))  # type: ignore[func-returns-value]


def unregister() -> None:
    while _commands:
        bpy.utils.unregister_cli_command(_commands.pop())
    overlays.unregister()
    live_preview.switch.unregister()
    inspector.unregister()
    live_survey.switch.unregister()
    tampering.unregister()
    staleness.unregister()
    file_handlers.unregister()
    compiling.unregister()
    job.unregister()
    simulating.stop_worker()
    bpy.types.STATUSBAR_HT_header.remove(status.draw_status_bar)
    del bpy.types.Scene.crowd  # type: ignore[attr-defined]
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
    compat.let_blender_exit()
