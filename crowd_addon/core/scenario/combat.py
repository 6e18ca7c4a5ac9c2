"""Defines how a population fights, and what the simulation must know of a character's blows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np

from .setting import NEVER, setting

# A fall is backward, unless it is "ahead". One who is thrown stays down, and after a knockdown
# one gets up. A lob is a shot at a far target.
FightRole = Literal[
    "guard", "attack", "block", "dodge", "hit", "cheer", "shoot", "lob",
    "death", "death ahead", "thrown", "thrown ahead", "knockdown", "knockdown ahead",
]  # fmt: skip
FIGHT_ROLES: tuple[str, ...] = get_args(FightRole)
# m by which an attack can be fitted to an opponent who is nearer or farther, for a person.
SHORTEST_LUNGE, LONGEST_LUNGE = -0.2, 0.35
PERSON, BOW_HEIGHT = 1.75, 1.5  # m
ARROW_GRAVITY = 9.81  # m/s²


# fmt: off
@dataclass(frozen=True, kw_only=True, eq=False)
class Combat:
    """Lets a population fight every team but its own."""

    team: str = setting(
        "", label="Team",
        help="They fight every other team. With no name, the population is a team by itself",
    )
    weapon: Literal["sword", "spear", "fists", "bow"] = setting(
        "sword", label="Weapon", help="What they fight with",
        choices={
            "sword": ("Sword and Shield", "Cuts, thrusts and shield bashes"),
            "spear": ("Spear and Shield", "Thrusts from farther off"),
            "fists": "Punches and kicks",
            "bow": "Volleys from afar, and a punch or a kick for whoever gets to them",
        },
    )
    reach: float = setting(
        0.0, label="Reach", unit="m", limits=(0, 50), slider=(0, 3),
        help="How far ahead of their feet they strike. 0 takes it from their clips",
    )
    skill: float = setting(
        0.5, label="Skill", limits=(0, 1),
        help="The better of two fighters lands more blows, and blocks or dodges more",
    )
    health: float = setting(
        2.5, label="Health", limits=(0.1, 1000), slider=(1, 10),
        help="How many hits kill one of them, on average",
    )
    morale: float = setting(
        0.5, label="Morale", limits=(0, 1),
        help="The share of their team that must fall or flee before they flee. At 0 they flee on "
        "sight, and at 1 they fight to the death",
    )
    engage_distance: float = setting(
        20.0, label="Engage Within", unit="m", limits=(0, 1000), slider=(0, 50),
        help="They leave their goals and ranks for an enemy whom they see this near. With a few "
        "meters, they hold their line",
    )
    death: Literal["clip", "ragdoll"] = setting(
        "clip", label="Death", help="How the killed fall",
        choices={
            "clip": "One of their death clips, which is quick for any number",
            "ragdoll": "In physics, with the population's Ragdoll settings",
        },
    )
    bow_range: float = setting(
        60.0, label="Range", unit="m", limits=(1, 200), slider=(10, 150),
        help="Archers stop and shoot when an enemy is this near",
    )
    volley_interval: float = setting(
        5.0, label="Interval", unit="s", limits=(3, 3600), slider=(3, 30),
        help="Seconds from one volley to the next",
    )
    # The time by which their team has won. None leaves that to the fight.
    wins_by: float | None = setting(None, unit="s", limits=(0, NEVER))
    # Standard deviation of the agents' sizes, as they are baked.
    size_spread: float = setting(0.0, limits=(0, 0.39))
# fmt: on


@dataclass(frozen=True, kw_only=True, eq=False)
class FightClip:
    """Holds the timing and the travel of one clip of a fight, at its character's own size."""

    name: str
    role: FightRole
    seconds: float
    contact: float = 0.0  # s into it at which the blow arrives, or the arrow is loosed
    reach: float = 0.0  # of an attack: m ahead of where the root starts
    # (samples, 3) m ahead, m to the left and radians turned, evenly spread over the clip
    path: np.ndarray = field(default_factory=lambda: np.zeros((2, 3)))


@dataclass(frozen=True, kw_only=True, eq=False)
class FightStyle:
    """Holds a character's clips for fighting, and the measurements of its body."""

    clips: Sequence[FightClip]
    height: float = PERSON  # m
    depth: float = 0.16  # m from the root to the front of the trunk
    stride: float = 1.0  # against a person's, which is what it can lunge by


_USUAL_REACH = {"sword": 1.55, "spear": 2.1, "fists": 0.95, "bow": 0.95}


def usual_style(combat: Combat) -> FightStyle:
    """Return a person's timing and reach, for a character whose clips were not measured."""
    reach = combat.reach or _USUAL_REACH[combat.weapon]
    clips = [
        FightClip(name="attack", role="attack", seconds=1.1, contact=0.55, reach=reach),
        FightClip(name="bash", role="attack", seconds=1.0, contact=0.55, reach=min(reach, 0.9)),
        FightClip(name="block", role="block", seconds=0.9, contact=0.35),
        FightClip(name="dodge", role="dodge", seconds=0.95, contact=0.4),
        FightClip(name="hit", role="hit", seconds=1.0, contact=0.2),
        FightClip(name="shoot", role="shoot", seconds=2.6, contact=1.7),
        FightClip(name="lob", role="lob", seconds=2.6, contact=1.7),
    ]
    falls: dict[FightRole, tuple[float, float]] = {
        "death": (1.7, -0.6),
        "death ahead": (1.7, 0.6),
        "knockdown": (4.6, -0.3),
        "knockdown ahead": (4.6, 0.6),
    }
    for role, (seconds, ahead) in falls.items():
        path = np.array([(0, 0, 0), (ahead, 0, 0), (ahead, 0, 0)], float)
        clips.append(FightClip(name=role, role=role, seconds=seconds, path=path))
    return FightStyle(clips=clips)
