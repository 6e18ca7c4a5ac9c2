"""Aims and looses archers' arrows, and flies them until they meet something."""

import math

import numpy as np

from ...maths.kernel import inlined, kernel, routine
from ...maths.plane import clamp, length
from ...perception.neighbor_table import SQUARE
from ...runtime.model import Boxes, Model
from ...runtime.state import State
from ...runtime.ticks import TICK
from ...scenario.combat import ARROW_GRAVITY, BOW_HEIGHT
from .blows import fell, hold, wound
from .fighters import (
    ACTING,
    LOB,
    NO_CLIP,
    NOBODY,
    SHOOT,
    SHOT_ACT,
    Fighters,
    chance,
    first_clip,
    note,
)
from .opponents import bearing, gap_between, is_enemy, nearest_enemy

# The columns of a table of arrows.
ARROW_COLUMNS = ARCHER, VICTIM, LOOSED, ARRIVES, X, Y, Z, VX, VY, VZ, GLANCES = range(11)
LOB_FROM = 22.0  # m beyond which they shoot high
LEVEL, HIGH = math.tan(math.radians(4)), math.tan(math.radians(30))
FASTEST, LONGEST_FLIGHT = 45.0, 8.0  # m/s, s
RAGGED = 0.45  # s over which a volley is loosed
DEPTH, BREADTH = 0.25, 0.15  # of the distance, over which a volley is spread on the enemy
SCATTER = 0.05  # of the distance, for an archer with no skill
BODY_WIDTH, BODY_SPAN, CHEST = 0.25, (0.7, 1.6), 1.25  # m, for a person


@kernel
def draw_bows(rows: np.ndarray, fighters: Fighters, model: Model, state: State) -> None:
    """Hold these archers for a shot at the enemy that each faces."""
    for agent in rows:
        other = nearest_enemy(agent, 0.0, fighters, state)
        if other < 0:
            continue
        clip = first_clip(agent, LOB, fighters)
        if clip < 0 or gap_between(agent, other, state) < LOB_FROM:
            clip = first_clip(agent, SHOOT, fighters)
        start = state.time + RAGGED * chance(agent, fighters, model)
        hold(agent, ACTING, clip, start, fighters, state)
        fighters.looses[agent] = fighters.clip_start[agent] + fighters.clips.contact[clip]


@kernel
def loose_arrows(
    rows: np.ndarray, fighters: Fighters, model: Model, state: State, arrows: np.ndarray
) -> None:
    """Fill in an arrow for each of these archers, aimed at where an enemy will be."""
    position, velocity = state.movement.position, state.movement.velocity
    for index, agent in enumerate(rows):
        arrow = arrows[index]
        clip, start = fighters.clip[agent], fighters.clip_start[agent]
        note(fighters, SHOT_ACT, agent, NOBODY, clip, NO_CLIP, start, fighters.until[agent])
        fighters.looses[agent], other = np.inf, _target(agent, fighters, model, state)
        heading, gap = float(state.movement.heading[agent]), LOB_FROM
        x, y, z = gap * math.cos(heading), gap * math.sin(heading), 0.0
        height = fighters.seat[agent] + BOW_HEIGHT * fighters.stature[agent]
        if other >= 0:
            x, y = position[other, 0] - position[agent, 0], position[other, 1] - position[agent, 1]
            z = position[other, 2] - position[agent, 2] + CHEST * fighters.stature[other]
            z, gap = z + fighters.seat[other], length(x, y)
        slope = HIGH if clip == first_clip(agent, LOB, fighters) else LEVEL
        drop = max(gap * slope - (z - height), 0.0)
        flight = max(math.sqrt(2 * drop / ARROW_GRAVITY), gap / FASTEST, TICK)
        if other >= 0:  # led, but never so far that it would land among the archers
            lead = min(flight, 0.5 * gap / (length(velocity[other, 0], velocity[other, 1]) + 0.1))
            x, y = x + velocity[other, 0] * lead, y + velocity[other, 1] * lead
        miss = SCATTER * (1.05 - fighters.skill[agent]) * gap * chance(agent, fighters, model)
        angle = 2 * math.pi * chance(agent, fighters, model)
        arrow[ARCHER], arrow[VICTIM], arrow[GLANCES] = agent, NOBODY, False
        arrow[LOOSED], arrow[ARRIVES] = state.time, state.time + LONGEST_FLIGHT
        arrow[X], arrow[Y], arrow[Z] = position[agent, 0], position[agent, 1], position[agent, 2]
        arrow[Z] += height
        arrow[VX] = (x + miss * math.cos(angle)) / flight
        arrow[VY] = (y + miss * math.sin(angle)) / flight
        arrow[VZ] = (z - height) / flight + ARROW_GRAVITY * flight / 2


@routine
def _target(agent: int, fighters: Fighters, model: Model, state: State) -> int:
    """Return one of the enemies in the front that an archer faces, at random, or NOBODY."""
    nearest = nearest_enemy(agent, 0.0, fighters, state)
    if nearest < 0:
        return NOBODY
    teams, position = fighters.teams, state.movement.position
    heading = state.movement.heading[agent]
    gap = gap_between(agent, nearest, state) * (1 + DEPTH * chance(agent, fighters, model))
    course = heading + BREADTH * (2 * chance(agent, fighters, model) - 1)
    x, y = position[agent, 0] + gap * math.cos(course), position[agent, 1] + gap * math.sin(course)
    row = int(clamp(y / teams.square, 0.0, teams.nearest.shape[1] - 1.0))
    column = int(clamp(x / teams.square, 0.0, teams.nearest.shape[2] - 1.0))
    other = teams.nearest[fighters.team[nearest], row, column]
    is_ahead = other >= 0 and math.cos(bearing(agent, other, state) - heading) > 0.9
    return int(other) if is_ahead else nearest


@kernel
def stop_at_the_set(arrows: np.ndarray, triangles: np.ndarray) -> None:
    """Let each arrow arrive when it first meets one of these (triangles, 3, 3)."""
    for corners in triangles:
        a, b, c = corners[0], corners[1], corners[2]
        ux, uy, uz = b[0] - a[0], b[1] - a[1], b[2] - a[2]
        vx, vy, vz = c[0] - a[0], c[1] - a[1], c[2] - a[2]
        nx, ny, nz = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        area = nx * nx + ny * ny + nz * nz
        for arrow in arrows:
            x, y, z = arrow[X] - a[0], arrow[Y] - a[1], arrow[Z] - a[2]
            square = -ARROW_GRAVITY * nz / 2
            linear = arrow[VX] * nx + arrow[VY] * ny + arrow[VZ] * nz
            constant = x * nx + y * ny + z * nz
            root = linear * linear - 4 * square * constant
            # In this form the roots stay exact for an upright wall, where the square is 0.
            half = -(linear + math.copysign(math.sqrt(max(root, 0.0)), linear)) / 2
            if root < 0 or half == 0:
                continue
            for time in (constant / half, half / square if square else -1.0):
                if 0 < time < arrow[ARRIVES] - arrow[LOOSED]:
                    px, py = x + arrow[VX] * time, y + arrow[VY] * time
                    pz = _height(arrow, time) - a[2]
                    u = (
                        (py * vz - pz * vy) * nx
                        + (pz * vx - px * vz) * ny
                        + (px * vy - py * vx) * nz
                    )
                    v = (
                        (uy * pz - uz * py) * nx
                        + (uz * px - ux * pz) * ny
                        + (ux * py - uy * px) * nz
                    )
                    if min(u, v, area - u - v) >= 0:
                        arrow[ARRIVES] = arrow[LOOSED] + time


@kernel
def fly_arrows(arrows: np.ndarray, fighters: Fighters, model: Model, state: State) -> None:
    """Let each arrow meet the moving obstacle or the enemy that it has reached in this tick."""
    table, ceiling = state.table, -np.inf
    for agent, stature in enumerate(fighters.stature):
        top = state.movement.position[agent, 2] + fighters.seat[agent] + BODY_SPAN[1] * stature
        ceiling = max(ceiling, top)
    for arrow in arrows:
        since = state.time - arrow[LOOSED]
        _stop_at_movers(arrow, since, state.movers)
        if min(_height(arrow, since - TICK), _height(arrow, since)) > ceiling:
            continue
        column = int((arrow[X] + arrow[VX] * since) / SQUARE)
        row = int((arrow[Y] + arrow[VY] * since) / SQUARE)
        for y in range(max(row - 1, 0), row + 2):
            first = y % table.rows * table.columns
            left, right = max(column - 1, 0), min(column + 2, table.columns)
            if left < right:
                for slot in range(
                    table.square_start[first + left], table.square_start[first + right]
                ):
                    _hit(arrow, table.order[slot], fighters, model, state)


@inlined
def _height(arrow: np.ndarray, since: float) -> float:
    """Return the Z of an arrow some seconds after it was loosed."""
    return float(arrow[Z] + (arrow[VZ] - ARROW_GRAVITY * since / 2) * since)


@routine
def _stop_at_movers(arrow: np.ndarray, since: float, movers: Boxes) -> None:
    """Let an arrow glance off the first solid box that it has entered in this tick."""
    start = since - TICK
    if start < -TICK / 2:
        return
    x, y = arrow[X] + arrow[VX] * start, arrow[Y] + arrow[VY] * start
    place, climb = (x, y, _height(arrow, start)), arrow[VZ] - ARROW_GRAVITY * (start + TICK / 2)
    for mover, is_solid in enumerate(movers.solid):
        time = _time_into_box(movers, mover, place, (arrow[VX], arrow[VY], climb))
        if is_solid and arrow[LOOSED] + start + time < arrow[ARRIVES]:
            arrow[ARRIVES], arrow[GLANCES] = arrow[LOOSED] + start + time, True


@inlined
def _time_into_box(
    movers: Boxes,
    mover: int,
    place: tuple[float, float, float],
    velocity: tuple[float, float, float],
) -> float:
    """Return the seconds into the last tick at which a point entered a box, or infinity."""
    center, half, own = movers.center[mover], movers.half_size[mover], movers.velocity[mover]
    cos, sin = movers.axis[mover, 0], movers.axis[mover, 1]
    x, y = place[0] - center[0] + own[0] * TICK, place[1] - center[1] + own[1] * TICK
    vx, vy = velocity[0] - own[0], velocity[1] - own[1]
    offsets = x * cos + y * sin, y * cos - x * sin, place[2] - center[2]
    rates = vx * cos + vy * sin, vy * cos - vx * sin, velocity[2]
    enter, leave = -np.inf, TICK
    for axis in range(3):
        rate = rates[axis] if abs(rates[axis]) > 1e-9 else 1e-9
        first, second = (-half[axis] - offsets[axis]) / rate, (half[axis] - offsets[axis]) / rate
        enter, leave = max(enter, min(first, second)), min(leave, max(first, second))
    # A box that turns or rises has moved by more than its velocity says.
    return enter if -TICK / 4 < enter < leave and leave > 0 else np.inf


@inlined
def _hit(arrow: np.ndarray, other: int, fighters: Fighters, model: Model, state: State) -> None:
    """Kill, by chance, an agent whom an arrow has just reached."""
    if arrow[VICTIM] != NOBODY:
        return
    archer, stature = int(arrow[ARCHER]), fighters.stature[other]
    position = state.movement.position[other]
    x, y = position[0] - arrow[X], position[1] - arrow[Y]
    speed = length(arrow[VX], arrow[VY]) + 1e-6
    time = (x * arrow[VX] + y * arrow[VY]) / speed**2
    is_now = state.time - TICK < arrow[LOOSED] + time <= min(state.time, arrow[ARRIVES])
    if not (is_now and abs(x * arrow[VY] - y * arrow[VX]) < BODY_WIDTH * stature * speed):
        return
    height = _height(arrow, time) - position[2] - fighters.seat[other]
    is_on_body = BODY_SPAN[0] * stature < height < BODY_SPAN[1] * stature
    if not (is_on_body and is_enemy(archer, other, fighters, state)):
        return
    # An arrow either kills or passes by, so none stays in a body that goes on fighting.
    kills = chance(other, fighters, model) * fighters.health[other] < 1
    if kills and fighters.teams.deaths_left[fighters.team[other]] >= 1:
        wound(archer, other, np.inf, fighters, state.time)
        arrow[VICTIM], arrow[ARRIVES], arrow[GLANCES] = other, arrow[LOOSED] + time, False
        fell(other, math.atan2(arrow[VY], arrow[VX]), 0.0, fighters, model, state)
