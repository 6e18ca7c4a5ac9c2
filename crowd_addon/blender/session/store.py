"""Owns every cache that decides a result. Emptying it costs only time."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ... import api
from ...worker.process import runs_elsewhere
from ..extract.digest import hash_of

if TYPE_CHECKING:
    from ...core.animation.company import Member
    from ...core.animation.pose_pass import Performance
    from ...core.animation.skeleton import Clip
    from ...core.editing.applying import Revision
    from ...core.library.clips import Cut
    from ...core.library.matching import Matcher
    from ...core.library.segments import Segment
    from ..characters.library.storage import Library
    from ..characters.performer import Performer

MOST_STORED = 1_000_000  # agents times frames of a recording that is kept in the file


class WrittenAction(NamedTuple):
    """Describes an action as a bake left it."""

    uid: int
    state: bytes
    performance: "Performance | None"  # of a pose action, without the corrections that it holds


class WrittenBake(NamedTuple):
    """Describes a whole bake as it was left."""

    scene: int  # its session uid
    signature: bytes
    state: bytes  # of what Blender reports no change of
    result: api.Recording


class Store:
    """Caches recordings, revisions, measurements and what bakes have written, for the session."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        # Recordings by their scenario's digest. The first two hold one at the most.
        self.latest: dict[str, api.Recording] = {}  # of the preview
        self.baked: dict[str, api.Recording] = {}  # of the last bake
        self.spans: dict[str, api.Recording] = {}  # of the shorter shots whose frames it keeps
        self.reroutes: dict[str, api.Recording] = {}  # of Own Goals, in the last revision
        # For each simulated recording its last revision, with the digest of the edits.
        self.revisions = WeakKeyDictionary[api.Recording, tuple[str, "Revision"]]()
        self.edited = WeakKeyDictionary["Revision", api.Recording]()
        self.libraries: dict[str, Library] = {}  # those of the last bake, by their digests
        self.matchers: dict[tuple[Cut, ...], Matcher] = {}  # likewise, by the cuts that they search
        self.fingerprints: dict[int, str] = {}  # by a scene's session uid
        # By signature. Each holds what the last bake used.
        self.performers: dict[bytes, Performer] = {}
        self.fitted: dict[bytes, Clip] = {}
        self.segments: dict[bytes, list[Segment]] = {}
        self.actions: dict[bytes, WrittenAction] = {}
        self.members: dict[bytes, Member] = {}
        self.written: WrittenBake | None = None  # the last bake, until Blender has taken it in
        self.untouched: WrittenBake | None = None  # and from then, until any of it is changed

    def recording_of(self, scenario: api.Scenario) -> api.Recording | None:
        """Return the latest or the last baked recording, if it is of this scenario.

        One with a custom behavior never is, as its script may have changed since.
        """
        known = self.baked | self.latest
        return known.get(digest_of(scenario)) if known and runs_elsewhere(scenario) else None


store = Store()


def digest_of(value: object) -> str:
    """Hash a scenario or edits whole, including what a scene's fingerprint overlooks."""
    return hash_of(_values(value))


def _values(value: object) -> Iterator[object]:
    """Yield all the values in nested dataclasses, lists and arrays, for hashing."""
    if is_dataclass(value):
        yield type(value).__name__
        for field in fields(value):
            yield from _values(getattr(value, field.name))
    elif isinstance(value, list | tuple):
        yield len(value)
        for item in value:
            yield from _values(item)
    else:
        yield from (value.shape, value) if isinstance(value, np.ndarray) else (value,)
