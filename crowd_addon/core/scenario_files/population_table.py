"""Reads a population from a scenario file, with its goals, its mind and its rules."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..io.toml_table import Table
from ..scenario.combat import Combat
from ..scenario.flocks import Flock, Food
from ..scenario.geometry import Volume
from ..scenario.goals import Goal
from ..scenario.maneuvers import human_maneuvers
from ..scenario.minds import AgentState, ClipChoice, Mind, Rule
from ..scenario.motion_planning import Move, Planning, default_moves
from ..scenario.mounts import Mount
from ..scenario.placement import Emitter
from ..scenario.population import KEYED, Character, Keys, Population
from ..scenario.ragdolls import Ragdoll
from ..scenario.routing import Routing
from ..scenario.setting import ANGLE, settings_by_name
from ..scenario.trajectories import Trajectories
from .placement_table import PLACEMENT, read_placement
from .settings import keys_of, read_settings
from .shape_tables import read_area, read_track
from .trajectory_file import read_trajectories
from .trajectory_header import LENGTHS

POPULATION = keys_of(
    Population,
    *("area", "positions", "emitter", "goals", "mind", "rules", "keys", "flock", "planning"),
    *("routing", "ragdoll", "combat", "trajectories", "characters", "states", "mount", *PLACEMENT),
)
_GOAL = keys_of(Goal, "position", "area", "path", "positions", "times")
_RULE = keys_of(Rule, "area", "goal", "clips")
_FLOCK = keys_of(Flock, "bounds", "food")
_PLANNING = keys_of(Planning, "moves")
_TRAJECTORIES = keys_of(Trajectories, "file", "unit", "fps")
_PLAIN_PARTS = {"emitter": Emitter, "mind": Mind, "routing": Routing, "ragdoll": Ragdoll}
_PLAIN_PARTS |= {"combat": Combat}
# The key that gives away what a rule means, where it does not say.
_IMPLIED_TRIGGERS = {"time": "time", "area": "enter", "interval": "every", "distance": "near"}


def read_population(table: Table, folder: Path) -> Population:
    settings = read_settings(table, Population)
    if measured := table.table("trajectories", _TRAJECTORIES):
        settings["trajectories"] = _read_measured(measured, folder)
    if "positions" in table:
        table.one_of("positions", "area")
        settings["positions"] = table.points("positions", 0)
    elif "count" not in table and "seats" not in table and not measured:
        raise table.error("it has no agents. Give it a count, positions or seats")
    if "area" in table:
        settings["area"] = read_area(table)
    if isinstance(emitters := table.values.get("emitter"), list) and len(emitters) > 1:
        raise table.error("it has several emitters. Give each a population of its own")
    for key, owner in _PLAIN_PARTS.items():
        # Only a bake has agents of different sizes.
        if part := table.table(key, keys_of(owner, but="size_spread")):
            settings[key] = owner(**read_settings(part, owner))
    if flock := table.table("flock", _FLOCK):
        settings["flock"] = _read_flock(flock)
    if planning := table.table("planning", _PLANNING):
        settings |= _read_planning(planning)
    if rows := list(table.tables("states", keys_of(AgentState))):
        settings["states"] = [AgentState(**read_settings(row, AgentState)) for row in rows]
    (usual,) = settings.get("characters", [Character()])
    if "mount" in table:
        settings["characters"] = [usual := _with_mount(usual, table)]
    if rows := list(table.tables("characters", keys_of(Character, "mount"))):
        settings["characters"] = [
            _with_mount(replace(usual, **read_settings(row, Character)), row) for row in rows
        ]
    return Population(
        goals=[_read_goal(row) for row in table.tables("goals", _GOAL)],
        rules=[_read_rule(row) for row in table.tables("rules", _RULE)],
        keys=[_read_keyframes(row) for row in table.tables("keys", ("setting", "times", "values"))],
        **settings | read_placement(table),
    )


def _with_mount(character: Character, table: Table) -> Character:
    """Return a character on the mount that a table gives, if it gives one."""
    own = table.table("mount", keys_of(Mount))
    return replace(character, mount=Mount(**read_settings(own, Mount))) if own else character


def _read_goal(table: Table) -> Goal:
    place: dict[str, Any]
    match table.one_of("position", "area", "path", "positions", "object"):
        case "position":
            place = {"position": table.point("position")}
        case "area":
            place = {"area": read_area(table)}
        case "path":
            place = {"path": table.points("path", 2)}
        case "object":
            place = {}
        case _:
            place = {"track": read_track(table)}
    return Goal(**place, **read_settings(table, Goal))


def _read_rule(table: Table) -> Rule:
    """Read a rule from its table.

    `when` and `then` may be left out where the other keys leave no doubt.
    """
    settings, declared = read_settings(table, Rule), settings_by_name(Rule)
    implied = [trigger for key, trigger in _IMPLIED_TRIGGERS.items() if key in table]
    if "when" in table or "subject" in table or len(implied) > 1:
        implied = [table.choice("when", declared["when"].options, required=True)]
    then = settings.get("then") or table.one_of(*declared["then"].options)
    if then not in table:
        raise table.error(f"'then' is \"{then}\", and '{then}' is missing. Set it")
    if goal := table.table("goal", _GOAL):
        settings["goal"] = _read_goal(goal)
    if "area" in table:
        settings["area"] = read_area(table)
    if rows := list(table.tables("clips", keys_of(ClipChoice))):
        settings["clips"] = [ClipChoice(**read_settings(row, ClipChoice)) for row in rows]
    settings |= {"when": implied[0] if implied else "start", "then": then}
    return Rule(**settings)


def _read_keyframes(table: Table) -> Keys:
    setting, times = table.choice("setting", list(KEYED), required=True), table.series("times")
    values = table.series("values", len(times))
    return Keys(
        setting=setting,
        times=times,
        values=np.radians(values) if KEYED[setting].unit == ANGLE else values,
    )


def _read_flock(table: Table) -> Flock:
    food = [
        Food(position=row.point("position"), **read_settings(row, Food))
        for row in table.tables("food", keys_of(Food, "position"))
    ]
    return Flock(bounds=_read_bounds(table), food=food, **read_settings(table, Flock))


def _read_bounds(table: Table) -> Volume:
    """Read the box that a flock stays in."""
    if not isinstance(table.values.get("bounds"), dict):
        raise table.error(
            "it needs a box to stay in. Write bounds = { center = [0, 0, 5], size = [30, 30, 10] }"
        )
    box = next(table.tables("bounds", keys_of(Volume, "center", "size")))
    center, size = box.series("center", 3), box.series("size", 3)
    return Volume(center=center, size=size, **read_settings(box, Volume))


def _read_planning(table: Table) -> dict[str, Any]:
    """Return a population's planning settings, and a character with a person's maneuvers.

    A listed move changes the default of its name, or is added.
    """
    maneuvers = human_maneuvers()
    moves = {move.name: move for move in default_moves(maneuvers)}
    defaults = list(moves)
    for row in table.tables("moves", keys_of(Move)):
        name = row.text("name")
        if name not in moves and "kind" not in row:
            raise row.error(f"there is no such move. Use {', '.join(defaults)}, or give it a kind")
        if name not in moves:
            moves = {
                key: replace(move, next=[*move.next, name]) if move.next else move
                for key, move in moves.items()
            }
        moves[name] = replace(moves.get(name, Move(name=name)), **read_settings(row, Move))
    return {
        "planning": Planning(moves=list(moves.values()), **read_settings(table, Planning)),
        "characters": [Character(maneuvers=maneuvers)],
    }


def _read_measured(table: Table, folder: Path) -> Trajectories:
    """Read the trajectory file that a table names, and apply the table's settings."""
    unit = table.choice("unit", tuple(LENGTHS)) if "unit" in table else None
    path = folder / table.text("file").replace("\\", "/")
    read = read_trajectories(path, unit=unit, fps=table.number("fps") if "fps" in table else None)
    return replace(read, **read_settings(table, Trajectories))
