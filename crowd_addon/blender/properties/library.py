"""Declares the imported motion libraries, their clips, and a population's choice of one."""

from functools import cache
from typing import TYPE_CHECKING, Any

from bpy.props import EnumProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Context, Mesh, PropertyGroup

from .declaration import number, property_group
from .options import HIDDEN, SETTING, active_index
from .rows import Rows, crowd_of, unused_name

if TYPE_CHECKING:
    from .population import CrowdPopulation
    from .state import CrowdState

AUTOMATIC, BUILT_IN, OWN_CLIPS = "AUTO", "BUILT_IN", "OWN_CLIPS"
_CHOICES = (
    (
        AUTOMATIC,
        "Automatic",
        "The first imported library, or else the built-in one for characters without clips",
        0,
    ),
    (BUILT_IN, "Built-in", "The built-in walks and idles, also in place of a character's own", 1),
    (OWN_CLIPS, "Own Clips", "No library: only each character's Idle, Walk and Run", 2),
)
_TAGS = [
    ("IDLE", "Idle", "Standing", 0),
    ("START", "Start", "Setting off", 1),
    ("WALK", "Walk", "Walking ahead", 2),
    ("TURN", "Turn", "Turning, on the spot or on the way", 3),
    ("STOP", "Stop", "Coming to a stand", 4),
    ("SIDE_STEP", "Side Step", "Moving aside", 5),
    ("BACK_STEP", "Back Step", "Moving backward", 6),
    ("RUN", "Run", "Running ahead", 7),
    ("OTHER", "Other", "No ordinary walking. It plays only when it is asked for by name", 8),
]


class CrowdLibraryClip(PropertyGroup):
    """Lists a stretch of a take. Its name is the take's."""

    take: IntProperty(name="Take", description="Its number in the stored motion", **HIDDEN)
    first: IntProperty(name="First", description="The sample at which it starts", **HIDDEN)
    end: IntProperty(name="End", description="The sample after its last", **HIDDEN)
    tag: EnumProperty(name="Tag", description="What the performer does", items=_TAGS, **SETTING)
    weight: number(
        1.0, label="Weight", limits=(0, 100), slider=(0, 5),
        help="How much it is favored among clips that fit. 0 leaves it out",
    )  # fmt: skip
    performer: StringProperty(
        name="Performer", description="An agent keeps to the clips of one performer", **SETTING
    )


def _keep_name_unique(library: "CrowdLibrary", _context: Context) -> None:
    taken = {x.name for x in crowd_of(library).libraries if x != library} | {x[0] for x in _CHOICES}
    if (name := unused_name(taken, library.name or "Library")) != library.name:
        library.name = name


@property_group()
class CrowdLibrary(PropertyGroup):
    name: StringProperty(
        name="Name", description="By which populations pick it", update=_keep_name_unique, **SETTING
    )
    key: IntProperty(
        name="Key", description="Keeps populations' picks when it is renamed", **HIDDEN
    )
    data: PointerProperty(name="Data", description="Holds the takes' motion", type=Mesh, **HIDDEN)
    digest: StringProperty(name="Digest", description="Of that motion", **HIDDEN)
    clips: Rows[CrowdLibraryClip]
    active_clip: active_index("Clip")


@cache  # Blender does not keep the texts of items alive
def _items(libraries: tuple[tuple[str, int], ...]) -> list[tuple[str, str, str, int]]:
    own = ((name, name, "An imported library", len(_CHOICES) + key) for name, key in libraries)
    return [*_CHOICES, *own]


def library_property() -> Any:
    """Declare a population's choice of library. An imported one goes by its name."""
    return EnumProperty(
        name="Library",
        description="The motion that humanoids walk, turn and stand with",
        items=lambda people, _: _items(tuple((x.name, x.key) for x in crowd_of(people).libraries)),
        **SETTING,
    )


@cache
def _state_items(libraries: tuple[tuple[str, int], ...]) -> list[tuple[str, str, str, int]]:
    """Return a population's choices, with that of keeping its library in place of Automatic."""
    return [(AUTOMATIC, "Unchanged", "The population's library", 0), *_items(libraries)[1:]]


def state_library_property() -> Any:
    """Declare a state's choice of library."""
    return EnumProperty(
        name="Library",
        description="The motion that humanoids walk, turn and stand with in this state",
        items=lambda row, _: _state_items(tuple((x.name, x.key) for x in crowd_of(row).libraries)),
        **SETTING,
    )


def library_of(people: "CrowdPopulation | CrowdState") -> CrowdLibrary | None:
    """Return the imported library that a population or a state moves with, if any."""
    libraries = crowd_of(people).libraries
    if people.library in (BUILT_IN, OWN_CLIPS) or not libraries:
        return None
    return libraries.get(people.library) or libraries[0]


CLASSES = (CrowdLibraryClip, CrowdLibrary)
