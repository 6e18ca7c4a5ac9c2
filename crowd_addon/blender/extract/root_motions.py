"""Measures the root motion of the clips that agents may play, for the simulation and for edits."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from ...core.editing.edits import Pin, Play
from ...core.scenario.behaviors import BUILT_IN
from ...core.scenario.population import Population
from ...core.scenario.root_motion import RootMotion, motion_named
from ...core.scenario.scenario import Scenario
from ..characters.clips.skills import playable_names, root_motions_of
from ..characters.performer import Performer
from ..looks.variety import Variety
from .edits import Edits


def with_root_motions(
    scenario: Scenario,
    edits: Edits,
    casts: Sequence[Sequence[Performer]],
    varieties: Sequence[Variety],
) -> tuple[Scenario, Edits]:
    """Return the scenario and the edits, with the root motion of each whole-body clip in them."""
    measure = cache(partial(root_motions_of, fps=scenario.fps))

    def motions_of(population: int, at: int, *names: str) -> list[RootMotion]:
        performer = casts[population][at]
        motions = [] if scenario.populations[population].flock else measure(performer, names)
        size = scenario.populations[population].characters[at].size
        spread = varieties[population].height_spread
        return [
            replace(x, path=x.path * (size, size, 1), reach=x.reach * size, size_spread=spread)
            for x in motions
        ]

    populations = []
    for index, (population, cast) in enumerate(zip(scenario.populations, casts, strict=True)):
        characters = list(population.characters)
        for at, performer in enumerate(cast):
            if found := motions_of(index, at, *_names_played(population, scenario, performer)):
                characters[at] = replace(characters[at], root_motions=found)
        populations.append(replace(population, characters=characters))
    motion_edits = list(edits.motion)
    for at, edit in enumerate(motion_edits):
        play = edit.play if isinstance(edit, Pin) else edit
        if isinstance(play, Play) and play.whole_body:
            rows = [
                [motion_named(motions_of(index, x, play.clip), play.clip) for x in range(len(cast))]
                for index, cast in enumerate(casts)
            ]
            play = replace(play, root_motions=rows)
            motion_edits[at] = replace(edit, play=play) if isinstance(edit, Pin) else play
    return replace(scenario, populations=populations), replace(edits, motion=motion_edits)


def _names_played(population: Population, scenario: Scenario, performer: Performer) -> list[str]:
    """Return the clips that rules and objects name. A custom behavior may ask for any."""
    rules = [rule for rule in population.rules if rule.then == "behavior"]
    names = [rule.clip for rule in rules] + [x.clip for x in scenario.objects if x.kind == "use"]
    names += [each.clip for rule in rules for each in rule.clips]
    if any(rule.behavior not in BUILT_IN for rule in rules):
        names += playable_names(performer)
    return sorted(set(names) - {""})
