"""Keeps the two halves of each blow together under edits, and the dead dead."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..actions.kinds import action_of
from ..recording.acts import STATE, Act
from ..recording.excerpts import AFTERMATH, BY_FRAME, columns_of, excerpt, spliced
from ..recording.recording import Recording
from ..scenario.combat import ARROW_GRAVITY, BOW_HEIGHT

if TYPE_CHECKING:  # it loads numba, which registering must not
    from .placing import Placer

SAME = 1e-3  # m, radians or seconds


def is_fight(act: Act) -> bool:
    """Tell whether an act is one half of a blow or of a charge."""
    pairing = action_of(act).pairing
    return bool(pairing and pairing.is_fight and act.other >= 0)


def is_hit_by_arrow(act: Act) -> bool:
    return act.kind == "arrow" and act.other >= 0


def clusters_of(pairs: Iterable[tuple[int, int]]) -> dict[int, list[int]]:
    """Return, for each id in some pairs, all that are linked with it. Those share one list."""
    clusters: dict[int, list[int]] = {}
    for pair in pairs:
        small, large = sorted((clusters.setdefault(each, [each]) for each in pair), key=len)
        if small is not large:
            large += small
            clusters.update(dict.fromkeys(small, large))
    return clusters


def deaths_in(own: Recording) -> dict[int, float]:
    """Return when agents go down for good, by id."""
    falls = {x.agent: x.start for x in own.falls if x.kind == "fall" and x.rises_from < 0}
    return falls | {act.agent: act.start for act in own.acts if act.kind == "death"}


def still_dead(before: Recording, after: Recording, placer: "Placer") -> Recording:
    """Return an edited recording in which all die when they did, wherever they are by then."""
    for agent, time in deaths_in(excerpt(before, after.agent_id)).items():
        old, new = excerpt(before, [agent]), excerpt(after, [agent])
        frame = int(np.clip(time * old.fps, 0, len(old.active) - 1))
        offset = (new.position[frame, 0] - old.position[frame, 0]).astype(float)
        angle = float(new.heading[frame, 0] - old.heading[frame, 0])
        if np.abs([*offset, angle]).max() > SAME:
            old = placer.moved(old, offset, angle, frame)
        arrays = {x: np.r_[getattr(new, x)[:frame], getattr(old, x)[frame:]] for x in BY_FRAME}
        arrays["gait_phase"][frame:] += new.gait_phase[frame] - old.gait_phase[frame]
        acts = [x for x in new.acts if x.start < time - SAME and x.kind not in ("death", STATE)]
        acts = [x if x.kind == "arrow" else replace(x, end=min(x.end, time + 0.5)) for x in acts]
        acts += [x for x in old.acts if x.start >= time - SAME or x.kind == STATE]
        falls = [x for x in new.falls if x.start < time - SAME and x.rises_from >= 0]
        falls += [x for x in old.falls if x.start >= time - SAME]
        throws = [x for x in new.throws if x.start < time - SAME]
        throws += [x for x in old.throws if x.start >= time - SAME]
        events = [x for x in new.report.events if x.time < time - SAME and x.kind != "death"]
        events += [x for x in old.report.events if x.time >= time - SAME]
        report = replace(new.report, events=events)
        new = replace(new, acts=acts, falls=falls, throws=throws, report=report, **arrays)
        after = spliced(after, new)
    return after


def arrow_from_afar(arrow: Act, before: Recording, victim: Recording) -> Act:
    """Return the second half of a fatal arrow's flight, as its victim's own act.

    `before` has the arrow and its archer. `victim` may have been moved or retimed since.
    """

    def place(own: Recording, agent: int, time: float) -> np.ndarray:
        frame = int(np.clip(round(time * own.fps), 0, len(own.active) - 1))
        return own.position[frame, columns_of(own.agent_id, [agent])[0]].astype(float)

    def death(own: Recording) -> float:
        events = (x for x in own.report.events if x.kind == "death")
        return next((x.time for x in events if x.agents[0] == arrow.other), arrow.end)

    half, end = (arrow.end - arrow.start) / 2, arrow.end + death(victim) - death(before)
    middle = (place(before, arrow.agent, arrow.start) + arrow.point) / 2
    middle[2] += BOW_HEIGHT / 2 + ARROW_GRAVITY * half**2 / 2
    x, y, z = middle + place(victim, arrow.other, end) - place(before, arrow.other, arrow.end)
    point = float(x), float(y), float(z)
    return replace(arrow, agent=arrow.other, start=end - half, end=end, point=point)


def lying_to_the_end(own: Recording) -> Recording:
    """Return a recording in which no death ends before the shot does."""
    end = (len(own.active) - 1) / own.fps + AFTERMATH
    acts = [replace(x, end=max(x.end, end)) if x.kind == "death" else x for x in own.acts]
    return replace(own, acts=acts)


def key_of(act: Act) -> tuple[int, str, int, float]:
    """Return what tells one of a fighter's acts from all others."""
    return act.agent, act.kind, act.other, round(act.start, 3)


def missed(before: Recording, after: Recording, busy: Sequence[Act] = ()) -> list[Act]:
    """Return the blows and shots for which an edit has put an agent elsewhere, or made it busy."""
    acts = [x for x in before.acts if is_fight(x) or x.kind in ("shot", "arrow", "knockdown")]
    columns = (columns_of(each.agent_id, [x.agent for x in acts]) for each in (before, after))
    kept, spans, found = set(map(key_of, after.acts)), {x.agent: x for x in busy}, []
    for act, old, new in zip(acts, *columns, strict=True):
        end = act.start if act.kind == "arrow" else act.end
        during = slice(max(int(act.start * before.fps), 0), max(int(end * before.fps), 0) + 1)
        shifts = np.c_[
            after.position[during, new] - before.position[during, old],
            np.sin((after.heading[during, new] - before.heading[during, old]) / 2),
        ]
        span = spans.get(act.agent)
        is_busy = span is not None and span.start < end and act.start < span.end
        if new >= 0 and (is_busy or key_of(act) not in kept or (np.abs(shifts) > SAME).any()):
            found.append(act)
    return found


def other_halves(lost: Sequence[Act], acts: Sequence[Act]) -> list[Act]:
    """Return those of `acts` that answer the lost blows, and the knockdowns that these caused."""
    own = defaultdict(list)
    for act in acts:
        if is_fight(act) or act.kind == "knockdown":
            own[act.agent].append(act)
    found = []
    for act in filter(is_fight, lost):
        for other in own[act.other]:
            if other.kind == "knockdown":
                is_half = act.kind != "defense" and act.start <= other.start <= act.end
            else:
                is_half = other.other == act.agent and other.kind != act.kind
                is_half &= other.start < act.end and act.start < other.end
            found += [other] * is_half
    return found
