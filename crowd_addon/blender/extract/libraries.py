"""Reads a scene's motion libraries, and each population's choice among them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from bpy.types import Scene

from ...core.library.clips import LibraryClip, Tag
from ..characters.library.choice import LibraryChoice
from ..characters.library.storage import Library, ListedCut, packed_in
from ..characters.performer import Performer
from ..properties.library import AUTOMATIC, BUILT_IN, OWN_CLIPS, CrowdLibrary, library_of
from ..properties.population import CrowdPopulation
from ..properties.rows import crowd_of
from ..properties.settings import settings_of
from ..properties.state import CrowdState
from .digest import hash_of
from .references import shown_states


def library_choices(scene: Scene, known: dict[str, Library]) -> list[LibraryChoice]:
    """Return each population's choice. `known` keeps the libraries by digest, once unpacked."""
    crowd = settings_of(scene)
    by_row = {row: _read(row, known) for row in crowd.libraries}

    def choice_of(owner: CrowdPopulation | CrowdState) -> LibraryChoice:
        return LibraryChoice(
            imported=by_row[row] if (row := library_of(owner)) else None,
            built_in=owner.library != OWN_CLIPS,
            replaces_own=owner.library == BUILT_IN,
            is_automatic=owner.library == AUTOMATIC,
            available=tuple(by_row.values()),
        )

    return [
        choice_of(people)._replace(
            by_state=tuple((x.name, choice_of(x)) for x in _restyled(people))
        )
        for people in crowd.populations
    ]


def _restyled(people: CrowdPopulation) -> list[CrowdState]:
    """Return a population's states that have a library of their own."""
    return [x for x in shown_states(people) if x.library not in (AUTOMATIC, people.library)]


def with_library_clips(
    scene: Scene, casts: Sequence[list[Performer]], known: dict[str, Library]
) -> list[list[Performer]]:
    """Return the casts, with performers that can play every library's takes by name."""
    libraries = [_read(row, known) for row in settings_of(scene).libraries]
    for digest in [digest for digest, each in known.items() if each not in libraries]:
        del known[digest]
    if not libraries:
        return list(casts)
    clips = _ClipsByName(libraries)
    performers = {each: replace(each, library_clips=clips) for cast in casts for each in cast}
    return [[performers[each] for each in cast] for cast in casts]


def library_facts(people: CrowdPopulation) -> Iterator[object]:
    """Yield what a population's motion depends on, for hashing. The default yields nothing."""
    if people.library != AUTOMATIC:  # not by an imported one's name, which may change
        yield people.library if people.library in (BUILT_IN, OWN_CLIPS) else "Imported"
    if libraries := crowd_of(people).libraries:
        own = library_of(people)
        yield own and _digest(own), [(x.digest, [clip.name for clip in x.clips]) for x in libraries]
    for state in _restyled(people):
        yield state.name, _digest(row) if (row := library_of(state)) else state.library


@dataclass(eq=False)
class _ClipsByName(Mapping[str, LibraryClip]):
    """Finds the takes of libraries by name, and unpacks none until one is asked for."""

    libraries: Sequence[Library]

    def __post_init__(self) -> None:
        self._places = {
            row.name: (library, row.clip)
            for library in self.libraries[::-1]
            for row in library.rows[::-1]
        }

    def __getitem__(self, name: str) -> LibraryClip:
        library, number = self._places[name]
        return library.clips[number]

    def __iter__(self) -> Iterator[str]:
        return reversed(self._places)

    def __len__(self) -> int:
        return len(self._places)


def _read(row: CrowdLibrary, known: dict[str, Library]) -> Library:
    if (digest := hash_of([row.name, _digest(row)])) not in known:
        known[digest] = Library(row.name, row.digest, packed_in(row.data), _listed_cuts(row))
    return known[digest]


def _digest(row: CrowdLibrary) -> str:
    return hash_of([row.digest, bool(row.data), _listed_cuts(row)])


def _listed_cuts(row: CrowdLibrary) -> tuple[ListedCut, ...]:
    return tuple(
        ListedCut(x.take, x.name, x.first, x.end, Tag(x.tag), x.weight, x.performer)
        for x in row.clips
    )
