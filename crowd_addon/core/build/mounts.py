"""Gives mounted populations the room that their mounts need."""

from dataclasses import replace

from ..scenario.population import Population
from ..scenario.scenario import Scenario

SEATED = 0.55  # of a rider's headroom, which is above the seat
APART = 2.1  # radii from one mount to the next in a rank or a file


def with_room_for_mounts(scenario: Scenario) -> Scenario:
    """Return the scenario with the radius, headroom and spacing of its riders raised."""
    return replace(scenario, populations=list(map(_mounted, scenario.populations)))


def _mounted(population: Population) -> Population:
    mounts = [each.mount for each in population.characters if each.mount and each.share]
    if not mounts:
        return population
    radius = max(population.radius, *(mount.radius for mount in mounts))
    formation, lineup, least = population.formation, population.lineup, APART * radius
    return replace(
        population,
        radius=radius,
        headroom=max(mount.seat_height for mount in mounts) + SEATED * population.headroom,
        formation=formation
        and replace(
            formation,
            spacing=max(formation.spacing, least),
            rank_spacing=max(formation.rank_spacing, 1.3 * least),
        ),
        lineup=lineup and replace(lineup, spacing=max(lineup.spacing, 1.3 * least)),
    )
