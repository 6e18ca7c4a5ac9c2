"""Says which manners a character moves in: an imported library's, the built-in ones, or none."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

from ....core.library.clips import Cut, Manner, has_idle
from ..mannequin.library import built_in_idles, built_in_loop, built_in_walks, reference_body
from ..mannequin.manners import WALKERS
from ..performer import Performer
from .fitting import size_of
from .storage import Library

NO_MANNER = Manner("Own Clips", tuple, {})
CARTOON_LEGS = 0.36  # of the height; a person's are half of it


class LibraryChoice(NamedTuple):
    """Holds a population's choice of motion."""

    imported: Library | None = None
    built_in: bool = False  # it stands in for whatever a character borrows from the mannequin
    replaces_own: bool = False  # and for a character's own walk and idle too
    is_automatic: bool = False
    available: tuple[Library, ...] = ()  # in the scene; a frozen agent may keep to any of them
    by_state: tuple[tuple[str, "LibraryChoice"], ...] = ()  # of the states that have their own


def manners_for(performer: Performer, choice: LibraryChoice) -> list[Manner]:
    """Return the manners that a humanoid's agents choose among."""
    if choice.is_automatic and _is_cartoon(performer) and "walk" not in performer.borrowed:
        choice = choice._replace(imported=None)
    manners = (choice.imported and choice.imported.manners) or [NO_MANNER]
    open_roles = performer.borrowed if choice.built_in else frozenset[str]()
    open_roles |= {"idle", "walk"} if choice.replaces_own else set()
    if "walk" in open_roles and "walk" not in manners[0].loops:
        manners = [_with_built_in_walk(manners[0], number) for number in range(len(WALKERS))]
    if "idle" in open_roles:
        manners = [
            replace(x, name=f"{x.name}, idling", list_cuts=partial(_with_idles, x)) for x in manners
        ]
    return manners


def all_manners(performer: Performer, libraries: tuple[Library, ...]) -> Iterator[Manner]:
    """Yield the manners that a humanoid has under any choice."""
    for choice in product((None, *libraries), (False, True), (False, True)):
        yield from manners_for(performer, LibraryChoice(*choice))


def _is_cartoon(performer: Performer) -> bool:
    return size_of(performer) * reference_body().leg_length < CARTOON_LEGS * performer.height


def _with_built_in_walk(manner: Manner, number: int) -> Manner:
    return Manner(
        name=f"{manner.name}, {WALKERS[number].name}",
        list_cuts=lambda: built_in_walks(number) + manner.list_cuts(),
        loops=manner.loops | {"walk": built_in_loop(number)},
        walker=WALKERS[number].name,
    )


def _with_idles(manner: Manner) -> tuple[Cut, ...]:
    cuts = manner.list_cuts()
    return cuts if has_idle(cuts) else cuts + built_in_idles()
