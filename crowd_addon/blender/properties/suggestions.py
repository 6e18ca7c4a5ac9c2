"""Declares text fields that suggest the words already in use, so typing errors are rare."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from bpy.types import Context, PropertyGroup

from ...core.scenario.behaviors import BUILT_IN, behavior_names
from ...core.scenario.facts import facts_in, parse_fact
from ..characters.clips.actions import users_actions
from ..characters.mannequin import PLAYABLE
from .options import SETTING
from .rows import crowd_of

if TYPE_CHECKING:
    from .settings import CrowdSettings


def _fact_texts(crowd: "CrowdSettings") -> Iterator[str]:
    """Yield the text of every field in the scene that names facts."""
    for each in crowd.objects:
        yield from (each.needs, each.gives, each.takes)
    for people in crowd.populations:
        yield people.mind.facts
        yield from (goal.needs for goal in people.goals)
        for rule in people.rules:
            yield from (rule.when_fact, rule.fact, rule.goal.needs)


def _facts(owner: PropertyGroup, _context: Context, typed: str) -> list[str]:
    """Return the facts in use, as completions of the typed list."""
    texts = _fact_texts(crowd_of(owner))
    known = {parse_fact(fact)[0] for text in texts for fact in facts_in(text)}
    before, comma, _ = typed.rpartition(",")
    return [f"{before}{comma and ', '}{fact}" for fact in sorted(known)]


def _clips(owner: PropertyGroup, _context: Context, _typed: str) -> list[str]:
    """Return the names of the built-in clips, the user's actions and the libraries' takes."""
    own = sorted(action.name for action in users_actions())
    takes = [clip.name for library in crowd_of(owner).libraries for clip in library.clips]
    return list(dict.fromkeys([*PLAYABLE, *own, *takes]))


def _behaviors(_owner: PropertyGroup, _context: Context, _typed: str) -> list[str]:
    """Return the names of the registered custom behaviors, as suggestions."""
    return [name for name in behavior_names() if name not in BUILT_IN]


def _states(owner: PropertyGroup, _context: Context, _typed: str) -> list[str]:
    """Return the names of all populations' states."""
    return sorted({x.name for people in crowd_of(owner).populations for x in people.states})


STATES: dict[str, Any] = {"search": _states, **SETTING}
FACTS: dict[str, Any] = {"search": _facts, **SETTING}
CLIPS: dict[str, Any] = {"search": _clips, **SETTING}
BEHAVIORS: dict[str, Any] = {"search": _behaviors, **SETTING}
