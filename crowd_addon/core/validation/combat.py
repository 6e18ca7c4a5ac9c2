"""Refuses battles that cannot be fought."""

from collections.abc import Sequence

import numpy as np

from ..errors import CrowdError
from ..scenario.combat import Combat, FightStyle
from ..scenario.numbering import team_of, teams_in
from ..scenario.population import Population
from .ranges import check_settings, checked_array

MOST_TEAMS = 64


def check_combat(populations: Sequence[Population]) -> None:
    """Refuse a team with no enemy, two winners, and fighters who cannot strike or die."""
    winners = {}
    for population in populations:
        if (combat := population.combat) is None:
            continue
        check_settings(f"The combat of '{population.name}'", combat)
        if combat.death == "ragdoll" and population.ragdoll is None:
            raise CrowdError(
                f"Population '{population.name}' is to die as ragdolls, and has no ragdoll. Turn "
                "on its Ragdoll, or add a [populations.ragdoll] table"
            )
        for character in population.characters:
            if character.fight_style:
                _check_style(character.fight_style, character.name, combat)
        if combat.wins_by is not None:
            winners[team_of(population)] = population.name
    teams = teams_in(populations)
    if len(teams) == 1:
        raise CrowdError(
            f"Team '{teams[0]}' has no enemy. Turn on Combat in another population and give it "
            "another Team, or turn Combat off"
        )
    if len(teams) > MOST_TEAMS:
        raise CrowdError(f"{len(teams)} teams are more than {MOST_TEAMS}. Join some of them")
    if len(winners) > 1:
        one, other, *_ = winners.values()
        raise CrowdError(
            f"Populations '{one}' and '{other}' are enemies, and both are to win. Turn off Wins "
            "in one of them, or remove its wins_by"
        )


def _check_style(style: FightStyle, name: str, combat: Combat) -> None:
    for clip in style.clips:
        owner = f"Clip '{clip.name}' of '{name}'"
        checked_array(owner, "path", clip.path, max(len(clip.path), 2), 3)
        if not (
            0 <= clip.contact <= clip.seconds > 0 and np.isfinite([clip.seconds, clip.reach]).all()
        ):
            raise CrowdError(f"{owner} has no length, or its contact is outside it. Correct that")
    roles = {clip.role for clip in style.clips}
    if "attack" not in roles:
        raise CrowdError(
            f"'{name}' has no attack, and only humanoids can borrow the built-in ones. Import a "
            "clip for its rig, and name it under Combat, Clips, Attacks"
        )
    if combat.weapon == "bow" and "shoot" not in roles:
        raise CrowdError(
            f"'{name}' has no clip of shooting, and is no humanoid. Pick another Weapon"
        )
    if combat.death == "clip" and "death" not in roles:
        raise CrowdError(
            f"'{name}' has no death, and only humanoids can borrow the built-in ones. Name a clip "
            "under Combat, Clips, Deaths, or set Death to Ragdoll"
        )
