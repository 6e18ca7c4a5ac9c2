"""The spatial-separation table (Meng, 2022).

Speeds are bounded, so whoever comes into sight before the next refresh is now within sight plus
the distance that both can cover until then. Each look tests only that list.
"""

import math

import numpy as np

from ..data.model import TICK, Model
from ..data.state import ABSENT, NeighborTable, State, time_of
from ..maths.kernel import in_parallel, inlined, kernel, parallel_kernel

REFRESH_TICKS = 12
SQUARE = 2.0  # m
MOST_SQUARES = 1_000_000  # on a larger set the rows of the grid wrap round


def refreshed_table(model: Model, state: State) -> NeighborTable:
    agents, intention, table = model.agents, state.intention, state.table
    interval = REFRESH_TICKS * TICK
    due = (intention.mode == ABSENT) & (agents.entry_time <= time_of(model, state) + interval)
    members = np.flatnonzero(intention.present | due).astype(np.int32)
    reach = agents.sight + (agents.max_speed + agents.max_speed.max(initial=0)) * interval
    columns, rows = (int(side / SQUARE) + 1 for side in model.extent)
    rows = min(rows, max(MOST_SQUARES // columns, int(2 * reach.max(initial=0) / SQUARE) + 3))
    start = np.zeros(columns * rows + 2, np.int32)
    order, places = np.empty_like(members), np.empty((2, len(members)), np.float32)
    _sort_by_square(members, state.movement.position, columns, rows, start, order, places)
    grid = order, places, start, columns, rows
    table.count[:] = 0
    _fill(*grid, reach, table, True)
    room = np.cumsum(table.count, dtype=np.int64)
    table.start[:] = room - table.count
    if len(room) and room[-1] > len(table.listed):
        table = table._replace(listed=np.empty(int(room[-1] * 1.25), np.int32))
    _fill(*grid, reach, table, False)
    return table


@inlined
def _square(position: np.ndarray, agent: int, columns: int, rows: int) -> int:
    return int(position[agent, 1] / SQUARE) % rows * columns + int(position[agent, 0] / SQUARE)


@kernel
def _sort_by_square(
    members: np.ndarray,
    position: np.ndarray,
    columns: int,
    rows: int,
    start: np.ndarray,
    order: np.ndarray,
    places: np.ndarray,
) -> None:
    for agent in members:
        start[_square(position, agent, columns, rows) + 2] += 1
    for square in range(2, len(start)):
        start[square] += start[square - 1]
    for agent in members:
        cursor = _square(position, agent, columns, rows) + 1
        slot = start[cursor]
        order[slot], places[0, slot], places[1, slot] = (
            agent,
            position[agent, 0],
            position[agent, 1],
        )
        start[cursor] += 1


@parallel_kernel
def _fill(
    order: np.ndarray,
    places: np.ndarray,
    start: np.ndarray,
    columns: int,
    rows: int,
    reach: np.ndarray,
    table: NeighborTable,
    only_count: bool,
) -> None:
    """List the neighbors, or only count the candidates, to give each list its room."""
    for slot in in_parallel(len(order)):
        _fill_one(slot, order, places, start, columns, rows, reach, table, only_count)


@inlined
def _fill_one(
    slot: int,
    order: np.ndarray,
    places: np.ndarray,
    start: np.ndarray,
    columns: int,
    rows: int,
    reach: np.ndarray,
    table: NeighborTable,
    only_count: bool,
) -> None:
    agent, x, y = order[slot], places[0, slot], places[1, slot]
    far = reach[agent]
    first_row = int(max(y - far, 0.0) / SQUARE)
    wrapped, cursor = first_row % rows, np.uint64(table.start[agent])
    for row in range(first_row, min(int((y + far) / SQUARE) + 1, first_row + rows)):
        off = max(row * SQUARE - y, y - (row + 1) * SQUARE, 0.0)
        half = math.sqrt(max(far * far - off * off, 0.0))
        first = start[wrapped * columns + int(max(x - half, 0.0) / SQUARE)]
        end = start[wrapped * columns + min(int((x + half) / SQUARE) + 1, columns)]
        wrapped = wrapped + 1 if wrapped + 1 < rows else 0
        if only_count:
            cursor += np.uint64(end - first)
            continue
        for other in range(np.uint64(first), np.uint64(end)):
            dx, dy = places[0, other] - x, places[1, other] - y
            table.listed[cursor] = order[other]
            cursor += np.uint64(dx * dx + dy * dy <= far * far)
    table.count[agent] = np.int64(cursor) - table.start[agent]
