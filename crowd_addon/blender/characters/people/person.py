"""Describes one built-in person by a few choices, which pack into a number that a bake keeps.

Those numbers are stored with frozen agents, so new members go at the end of each enum.
"""

from enum import IntEnum
from typing import Literal, NamedTuple


class Demographic(IntEnum):
    """Says who someone is. Each is one character of a population to the simulation."""

    MAN = 0
    WOMAN = 1
    OLDER_MAN = 2
    OLDER_WOMAN = 3
    BOY = 4
    GIRL = 5

    @property
    def is_female(self) -> bool:
        return self % 2 == 1

    @property
    def age(self) -> Literal["adult", "older", "child"]:
        return ("adult", "older", "child")[self // 2]

    @property
    def size(self) -> float:
        """Return the mean height, against the mannequin's."""
        return (1.0, 0.935, 0.975, 0.91, 0.71, 0.7)[self]

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").title()


Dress = IntEnum("Dress", "CASUAL OFFICE SUMMER WINTER SOLDIERS", start=0)
Build = IntEnum("Build", "SLIM AVERAGE SOLID STOUT HEAVY", start=0)
Top = IntEnum("Top", "TEE TANK SHIRT SWEATER HOODIE JACKET SUIT PUFFER COAT DRESS TUNIC", start=0)
Bottom = IntEnum("Bottom", "TROUSERS NARROW SHORTS SKIRT", start=0)
Hair = IntEnum("Hair", "SHORT CROPPED BALDING CURLY BOB LONG PONYTAIL BUN", start=0)
Hat = IntEnum("Hat", "NONE CAP BEANIE BRIMMED HOOD HELMET", start=0)
Extra = IntEnum("Extra", "NONE BEARD SCARF TIE", start=0)

MANNEQUIN = 0  # in place of a person's number
_BASE = 16  # more than any of the enums has members


class Person(NamedTuple):
    """Holds what shapes one built-in person's mesh and walk. Colors are each agent's own."""

    who: Demographic
    dress: Dress
    build: Build
    top: Top
    bottom: Bottom
    hair: Hair
    hat: Hat
    extra: Extra
    walker: int  # among the built-in library's

    @property
    def number(self) -> int:
        return 1 + sum(choice * _BASE**place for place, choice in enumerate(self))


def person_of(number: int) -> Person:
    """Return the person who has a number."""
    kinds = Person.__annotations__.values()
    return Person(*(kind((number - 1) // _BASE**at % _BASE) for at, kind in enumerate(kinds)))
