"""What a rule speaks of: an object or a population."""

from typing import Any

from bpy.props import EnumProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Context, Object, PropertyGroup

from .options import HIDDEN, POINTER, SETTING, is_own

_NOBODY = -1


def _remember_object(subject: Any, _context: Context) -> None:
    subject.object_name = subject.object.name if subject.object else ""
    if subject.object:
        subject.kind = "OBJECT"


def _population(subject: Any) -> str:
    """It is held by its key, so that it can be renamed."""
    for people in subject.id_data.crowd.populations:
        if people.key == subject.population_key != _NOBODY:
            return people.name
    return subject.population_name


def _pick_population(subject: Any, name: str) -> None:
    people = subject.id_data.crowd.populations.get(name)
    subject.population_name, subject.population_key = name, people.key if people else _NOBODY
    if name:
        subject.kind = "POPULATION"


class CrowdSubject(PropertyGroup):
    kind: EnumProperty(
        name="Kind",
        description="Whether an object or a population is meant",
        items=[
            ("OBJECT", "Object", "Any object in the scene", "OBJECT_DATA", 0),
            ("POPULATION", "Population", "The nearest member in view", "COMMUNITY", 1),
        ],
        **SETTING,
    )
    object: PointerProperty(
        name="Object",
        description="The object that the rule speaks of",
        type=Object,
        poll=is_own,
        update=_remember_object,
        **POINTER,
    )
    object_name: StringProperty(**HIDDEN)
    population: StringProperty(
        name="Population",
        description="Any of its agents",
        get=_population,
        set=_pick_population,
        options=set(),
    )
    population_key: IntProperty(default=_NOBODY, **HIDDEN)
    population_name: StringProperty(**HIDDEN)
