"""Tells the kind of a population, and which features that kind supports."""

from typing import TYPE_CHECKING

from ...core.scenario.kinds import SUPPORT, YES, Feature, Kind

if TYPE_CHECKING:
    from .population import CrowdPopulation
    from .settings import CrowdSettings

_KINDS_BY_MODE = {"SEATS": Kind.AUDIENCE, "TRAJECTORIES": Kind.MEASURED}


def kind_of(people: "CrowdPopulation") -> Kind:
    """Return a population's kind. Locomotion counts first, then placement, then planning."""
    if people.locomotion != "WALK":
        return Kind.FLOCK
    on_foot = Kind.PLANNER if people.planning.enabled else Kind.WALKER
    return _KINDS_BY_MODE.get(people.placement.mode, on_foot)


def supports(people: "CrowdPopulation", feature: Feature) -> bool:
    """Return whether the panels show a feature for this population, and a bake reads it."""
    return SUPPORT[feature][kind_of(people)] is YES


def populations_of_kind(crowd: "CrowdSettings", kind: Kind) -> list["CrowdPopulation"]:
    """Return the scene's populations of one kind."""
    return [people for people in crowd.populations if kind_of(people) is kind]


def needs_ground(crowd: "CrowdSettings") -> bool:
    """Return whether the scene cannot be baked without a ground."""
    kinds = set(map(kind_of, crowd.populations))
    return bool(kinds - {Kind.FLOCK, Kind.AUDIENCE} or crowd.vehicles or crowd.lanes or not kinds)
