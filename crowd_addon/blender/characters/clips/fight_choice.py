"""Picks a character's own clips for each part of a fight, by their names."""

import re
from collections.abc import Iterable

from ....core.scenario.combat import FightRole
from ....core.scenario.root_motion import plain_name

# By role: what a name must have, and what it must not.
_PATTERNS: dict[FightRole, tuple[str, str]] = {
    "guard": (r"guard|(?=.*idle).*(combat|fight|sword|spear|melee|unarmed|boxing)", r"break|hit"),
    "attack": (
        r"attack|slash|slice|chop|stab|thrust|punch|jab|kick|strike|swing|hook|bite",
        r"block|spin|idle|enter|exit|jump|hit|react",
    ),
    "block": (r"block|parry", r"attack|blocking|idle|hit"),
    "dodge": (r"dodge|evade", r"forward|roll"),
    "hit": (r"(?<![a-z])hit|hurt|flinch", r"block|knock"),
    "shoot": (r"shoot|loose|(?<![a-z])fire", r"shooting|pistol|rifle|gun|spell|idle"),
    "death": (r"death|(?<![a-z])die(?![a-z])|dying", r"pose"),
}
_NEVER, _FROM_AFAR = r"pistol|rifle|gun|spell|dual|crouch|_rm$", r"ranged|bow"
_UNARMED = r"punch|jab|kick|hook|unarmed|boxing"
# By weapon: the names that belong to another one.
_OF_OTHERS = {
    "sword": rf"{_UNARMED}|spear|2h|two.?hand",
    "spear": rf"{_UNARMED}|sword|slash|slice|chop|swing|1h",
    "fists": r"sword|spear|slash|slice|chop|stab|thrust|[12]h|two.?hand",
}
_OF_OTHERS["bow"] = _OF_OTHERS["fists"]
OWN_ROLES = tuple(_PATTERNS)


def named_for(role: FightRole, weapon: str, names: Iterable[str]) -> list[str]:
    """Return the clips whose names say that they have a role in fighting with a weapon."""
    wanted, unwanted = _PATTERNS[role]
    if role == "shoot" and weapon != "bow":
        return []
    others = [] if role == "shoot" else [_FROM_AFAR, _OF_OTHERS[weapon]]
    unwanted = "|".join([unwanted, _NEVER, *others])
    plain = {name: plain_name(name) for name in sorted(names)}
    return [
        x for x, own in plain.items() if re.search(wanted, own) and not re.search(unwanted, own)
    ]
