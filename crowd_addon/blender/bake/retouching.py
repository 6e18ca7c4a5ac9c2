"""Edited agents are written apart from the take, so that nothing of theirs reaches the others.

The take is baked as if there were no edits, and its edited agents are only left out of sight.
"""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.data.recording import Recording
from ..characters.performer import Performer
from .draft import Draft
from .likeness import Likeness
from .restyling import Restyle, restyled
from .rigs import Posing
from .staging import Staging
from .troupes import Acting, form_troupes
from .variety import Variety


class Retouch(NamedTuple):
    """The edited agents. Arrays are by agent of `recording`."""

    recording: Recording
    rigged: np.ndarray
    instanced: np.ndarray  # one who is neither is not written
    sizes: np.ndarray
    acting: Acting
    posing: Posing | None
    restyles: Sequence[Restyle]
    travels: Mapping[int, object]  # has the ids of those whose paths have changed


class Amendment(NamedTuple):
    """Only these agents of the last bake are replaced."""

    ids: frozenset[int]
    rigged: np.ndarray  # (agents,) of the take: those who get a rig as the take has them
    instanced: frozenset[int]  # all edited agents who are instances afterward


@dataclass(frozen=True, eq=False)
class Notes:
    """What edits, freezing and protecting ask of a bake."""

    edited: frozenset[int] = frozenset()  # ids
    hidden: frozenset[int] = frozenset()
    protected: frozenset[int] = frozenset()
    likenesses: Sequence[Likeness] = ()  # that agents keep
    retouch: Retouch | None = None
    amendment: Amendment | None = None

    @property
    def withheld(self) -> list[int]:
        """Those who do not show as the take has them."""
        return list(self.edited | self.hidden | self.protected)


def staging_of(
    draft: Draft,
    take: Staging,
    retouch: Retouch,
    casts: list[list[Performer]],
    varieties: Sequence[Variety],
) -> Generator[None, None, Staging]:
    """In short slices. Its characters are prepared anew, as theirs are other clips."""
    recording, shown, acting = retouch.recording, retouch.rigged | retouch.instanced, retouch.acting
    troupes = yield from form_troupes(draft, recording, shown, casts, varieties, acting, take.unit)
    looks, troupes = restyled(
        take.looks, take.recording, recording, troupes, varieties, retouch.restyles
    )
    looks.size = retouch.sizes
    return take._replace(
        recording=recording, troupes=troupes, looks=looks, scripts=acting.scripts, is_edited=True
    )
