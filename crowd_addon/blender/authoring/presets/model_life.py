"""Fills the places of a model with people who pass through, stroll, chat and sit."""

from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...extract.clock import clock_of
from ...properties.rows import add_row
from ...properties.settings import settings_of
from ..model.outlines import add_area
from ..model.paving import SPOT
from ..model.places import Place
from ..model.setting_up import Layout
from .site import Site, site_in_model
from .townspeople import add_stream, as_in_town

_MOST_PEOPLE = 140  # at the start, so that a first bake stays short
_PRE_ROLL = 10.0  # s, for seats to fill and circles to form
_FEWEST = 3  # in a stream, of whom someone is then in the shot
_STAY = 4.0  # s at a stop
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
        suffix = f" {ascii_uppercase[number]}" * (len(areas) > 1)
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
    exits = [marker for marker, end in ends.items() if end.is_exit and entrances]
    # A stop at the end of a ride is left out, as no way may lead back from it.
    stops = [x for x, end in ends.items() if not end.is_exit and end.spots[0] in place.spots]

    def send(people: Any, markers: list[Object], order: str) -> None:
        as_in_town(people, 0.5)
        people.goal_order = order
        for marker in markers:
            then, wait = ("LEAVE", 0) if marker in exits else ("STAY", _STAY)
            add_row(people.goals, target=marker, then=then, wait=wait, weight=ends[marker].weight)

    walkers = site.population(f"Walkers{suffix}", max(counts.passing, 2), whole)
    send(walkers, *((list(ends), "WEIGHTED") if entrances else (stops, "LOOP")))
    starts = entrances * (len(exits) > 1) + stops * bool(entrances)
    clock = clock_of(site.scene)
    least = _FEWEST / float(clock.pre_roll + clock.seconds(clock.last))
    flow = counts.passing * _PACE / max(0.7 * place.length, 10)
    for number, marker in enumerate(starts):
        rate = flow * ends[marker].weight / sum(ends[each].weight for each in starts)
        if marker in stops:  # visitors leave again, or a stop would grow ever fuller
            start, way_out = (entrances[(number + x) % len(entrances)] for x in (0, 1))
            send(
                add_stream(site, f"Visitors{suffix}", start, max(rate / 2, least)),
                [marker, way_out],
                "IN_ORDER",
            )
        else:
            arrivals = add_stream(site, f"Arrivals{suffix} {number + 1}", marker, max(rate, least))
            send(arrivals, [each for each in exits if each != marker], "WEIGHTED")
    if counts.lingering >= 2:
        idlers = site.population(f"Idlers{suffix}", counts.lingering, whole)
        idlers.speed = 0.95
        as_in_town(idlers, 0.5)
        idlers.mind.sociability, idlers.mind.tiredness, idlers.mind.curiosity = 0.6, 0.7, 0.4
        add_row(idlers.rules, name="Stroll", when="START", behavior="WANDER")
