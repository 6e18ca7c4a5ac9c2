"""Reads a population's variety, and checks it against its characters."""

from math import tau

from bpy.types import Material, Object, Scene

from ...core.errors import CrowdError
from ...core.recording.report import Notice
from ..access.units import frames_per_second
from ..characters.performer import Performer
from ..characters.props.kinds import WEAPONS
from ..characters.rig.family import family_of
from ..looks.tints import can_be_tinted
from ..looks.variety import Dye, Outfit, Swap, Tint, Variety, reference_to
from ..properties.population import CrowdPopulation
from ..properties.variety import CrowdMaterialVariety, CrowdOutfit
from .built_in_people import built_in_people_of
from .combat import moves_of, uniform_of
from .gestures import repertoires_of
from .props import props_of, why_not_carried, with_holds

SHADES = 16  # copies of a material whose color has a spread
_STRIDE = 7  # shares no factor with SHADES, so hue and value do not rise together


def variety_of(
    scene: Scene, people: CrowdPopulation, cast: list[Performer]
) -> tuple[Variety, list[Notice]]:
    settings, warnings = people.variety, list[str]()
    parts = _parts_of(people)
    outfits = [_outfit(people, row, parts, warnings) for row in settings.outfits]
    worn = {slot.material for part in parts for slot in part.material_slots}
    swaps, dyes, seen = [], [], set()
    # Swaps come first, since what they bring in may be recolored.
    for row in sorted(settings.materials, key=lambda row: row.mode != "SWAP"):
        material = row.material
        if material is None:
            raise CrowdError(
                f"A material row of population '{people.name}' is empty. "
                "Pick a material under Variety, or remove the row"
            )
        if (material, row.mode == "SWAP") in seen:
            raise CrowdError(
                f"Population '{people.name}' varies '{material.name}' twice in the same way. "
                "Remove one of its rows under Variety"
            )
        seen.add((material, row.mode == "SWAP"))
        if material not in worn:
            warnings.append(
                f"No character of population '{people.name}' has the material '{material.name}'. "
                "Pick one of theirs under Variety"
            )
        elif row.mode == "SWAP":
            swaps.append(_swap(row))
            worn |= {option.material for option in row.options}
        else:
            dyes.append(_dye(row))
    props, fps = props_of(people), frames_per_second(scene)
    plain = dict(zip(cast, repertoires_of(scene, people, cast, warnings), strict=True))
    repertoires = {each: with_holds(own, each, props, fps) for each, own in plain.items()}
    for each, moves in moves_of(people, cast, fps).items():
        repertoires[each] = repertoires[each]._replace(fight_moves=moves)
    carried = {prop for each in repertoires.values() for prop in each.holds}
    carried |= {prop for prop in props if prop.kind in WEAPONS}  # or they have their own
    warnings += [why_not_carried(people, prop, cast) for prop in props if prop not in carried]
    variety = Variety(
        height_spread=settings.height_spread,
        outfits=tuple(outfits),
        swaps=tuple(swaps),
        dyes=tuple(dyes),
        tiredness=settings.tiredness,
        tiredness_spread=settings.tiredness_spread,
        gesture_rate=settings.gesture_rate,
        repertoires=tuple(repertoires[each] for each in cast),
        uniform=uniform_of(people),
        people=built_in_people_of(people),
    )
    return variety, [Notice("character", message) for message in warnings]


def _parts_of(people: CrowdPopulation) -> set[Object]:
    """Return the objects of a population's characters, if it varies outfits or materials."""
    if not (people.variety.outfits or people.variety.materials):
        return set()
    return {part for each in people.characters for part in family_of(each.rig).members[1:]}


def _outfit(
    people: CrowdPopulation, row: CrowdOutfit, parts: set[Object], warnings: list[str]
) -> Outfit:
    """Read a row of outfit parts, and warn of objects that belong to no character."""
    if row.collection is None:
        raise CrowdError(
            f"An outfit row of population '{people.name}' is empty. "
            "Pick a collection of parts under Variety, or remove the row"
        )
    objects = set(row.collection.all_objects)
    strays = sorted(obj.name for obj in objects - parts if obj.type == "MESH")
    if strays or not objects & parts:
        what = f"'{strays[0]}' in" if strays else "Collection"
        warnings.append(
            f"{what} '{row.collection.name}' is no part of a character of population "
            f"'{people.name}'. Parent the parts to its rig, and enable them in renders"
        )
    own = objects & parts
    tops = sorted(obj.name for obj in own if obj.parent not in own)
    return Outfit(row.collection.name, tuple(tops), row.mode == "ONE", row.chance)


def _weights(row: CrowdMaterialVariety, kind: str) -> tuple[float, ...]:
    """Return the weights of a material's options, and refuse if all are 0."""
    weights = tuple(option.weight for option in row.options)
    if not any(weights):
        raise CrowdError(
            f"Material '{row.material.name}' has no {kind} with a weight above 0. "
            "Add one under Variety, or remove its row"
        )
    return weights


def _swap(row: CrowdMaterialVariety) -> Swap:
    """Read a row that replaces a material with one of several others."""
    others: list[Material] = [option.material or row.material for option in row.options]
    weights = _weights(row, "replacement")
    return Swap(reference_to(row.material), tuple(map(reference_to, others)), weights)


def _dye(row: CrowdMaterialVariety) -> Dye:
    """Read a row that recolors a material, from a palette or by a spread of hue and value."""
    if not can_be_tinted(row.material):
        raise CrowdError(
            f"Material '{row.material.name}' has no shader with a Base Color or Color input. "
            "Give its node group such an input, or vary it by Swap"
        )
    if row.mode == "PALETTE":
        tints = tuple(Tint(option.color[:]) for option in row.options)
        return Dye(reference_to(row.material), tints, _weights(row, "color"))
    steps = [2 * (index + 0.5) / SHADES - 1 for index in range(SHADES)]
    tints = tuple(
        Tint(None, row.hue_spread / tau * step, 1 + row.value_spread * steps[i * _STRIDE % SHADES])
        for i, step in enumerate(steps)
    )
    return Dye(reference_to(row.material), tints, (1.0,) * SHADES)
