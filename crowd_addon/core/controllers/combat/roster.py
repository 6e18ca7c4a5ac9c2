"""Fills in the arrays of a battle from its scenario."""

from collections.abc import Sequence

import numpy as np

from ...animation.traits import RandomTraits
from ...build import Built
from ...maths.signals import interpolated
from ...maths.streams import Purpose, draws
from ...runtime.model import Agents
from ...scenario.combat import (
    FIGHT_ROLES,
    LONGEST_LUNGE,
    PERSON,
    SHORTEST_LUNGE,
    Combat,
    FightClip,
    FightStyle,
    usual_style,
)
from ...scenario.numbering import team_of, teams_in
from .fighters import (
    LOG_COLUMNS,
    MOST_ENTRIES,
    NO_CLIP,
    NOBODY,
    PATH_SAMPLES,
    FightClips,
    Fighters,
    Teams,
)

SQUARE, MOST_SQUARES = 2.5, 60_000  # m, of the grid on which far enemies are found
ELBOW_ROOM = 0.37  # m round a person who fights
FLANK_ROOM = 0.32  # of a mount's length, so that its rider is within reach
HIPS = 0.48  # of a person's height
AT_BAY = 3.0  # m within which an archer fights hand to hand
BULK = 1.7  # of its depth, the room that a stout body needs
BOLD = 0.4  # the share of those on foot who charge without slowing


def enlist(built: Built) -> tuple[Fighters, list[FightClip]]:
    """Return the fighters before the first tick, and the clips in the order of their numbers."""
    roster, agents, populations = built.roster, built.model.agents, built.scenario.populations
    count, teams = len(roster.id), teams_in(populations)
    combats = [each.combat or Combat() for each in populations]
    cast = [(x, y) for x, own in zip(combats, populations, strict=True) for y in own.characters]
    styles = [character.fight_style or usual_style(combat) for combat, character in cast]
    firsts = np.cumsum([0, *(len(each.characters) for each in populations)])
    style = (firsts[roster.population] + roster.character).astype(np.int32)

    def by_population(values: Sequence[float]) -> np.ndarray:
        return np.array(values, float)[roster.population]

    def setting(name: str) -> np.ndarray:
        return by_population([getattr(each, name) for each in combats])

    def by_style(values: list[float]) -> np.ndarray:
        return np.array(values, float)[style]

    def spread(index: int, share: float) -> np.ndarray:
        return 1 + share * (2 * draws(roster.stream, Purpose.FIGHTER, index) - 1)

    def filled(value: float, *shape: int, kind: type = float) -> np.ndarray:
        return np.full((count, *shape), value, kind)

    size = RandomTraits(roster.id, roster.variation).sizes(setting("size_spread"))
    size = size * by_style([character.size for _, character in cast])
    stature = size * by_style([x.height / PERSON for x in styles])
    depth = size * by_style([each.depth for each in styles])
    lunge = by_style([lunge_of(x, own) for (x, _), own in zip(cast, styles, strict=True)])
    run_speed = by_population([each.mind.run_speed for each in populations]) * spread(0, 0.1)
    morale, (clips, listed) = setting("morale"), _clips_of(styles)
    team = [teams.index(team_of(each)) if each.combat else NOBODY for each in populations]
    mount_length = by_style([each.mount.length if each.mount else 0 for _, each in cast])
    run_speed = np.maximum(
        run_speed, by_style([x.mount.run_speed if x.mount else 0 for _, x in cast])
    )
    room = np.max([agents.radius, ELBOW_ROOM * stature, BULK * depth], axis=0)
    room = np.where(mount_length > 0, FLANK_ROOM * mount_length, room)
    has_bow = by_population([each.weapon == "bow" for each in combats]).astype(bool)
    fighters = Fighters(
        clips=clips,
        teams=_teams(len(teams), built.model.extent),
        team=by_population(team).astype(np.int32),
        style=style,
        size=size,
        stature=stature,
        stride=size * by_style([each.stride for each in styles]),
        depth=depth,
        lunge=size * lunge,
        skill=setting("skill"),
        morale=np.where(morale < 1, morale * spread(1, 0.15), 2.0),
        engage_distance=np.minimum(setting("engage_distance"), np.where(has_bow, AT_BAY, np.inf)),
        run_speed=np.clip(run_speed, agents.speed, agents.max_speed),
        radius=np.c_[agents.radius, room],
        is_mounted=mount_length > 0,
        seat=by_style([x.seat_height - HIPS * PERSON if x.mount else 0 for _, x in cast]),
        mount_length=mount_length,
        bow_range=setting("bow_range") * has_bow,
        is_aiming=filled(False, kind=bool),
        looses=filled(np.inf),
        is_occupied=filled(False, kind=bool),
        is_ordered=filled(False, kind=bool),
        is_dismissed=filled(False, kind=bool),
        has_cheered=filled(False, kind=bool),
        dies_by_clip=by_population([each.death == "clip" for each in combats]).astype(bool),
        # Whole hits, whose mean is the setting.
        health=np.maximum(np.rint(setting("health") * spread(2, 0.45)), 1),
        phase=filled(0, kind=np.int8),
        resumed=filled(0, kind=np.int8),
        opponent=filled(NOBODY, kind=np.int32),
        assailants=filled(0, kind=np.int32),
        ready=filled(-np.inf),
        unsettled=filled(-np.inf),
        may_charge=draws(roster.stream, Purpose.FIGHTER, 3) < BOLD,
        guard_since=filled(np.inf),
        paused_mode=filled(0, kind=np.int8),
        paused_rest=filled(0),
        paused_target=filled(0, 3),
        clip=filled(NO_CLIP, kind=np.int32),
        clip_start=filled(0),
        until=filled(0),
        contact=filled(np.inf),
        outcome=filled(0, kind=np.int8),
        facing=filled(0),
        drift=filled(0, 2),
        pose=filled(0, 4),
        draws=filled(0, kind=np.int64),
        log=np.empty((MOST_ENTRIES * count, len(LOG_COLUMNS))),
        logged=np.zeros(1, np.int64),
    )
    return fighters, listed


class ChangesOfState:
    """Gives fighters the team and the running speed of the state that each is in."""

    def __init__(self, built: Built, fighters: Fighters) -> None:
        self._built, self._fighters = built, fighters
        self._numbers = np.full(len(built.roster.id), -1)
        self._run_speed = fighters.run_speed.copy()  # in a state that sets none

    def apply(self) -> None:
        """Take over the changes of state since the last call."""
        built, fighters, agents = self._built, self._fighters, self._built.model.agents
        if built.pool is None:
            return
        numbers, populations = built.pool.states.number, built.scenario.populations
        changed = np.flatnonzero((numbers != self._numbers) & (fighters.team != NOBODY))
        self._numbers[changed] = numbers[changed]
        pairs = np.c_[built.roster.population[changed], numbers[changed]]
        for index, number in np.unique(pairs, axis=0).tolist():
            rows, people = changed[(pairs == (index, number)).all(axis=1)], populations[index]
            state = people.states[number]
            fighters.team[rows] = teams_in(populations).index(state.team.strip() or team_of(people))
            is_slowed = 0 < state.speed < people.speed
            if speed := state.run_speed or state.speed * is_slowed:
                fighters.run_speed[rows] = speed * agents.speed[rows] / (people.speed or 1)
            else:  # a rider may have been thrown since
                fighters.run_speed[rows] = np.minimum(self._run_speed[rows], agents.max_speed[rows])


def dismount(fighters: Fighters, rows: np.ndarray, agents: Agents) -> None:
    """Give thrown riders the room and the speed of fighters on foot."""
    fighters.is_mounted[rows] = fighters.seat[rows] = fighters.mount_length[rows] = 0
    fighters.radius[rows] = np.maximum(
        agents.radius[rows, None], np.outer(fighters.stature[rows], (0, ELBOW_ROOM))
    )
    fighters.run_speed[rows] = np.minimum(fighters.run_speed[rows], agents.max_speed[rows] / 1.3)


def reach_of(style: FightStyle) -> float:
    """Return the reach of a style's longest attack."""
    return max((each.reach for each in style.clips if each.role == "attack"), default=0.0)


def lunge_of(combat: Combat, style: FightStyle) -> float:
    """Return the meters that the Reach setting adds to a style's attacks, as far as they fit."""
    limits = np.array([SHORTEST_LUNGE, LONGEST_LUNGE]) * style.stride
    return float(np.clip(combat.reach - reach_of(style), *limits)) if combat.reach else 0.0


def _clips_of(styles: list[FightStyle]) -> tuple[FightClips, list[FightClip]]:
    listed: list[FightClip] = []
    of_role = np.zeros((len(styles), len(FIGHT_ROLES), 2), np.int32)
    for style, ranges in zip(styles, of_role, strict=True):
        for role, pair in zip(FIGHT_ROLES, ranges, strict=True):
            own = [each for each in style.clips if each.role == role]
            pair[:] = len(listed), len(listed) + len(own)
            listed += own
    paths = [interpolated(x.path, np.linspace(0, len(x.path) - 1, PATH_SAMPLES)) for x in listed]
    clips = FightClips(
        of_role=of_role,
        seconds=np.array([each.seconds for each in listed], float),
        contact=np.array([each.contact for each in listed], float),
        reach=np.array([each.reach for each in listed], float),
        path=np.array(paths, float),
    )
    return clips, listed


def _teams(count: int, extent: np.ndarray) -> Teams:
    square = max(SQUARE, float(np.sqrt(extent.prod() / MOST_SQUARES)))
    columns, rows = (extent / square).astype(int) + 1
    return Teams(
        losses=np.zeros(count),
        advantage=np.zeros(count),
        deaths_left=np.full(count, np.inf),
        has_won=np.zeros(count, bool),
        middle=np.zeros((count, 2)),
        course=np.zeros((count, 2)),
        nearest=np.full((count, rows, columns), NOBODY, np.int32),
        square=square,
    )
