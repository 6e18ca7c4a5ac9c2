"""Defines the behaviors that an agent does alone, such as waiting, wandering and following."""

import math
from collections.abc import Callable
from functools import wraps

import numpy as np

from ....runtime.mind_state import ALARM, TRAIL
from ....scenario.behaviors import Place, Steps, Task
from ....scenario.facts import condition_of
from ....world.scatter import running_area
from ..avatar import Avatar
from ..navmesh_queries import bearing, covers, gap, toward
from ..steps import Step
from ..task_planner import Aim
from .using import get_ready

ROAMING = 15.0  # m from where it began, without an area
LEG = 3.0, 7.0  # m
STROLL = 0.8  # of its speed
PAUSES = 0.3  # of a wanderer's legs end in one
FOLLOWING, CAUGHT = 1.6, 0.25  # m between bodies
USUAL_CLIP = 3.0  # s
RETHINK = 1.0  # s for which it heads for where a moving target was


def wait(agent: Avatar, task: Task) -> Steps:
    """Stand, facing the target if there is one."""
    yield agent.wait(math.inf, facing=agent.recall(task.target) if task.target else None)


def play(agent: Avatar, task: Task) -> Steps:
    """Stop, and play the task's clip on the whole body."""
    yield agent.wait(0.4, facing=agent.recall(task.target) if task.target else None)
    motion, usual = agent.pool.root_motion_of(agent.index, task.clip), USUAL_CLIP
    if motion:  # once through, so that a roll is neither cut short nor repeated
        usual = max(motion.seconds, USUAL_CLIP * motion.ends_lying)
    yield agent.play(task.clip, task.duration or usual)


def look_at(agent: Avatar, task: Task) -> Steps:
    """Stand, and keep facing the target."""
    looked_at = None
    while True:
        place, other = agent.recall(task.target), agent.knowledge.whom(task.target)
        if place and other != looked_at:
            looked_at = other
            if other < 0:
                agent.act("look", math.inf, subject=task.target)
            else:
                agent.act("look", math.inf, other=int(agent.pool.model.agents.id[other]))
        askew = place and math.cos(bearing(agent.position, place) - agent.heading) < 0.85
        yield agent.wait(0.7, facing=place if askew else None)


def go_to(agent: Avatar, task: Task) -> Steps:
    """Walk up to the target."""
    fixture = agent.pool.fixtures.get(task.target)
    reach = 0.8 + (fixture.reach if fixture else 0.0)
    stays = fixture is not None and fixture.spec.track is None
    while True:
        place = yield from _find(agent, task)
        beside = toward(place, bearing(place, agent.position), reach)
        spot, region = agent.terrain.place(beside, reach + 2.0)
        aim = Aim(condition_of(()), frozenset([region]))
        if not (yield from get_ready(agent, aim, f"'{task.target}'", spot)):
            return
        agent.plan = [f"go to {task.target}"]
        there = yield agent.walk_to(spot, within=0.5, seconds=math.inf if stays else RETHINK)
        if stays or (there and gap(place, agent.recall(task.target) or place) < 1.0):
            return


def _find(agent: Avatar, task: Task) -> Steps:
    """Let the agent roam until it knows where the target is, and return that place."""
    while (place := agent.recall(task.target)) is None:
        agent.plan = [f"look for {task.target}"]
        yield from roam(agent, task.area, agent.position)
    return place


def once_found(behavior: Callable[[Avatar, Task], Steps]) -> Callable[[Avatar, Task], Steps]:
    """Wrap a behavior so that the agent first searches for a target that it was not told of."""

    @wraps(behavior)
    def search_first(agent: Avatar, task: Task) -> Steps:
        fixture = agent.pool.fixtures.get(task.target)
        if fixture and not fixture.spec.known:
            yield from _find(agent, task)
        yield from behavior(agent, task)

    return search_first


def wander(agent: Avatar, task: Task) -> Steps:
    """Stroll on a target that is an area, in the rule's area, or round the target or the start."""
    center = agent.recall(task.target) if task.target else None
    area, spawn = task.area, agent.population.area
    if (fixture := agent.pool.fixtures.get(task.target)) and fixture.area is not None:
        area = fixture.area
    if area is None and center is None and spawn and not agent.population.emitter:
        area = spawn.triangles
    center = center or agent.position
    agent.plan = ["stroll"]
    while True:
        yield from roam(agent, area, center, idly=True)


def roam(agent: Avatar, area: np.ndarray | None, center: Place, idly: bool = False) -> Steps:
    """Walk one leg of a search, or a shorter one of a stroll. News ends it."""
    here = agent.position
    best = (idly and _near_stop(agent, area, center)) or _far_stop(agent, area, center)
    # From a seat no way is in sight, and the order to walk is what gets the agent up.
    if gap(here, best) < 1.0 and not agent.is_driven:
        yield agent.wait(agent.between(0.5, 2.0), wakes=True)
        return
    pauses = agent.random() < PAUSES
    own = float(agent.pool.state.traits.speed[agent.index])
    speed = STROLL * own if agent.speed < 0 else agent.speed
    within = 0.4 if pauses else min(1.5, 0.5 * gap(here, best))
    if (yield agent.walk_to(best, within=within, speed=speed, wakes=True)) and pauses:
        yield agent.wait(agent.between(1.5, 5.0), wakes=True)


def _near_stop(agent: Avatar, area: np.ndarray | None, center: Place) -> Place | None:
    """Return a stop nearby, as legs to anywhere in the area would all crowd its middle."""
    here = agent.position
    for turn in (0.25, 0.6, 1.0, 1.0):
        angle, leg = agent.heading + turn * agent.between(-math.pi, math.pi), agent.between(*LEG)
        x, y, _ = end = agent.terrain.probe(here, angle, leg)
        inside = gap(end, center) < ROAMING if area is None else covers(area, x, y)
        if inside and gap(here, end) > 0.9 * leg:
            return end
    return None


def _far_stop(agent: Avatar, area: np.ndarray | None, center: Place) -> Place:
    """Return a far place to roam to: the best of three random ones, favoring those ahead."""
    here, ends = agent.position, []
    for _ in range(3):
        point = _random_point(agent, area, center)
        angle = bearing(here, point)
        end = agent.terrain.probe(here, angle, min(gap(here, point), 20.0))
        ends.append((min(gap(here, end), 8.0) * (1.5 + math.cos(angle - agent.heading)), end))
    return max(ends)[1]


def _random_point(agent: Avatar, area: np.ndarray | None, center: Place) -> Place:
    """Return a random point in an area, or else within ROAMING of a center."""
    if area is None:
        return toward(center, agent.between(0, math.tau), ROAMING * math.sqrt(agent.random()))
    if id(area) not in agent.pool.areas:
        agent.pool.areas[id(area)] = area, running_area(area)
    sizes = agent.pool.areas[id(area)][1]
    a, b, c = area[min(sizes.searchsorted(agent.random() * sizes[-1]), len(area) - 1)].tolist()
    u, v = agent.random(), agent.random()
    u, v = (1 - u, 1 - v) if u + v > 1 else (u, v)
    x, y, z = (a[k] + u * (b[k] - a[k]) + v * (c[k] - a[k]) for k in range(3))
    return x, y, z


def follow(agent: Avatar, task: Task) -> Steps:
    """Keep a few steps behind the target."""
    within = 2 * agent.radius + FOLLOWING * agent.between(0.8, 1.6)
    while True:
        yield from _trail(agent, task, Step("follow", TRAIL, within=within))


def pursue(agent: Avatar, task: Task) -> Steps:
    """Run after the target until it is within reach."""
    step = Step("pursue", TRAIL, within=2 * agent.radius + CAUGHT + 0.3, speed=agent.chase_speed)
    concerns = agent.pool.minds.concerns[agent.index]
    heeds, concerns[ALARM] = concerns[ALARM], False  # or its quarry's flight would frighten it
    try:
        while not (yield from _trail(agent, task, step)):
            pass
    finally:
        concerns[ALARM] = heeds
    agent.report("catch", subject=task.target)


def _trail(agent: Avatar, task: Task, step: Step) -> Steps:
    """Go to where the target was last seen. If it is not there, look about for it."""
    pool = agent.pool
    topic = pool.topics[agent.knowledge.topic_named(task.target)]
    agent.plan = [f"{step.name} {task.target}"]
    if (yield step._replace(subject=(topic, step.name == "pursue", 0))):
        return True
    lost, agent.plan = agent.time, [f"look for {task.target}"]
    while pool.senses.memory.time[agent.index, topic] < lost - 0.5:
        yield from roam(agent, None, agent.position)
    return False


def fall(agent: Avatar, task: Task) -> Steps:
    """Make the agent collapse as a ragdoll, or be thrown from its mount.

    It ends the intention that asked, which would otherwise start afresh and fall again.
    """
    rides = any(each.mount for each in agent.population.characters)
    if agent.population.ragdoll is None and not rides:
        raise ValueError(f"population '{agent.population.name}' has no ragdoll to fall with")
    agent.pool.collapses.append((agent.index, task))
    if agent.agenda.running:
        agent.agenda.drop(agent.agenda.running)
    yield agent.wait(0)
