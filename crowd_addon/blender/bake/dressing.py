"""Gives agents the looks that were chosen for them, on shared mesh data."""

from collections.abc import Sequence
from typing import NamedTuple

import bpy
from bpy.types import ID, Material, Object

from ...core.errors import CrowdError
from ..access.tag import TAG
from ..characters.people.palettes import palette_of
from ..characters.rig.family import Wiring, with_dependencies
from ..looks.look import Look
from ..looks.tints import apply_tint
from ..looks.variety import Reference, Tint, reference_to
from .draft import Block, Draft
from .template import Template


class Costume(NamedTuple):
    """Holds the objects of a template that an agent with a given outfit needs."""

    members: list[Object]  # those of the template that an agent needs, the rig first
    hidden: list[bool]  # not worn, but something that is worn depends on it
    wiring: Wiring


class Dresser:
    """Applies looks to agents' objects, and shares costumes and tinted materials among them."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._costumes: dict[tuple[Template, frozenset[str]], Costume] = {}
        self._tinted: dict[tuple[Reference, Tint], Material] = {}

    def costume(self, template: Template, look: Look) -> Costume:
        """Return the objects of a template that an agent with this look needs."""
        absent = {name for name, numbers in template.props.items() if look.prop not in numbers}
        key = template, frozenset(look.left_off | absent)
        if key not in self._costumes:
            self._costumes[key] = _costume(*key)
        return self._costumes[key]

    def dress(self, template: Template, copies: Sequence[Object], look: Look) -> None:
        """Connect an agent's copied objects, and give them the look's size, parts and materials."""
        costume, rig = self.costume(template, look), copies[0]

        def keep(data: ID, number: int) -> None:
            owner = copies[number]
            self._draft.add(data, self._draft.name_of(owner), f"{owner[TAG]} Data")

        costume.wiring.connect(copies, keep)
        if look.size != 1:
            rig.scale = rig.scale * look.size
            rig.delta_location.z *= look.size
        for part, member, is_hidden in zip(copies, costume.members, costume.hidden, strict=True):
            if template.names[template.members.index(member)] in template.colored:
                template.wardrobe.dress(part, look.draws, look.paints, palette_of(template.person))
                continue
            if is_hidden:
                part.hide_render = part.hide_viewport = True
            for slot in part.material_slots if look.swaps or look.tints else ():
                if slot.material and (worn := self._worn(slot.material, look)) != slot.material:
                    slot.link = "OBJECT"
                    slot.material = worn

    def _worn(self, original: Material, look: Look) -> Material:
        """Return the material that replaces an original in a look, after swapping and tinting."""
        reference = look.swaps.get(reference_to(original), reference_to(original))
        tint = look.tints.get(reference)
        if tint is None or tint == Tint():
            return material_of(reference)
        if (reference, tint) not in self._tinted:
            name = f"Crowd {reference[0][:40]} {len(self._tinted) + 1}"
            copy = own_copy(self._draft, material_of(reference), name)
            apply_tint(copy, tint)
            self._tinted[reference, tint] = copy
        return self._tinted[reference, tint]


def own_copy(draft: Draft, block: Block, name: str) -> Block:
    """Return a local copy of a material or a node group that belongs to the draft."""
    copy = draft.add(block.copy(), name)
    if copy.override_library:
        copy.make_local()
    copy.use_fake_user = False
    return copy


def material_of(reference: Reference) -> Material:
    """Return the material that a reference names, and refuse if it is gone."""
    material = bpy.data.materials.get(reference)
    if material is None:
        raise CrowdError(
            f"Material '{reference[0]}' was renamed or removed during the bake. Bake again"
        )
    return material


def _costume(template: Template, left_off: frozenset[str]) -> Costume:
    """Select a template's objects without the parts that are left off, unless others need them."""
    if not left_off:
        return Costume(template.members, [False] * len(template.members), template.wiring)
    names = dict(zip(template.members, template.names, strict=True))

    def is_off(obj: Object | None) -> bool:  # a feather goes with its hat
        return obj in names and obj is not None and (names[obj] in left_off or is_off(obj.parent))

    worn = [obj for obj in template.members if not is_off(obj)]
    needed = with_dependencies(worn, template.members)
    members = [obj for obj in template.members if obj in needed]
    return Costume(members, [is_off(obj) for obj in members], Wiring(members))
