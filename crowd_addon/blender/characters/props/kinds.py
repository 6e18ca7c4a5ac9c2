"""Lists the kinds of prop, each with the pose that it is held in."""

from typing import NamedTuple


class PropKind(NamedTuple):
    """Describes one kind of prop."""

    title: str
    hold: str  # one of the mannequin's, or none for what is worn
    share: float  # of the people in a shopping street who have one
    description: str


# Stored with frozen agents by their places, so new ones go at the end.
PROP_KINDS = {
    "PHONE_READING": PropKind("Phone, Reading", "read phone", 0.09, "Looked down at"),
    "PHONE_CALLING": PropKind("Phone, Calling", "call", 0.05, "Held to the ear"),
    "SHOULDER_BAG": PropKind(
        "Shoulder Bag", "", 0.16, "Worn across the body; left off by one who sits"
    ),
    "BACKPACK": PropKind("Backpack", "", 0.14, "Left off by one who sits"),
    "SHOPPING_BAG": PropKind(
        "Shopping Bag", "carry bag", 0.12, "Carried at the side; left off by one who sits"
    ),
    "SUITCASE": PropKind(
        "Suitcase", "pull suitcase", 0.0, "Pulled along; left off by one who sits, falls or climbs"
    ),
    "UMBRELLA": PropKind("Umbrella", "hold umbrella", 0.0, "Held open"),
    "CUP": PropKind("Cup", "hold cup", 0.06, "Held in front"),
}
OWN_PROP = "OBJECT"
# What fighters carry in place of any prop, by their weapon. Fists are only closed hands.
WEAPONS = {
    "SWORD": PropKind("Sword and Shield", "carry sword", 1.0, ""),
    "SPEAR": PropKind("Spear and Shield", "carry spear", 1.0, ""),
    "FISTS": PropKind("Fists", "", 1.0, ""),
    "BOW": PropKind("Bow", "carry bow", 1.0, ""),
}
