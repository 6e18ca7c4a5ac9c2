"""Gives populations the habits and the steady flow of people in town."""

from typing import Any

from ...extract.clock import clock_of
from ..props import add_everyday_props
from .site import Site


def as_in_town(people: Any, companions: float) -> None:
    """Give a population the company, the spread of speeds and the props of a filmed street."""
    people.companions, people.speed_spread = companions, 0.22 * people.speed
    add_everyday_props(people)


def add_stream(site: Site, name: str, start: Any, rate: float) -> Any:
    """Add a population with enough people to keep entering until the last frame."""
    clock = clock_of(site.scene)
    people = site.population(name, rate * float(clock.pre_roll + clock.seconds(clock.last)), start)
    people.emission, people.rate = "RATE", rate
    return people
