"""Lets agents run from danger, and alarm those who see or hear them."""

import math

from ....runtime.mind_state import FEAR
from ....scenario.behaviors import OTHER, Place, Steps, Task
from ...motivation.drives import PANIC
from ..avatar import Avatar
from ..navmesh_queries import bearing, gap, toward
from ..object_plans import Plan
from ..steps import Intent
from ..task_planner import Operator
from .company import keep_rank
from .goals import believed_open, center, leave, reached_goal, visit
from .using import perform

CALM = 0.5  # of the resolve, at which fear has passed
SAFE = 25.0, 40.0  # m from the danger at which people stop and look back
DASH = 14.0  # m of one leg
WAYS = 12
BERTH = 5.0  # m that the way to an exit must keep from the danger


def flee(agent: Avatar, task: Task) -> Steps:
    """Run to one of the agent's exits that does not lie past the danger, or else just away."""
    pool, index = agent.pool, agent.index
    agent.report("flee")
    resolve = float(pool.state.traits.resolve[index])
    calm = max(CALM * resolve, 0.1)
    safe, speed = agent.between(*SAFE), agent.run_speed
    try:
        while agent.level("fear") > calm or _is_led(agent):
            danger = _danger(agent, task)
            if agent.level("fear") > calm:
                _alarm_family(agent, task)
            pool.senses.alarmed[index] = True
            if _is_led(agent):
                pool.senses.alarmed[index] = pool.senses.alarmed[agent.band[0].index]
                yield from keep_rank(agent, 1.0)
                continue
            if exits := _exits(agent, danger):
                agent.plan = [f"run to {pool.goals[exits[0]].name}"]
                if gates := _gates_to(agent, exits[0]):
                    yield from _run_through(agent, gates[0], center(agent, exits[0]))
                elif (yield from _escape(agent, exits, speed)):
                    yield from leave(agent)
                continue
            here, refuge = agent.position, _refuge(agent, danger)
            if refuge and gap(here, danger) < safe:
                agent.plan = ["run away"]
                within = min(5.0, 0.4 * gap(here, refuge))
                yield agent.walk_to(refuge, within=within, speed=speed, seconds=2.5)
            else:
                agent.plan, pool.senses.alarmed[index] = ["keep away"], False
                agent.look_at(danger, 1.5)
                yield agent.wait(agent.between(0.8, 1.4), facing=danger)
    finally:
        pool.senses.alarmed[index] = False
        pool.drives.menace[index] = -1
        pool.drives.level[index, FEAR] = min(agent.level("fear"), CALM * resolve)


def _is_led(agent: Avatar) -> bool:
    """Tell whether the agent flees with the leader of its family. A gate is passed one by one."""
    leader = agent.leader if agent.family else None
    return leader is not None and leader.agenda.is_panicking and leader.region == agent.region


def _alarm_family(agent: Avatar, task: Task) -> None:
    """Make the rest of the agent's family flee from the same danger."""
    drives = agent.pool.drives
    for member in agent.family:
        is_exempt = member.agenda.has_left or agent.pool.states.is_feared(member.index)
        if member.present and not (is_exempt or member.agenda.is_panicking):
            for values in (drives.danger, drives.menace):
                values[member.index] = values[agent.index]
            member.set_level("fear", agent.level("fear"))
            member.agenda.push(Intent("flee", flee, task, commitment=PANIC, resumes=False))


def _escape(agent: Avatar, exits: list[int], speed: float) -> Steps:
    """Run to the quickest of these exits. Return whether the agent got to an open one."""
    step = visit(agent, exits, speed)
    while (outcome := (yield step)) is None:
        if exits != believed_open(agent, exits):
            return False
    if not outcome:
        yield agent.wait(1.0)
    return outcome and reached_goal(agent) >= 0


def _run_through(agent: Avatar, gate: Operator, onward: Place) -> Steps:
    """Pass a gate at running speed."""
    usual, agent.speed = agent.speed, agent.run_speed
    try:
        yield from perform(agent, gate, onward)
    finally:
        if agent.speed == agent.run_speed:  # or a rule has set another meanwhile
            agent.speed = usual


def _gates_to(agent: Avatar, goal: int) -> Plan | None:
    """Return the gates on the way to a goal, or None if it takes more, such as a ticket."""
    means = agent.pool.means
    plan = means.plan(agent, means.aim_at_goal(goal))
    return None if any(each.leads_to == each.region for each in plan or ()) else plan


def _danger(agent: Avatar, task: Task) -> Place:
    """Return where the agent believes the danger to be, or else a place behind it."""
    pool = agent.pool
    believed = pool.drives.danger[agent.index]
    place = agent.recall(task.target) if task.target else None
    if task.target == OTHER:
        topic = pool.senses.topic[pool.row_of(task.other)]
        pool.drives.menace[agent.index] = -1 if topic == pool.senses.topic[agent.index] else topic
    elif task.target:
        pool.drives.menace[agent.index] = pool.topics.get(("population", task.target), -1)
    if place:
        believed[:] = [value - origin for value, origin in zip(place, pool.origin, strict=True)]
    elif math.isnan(believed[0]):
        return toward(agent.position, agent.heading + math.pi, 2 * BERTH)
    return pool.to_world(believed)


def _exits(agent: Avatar, danger: Place) -> list[int]:
    """Return the agent's open exit goals whose way does not pass near the danger."""
    pool, here = agent.pool, agent.position
    berth = min(BERTH, 0.7 * gap(here, danger))
    if math.isnan(pool.drives.danger[agent.index, 0]):
        berth = -1.0
    for intent in reversed(agent.agenda.intents):
        plans = {
            goal: plan
            for goal in believed_open(agent, intent.itinerary.goals if intent.itinerary else [])
            if pool.goals[goal].then == "leave"
            and not pool.goals[goal].object
            and (pool.goals[goal].start or -math.inf) <= agent.time
            and (plan := _gates_to(agent, goal)) is not None
            and any(
                _passes_at(here, end, danger) > berth for end in _first_stops(agent, goal, plan)
            )
        }
        if plans:
            shortest = min(plans.values(), key=len)
            return [goal for goal, plan in plans.items() if plan == shortest]
    return []


def _first_stops(agent: Avatar, goal: int, gates: Plan) -> list[Place]:
    """Return where the way to a goal first leads: the first gates, or else the goal."""
    if not gates:
        return [center(agent, goal)]
    return [each.middle for each in agent.pool.means.stations(agent, gates[0])]


def _passes_at(start: Place, end: Place, point: Place) -> float:
    """Return how near the line from `start` to `end` comes to a point."""
    angle = bearing(start, end)
    along = gap(start, point) * math.cos(bearing(start, point) - angle)
    return gap(toward(start, angle, min(max(along, 0.0), gap(start, end))), point)


def _refuge(agent: Avatar, danger: Place) -> Place | None:
    """Return the end of the best straight dash away from the danger, or None."""
    here, best, most = agent.position, None, 1.5  # m of gain that are worth a run
    away = bearing(danger, here) + agent.between(-0.25, 0.25)
    for way in range(WAYS):
        turn = (way + 1) // 2 * (1 if way % 2 else -1) * math.tau / (WAYS + 4)
        end = agent.terrain.probe(here, away + turn, DASH)
        gain = gap(end, danger) + _passes_at(here, end, danger) - 2 * gap(here, danger)
        if gain > most:
            best, most = end, gain
        if gain > 0.9 * DASH:
            break
    return best
