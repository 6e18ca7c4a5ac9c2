"""Going after what moves, and running from it."""

import numpy as np
import pytest
from core.minds import at, events
from core.shots import floor, people, run, walker

from crowd_addon import api

FIELD = [floor(-60, -30, 60, 30)]


def fled(recording):
    return {event.agents[0] for event in events(recording, "flee")}


def test_those_who_are_fled_from_do_not_catch_the_alarm_even_at_second_hand():
    flight = api.Rule(when="time", time=1, behavior="flee", target="guards")
    all_round = api.Mind(view_angle=2 * np.pi)
    thief = walker((0, 0), name="thief", rules=[flight], mind=all_round)
    bystanders = people([(-4, 2), (-5, -2)], name="bystanders")
    recording = run(FIELD, [thief, bystanders, walker((-7, 0), name="guards")], 8)
    assert fled(recording) == set(recording.agent_id[:3].tolist())


@pytest.mark.parametrize("target", ["guards", ""])
def test_a_pursuer_is_not_frightened_by_the_flight_of_its_quarry(target):
    flight = api.Rule(when="time", time=2, behavior="flee", target=target)
    chase = api.Rule(when="see", subject="thief", behavior="pursue")
    east = api.Goal(position=(50, 0, 0))
    thief = walker((-30, 0), east, name="thief", rules=[flight], mind=api.Mind(run_speed=2.5))
    guard = walker((-42, 0), east, name="guards", rules=[chase], mind=api.Mind(run_speed=4.5))
    recording = run(FIELD, [thief, guard], 12)
    (catch, *_) = events(recording, "catch")
    assert [each.agents for each in events(recording, "flee") if each.time < catch.time] == [[0]]
