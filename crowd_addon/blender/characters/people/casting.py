"""Picks a population's built-in people: their builds, clothes, hair and walks.

Each list below has its options as often as they should appear.
"""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple, TypeVar
from zlib import crc32

import numpy as np

from ..mannequin.manners import WALKERS
from .person import Bottom, Build, Demographic, Dress, Extra, Hair, Hat, Person, Top

Option = TypeVar("Option")
CHILDREN = 0.14  # of the different people. How many agents are children depends on the families
FEWEST = 2  # people of a demographic that has any

# By dress: the men's, and then the women's.
CLOTHES = {
    Dress.CASUAL: (
        "JACKET TEE HOODIE SWEATER TEE+SHORTS JACKET+NARROW SHIRT COAT",
        "JACKET+NARROW DRESS TEE+NARROW COAT+NARROW SHIRT+SKIRT SWEATER HOODIE+NARROW TEE+SKIRT",
    ),
    Dress.OFFICE: (
        "SUIT SHIRT SUIT COAT SWEATER SUIT JACKET",
        "JACKET SHIRT+SKIRT DRESS JACKET+SKIRT COAT+SKIRT SHIRT SWEATER+NARROW",
    ),
    Dress.SUMMER: (
        "TEE+SHORTS TEE SHIRT+SHORTS TANK+SHORTS SHIRT TEE+SHORTS",
        "DRESS TANK+SHORTS TEE+SKIRT TANK+NARROW DRESS TEE+SHORTS TANK+SKIRT",
    ),
    Dress.WINTER: (
        "PUFFER COAT JACKET PUFFER+NARROW COAT HOODIE",
        "COAT+NARROW PUFFER+NARROW COAT PUFFER JACKET+NARROW",
    ),
    Dress.SOLDIERS: ("TUNIC+NARROW TUNIC", "TUNIC+NARROW"),
}
# What older people and children wear in place of some of that.
OLDER_WEAR = {"HOODIE": "SWEATER", "TANK": "SHIRT", "NARROW": "TROUSERS"}
CHILDREN_WEAR = {"SUIT": "SWEATER", "COAT": "PUFFER"}
HATS = {
    Dress.CASUAL: "NONE NONE CAP NONE NONE NONE NONE NONE NONE BEANIE NONE NONE",
    Dress.OFFICE: "NONE",
    Dress.SUMMER: "NONE CAP NONE BRIMMED NONE NONE",
    Dress.WINTER: "BEANIE NONE HOOD NONE BEANIE NONE",
    Dress.SOLDIERS: "HELMET",
}
# By demographic, in its order.
HAIR = (
    "SHORT CROPPED CURLY SHORT BALDING SHORT CROPPED",
    "LONG PONYTAIL BOB BUN LONG CURLY",
    "BALDING SHORT CROPPED",
    "BOB CURLY BUN SHORT",
    "SHORT CURLY CROPPED",
    "PONYTAIL LONG BOB",
)
WALKS = (
    "Easy Swaggering Brisk Springy Ambling Hurried",
    "Poised Brisk Reserved Easy Hurried",
    "Stooped Ambling",
    "Stooped Reserved",
    "Springy Easy",
    "Springy Brisk",
)
HEAVY_WALKS = "Heavy Ambling"


class Mix(NamedTuple):
    """Holds the settings of a population's built-in people."""

    dress: Dress
    women: float  # a share of everyone
    older: float  # shares of the adults
    heavy: float
    different: int  # people

    def share_of(self, who: Demographic) -> float:
        adults = 1 - CHILDREN
        ages = {"adult": adults * (1 - self.older), "older": adults * self.older}
        return ages.get(who.age, CHILDREN) * (self.women if who.is_female else 1 - self.women)


def people_of(mix: Mix, who: Demographic) -> list[Person]:
    """Return the different people of one demographic. A higher count only adds to them."""
    count = max(round(mix.different * mix.share_of(who)), FEWEST)
    return [_person(mix, who, number) for number in range(count)]


def prop_draws(mix: Mix) -> dict[Person, float]:
    """Return all of a mix's people, each with a number from 0 to 1 that picks their prop.

    Each covers as much of that range as they are common, so that props keep their shares.
    """
    shares: dict[Person, float] = {}
    for who in Demographic:
        people = dict.fromkeys(people_of(mix, who))
        shares |= dict.fromkeys(people, max(mix.share_of(who), 1e-9) / len(people))
    draws = dict.fromkeys(shares, 0.0)
    for is_child in (False, True):  # children have props of their own
        own = [person for person in shares if (person.who.age == "child") == is_child]
        own.sort(key=lambda person: crc32(str(person.number).encode()))
        weights = np.array([shares[person] for person in own])
        draws |= zip(own, ((weights.cumsum() - weights / 2) / weights.sum()).tolist(), strict=True)
    return draws


def walks_at(age: str) -> set[str]:
    """Return the built-in walks of a child or an older person. An adult has no preference."""
    return {walk for who in Demographic if who.age == age != "adult" for walk in WALKS[who].split()}


def _person(mix: Mix, who: Demographic, number: int) -> Person:
    def draw(prime: int) -> float:
        """Return a number from 0 to 1. Those of successive people spread evenly."""
        return ((number + 3 * who) * sqrt(prime) + 0.1) % 1

    def pick(options: Sequence[Option], prime: int) -> Option:
        return options[int(draw(prime) * len(options))]

    def in_turn(options: str, skip: int = 0) -> str:
        return options.split()[(number + skip) % len(options.split())]

    is_heavy = who.age != "child" and draw(5) < mix.heavy
    builds = (Build.STOUT, Build.HEAVY) if is_heavy else (Build.SLIM, Build.AVERAGE, Build.SOLID)
    swaps = {"older": OLDER_WEAR, "child": CHILDREN_WEAR}.get(who.age, {})
    start = {"adult": 0, "older": 3, "child": 6}[who.age]  # so that the ages dress differently
    worn = in_turn(CLOTHES[mix.dress][who.is_female], start).split("+")
    top, bottom = (swaps.get(name, name) for name in (*worn, "TROUSERS")[:2])
    hair, hat = Hair[in_turn(HAIR[who])], Hat[pick(HATS[mix.dress].split(), 7)]
    if hat == Hat.HOOD and top not in ("HOODIE", "PUFFER"):
        hat = Hat.BEANIE
    if hat not in (Hat.NONE, Hat.HELMET) and who.age == "older" and not who.is_female:
        hat = Hat.BRIMMED
    if hair == Hair.LONG and (top in ("HOODIE", "PUFFER") or mix.dress == Dress.WINTER):
        hair = Hair.BOB  # it would hang through a hood, a high collar or a scarf
    extra = Extra.NONE
    if top == "SUIT":
        extra = Extra.TIE
    elif mix.dress == Dress.WINTER and hat != Hat.HOOD and draw(11) < 0.5:
        extra = Extra.SCARF
    elif not who.is_female and who.age != "child" and draw(13) < 0.3:
        extra = Extra.BEARD
    walk = in_turn(HEAVY_WALKS if is_heavy and who.age == "adult" else WALKS[who])
    walker = [each.name for each in WALKERS].index(walk)
    build = pick(builds, 2)
    return Person(who, mix.dress, build, Top[top], Bottom[bottom], hair, hat, extra, walker)
