"""Lets agents pass the time at a table, a shop window, a rail or a stop."""

import math
from collections.abc import Callable

from ....runtime.mind_state import CARRY_ON
from ....scenario.behaviors import Place, Steps
from ....scenario.tables import Cover
from ..avatar import Avatar
from ..fixtures import Station
from ..navmesh_queries import gap, toward
from ..steps import Step

SHUFFLE = 0.6  # m/s
GLANCE = 1.8, 4.5  # s
TURN = 4.0  # s that one speaks
BESIDE = 1.3  # m within which companions talk
RAIL = 0.6, 1.35  # m of height on which hands rest


def look_in(agent: Avatar, station: Station, place: int, seconds: float) -> Steps:
    """Stand before a window, and look at one thing in it after another."""

    def thing() -> Place:
        x, y, z = toward(agent.position, station.outward + math.pi + agent.between(-0.6, 0.6), 1.5)
        return x, y, z + agent.between(0.8, 1.6)

    yield from _line_up(agent, station, place, station.outward + math.pi + agent.between(-0.3, 0.3))
    yield from _look_about(agent, seconds, thing, may_gesture=True)


def lean(agent: Avatar, station: Station, place: int, seconds: float) -> Steps:
    """Rest both hands on a rail, and look at what lies beyond it."""
    spec, facing = station.fixture.spec, station.outward + math.pi

    def view() -> Place:
        x, y, z = toward(agent.position, facing + agent.between(-0.8, 0.8), 10.0)
        return x, y, z + agent.between(-1.5, 1.5)

    yield from _line_up(agent, station, place, facing)
    x, y, z = station.fixture.base(0)
    near = (agent.position[0] - x) * math.cos(facing) + (agent.position[1] - y) * math.sin(facing)
    x, y, _ = toward(agent.position, facing, -near - max(spec.size[1] / 2 - 0.05, 0))
    if RAIL[0] <= spec.size[2] <= RAIL[1]:
        agent.act("lean", seconds, point=(x, y, z + spec.size[2]))
    yield from _look_about(agent, seconds, view, may_gesture=False)


def wait_at_stop(agent: Avatar, station: Station, place: int, seconds: float) -> Steps:
    """Stand with the back to a stop, and look up and down the street."""

    def street() -> Place:
        x, y, z = toward(agent.position, station.outward + agent.between(-1.1, 1.1), 20.0)
        return x, y, z + 1.5

    yield from _line_up(agent, station, place, station.outward + agent.between(-0.5, 0.5))
    yield from _look_about(agent, seconds, street, may_gesture=True)


def _line_up(agent: Avatar, station: Station, place: int, facing: float) -> Steps:
    yield agent.glide_to(station.places[place], facing, SHUFFLE)._replace(seconds=3.0)
    agent.report("use", subject=station.fixture.name)


def _look_about(
    agent: Avatar, seconds: float, sight: Callable[[], Place], may_gesture: bool
) -> Steps:
    """Look at one sight after another, and now and then speak to a companion."""
    until = agent.time + seconds
    while (left := until - agent.time) > 0:
        spell = min(agent.between(*GLANCE), left)
        beside = [
            x for x in agent.band if x is not agent and gap(x.position, agent.position) < BESIDE
        ]
        if beside and spell > GLANCE[0] and agent.random() < 0.3:
            agent.act("look", spell, other=beside[0].id)
            beside[0].act("look", 0.7 * spell, other=agent.id)
            if may_gesture:
                agent.act("gesture", spell, clip="talk")
        elif not any(each.kind == "look" and each.end > agent.time + 0.5 for each in agent.acts):
            agent.look_at(sight(), spell)
        yield Step("look about", CARRY_ON, seconds=spell)


def pass_time_at_table(agent: Avatar, cover: Cover, left: float) -> float:
    """Let a seated agent talk, listen, eat or read, and return in how many seconds to ask again.

    Those at one table speak in turns. A listener goes on eating through some of them.
    """
    seated, now = agent.pool.at_table, agent.time
    seated[agent] = cover.table.name
    company = [each for each, table in seated.items() if table == cover.table.name]
    turn, into = divmod(now + 0.01, TURN)
    spell, speaker = min(TURN - into, left), company[int(turn) % len(company)]
    own = [x for x in agent.acts if x.kind == "gesture" and x.clip == cover.clip and x.end >= now]
    if len(company) > 1 and speaker is agent and spell > GLANCE[0]:
        others = [each for each in company if each is not agent]
        agent.act("gesture", spell, clip="talk")
        agent.act("look", spell, other=others[int(agent.random() * len(others))].id)
    elif len(company) > 1 and (cover.clip == "read" or agent.random() < 0.5):
        if speaker is not agent:
            agent.act("look", spell, other=speaker.id)
    elif own:
        for act in (each for each in agent.acts if each.start == own[0].start):
            act.end = now + spell + 0.1
    else:
        agent.act("gesture", spell + 0.1, clip=cover.clip)
        if cover.clip == "read":
            agent.look_at(cover.point.tolist(), spell + 0.1)
    return spell


def leave_table(agent: Avatar) -> None:
    """End what an agent does at a table, if it sits at one."""
    if agent.pool.at_table.pop(agent, None):
        for act in (each for each in agent.acts if each.kind in ("gesture", "look")):
            act.end = min(act.end, agent.time + 0.3)
