"""Sets up the preset of a battle."""

from typing import Any

from bpy.types import Scene

from ...properties.rows import add_row
from .site import Site, site_on_ground

DENSITY = 0.5  # soldiers a square meter
ROOM_FOR_A_HORSE = 11.0  # m²
CHARGING_ROOM = 45.0  # m of ground, below which there is no cavalry


def battle(scene: Scene) -> None:
    """Set up swords and riders against spears and archers. The attackers win."""
    site = site_on_ground(scene, (90, 60))
    length, front = site.length, min(0.5 * site.width, 30)
    depth, line = min(0.06 * length, 5), min(0.14 * length, 12)
    goal = site.area("Red Goal", (0.4 * length, 0), (2, front))
    swords = _troop(site, "Red Swords", "SWORD", (-line, 0), (depth, front))
    swords.speed, swords.combat.wins, swords.combat.wins_by_frame = 2.6, True, site.frame(0.85)
    add_row(swords.goals, target=goal)
    spears = _troop(site, "Blue Spears", "SPEAR", (0.5 * line, 0), (depth, front))
    spears.combat.engage_distance = 7
    _troop(site, "Blue Archers", "BOW", (0.5 * line + 2.4 * depth, 0), (0.5 * depth, front))
    if length >= CHARGING_ROOM:
        size = 6, front / 2
        riders = _troop(site, "Red Riders", "SWORD", (-line - depth, 0.8 * front), size)
        riders.on_horseback, riders.speed, riders.combat.health = True, 7, 5
        riders.count, riders.combat.engage_distance = (
            round(size[0] * size[1] / ROOM_FOR_A_HORSE),
            40,
        )
        riders.mind.view_distance = 40
        add_row(riders.goals, target=goal)
    site.film((-0.9 * line, -0.5 * front - 9, 5.5), (0.3 * line, 0, 0.5), lens=30)


def _troop(
    site: Site, name: str, weapon: str, place: tuple[float, float], size: tuple[float, float]
) -> Any:
    """Add soldiers who face the middle of the field. The first word of their name is their team."""
    troop = site.population(name, DENSITY * size[0] * size[1], site.area(name, place, size))
    troop.combat.enabled, troop.combat.team, troop.combat.weapon = True, name.split()[0], weapon
    troop.built_in.wardrobe, troop.built_in.count = "SOLDIERS", 8
    troop.built_in.older, troop.built_in.women = 0, 0.15
    troop.placement.face = site.point(f"{name} Facing", (-place[0] * 4, place[1]))
    return troop
