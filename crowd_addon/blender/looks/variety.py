"""Holds how a population's agents differ, as plain data that can outlive a modal step."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from bpy.types import ID

from ...core.actions.fight_moves import FightMove
from ...core.animation.skeleton import Clip
from ...core.animation.style import Gesture
from ...core.scenario.physics import Vehicle
from ..characters.mannequin.mesh_builder import BodyPart
from ..characters.people.person import Person

Reference = tuple[str, str | None]  # a data-block's name, and its library's path
Color = tuple[float, ...]  # linear RGB


def reference_to(block: ID) -> Reference:
    return block.name, block.library.filepath if block.library else None


class Outfit(NamedTuple):
    """Names parts of a character that agents wear by chance."""

    name: str
    parts: tuple[str, ...]  # names of objects
    one_only: bool
    chance: float

    def groups(self, names: Sequence[str]) -> list[list[str]]:
        """Group the parts that are among `names`. At most one of each group is worn."""
        parts = [part for part in self.parts if part in names]
        return list(filter(None, [parts] if self.one_only else [[part] for part in parts]))

    def weights(self, group: Sequence[str]) -> list[float]:
        """Return the chance for each part of a group, and last for none of them."""
        return [self.chance / len(group)] * len(group) + [1 - self.chance]


class Swap(NamedTuple):
    """Names a material, and the weighted materials that may replace it."""

    material: Reference
    options: tuple[Reference, ...]
    weights: tuple[float, ...]


class Tint(NamedTuple):
    """Describes a recoloring: either a color, or a change of a material's hue and value."""

    color: Color | None = None
    hue: float = 0.0  # turns of the color wheel
    value: float = 1.0  # a factor


class Dye(NamedTuple):
    """Names a material, and the weighted tints that it may get."""

    material: Reference
    options: tuple[Tint, ...]
    weights: tuple[float, ...]


class Prop(NamedTuple):
    """Describes something that some of a population's agents carry."""

    number: int  # the same in every bake
    kind: str  # one of PROP_KINDS, or OWN_PROP
    title: str
    clip: str  # that holds it, if any
    share: float
    object: Reference | None = None  # the user's
    is_part: bool = False  # of a character, where it stays


class Repertoire(NamedTuple):
    """Holds the clips and gestures that one character has beyond its idle, walk and run."""

    clips: dict[str, Clip]
    gestures: tuple[Gesture, ...]
    holds: Mapping[Prop, Gesture | None] = {}  # of each prop that it can carry
    fight_moves: Mapping[str, FightMove] = {}


class Team(NamedTuple):
    """Holds the colors of a population's sections, and which one is worn on each seat."""

    colors: tuple[Color, ...]
    worn: np.ndarray  # (seats,) an index into them, or -1
    material: Reference | None  # that takes them, on characters other than built-in ones


@dataclass(frozen=True, kw_only=True)
class Variety:
    """Holds all the ways in which one population's agents differ."""

    height_spread: float = 0.0  # a standard deviation, as a share of the height
    outfits: tuple[Outfit, ...] = ()
    swaps: tuple[Swap, ...] = ()
    dyes: tuple[Dye, ...] = ()
    team: Team | None = None
    uniform: Color | None = None  # of the tops and shields of those who fight
    tiredness: float = 0.0
    tiredness_spread: float = 0.0
    gesture_rate: float = 0.0  # a minute
    repertoires: tuple[Repertoire, ...]  # by character
    # By character: the built-in people who play it, each with the draw that picks their prop.
    people: tuple[Mapping[Person, float], ...] = ()


class LookEdit(NamedTuple):
    """Holds the changes that one edit makes to some agents' looks."""

    agents: list[int]  # ids
    variant: int  # 0 keeps the clothes; any other number is another draw
    height: float  # meters; 0 keeps it
    paints: Mapping[BodyPart, Color]  # of a built-in body
    colors: Mapping[Reference, Color]  # of materials
    parts: Mapping[str, bool]  # whether each is worn


class VehicleLook(NamedTuple):
    """Holds the color or the objects that a vehicle is shown with."""

    vehicle: Vehicle
    key: str  # of its objects, in this bake and the next
    color: tuple[float, ...]
    parts: list[list[str]]  # the user's objects: the body's, then each wheel's; or none
    frame: np.ndarray  # (4, 4) meters: the vehicle's own, where those objects stand
