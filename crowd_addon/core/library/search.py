"""Finds the cheapest way through a library for a whole path, by a beam search over time.

On each step a hypothesis plays on, or joins another clip. One hypothesis always plays the
character's own loops, so that a way exists whatever the library lacks.
"""

import numpy as np

from ..maths.bundle import Bundle
from ..maths.kernel import inlined, kernel, routine, stack_doubles
from .clips import RATE
from .features import PATH_FEATURES, POSE_FEATURES
from .index import Index

STEP = 0.2  # s
BEAM, SOURCES = 128, 20  # hypotheses that are kept, and the best of them, which may join a clip
MOST_GROUPS = 88
DRAWS = 1021  # of an agent's luck
LOOPS_ONLY = -1.0  # in place of their cost: no clip may play
LOOPS = -1.0  # in place of a sample: the character's own loops play
JOIN, REPEAT = 1.5, 3.0  # costs of a join between equal poses, and of one back into the same idle
TEMPOS, TEMPO_COSTS = (1.0, 0.88, 1.13), (0.0, 0.5, 0.12)  # a slower one makes longer steps
RUNNING, STANDING = 4.0, 5.0  # costs of the wrong gait, and of feet that stay while the root moves
LUNGE = 14.0  # the cost of a clip that is slower than the path, by the square of that share
OUTLOOK = 3.0  # steps for which a hypothesis is expected to go on costing what it costs now
SHORTEST = 2  # steps between joins, so that no more than two clips blend
_ROOM = BEAM * len(TEMPOS) + MOST_GROUPS + 2
_SAMPLE, _COST, _RANK, _AGE, _PARENT = range(5)


class Query(Bundle, fixed_rows=True):
    """Holds what an agent's path asks for on each step."""

    path: np.ndarray  # (steps, PATH_FEATURES)
    weights: np.ndarray  # (steps, PATH_FEATURES)
    gait: np.ndarray  # (steps, 3) m/s, running and stepping
    pose: np.ndarray  # (steps, POSE_FEATURES) of the character's own loops
    loops_cost: np.ndarray  # (steps,) of playing those, or LOOPS_ONLY
    dislike: np.ndarray  # (steps, clips) the agent's own cost for playing each
    luck: np.ndarray  # (DRAWS,) from 0 to 1
    first_step: int  # since the start of the shot
    idle_tempo: float


def search(index: Index, query: Query) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each step, the index's sample that plays or LOOPS, and whether it was joined."""
    steps = len(query.path)
    history, samples, joins = np.empty((steps, BEAM + 1, 5)), np.empty(steps), np.empty(steps, bool)
    row_of = np.full(len(index.clip) // 2 + 1, -1, np.int64)
    _search(
        index,
        query,
        history,
        np.empty((_ROOM, 5)),
        row_of,
        np.empty(SOURCES + 1, np.int64),
        np.empty(len(index.entries), np.float32),
        samples,
        joins,
    )
    return samples, joins


@kernel
def _search(
    index: Index,
    query: Query,
    history: np.ndarray,
    rows: np.ndarray,
    row_of: np.ndarray,
    sources: np.ndarray,
    costs: np.ndarray,
    samples: np.ndarray,
    joins: np.ndarray,
) -> None:
    """Fill in `samples` and `joins`. Row 0 of each step is the hypothesis that plays the loops."""
    kept = 0
    for step in range(len(samples)):
        count = _play_on(index, query, step, history[max(step - 1, 0)], kept, rows, row_of)
        chosen = _choose_sources(rows, count, sources)
        played = count
        if query.loops_cost[step] >= 0:
            _rate_entries(index, query, step, costs)
            count = _join_clips(index, query, step, rows, count, sources[:chosen], costs)
        _join_loops(index, query, step, rows, played)
        for row in range(count):
            local = _step_cost(index, query, step, rows[row, _SAMPLE])
            rows[row, _COST] += local
            rows[row, _RANK] = rows[row, _COST] + OUTLOOK * local
        kept = _keep_best(rows, count, history[step])
    best, last = 0, len(samples) - 1
    for row in range(kept):
        best = row if history[last, row, _RANK] < history[last, best, _RANK] else best
    for step in range(last, -1, -1):
        samples[step], joins[step] = history[step, best, _SAMPLE], history[step, best, _AGE] == 0
        best = int(history[step, best, _PARENT])


@routine
def _play_on(
    index: Index,
    query: Query,
    step: int,
    before: np.ndarray,
    kept: int,
    rows: np.ndarray,
    row_of: np.ndarray,
) -> int:
    """Advance the kept hypotheses into `rows`, at several tempos. Only one stays at a sample."""
    _set(rows, 0, LOOPS, before[0, _COST] if kept else 0.0, before[0, _AGE] + 1 if kept else 0.0, 0)
    count = 1
    for parent in range(1, kept):
        now = int(before[parent, _SAMPLE] + 0.5)
        first, last, loops = index.bounds[index.clip[now]]
        speed, stands = index.gait[now, 0], index.gait[now, 0] < 0.03
        tempo = min(max(((query.gait[step, 0] + 0.3) / (speed + 0.3)) ** 0.7, 0.8), 1.3)
        for way in range(1 if stands else len(TEMPOS)):
            own = query.idle_tempo if stands else tempo * TEMPOS[way]
            sample = before[parent, _SAMPLE] + own * STEP * RATE
            if sample > last and not loops:
                continue
            sample -= (last - first) * (sample >= last) * loops
            cost = before[parent, _COST] + TEMPO_COSTS[way]
            row = row_of[int(sample) // 2]
            if not (0 < row < count and int(rows[row, _SAMPLE]) // 2 == int(sample) // 2):
                row, count = count, count + 1
            elif rows[row, _COST] <= cost:
                continue
            row_of[int(sample) // 2] = row
            _set(rows, row, sample, cost, before[parent, _AGE] + 1, parent)
    return count


@routine
def _choose_sources(rows: np.ndarray, count: int, sources: np.ndarray) -> int:
    """List the cheapest rows that have played long enough to be left, and return their number."""
    chosen = 0
    for row in range(count):
        if rows[row, _AGE] >= SHORTEST:
            place = chosen
            while place and rows[sources[place - 1], _COST] > rows[row, _COST]:
                sources[place], place = sources[place - 1], place - 1
            sources[place], chosen = row, min(chosen + 1, SOURCES)
    return chosen


@routine
def _rate_entries(index: Index, query: Query, step: int, costs: np.ndarray) -> None:
    """Fill in what `_step_cost` says of each entry, but for the agent's dislike of its clip.

    It goes through one feature of all entries at a time, which the processor does eight at once.
    """
    table, count = index.of_entries, len(costs)
    speeds, running = table[-4 * count :], table[-3 * count :]
    stepping, own = table[-2 * count :], table[-count:]
    speed, runs, steps, zero = (
        query.gait[step, 0],
        query.gait[step, 1],
        query.gait[step, 2],
        np.float32(0),
    )
    lunge = np.float32(LUNGE / (0.5 + speed) ** 2)
    for entry in range(len(costs)):
        slower, stiller, gap = speed - speeds[entry], steps - stepping[entry], running[entry] - runs
        slower, stiller = slower if slower > 0 else zero, stiller if stiller > 0 else zero
        gait = np.float32(RUNNING) * gap * gap + np.float32(STANDING) * stiller * stiller
        costs[entry] = own[entry] + gait + lunge * slower * slower
    for column in range(PATH_FEATURES):
        values, wanted, weight = (
            table[column * count :],
            query.path[step, column],
            query.weights[step, column],
        )
        for entry in range(len(costs)):
            gap = values[entry] - wanted
            costs[entry] += weight * gap * gap


@routine
def _join_clips(
    index: Index,
    query: Query,
    step: int,
    rows: np.ndarray,
    count: int,
    sources: np.ndarray,
    costs: np.ndarray,
) -> int:
    """Add a row for the entry of each group that best follows the path, from its best source."""
    dislike, offset = query.dislike[step], (query.first_step + step) * 61
    for group in range(len(index.groups) - 1):
        entry, least = 0, np.inf
        for place in range(index.groups[group], index.groups[group + 1]):
            if costs[np.uint32(place)] < least:  # dislike and luck only add to that
                cost = costs[place] + dislike[index.clip[index.entries[place]]]
                cost += 0.1 * query.luck[(place * 7 + offset) % DRAWS]
                if cost < least:
                    entry, least = index.entries[place], cost
        luck = query.luck[(entry + offset) % DRAWS]
        if step == 0:
            _set(rows, count, entry, 3 * luck, 0.0, 0)
            count += 1
        elif len(sources):
            source, least = 0, np.inf
            for row in sources:
                if rows[row, _COST] + JOIN >= least:  # and so do the rest, which cost more
                    break
                cost = _join_cost(index, query, step, rows, row, entry)
                if cost < least:
                    source, least = row, cost
            for near in range(max(entry - 2, index.bounds[index.clip[entry], 0]), entry + 3):
                if near < index.bounds[index.clip[entry], 1]:
                    cost = _join_cost(index, query, step, rows, source, near)
                    if cost < least:
                        entry, least = near, cost
            _set(rows, count, entry, least + 0.5 * luck, 0.0, rows[source, _PARENT])
            count += 1
    return count


@routine
def _join_loops(index: Index, query: Query, step: int, rows: np.ndarray, played: int) -> None:
    """Let row 0 come from a clip, where that is cheaper than having played the loops all along."""
    for row in range(1, played):
        if rows[row, _AGE] >= SHORTEST and rows[row, _COST] + JOIN < rows[0, _COST]:
            gap = _distance(index.pose[int(rows[row, _SAMPLE] + 0.5)], query.pose[step])
            if rows[row, _COST] + JOIN + gap < rows[0, _COST]:
                _set(rows, 0, LOOPS, rows[row, _COST] + JOIN + gap, 0.0, rows[row, _PARENT])


@routine
def _keep_best(rows: np.ndarray, count: int, kept: np.ndarray) -> int:
    """Copy row 0 and at most BEAM of the best ranked others, and return their number."""
    low = np.inf
    for row in range(count):
        low = min(low, rows[row, _RANK])
    high, ranks = low + 40.0, stack_doubles(_ROOM)
    for row in range(count):
        ranks[row] = rows[row, _RANK]
    for _ in range(14):
        middle, below = (low + high) / 2, 0
        for row in range(1, count):
            below += ranks[row] <= middle
        low, high = (low, middle) if below > BEAM else (middle, high)
    done = 0
    for row in range(count):
        if done <= BEAM and (row == 0 or rows[row, _RANK] <= high):
            for column in range(5):
                kept[done, column] = rows[row, column]
            done += 1
    return done


@inlined
def _step_cost(index: Index, query: Query, step: int, sample: float) -> float:
    """Return how badly a sample, or the loops, follow the path on a step."""
    if sample < 0:
        return max(query.loops_cost[step], 0.0)
    if query.loops_cost[step] < 0:
        return np.inf
    at, cost = np.uint32(sample + 0.5), np.float32(0)
    for column in range(PATH_FEATURES):
        cost += (
            query.weights[step, column] * (index.path[at, column] - query.path[step, column]) ** 2
        )
    gait = RUNNING * (index.gait[at, 1] - query.gait[step, 1]) ** 2
    gait += STANDING * max(query.gait[step, 2] - index.gait[at, 2], 0.0) ** 2
    # Steps that must be made longer are lunges, where shorter ones are only careful.
    gait += (
        LUNGE
        * (max(query.gait[step, 0] - index.gait[at, 0], 0.0) / (0.5 + query.gait[step, 0])) ** 2
    )
    return cost + gait + index.gait[at, 3] + query.dislike[step, index.clip[at]]


@inlined
def _join_cost(
    index: Index, query: Query, step: int, rows: np.ndarray, source: int, entry: int
) -> float:
    """Return the whole cost of a hypothesis that leaves a row for a sample."""
    if source == 0:
        return rows[0, _COST] + JOIN + _distance(query.pose[step], index.pose[entry])
    now = int(rows[source, _SAMPLE] + 0.5)
    repeats = index.clip[now] == index.clip[entry] and index.gait[entry, 0] < 0.03
    gap = _distance(index.pose[now], index.pose[entry])
    return rows[source, _COST] + JOIN + REPEAT * repeats + gap


@inlined
def _distance(one: np.ndarray, other: np.ndarray) -> float:
    a = b = c = d = np.float32(0)  # four sums, which do not wait for each other
    for column in range(0, POSE_FEATURES, 4):
        a += (one[column] - other[column]) ** 2
        b += (one[column + 1] - other[column + 1]) ** 2
        c += (one[column + 2] - other[column + 2]) ** 2
        d += (one[column + 3] - other[column + 3]) ** 2
    return 2.0 * float((a + b) + (c + d))


@inlined
def _set(rows: np.ndarray, row: int, sample: float, cost: float, age: float, parent: float) -> None:
    rows[row, _SAMPLE], rows[row, _COST] = sample, cost
    rows[row, _AGE], rows[row, _PARENT] = age, parent
