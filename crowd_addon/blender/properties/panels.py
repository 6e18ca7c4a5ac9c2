"""Lists the optional panels of a population, and tells which of them it uses."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any, NamedTuple

from bpy.props import EnumProperty
from bpy.types import PropertyGroup


class OptionalPanel(NamedTuple):
    """Describes a panel that shows once it is added, or one of its settings has been changed."""

    label: str
    description: str
    settings: tuple[str, ...]  # paths from the population, to a setting or to a group of them
    switch: str = ""  # the group that adding the panel turns on


# A file stores these by their places, so new ones go last.
OPTIONAL_PANELS = {
    "PLACEMENT": OptionalPanel(
        "Placement", "Start along a curve, in clumps, in ranks or on seats", ("placement",)
    ),
    "EMITTER": OptionalPanel("Emitter", "Enter over time", ("emission",)),
    "MOVEMENT": OptionalPanel(
        "Movement",
        "Swim or fly, and what they fit through or climb",
        (
            *("locomotion", "speed_spread", "natural_paths", "radius", "headroom"),
            *("max_step", "max_slope", "force_response"),
        ),
    ),
    "GROUPS": OptionalPanel(
        "Groups", "Couples, families and friends", ("companions", "mind.friends")
    ),
    "VARIETY": OptionalPanel(
        "Variety",
        "Heights, outfits, colors and gestures",
        ("variety", *(f"built_in.{x}" for x in ("women", "older", "heavy", "count", "share"))),
    ),
    "PROPS": OptionalPanel("Props", "Phones, bags and other things to carry", ("props",)),
    "LIBRARY": OptionalPanel("Motion Library", "Move like your motion capture", ("library",)),
    "MIND": OptionalPanel("Mind", "What they perceive and want", ("mind",)),
    "RULES": OptionalPanel("Rules", "When this happens, do that", ("rules",)),
    "STATES": OptionalPanel("States", "Such as calm and fleeing, each with its pace", ("states",)),
    "CUES": OptionalPanel("Cues", "Clap, cheer or play a clip at a frame", ("audience",)),
    "COMBAT": OptionalPanel("Combat", "Fight other teams", ("combat",), "combat"),
    "RAGDOLL": OptionalPanel("Ragdoll", "Be knocked down", ("ragdoll",), "ragdoll"),
    "ROUTING": OptionalPanel(
        "Varied Routes", "Fan out through trees, rocks or stalls", ("routing",), "routing"
    ),
    "PLANNING": OptionalPanel(
        "Behavior Planning", "Jump, duck, crawl and wait", ("planning.enabled",), "planning"
    ),
}
PANEL_ITEMS = [
    (key, each.label, each.description, 1 << place)
    for place, (key, each) in enumerate(OPTIONAL_PANELS.items())
]


def added_panels_property() -> Any:
    """Declare the optional panels that a population shows, though it may not use them yet."""
    return EnumProperty(
        name="Added Panels",
        description="Shown although their settings are unchanged",
        items=PANEL_ITEMS,
        options={"HIDDEN", "ENUM_FLAG"},
        override={"LIBRARY_OVERRIDABLE"},
    )


def uses_panel(people: Any, key: str) -> bool:
    """Tell whether any setting of an optional panel differs from its default."""
    if key == "LIBRARY" and people.id_data.crowd.libraries:  # it takes the first by itself
        return True
    for path in OPTIONAL_PANELS[key].settings:
        group, _, name = path.rpartition(".")
        if any(_changes(attrgetter(group)(people) if group else people, name)):
            return True
    return False


def _changes(owner: Any, name: str) -> Iterator[bool]:
    """Yield for a setting, or for each in a group, whether it differs from its default."""
    declared, value = owner.bl_rna.properties[name], getattr(owner, name)
    if isinstance(value, PropertyGroup):
        for each in value.bl_rna.properties.keys()[2:]:  # after its type and its name
            yield from () if each.startswith("active_") else _changes(value, each)
    elif declared.type in ("POINTER", "COLLECTION"):
        yield bool(value)
    elif getattr(declared, "is_array", False):
        yield value[:] != declared.default_array[:]
    else:
        yield owner.is_property_set(name) and value != declared.default
