"""Lets two agents agree on a place, line up face to face and do a paired action together."""

import math
from collections.abc import Callable
from functools import partial

from ....actions.kinds import ACTIONS, Pairing
from ....runtime.mind_state import CARRY_ON, HEIGHT
from ....scenario.behaviors import Place, Steps, Task
from ..avatar import Avatar
from ..navmesh_queries import bearing, gap, toward
from ..steps import FIRM, Intent, Step

ROOM = 1.8  # m to the next meeting
PATIENCE = 12.0  # s
LINING_UP = 0.7  # m/s


class Meeting:
    """Holds what two agents have agreed on: the kind of action, and where each stands for it."""

    def __init__(
        self, kind: str, pair: tuple[Avatar, Avatar], middle: Place, height: float
    ) -> None:
        pairing = ACTIONS[kind].pairing
        assert pairing is not None
        self.kind, self.pair, self.middle, self.height = kind, pair, middle, height
        self.pairing: Pairing = pairing
        self.axis = bearing(pair[0].position, pair[1].position)
        self.ready: set[Avatar] = set()
        self.is_off = False

    def facing(self, agent: Avatar) -> float:
        """Return the heading in which one of the two faces the other."""
        return self.axis + (0.0 if agent is self.pair[0] else math.pi)

    def mark(self, agent: Avatar) -> Place:
        """Return where one of the two stands."""
        return toward(self.middle, self.facing(agent), -self.pairing.apart * self.height / 2)


def arrange_meeting(kind: str, agent: Avatar, partner: Avatar) -> Meeting | None:
    """Claim a level, free place between two agents. Return None if there is none."""
    pool, here, there = agent.pool, agent.position, partner.position
    if not agent.terrain.is_clear(here, there):
        return None
    height = HEIGHT * (agent.population.headroom + partner.population.headroom) / 2
    axis = bearing(here, there)
    for part in (0.5, 0.35, 0.65):
        middle = agent.terrain.probe(here, axis, part * gap(here, there))
        ends = [agent.terrain.probe(middle, axis + turn, 0.4 * height) for turn in (0, math.pi)]
        level = abs(ends[0][2] - ends[1][2]) < 0.2 and gap(*ends) > 0.75 * height
        is_free = level and pool.meetings.is_free(middle, ROOM)
        if is_free and not pool.is_crossed(middle, 0.5 * height, PATIENCE):
            meeting = Meeting(kind, (agent, partner), agent.terrain.place(middle, 0.3)[0], height)
            agent.meeting = partner.meeting = meeting
            pool.meetings.take(meeting.middle)
            pool.scheduler.after(2 * PATIENCE, _call_off, meeting)
            return meeting
    return None


def send_to_meeting(meeting: Meeting, name: str, on_contact: Callable[[Avatar], None]) -> None:
    """Give both agents the intention to meet. `on_contact` is called for each as they touch."""
    for one, other in (meeting.pair, meeting.pair[::-1]):
        behavior = partial(_meet, meeting=meeting, partner=other, on_contact=on_contact)
        one.agenda.push(Intent(f"{name} {other.id}", behavior, commitment=FIRM, resumes=False))


def meet_now(kind: str, agent: Avatar, partner: Avatar) -> Steps:
    """Call a partner to a paired action and do the agent's half. Return whether they touched."""
    is_free = _can_meet(agent) and _can_meet(partner) and not partner.is_playing
    meeting = arrange_meeting(kind, agent, partner) if is_free else None
    if meeting is None:
        return False
    touched: list[Avatar] = []
    theirs = partial(_meet, meeting=meeting, partner=agent, on_contact=touched.append)
    partner.agenda.push(Intent(f"{kind} {agent.id}", theirs, commitment=FIRM, resumes=False))
    with agent.committed(FIRM):
        yield from _meet(agent, Task(), meeting, partner, touched.append)
    return agent in touched


def _can_meet(agent: Avatar) -> bool:
    """Tell whether an agent is on its feet, calm, and in no other meeting."""
    agenda, is_engaged = agent.agenda, agent.meeting and not agent.meeting.is_off
    return not (is_engaged or agent.is_driven or agenda.has_left or agenda.is_panicking)


def _call_off(meeting: Meeting) -> None:
    """End a meeting, free its place, and wake both agents."""
    if not meeting.is_off:
        meeting.is_off = True
        meeting.pair[0].pool.meetings.give_back(meeting.middle)
        for agent in meeting.pair:
            agent.agenda.wake(agent.reaction())


def _meet(
    agent: Avatar,
    task: Task,
    meeting: Meeting,
    partner: Avatar,
    on_contact: Callable[[Avatar], None],
) -> Steps:
    """Walk up, line up, wait for the partner, and act."""
    mark, facing, until = meeting.mark(agent), meeting.facing(agent), agent.time + PATIENCE
    agent.plan = ["walk up", "line up", ACTIONS[meeting.kind].verb]
    look = agent.act("look", math.inf, other=partner.id)
    try:
        while gap(agent.position, mark) > 0.75:
            if meeting.is_off or agent.time >= until:
                return
            yield agent.walk_to(mark, within=0.6, seconds=until - agent.time, wakes=True)
        del agent.plan[0]
        if not (yield agent.glide_to(mark, facing, LINING_UP)._replace(seconds=4.0)):
            return
        del agent.plan[0]
        meeting.ready.add(agent)
        partner.agenda.wake(0)
        while partner not in meeting.ready:
            if meeting.is_off or agent.time >= until:
                return
            yield Step("wait", CARRY_ON, seconds=until - agent.time, wakes=True)
        if not meeting.is_off:
            yield from _act_together(agent, partner, meeting, on_contact)
    finally:
        look.end = min(look.end, agent.time)
        _call_off(meeting)


def _act_together(
    agent: Avatar, partner: Avatar, meeting: Meeting, on_contact: Callable[[Avatar], None]
) -> Steps:
    """Play the agent's half of a paired action, which nothing may interrupt."""
    (x, y, z), action, pairing = meeting.middle, ACTIONS[meeting.kind], meeting.pairing
    point, touches = (x, y, z + pairing.contact * meeting.height), action.ways[0] + 0.1
    with agent.agenda.unbroken():
        agent.act(meeting.kind, pairing.seconds, other=partner.id, point=point)
        yield Step("reach out", CARRY_ON, seconds=touches)
        if agent is meeting.pair[0]:
            agent.report(meeting.kind, partner)
        on_contact(agent)
        yield Step(action.verb, CARRY_ON, seconds=pairing.seconds - touches)
