"""Fills the places of a model with people who pass through, stroll, chat and sit."""

from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...properties.rows import add_row
from ...properties.settings import settings_of
from ..model.outlines import add_area
from ..model.paving import SPOT
from ..model.places import Place
from ..model.setting_up import Layout
from .site import Site, site_in_model
from .townspeople import add_stream, as_in_town

_MOST_PEOPLE = 160  # at the start, so that a first bake stays short
_PRE_ROLL = 10.0  # s, for seats to fill and circles to form
_PACE = 1.3  # m/s


class Mix(NamedTuple):
    """Says how many people there are to a square meter."""

    passing: float
    lingering: float


def populate(scene: Scene, layout: Layout, mix: Mix) -> Site:
    """Add people to each place of a model, and return a site in the best."""
    crowd, site = settings_of(scene), site_in_model(scene, layout)
    crowd.pre_roll = max(crowd.pre_roll, _PRE_ROLL)
    areas = np.array([len(place.spots) * SPOT for place in layout.places])
    areas *= min(1, _MOST_PEOPLE / (areas.sum() * sum(mix)))
    for number, (place, area) in enumerate(zip(layout.places, areas.tolist(), strict=True)):
        suffix = f" {'ABC'[number]}" * (len(areas) > 1)
        _fill(site, layout, place, Mix(mix.passing * area, mix.lingering * area), suffix)
    return site


def _fill(site: Site, layout: Layout, place: Place, counts: Mix, suffix: str) -> None:
    """Add so many people to one place, with streams that keep it as full as it starts."""
    whole = add_area(site.scene, layout.floors, f"Walking Area{suffix}", place.spots)
    ends = {
        add_area(site.scene, layout.floors, f"{stem}{suffix} {number}", end.spots): end
        for number, end in enumerate(place.ends, 1)
        for stem in ["Way Out" if end.is_exit else "Stop"]
    }
    entrances = [marker for marker, end in ends.items() if end.is_entrance]
    own = [end for end in place.ends if np.isin(end.spots, place.spots).any()]  # no ride away

    def send(people: Any, start: Object | None) -> None:
        as_in_town(people, 0.5)
        people.goal_order = "WEIGHTED" if entrances else "LOOP"
        for marker, end in ends.items():
            if marker != start and (entrances or end in own):
                leaves = end.is_exit and bool(entrances)
                then = "LEAVE" if leaves else "STAY"
                add_row(people.goals, target=marker, then=then, weight=end.weight)

    send(site.population(f"Walkers{suffix}", max(counts.passing, 2), whole), None)
    rate = counts.passing * _PACE / max(0.7 * place.length, 10)
    for number, start in enumerate(entrances if len(ends) > 1 else (), 1):
        share = ends[start].weight / sum(ends[each].weight for each in entrances)
        send(add_stream(site, f"Arrivals{suffix} {number}", start, rate * share), start)
    if counts.lingering >= 2:
        idlers = site.population(f"Idlers{suffix}", counts.lingering, whole)
        idlers.speed = 0.95
        as_in_town(idlers, 0.5)
        idlers.mind.sociability, idlers.mind.tiredness, idlers.mind.curiosity = 0.6, 0.7, 0.4
        add_row(idlers.rules, name="Stroll", when="START", behavior="WANDER")
