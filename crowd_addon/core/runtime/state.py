"""Defines all that changes in a run. Each bundle is written by one stage only."""

from dataclasses import field
from typing import Any

import numpy as np

from ..maths.bundle import Bundle
from ..maths.kernel import inlined
from .model import SHIFTS, Boxes, Cohort, Model
from .ticks import TICK_RATE

SEEN_AGENTS = 16
SEEN_WALLS = 12
SEEN_MOVERS = 8
CROWD_REACH = 7.5  # radii within which those ahead count as a crowd
ASLEEP = 8  # calm turns after which a body is left as it is
WAYPOINTS = 16  # a longer route is planned again when these run out

ABSENT, REST, TRAVEL, FOLLOW, CHASE, SETTLE, GONE = range(7)  # modes
ERRAND, ESCORT, PINNED = range(7, 10)  # on a mind's orders: to a point, in a band, and unyielding
DRIVEN = 10  # another controller than steering owns its root; it does not yield either
ARRIVE, UNREACHABLE, STUCK = range(3)  # kinds of incident
OWN_SPEED = -1.0


class Traits(Bundle):
    """Holds each agent's current value of the settings that keyframes may change."""

    speed: np.ndarray
    force_response: np.ndarray
    view_distance: np.ndarray
    view_angle: np.ndarray
    resolve: np.ndarray
    fear: np.ndarray
    tiredness: np.ndarray
    sociability: np.ndarray
    curiosity: np.ndarray
    hunger: np.ndarray


class NeighborTable(Bundle):
    """Lists the agents that each agent could see before the next refresh.

    Written by perception.
    """

    start: np.ndarray  # (agents,)
    count: np.ndarray  # (agents,)
    listed: np.ndarray
    reach: np.ndarray  # (agents,) m
    columns: int  # of the grid of squares from which the lists are made
    rows: int
    square_start: np.ndarray  # (squares + 2,)
    order: np.ndarray  # (agents,) square by square
    places: np.ndarray  # (2, agents) x and y in that order


def new_table(agents: int) -> NeighborTable:
    return NeighborTable(
        start=np.zeros(agents, np.int64),
        count=np.zeros(agents, np.int32),
        listed=np.empty(0, np.int32),
        reach=np.zeros(agents, np.float32),
        columns=0,
        rows=0,
        square_start=np.empty(0, np.int32),
        order=np.zeros(agents, np.int32),
        places=np.empty((2, agents), np.float32),
    )


class Percepts(Bundle, fixed_rows=True):
    """Lists the agents, walls and moving obstacles that each agent sees.

    Written by perception. Lists put the nearest first, so those in touch lead them.
    """

    agents: np.ndarray  # (agents, SEEN_AGENTS)
    agent_count: np.ndarray  # (agents,)
    touch_count: np.ndarray  # (agents,) agents that it may touch before it next looks
    near_count: np.ndarray  # (agents,) agents that may slow it down
    walls: np.ndarray  # (agents, SEEN_WALLS)
    wall_count: np.ndarray  # (agents,)
    close_wall_count: np.ndarray  # (agents,)
    movers: np.ndarray  # (agents, SEEN_MOVERS)
    mover_count: np.ndarray  # (agents,)
    seen_at_rest: np.ndarray  # (agents, movers) it knows that this one has come to rest
    surprised: np.ndarray  # (agents,) it has only just seen that


class Intention(Bundle, fixed_rows=True):
    """Holds where each agent means to go or stay. Written by motivation."""

    mode: np.ndarray  # (agents,)
    present: np.ndarray  # (agents,)
    serial: np.ndarray  # (agents,) rises with each new intention
    goal: np.ndarray  # (agents,) negative without one; equal for those who go the same way
    choices: np.ndarray  # (agents, 2) the goals that a route may lead to, first and end
    shunned: np.ndarray  # (agents,) a bit for each of the first 63 of those that it must not
    speed: np.ndarray  # (agents,) m/s, or OWN_SPEED
    paced: np.ndarray  # (agents,) a rule, a flight or a behavior has set its speed
    beyond: np.ndarray  # (agents,) m that a companion has to go past its target
    flank: np.ndarray  # (agents, 2) m to the right to its group's middle, and from there to an end
    leaning: np.ndarray  # (agents,) radians to the right that it heads, to make room for its group
    target: np.ndarray  # (agents, 3) where to go or to stay, in every mode but TRAVEL
    facing: np.ndarray  # (agents,) radians, at rest
    halting: np.ndarray  # (agents,) it will rest wherever it comes to a stand
    focus: np.ndarray  # (agents,) the goal that it faces at rest, or -1
    until: np.ndarray  # (agents,) s at which a rest ends
    visits: np.ndarray  # (agents,) goals done or skipped
    progress: np.ndarray  # (agents,) m along a path
    spot: np.ndarray  # (agents,) or -1
    skirting: np.ndarray  # (agents,) it is on its way round the crowd to that spot
    escorting: np.ndarray  # (agents,) it has caught up with a moving goal, and stays with it
    checkpoint: np.ndarray  # (agents, 3) x, y and time of its last headway
    nearest: np.ndarray  # (agents,) m; the least that has remained of its route in this queue
    queue_moved: np.ndarray  # (agents,) s at which it, or the queue ahead of it, last moved up
    spot_taken: np.ndarray  # (spots,)
    first_free: np.ndarray  # (spots,) at each list's first index: how many in a row are taken


class Routes(Bundle, fixed_rows=True):
    """Holds the waypoints of each agent's route. Written by behavior."""

    region: np.ndarray  # (agents,) of its surface; only a gate leads to another
    node: np.ndarray  # (agents,) where it is on the surface
    place: np.ndarray  # (agents, 2) the nearest point of that node
    serial: np.ndarray  # (agents,) of the intention that the route serves
    goal: np.ndarray  # (agents,) that it leads to
    points: np.ndarray  # (agents, WAYPOINTS, 3) x, y, and metres from there to the end
    nodes: np.ndarray  # (agents, WAYPOINTS)
    count: np.ndarray  # (agents,) 0 without a route
    next: np.ndarray  # (agents,)
    request: np.ndarray  # (agents,)
    shut: np.ndarray  # (agents,) an obstacle rests across its route, and there is no other
    review: np.ndarray  # (agents, 2) s of the next look for a better route, and s between looks


class Command(Bundle, fixed_rows=True):
    """Holds the velocity that each agent wants. Written by behavior."""

    wanted: np.ndarray  # (agents, 2) m/s
    remaining: np.ndarray  # (agents,) m to go; also the right of way. Negative while driven
    clear_ahead: np.ndarray  # (agents,) m to where the route turns
    swept: np.ndarray  # (agents,) a force moves it
    shuffles: np.ndarray  # (agents,) it is so near its mark that it steps there without turning
    whim: np.ndarray  # (agents, 2) the veer that it tends to, and the part that its pace is up by
    veer: np.ndarray  # (agents,) radians by which its line curves off its route
    room: np.ndarray  # (agents,) more personal space among strangers, in body widths
    pause_end: np.ndarray  # (agents,) s until which it pauses on its way


class Movement(Bundle, fixed_rows=True):
    """Holds each agent's position, velocity and heading. Written by the body."""

    position: np.ndarray  # (agents, 3) on the floor itself
    lift: np.ndarray  # (agents,) m added to z, to ease steps
    grade: np.ndarray  # (agents,) recent rise per metre
    safe: np.ndarray  # (agents, 2) m/s: the wanted velocity after avoidance
    velocity: np.ndarray  # (agents, 2) m/s
    acceleration: np.ndarray  # (agents, 2) m/s²
    urgency: np.ndarray  # (agents,) 0 when it may move calmly, 1 when it must react at once
    stride: np.ndarray  # (agents, 2) m really moved in the last tick
    delay: np.ndarray  # (agents,) 0 at its wanted speed, 1 when held up; smoothed
    heading: np.ndarray  # (agents,) radians, never wrapped
    aim: np.ndarray  # (agents,) the heading that it turns to
    turn_rate: np.ndarray  # (agents,) rad/s
    started: np.ndarray  # (agents,) it has had its first command
    calm: np.ndarray  # (agents,) turns for which neither it nor anyone who sees it has stirred
    jostled: np.ndarray  # (agents,) it is close enough to something to need more than one round
    way_out: np.ndarray  # (agents, 2) the direction out of a moving obstacle that it is in, or zero
    chosen: np.ndarray  # (agents, 3) the next `safe` and `delay`, while others still read these
    trial: np.ndarray  # (agents, 2) the position while contacts are resolved
    corrected: np.ndarray  # (agents, 2) the same after one more round


class Gait(Bundle):
    """Holds each agent's gait phase and clip weights. Written by animation."""

    phase: np.ndarray  # (agents,) cycles
    speed: np.ndarray  # (agents,) m/s, smoothed; negative until it enters
    running: np.ndarray  # (agents,)
    move_weight: np.ndarray  # (agents,)
    run_weight: np.ndarray  # (agents,)


class State(Bundle):
    """Holds all that changes in a run, and the clock."""

    traits: Traits
    table: NeighborTable
    percepts: Percepts
    intention: Intention
    routes: Routes
    command: Command
    movement: Movement
    gait: Gait
    node_cost: np.ndarray  # (all cohorts' nodes,) cost, with obstacles at rest; by behavior
    node_cost_with_jams: np.ndarray  # the same, and raised where people are held up
    movers: Boxes  # now
    owner: np.ndarray  # (agents,) the controller that moves each root
    paused_mode: np.ndarray  # (agents,) that a driven agent takes up again
    time: float  # s
    threads: int
    tick: int = 0
    incidents: list[tuple[int, np.ndarray]] = field(default_factory=list)  # tick, (n, 3)
    searches: dict[tuple[int, int], Any] = field(default_factory=dict)  # by cohort and thread
    minds: Any = None  # `minds.Minds`, in a shot where agents must see or think
    splicers: list[Any] = field(default_factory=list)  # one for each population with varied routes
    one_ways: Any = None  # `one_ways.OneWays`, in a shot with conveyors


def new_state(
    model: Model,
    traits: Traits,
    position: np.ndarray,
    region: np.ndarray,
    heading: np.ndarray,
    phase: np.ndarray,
    threads: int,
) -> State:
    """Return the state at tick 0, with the agents at their start positions."""
    count, spots = len(position), len(model.goals.spot_point)

    def floats(*shape: int, fill: float = 0) -> np.ndarray:
        return np.full((count, *shape), fill, np.float32)

    def ints(*shape: int, fill: int = 0) -> np.ndarray:
        return np.full((count, *shape), fill, np.int32)

    cost = np.concatenate([np.empty(0, "f4"), *(c.navmesh.graph.cost for c in model.cohorts)])
    there = np.isneginf(model.agents.entry_time)
    position, heading = position.astype(np.float32), heading.astype(np.float32)
    state = State(
        traits=traits,
        table=new_table(count),
        percepts=Percepts(
            *(ints(SEEN_AGENTS), ints(), ints(), ints()),
            *(ints(SEEN_WALLS), ints(), ints()),
            *(ints(SEEN_MOVERS), ints()),
            *(np.tile(model.movers.resting[0], (count, 1)), np.zeros(count, bool)),
        ),
        intention=Intention(
            mode=np.where(there, REST, ABSENT).astype(np.int8),
            present=there,
            serial=ints(),
            goal=ints(fill=-1),
            choices=ints(2),
            shunned=np.zeros(count, np.int64),
            speed=floats(fill=OWN_SPEED),
            paced=np.zeros(count, bool),
            beyond=floats(),
            flank=floats(2),
            leaning=floats(),
            target=position.copy(),
            facing=heading.copy(),
            halting=np.zeros(count, bool),
            focus=ints(fill=-1),
            until=floats(fill=-np.inf),
            visits=ints(),
            progress=floats(),
            spot=ints(fill=-1),
            skirting=np.zeros(count, bool),
            escorting=np.zeros(count, bool),
            checkpoint=floats(3),
            nearest=floats(fill=np.inf),
            queue_moved=floats(fill=-np.inf),
            spot_taken=np.zeros(spots, bool),
            first_free=np.zeros(spots, np.int32),
        ),
        routes=Routes(
            region=region,
            node=ints(fill=-1),
            place=floats(2),
            serial=ints(fill=-1),
            goal=ints(fill=-1),
            points=floats(WAYPOINTS, 3),
            nodes=ints(WAYPOINTS),
            count=ints(),
            next=ints(),
            request=np.zeros(count, np.int8),
            shut=np.zeros(count, bool),
            review=floats(2),
        ),
        command=Command(
            wanted=floats(2),
            remaining=floats(fill=np.inf),
            clear_ahead=floats(),
            swept=np.zeros(count, bool),
            shuffles=np.zeros(count, bool),
            whim=floats(2),
            veer=floats(),
            room=floats(),
            pause_end=floats(fill=-np.inf),
        ),
        movement=Movement(
            position=position,
            lift=floats(),
            grade=floats(),
            safe=floats(2),
            velocity=floats(2),
            acceleration=floats(2),
            urgency=floats(),
            stride=floats(2),
            delay=floats(),
            heading=heading,
            aim=heading.copy(),
            turn_rate=floats(),
            started=np.zeros(count, bool),
            calm=np.zeros(count, np.int8),
            jostled=np.zeros(count, bool),
            way_out=floats(2),
            chosen=floats(3),
            trial=position[:, :2].copy(),
            corrected=position[:, :2].copy(),
        ),
        gait=Gait(
            phase=phase.astype(np.float64),
            speed=np.where(there, 0, -1).astype(np.float32),
            running=np.zeros(count, bool),
            move_weight=floats(),
            run_weight=floats(),
        ),
        node_cost=cost,
        node_cost_with_jams=cost.copy(),
        movers=model.movers.at(0),
        owner=np.zeros(count, np.int8),
        paused_mode=np.zeros(count, np.int8),
        time=model.start_time,
        threads=threads,
    )
    _follow_keys(model, state)
    return state


def advance_clock(model: Model, state: State) -> None:
    state.tick += 1
    state.time = model.start_time + state.tick / TICK_RATE
    if len(state.movers.center):
        state.movers = model.movers.at(state.tick)
    _follow_keys(model, state)


def _follow_keys(model: Model, state: State) -> None:
    """Set each keyframed trait to its value at this tick."""
    for trait, rows, factor, values in model.keyed:
        if state.tick == 0 or values[state.tick] != values[state.tick - 1]:
            getattr(state.traits, trait)[rows] = factor * values[state.tick]


def turns(model: Model, state: State) -> list[tuple[np.ndarray, Cohort]]:
    """Return the agents who think on this tick, with their cohort. At tick 0 that is all."""
    if state.tick == 0:
        return [(cohort.members, cohort) for cohort in model.cohorts]
    return [(cohort.shifts[state.tick % SHIFTS], cohort) for cohort in model.cohorts]


@inlined
def is_awake(agent: int, state: State) -> bool:
    """Tell whether an agent is in the shot and has not been calm long enough to be skipped."""
    return state.intention.present[agent] and state.movement.calm[agent] < ASLEEP


@inlined
def wanted_speed(agent: int, state: State) -> float:
    """Return the speed that an agent was ordered to go at, or else its own."""
    ordered = state.intention.speed[agent]
    return float(ordered if ordered >= 0 else state.traits.speed[agent])
