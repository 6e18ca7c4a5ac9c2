"""Turns a battle's log into the recording's acts, events and warnings."""

from collections.abc import Iterator, Sequence
from itertools import starmap

import numpy as np

from ...build import Built
from ...recording.acts import Act
from ...recording.excerpts import extended
from ...recording.recording import Recording
from ...recording.report import Event, Notice
from ...scenario.combat import FightClip
from ...scenario.numbering import teams_in
from .fighters import (
    AGENT,
    CLIP,
    END,
    GUARD,
    GUARD_ACT,
    HIT_EVENT,
    KIND,
    LOG_COLUMNS,
    NO_CLIP,
    NOBODY,
    OTHER,
    OTHER_CLIP,
    START,
    Fighters,
)
from .roster import lunge_of, reach_of

_KINDS = np.array(
    [
        *("blow", "defense", "charge", "shot", "guard", "knockdown", "death", "gesture"),
        *("hit", "death", "flee", "fall", "get_up"),
    ],
    object,
)


def with_battle(
    recording: Recording,
    built: Built,
    fighters: Fighters,
    clips: Sequence[FightClip],
    entries: list[np.ndarray],
) -> Recording:
    """Return the recording with all that the log holds, and with the guards that are still up."""
    guarding = np.flatnonzero(fighters.guard_since < np.inf)
    guards = np.tile([GUARD_ACT, 0, NOBODY, NO_CLIP, NO_CLIP, 0, np.inf], (len(guarding), 1))
    guards[:, AGENT], guards[:, START] = guarding, fighters.guard_since[guarding]
    first, end = fighters.clips.of_role[fighters.style[guarding], GUARD].T
    guards[:, CLIP] = np.where(end > first, first, NO_CLIP)
    log = np.concatenate([guards.reshape(-1, len(LOG_COLUMNS)), *entries])
    ids = np.append(built.roster.id, NOBODY)
    names = np.array([*(each.name for each in clips), ""], object)
    kind, is_act = _KINDS[log[:, KIND].astype(int)], log[:, KIND] < HIT_EVENT
    agent, other = ids[log[:, [AGENT, OTHER]].astype(int)].T
    clip, other_clip = names[log[:, [CLIP, OTHER_CLIP]].astype(int)].T
    start, end = log[:, [START, END]].round(4).T

    def rows(flags: np.ndarray, *columns: np.ndarray) -> Iterator[tuple]:
        return zip(*(each[flags].tolist() for each in columns), strict=True)

    acts = starmap(Act, rows(is_act, kind, agent, start, end, clip, other, other_clip))
    events = (
        Event(name, [first] if second == NOBODY else [first, second], time)
        for name, first, second, time in rows(~is_act, kind, agent, other, start)
    )
    return extended(recording, acts, events, _warnings(built, fighters, len(log)))


def _warnings(built: Built, fighters: Fighters, entries: int) -> Iterator[Notice]:
    """Yield warnings of a reach that no clip has, and of teams that will never meet."""
    populations = [each for each in built.scenario.populations if each.combat]
    for people in populations:
        styles = [each.fight_style for each in people.characters if each.fight_style]
        if (combat := people.combat) and combat.reach and styles:
            reach = reach_of(styles[0]) + lunge_of(combat, styles[0])
            if abs(reach - combat.reach) > 0.01:
                message = (
                    f"The clips of '{people.name}' cannot strike at {combat.reach:.2f} m, so they "
                    f"fight at {reach:.2f} m. Set Reach to 0, or give them another weapon"
                )
                yield Notice("combat", message)
    is_still = not any(each.goals or each.rules for each in populations)
    if is_still and not entries and np.isneginf(fighters.ready).all() and not built.scenario.frozen:
        teams = " and ".join(f"'{each}'" for each in teams_in(populations))
        message = (
            f"Teams {teams} never see each other, so nobody fights. Give one a goal beyond the "
            "other, or raise Engage Within and Sight"
        )
        yield Notice("combat", message)
