"""Reads how a population fights, and gives its characters their moves and weapons."""

from collections.abc import Sequence
from dataclasses import replace

import bpy

from ...core.actions.fight_moves import FightMove
from ...core.errors import CrowdError
from ...core.scenario.combat import Combat, FightRole
from ...core.scenario.facts import facts_in
from ...core.scenario.kinds import Feature
from ...core.scenario.scenario import Scenario
from ..access.tag import is_baked
from ..characters.clips.fight_choice import named_for
from ..characters.clips.fight_moves import fight_moves_of, style_of
from ..characters.clips.skills import source_of
from ..characters.performer import Performer
from ..looks.variety import Color, Variety
from ..properties.combat import CLIP_LISTS
from ..properties.declaration import values_for
from ..properties.kinds import supports
from ..properties.population import CrowdPopulation
from ..properties.rows import scene_of
from ..properties.settings import settings_of
from .clock import Clock

# Teams take these in turn, unless their names say one of them.
TEAM_COLORS = {
    "red": (0.3, 0.022, 0.02),
    "blue": (0.025, 0.07, 0.26),
    "green": (0.04, 0.16, 0.05),
    "yellow": (0.6, 0.38, 0.04),
    "black": (0.015, 0.015, 0.017),
    "white": (0.7, 0.68, 0.62),
}


def fights(people: CrowdPopulation) -> bool:
    return bool(people.combat.enabled and supports(people, Feature.COMBAT))


def combat_of(people: CrowdPopulation, clock: Clock) -> Combat | None:
    if not fights(people):
        return None
    own = people.combat
    wins_by = max(float(clock.seconds(own.wins_by_frame)), 0.0) if own.wins else None
    spread = people.variety.height_spread
    return Combat(wins_by=wins_by, size_spread=spread, **values_for(Combat, own))


def uniform_of(people: CrowdPopulation) -> Color | None:
    """Return the color that a population fights in. A brawl of civilians has none."""
    if not fights(people):
        return None
    if people.combat.has_color:
        return tuple(people.combat.color)
    if people.combat.weapon == "FISTS" and people.built_in.wardrobe != "SOLDIERS":
        return None
    others = filter(fights, settings_of(scene_of(people)).populations)
    teams = list(dict.fromkeys(map(_team_of, others)))
    named = (
        color for name, color in TEAM_COLORS.items() if name in _team_of(people).lower().split()
    )
    return next(named, list(TEAM_COLORS.values())[teams.index(_team_of(people)) % len(TEAM_COLORS)])


def _team_of(people: CrowdPopulation) -> str:
    return str(people.combat.team.strip() or people.name)


def fight_clip_names(people: CrowdPopulation) -> set[str]:
    """Return the names of all actions that a population might fight with."""
    if not (fights(people) and people.characters):
        return set()
    names, weapon = (
        [x.name for x in bpy.data.actions if not is_baked(x)],
        people.combat.weapon.lower(),
    )
    named = _named_clips(people).items()
    return {name for role, own in named for name in own or named_for(role, weapon, names)}


def _named_clips(people: CrowdPopulation) -> dict[FightRole, list[str]]:
    return {role: facts_in(getattr(people.combat, name)) for role, name in CLIP_LISTS.items()}


def moves_of(
    people: CrowdPopulation, cast: Sequence[Performer], fps: float
) -> dict[Performer, dict[str, FightMove]]:
    """Return the moves of each of a population's performers, and refuse a name that none has."""
    if not fights(people):
        return {each: {} for each in cast}
    named = _named_clips(people)
    for name in (name for names in named.values() for name in names):
        if all(isinstance(source_of(each, name), str | None) for each in cast):
            raise CrowdError(
                f"No character of population '{people.name}' has the clip '{name}'. Correct it "
                "under Combat, Clips, or import it for the rig"
            )
    weapon = people.combat.weapon.lower()
    return {each: fight_moves_of(each, weapon, named, fps) for each in dict.fromkeys(cast)}


def with_fight_styles(
    scenario: Scenario, casts: Sequence[Sequence[Performer]], varieties: Sequence[Variety]
) -> Scenario:
    """Return the scenario with the timing and the reach of every fighter's moves."""
    populations = list(scenario.populations)
    for index, (people, cast, variety) in enumerate(
        zip(populations, casts, varieties, strict=True)
    ):
        if people.combat:
            rows = zip(people.characters, cast, variety.repertoires, strict=True)
            own = [replace(x, fight_style=style_of(y, z.fight_moves)) for x, y, z in rows]
            populations[index] = replace(people, characters=own)
    return replace(scenario, populations=populations)
