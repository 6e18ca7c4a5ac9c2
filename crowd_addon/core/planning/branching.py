"""The moves that may follow a node, each warped toward its mark. They are swept only if taken."""

import math

import numpy as np

from ..data.ticks import TICK
from ..maths.kernel import inlined, routine
from ..maths.plane import clamp, length, shortest_turn
from .field import DOWN
from .guide import CLIMB, patch_at
from .heap import push
from .machine import AHEAD, GAIT, TOP, TRAVEL, WAIT, strain
from .terrain import JUMP, UPRIGHT, floor_at, is_solid
from .traffic import LONGEST_MOVE, look_round, meets_box
from .tree import (
    COST,
    ENTERING,
    ESTIMATE,
    GUESSED,
    HEADING,
    LANDING,
    LEAVING,
    LENGTH,
    LOWERED,
    MARK,
    MOVE,
    PARENT,
    PASS,
    PHASE,
    PLAIN,
    REST,
    RUN_UP,
    SPEED,
    STOP,
    STRIDE,
    TIME,
    TURN,
    Search,
    Tree,
    X,
    Y,
    Z,
    along_arc,
)

MARCHING_ERROR, MARCHING_SLACK = 0.015, 1.5  # part, and patches, by which a field may be too high
PIVOT, LOW_TURN = math.radians(50), math.radians(20)  # in a stride: on the spot, and lowered
SQUARE_ON = math.radians(7)  # between the field's way and the goal's, within which it is in sight
JOLT = 0.1  # the part of its speed that a take-off may add or take
DAWDLING = 2.0  # times the cost, for a wait before setting out: people wait at the obstacle
SLOWING = 0.15  # s that slowing down costs besides, so that the pace does not flutter
HALTING = 1.5  # s that a halt on the way costs besides, so that one long wait beats several
TURNING = 0.35  # s that a greedy search reckons for each radian that is yet to be turned

_strain = inlined(strain)


@inlined
def patch_under(search: Search, x: float, y: float, z: float) -> int:
    return patch_at(search.terrain, search.guide, x, y, z, 0.4 * search.terrain.headroom)


@routine
def estimate(search: Search, x: float, y: float, z: float, way: int) -> float:
    """No plan from here costs less. `way` is how the body is held."""
    guide, field, patch = search.guide, search.field, patch_under(search, x, y, z)
    if patch < 0 or search.aim == REST:
        return np.inf if patch < 0 else 0.0
    dx, dy = x - guide.center[patch, 0], y - guide.center[patch, 1]
    marched = field.cost[patch] + field.slope[patch, 0] * dx + field.slope[patch, 1] * dy
    marched = marched * (1 - MARCHING_ERROR) - MARCHING_SLACK * guide.size * guide.paint[patch]
    if way != UPRIGHT and field.upright[patch] < 2 * search.terrain.headroom:
        marched -= field.lowered[way, DOWN]  # it is down already
    straight = length(x - search.goal_x, y - search.goal_y) - search.goal_radius
    return search.pace * max(marched, straight, 0.0)


@routine
def _mark_for(search: Search, patch: int) -> tuple[float, float]:
    source = search.field.source[patch]
    if search.aim == STOP or source < 0:
        return search.goal_x, search.goal_y
    return search.guide.center[source, 0], search.guide.center[source, 1]


@routine
def way_on(search: Search, x: float, y: float, z: float) -> float:
    """The heading in which the cost to the goal falls fastest; NaN where that is not known."""
    patch, slope = patch_under(search, x, y, z), search.field.slope
    if patch < 0 or search.aim == REST:
        return np.nan
    mark_x, mark_y = _mark_for(search, patch)
    bearing = math.atan2(mark_y - y, mark_x - x)
    downhill = math.atan2(-slope[patch, 1], -slope[patch, 0])
    blur = SQUARE_ON + search.guide.size / (length(mark_x - x, mark_y - y) + 1e-9)
    level = slope[patch, 0] == 0 and slope[patch, 1] == 0
    return bearing if level or abs(shortest_turn(downhill - bearing)) < blur else downhill


@routine
def _end_of(nodes: np.ndarray, node: int, distance: float, turn: float) -> tuple[float, float]:
    ahead, left = along_arc(distance, turn)
    cos, sin = math.cos(nodes[node, HEADING]), math.sin(nodes[node, HEADING])
    return nodes[node, X] + ahead * cos - left * sin, nodes[node, Y] + ahead * sin + left * cos


@routine
def add(
    search: Search,
    tree: Tree,
    parent: int,
    move: int,
    phase: int,
    turn: float,
    distance: float,
    ticks: int,
    speed: float,
) -> int:
    """A new node, or -1 if the move leads nowhere. Its cost is that on the cheapest ground."""
    nodes, node, terrain, machine = tree.nodes, tree.count[0], search.terrain, search.machine
    x, y = _end_of(nodes, parent, distance, turn)
    rise = terrain.step + terrain.slope * distance
    if machine.kind[move] == JUMP:
        rise = max(CLIMB * machine.apex[move, 1], terrain.step)
    floor = floor_at(terrain, x, y, nodes[parent, Z], rise)
    if floor < 0 or node == len(nodes) or not 0 < ticks <= LONGEST_MOVE:
        return -1
    way = machine.kind[move] if phase >= ENTERING else UPRIGHT
    remaining = estimate(search, x, y, terrain.floors[floor, 0], way)
    if remaining == np.inf:
        return -1
    # A plan to a mark brakes once at its end. Charging for that would only blunt the heuristic.
    seconds = distance / search.cruise if phase == LANDING and search.aim == STOP else ticks * TICK
    at_start = nodes[parent, X] == nodes[0, X] and nodes[parent, Y] == nodes[0, Y]
    if machine.kind[move] == WAIT and (at_start or turn != 0):
        seconds *= DAWDLING
    elif phase == LOWERED:
        seconds *= 1 + abs(turn)
    elif machine.kind[move] == JUMP:
        scale, entry = distance / machine.profile[move, -1, TRAVEL], machine.speed[move, 0]
        seconds *= _strain(scale, entry, search.cruise, machine.warp)
    cost = max(machine.weight[move] * seconds, search.pace * distance)
    if machine.kind[move] == WAIT and distance > 0:
        cost += machine.weight[move] * HALTING
    elif (
        machine.kind[move] == GAIT
        and phase == PLAIN
        and speed < min(nodes[parent, SPEED], search.cruise)
    ):
        cost += machine.weight[move] * SLOWING
    nodes[node, X], nodes[node, Y], nodes[node, Z] = x, y, terrain.floors[floor, 0]
    nodes[node, HEADING], nodes[node, SPEED] = nodes[parent, HEADING] + turn, speed
    nodes[node, TIME], nodes[node, COST] = nodes[parent, TIME] + ticks, nodes[parent, COST] + cost
    nodes[node, ESTIMATE], nodes[node, MOVE], nodes[node, PHASE] = remaining, move, phase
    nodes[node, PARENT], nodes[node, TURN], nodes[node, LENGTH] = parent, turn, distance
    nodes[node, MARK] = GUESSED
    tree.count[0] += 1
    return node


@routine
def enqueue(search: Search, tree: Tree, node: int) -> None:
    if node >= 0:
        nodes = tree.nodes
        remaining = nodes[node, ESTIMATE]
        if search.greed > 1:  # blind to the heading, it would put off every turn, in a wide arc
            way = way_on(search, nodes[node, X], nodes[node, Y], nodes[node, Z])
            if remaining > 0 and not math.isnan(way):
                askew = abs(shortest_turn(way - nodes[node, HEADING]))
                remaining += TURNING * askew * search.pace * search.cruise
        priority = nodes[node, COST] + search.greed * remaining
        tree.count[1] = push(tree.heap, tree.count[1], priority, node)


@routine
def _offer(
    search: Search, tree: Tree, node: int, move: int, phase: int, turn: float, ticks: int, to: float
) -> None:
    """A move whose speed changes evenly."""
    distance = (tree.nodes[node, SPEED] + to) / 2 * ticks * TICK
    enqueue(search, tree, add(search, tree, node, move, phase, turn, distance, ticks, to))


@routine
def brake(search: Search, tree: Tree, node: int, move: int) -> int:
    speed = tree.nodes[node, SPEED]
    ticks = max(math.ceil(speed / search.slowing_down / TICK), STRIDE)
    return add(search, tree, node, move, PLAIN, 0.0, speed / 2 * ticks * TICK, ticks, 0.0)


@routine
def _wanted_turn(search: Search, nodes: np.ndarray, node: int, distance: float) -> float:
    """After which it faces down the field; NaN if that is not known."""
    heading, z = nodes[node, HEADING], nodes[node, Z]
    turn = shortest_turn(way_on(search, nodes[node, X], nodes[node, Y], z) - heading)
    if not abs(turn) < math.pi / 2:
        return turn
    x, y = _end_of(nodes, node, distance, turn)
    better = shortest_turn(way_on(search, x, y, z) - heading)
    return better if abs(better) < math.pi / 2 else turn


@routine
def branch(search: Search, tree: Tree, node: int) -> None:
    nodes, machine = tree.nodes, search.machine
    last, speed = int(nodes[node, MOVE]), nodes[node, SPEED]
    if nodes[node, PHASE] >= ENTERING:
        _go_on_lowered(search, tree, node, last)
        return
    seconds = STRIDE * TICK
    change = search.cruise - speed
    to = speed + clamp(change, -search.slowing_down * seconds, search.speeding_up * seconds)
    wanted = _wanted_turn(search, nodes, node, (speed + to) / 2 * seconds)
    straight, can_pass = -1, False
    for move in range(len(machine.kind)):
        kind, turn = machine.kind[move], machine.turn[move, 0]
        can_pass |= kind > GAIT
        if not machine.follows[last, move]:
            continue
        if kind == GAIT:
            straight = move if turn == 0 else straight
            warps = machine.turn[move, 1] <= wanted <= machine.turn[move, 2]
            if warps:
                _offer(search, tree, node, move, PLAIN, wanted, STRIDE, to)
            if not warps or abs(wanted - turn) > 0.03:
                _offer(search, tree, node, move, PLAIN, turn, STRIDE, to)
        elif kind == WAIT:
            enqueue(search, tree, brake(search, tree, node, move))
            if speed == 0 and not abs(wanted) < PIVOT:
                _offer(search, tree, node, move, PLAIN, PIVOT, STRIDE, 0.0)
                _offer(search, tree, node, move, PLAIN, -PIVOT, STRIDE, 0.0)
    if straight >= 0 and machine.warp > 0:
        _hang_back(search, tree, node, straight, wanted, to)
    if search.aim != REST:
        _land(search, tree, node, search.aim == STOP)
    if search.aim == PASS and search.goes_on:
        _land(search, tree, node, True)
    if can_pass:
        _get_past(search, tree, node, straight)


@routine
def _hang_back(search: Search, tree: Tree, node: int, move: int, turn: float, to: float) -> None:
    """Near traffic, a slower stride lets it follow or give way without a halt."""
    nodes, machine, slow = tree.nodes, search.machine, (1 - search.machine.warp) * search.cruise
    reach, now = search.cruise * STRIDE * TICK + search.terrain.radius, int(nodes[node, TIME])
    x, y = _end_of(nodes, node, reach, 0.0)
    if (
        to > slow
        and now < search.traffic.settled
        and look_round(search.traffic, x, y, reach, now, now + STRIDE)
    ):
        turn = turn if machine.turn[move, 1] <= turn <= machine.turn[move, 2] else 0.0
        _offer(search, tree, node, move, PLAIN, turn, STRIDE, slow)


@routine
def _go_on_lowered(search: Search, tree: Tree, node: int, move: int) -> None:
    machine = search.machine
    speed = machine.speed[move, 0]
    _offer(search, tree, node, move, LEAVING, 0.0, machine.ticks[move, 2], speed)
    if machine.follows[move, move] or tree.nodes[node, PHASE] == ENTERING:
        wanted = _wanted_turn(search, tree.nodes, node, speed * STRIDE * TICK)
        _offer(search, tree, node, move, LOWERED, 0.0, STRIDE, speed)
        if abs(wanted) > 0.03:
            turn = clamp(wanted, -LOW_TURN, LOW_TURN)
            _offer(search, tree, node, move, LOWERED, turn, STRIDE, speed)


@routine
def _land(search: Search, tree: Tree, node: int, stops: bool) -> None:
    """The last move: an arc that ends on the mark, in the gait that comes nearest to it."""
    nodes, machine, speed = tree.nodes, search.machine, tree.nodes[node, SPEED]
    x, y = nodes[node, X], nodes[node, Y]
    mark_x, mark_y = _mark_for(search, patch_under(search, x, y, nodes[node, Z]))
    chord, stride = length(mark_x - x, mark_y - y), search.cruise * STRIDE * TICK
    least = speed * speed / (2 * search.slowing_down) if stops else 0.0
    half = shortest_turn(math.atan2(mark_y - y, mark_x - x) - nodes[node, HEADING])
    if not least < chord < least + 1.5 * stride or abs(half) > 1 or (speed == 0 and not stops):
        return
    distance = chord * half / math.sin(half) if half != 0 else chord
    if stops:
        unhurried = max(
            math.sqrt(6 * distance / search.speeding_up), 1.5 * distance / search.cruise
        )
        ticks = math.ceil(min(2 * distance / (speed + 1e-9), unhurried) / TICK)
    else:
        ticks = math.ceil(distance / speed / TICK)
        distance = speed * ticks * TICK
    best, best_turn, short = -1, np.inf, min(ticks / STRIDE, 1.0)
    for move in range(len(machine.kind)):
        if machine.kind[move] == GAIT and machine.follows[int(nodes[node, MOVE]), move]:
            turn = clamp(2 * half, short * machine.turn[move, 1], short * machine.turn[move, 2])
            if abs(turn - 2 * half) < abs(best_turn - 2 * half):
                best, best_turn = move, turn
    miss = abs(best_turn / 2 - half) * chord
    if miss <= (search.goal_radius if search.aim == STOP else search.guide.size):
        to = 0.0 if stops else speed
        enqueue(
            search, tree, add(search, tree, node, best, LANDING, best_turn, distance, ticks, to)
        )


@routine
def _is_barred(
    search: Search, x: float, y: float, z: float, tick: int, sole: float, top: float, way: int
) -> bool:
    return is_solid(search.terrain, x, y, z, sole, top, way) or meets_box(
        search.traffic, search.terrain, tick, x, y, z, sole, top, way
    )


@routine
def _get_past(search: Search, tree: Tree, node: int, straight: int) -> None:
    """Look straight ahead for a gap or an obstacle, and try the maneuvers that suit it."""
    nodes, machine, terrain = tree.nodes, search.machine, search.terrain
    x, y, z, now = nodes[node, X], nodes[node, Y], nodes[node, Z], int(nodes[node, TIME])
    cos, sin, far = math.cos(nodes[node, HEADING]), math.sin(nodes[node, HEADING]), 0.0
    for move in range(len(machine.kind)):
        far = max(far, machine.profile[move, -1, TRAVEL] + machine.profile[move, 0, AHEAD])
    far, gait = far + 1.5 * search.cruise, max(nodes[node, SPEED], search.cruise) * TICK
    middle_x, middle_y = x + cos * far / 2, y + sin * far / 2
    look_round(search.traffic, middle_x, middle_y, far, now, now + int(far / gait))
    near, past, gap = np.inf, 0.0, 0.0
    while gap < far and not (near < np.inf and gap > past + 2 * terrain.radius):
        gap += 1.5 * terrain.cell
        px, py = x + gap * cos, y + gap * sin
        floor = floor_at(terrain, px, py, z, max(terrain.step, 3 * terrain.slope * terrain.cell))
        if floor >= 0 and near == np.inf:
            z = terrain.floors[floor, 0]
        tick = now + int(gap / gait)
        if floor < 0 or _is_barred(search, px, py, z, tick, 0.0, terrain.headroom, UPRIGHT):
            near, past = min(near, gap), gap
            if floor < 0 and floor_at(terrain, px, py, z, 0.4 * terrain.headroom) >= 0:
                break  # a ledge to jump up to or down from
    if near == np.inf:
        return
    px, py, tick = x + near * cos, y + near * sin, now + int(near / gait)
    is_gap = floor_at(terrain, px, py, z, terrain.step) < 0
    for move in range(len(machine.kind)):
        way, sole, top = machine.kind[move], machine.apex[move, 1], machine.profile[move, 0, TOP]
        if way <= GAIT or _is_barred(search, px, py, z, tick, sole, top, way):
            continue
        if way == JUMP and past < far:
            _jump(
                search, tree, node, move, straight, (near + past) / 2 - 0.75 * terrain.cell, is_gap
            )
        elif way != JUMP and not is_gap:
            _go_low(search, tree, node, move, straight, near)


@routine
def _run_up(search: Search, tree: Tree, node: int, move: int, distance: float, to: float) -> None:
    """A straight move of any length, which puts the next one on its mark at the right speed."""
    speed, stride = tree.nodes[node, SPEED], search.cruise * STRIDE * TICK
    least = abs(to * to - speed * speed) / (2 * search.slowing_down)
    if move >= 0 and least < distance < least + 1.25 * stride and speed + to > 0:
        ticks = round(2 * distance / (speed + to) / TICK)
        if ticks > 3 and tree.nodes[node, PHASE] != RUN_UP:
            enqueue(search, tree, add(search, tree, node, move, RUN_UP, 0.0, distance, ticks, to))


@routine
def _jump(
    search: Search, tree: Tree, node: int, move: int, straight: int, middle: float, is_gap: bool
) -> None:
    machine, speed = search.machine, tree.nodes[node, SPEED]
    entry, warp = machine.speed[move, 0], machine.warp
    apex = machine.midflight[move] if is_gap else machine.apex[move, 0]
    scale = clamp(middle / apex, 1 - warp, 1 + warp)
    in_step = abs(speed - scale * entry) <= JOLT * max(speed, 1.0)
    in_range = abs(middle - scale * apex) < 0.3 * apex
    if in_step and in_range and machine.follows[int(tree.nodes[node, MOVE]), move]:
        distance, to = scale * machine.profile[move, -1, TRAVEL], scale * machine.speed[move, 1]
        ticks = machine.ticks[move, 0]
        enqueue(search, tree, add(search, tree, node, move, PLAIN, 0.0, distance, ticks, to))
    for choice in range(3 if warp > 0 else 1):
        scale = 1 + warp * (choice - 1)
        _run_up(search, tree, node, straight, middle - scale * apex, scale * entry)


@routine
def _go_low(search: Search, tree: Tree, node: int, move: int, straight: int, near: float) -> None:
    machine, speed, terrain = search.machine, tree.nodes[node, SPEED], search.terrain
    low, ticks = machine.speed[move, 0], machine.ticks[move, 1]
    seconds = ticks * TICK
    nose = max(machine.profile[move, 0, AHEAD] - terrain.radius, 0.0) + 2.5 * terrain.cell
    spare = near - nose - (speed + low) / 2 * seconds
    most = min(low + 1.25 * search.slowing_down * max(seconds, 0.25), search.cruise)
    may_follow = machine.follows[int(tree.nodes[node, MOVE]), move]
    if may_follow and speed <= most + 1e-6 and spare < search.cruise * STRIDE * TICK:
        _offer(search, tree, node, move, ENTERING, 0.0, ticks, low)
    _run_up(search, tree, node, straight, near - nose - (most + low) / 2 * seconds, most)
