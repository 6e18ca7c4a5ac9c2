"""Going after what moves, and running from it."""

import numpy as np
import pytest
from core.minds import at, events
from core.shots import block, exit_at, floor, people, rows, run, walker

from crowd_addon import api

FIELD = [floor(-60, -30, 60, 30)]


def fled(recording):
    return {event.agents[0] for event in events(recording, "flee")}


def test_those_who_are_fled_from_do_not_catch_the_alarm_even_at_second_hand():
    flight = api.Rule(when="time", time=1, behavior="flee", target="guards")
    all_round = api.Mind(view_angle=2 * np.pi)
    thief = walker((0, 0), name="thief", rules=[flight], mind=all_round)
    bystanders = people([(-2, 1), (-4, -1)], name="bystanders")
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


@pytest.mark.parametrize("target", ["cart", "guide"])
def test_going_to_a_target_that_moves_ends_where_it_has_got_to(target):
    track = api.Track(times=np.array([0.0, 8]), positions=np.array([[12.0, 0, 0], [12, 10, 0]]))
    cart = api.SmartObject(name="cart", kind="landmark", track=track)
    guide = walker((14, 0), api.Goal(position=(14, 10, 0)), name="guide")
    rule = api.Rule(behavior="go_to", target=target)
    tourist = walker((0, 0), rules=[rule], mind=api.Mind(view_angle=2 * np.pi))
    recording = run(FIELD, [tourist, guide], 20, objects=[cart])
    end = (12, 10, 0) if target == "cart" else at(recording, 20)[1]
    assert np.linalg.norm(at(recording, 20)[0] - end) < 2


@pytest.mark.parametrize("facts", [["ticket"], []])
def test_those_who_flee_escape_through_a_gate_if_it_opens_to_them(facts):
    objects = [
        api.SmartObject(
            name="Gate",
            kind="gate",
            position=(5, 0, 0),
            heading=0,
            size=(10, 0.3, 1),
            needs=["ticket"],
        ),
        api.SmartObject(name="Machine", position=(0, 4.5, 0), gives=["ticket"]),
        api.SmartObject(name="Fire", kind="threat", position=(-8, 0, 0), loudness=50),
    ]
    out = api.Goal(position=(14, 0, 0), then="leave")
    crowd = people([(-4, y) for y in range(-2, 3)], out, mind=api.Mind(facts=facts))
    recording = run([floor(-10, -5, 15, 5)], [crowd], 12, objects=objects)
    assert len(fled(recording)) == 5
    assert recording.active[-1].tolist() == [not facts] * 5
    assert not events(recording, "use")


def test_those_who_flee_press_round_a_gate_and_do_not_line_up_toward_the_danger():
    objects = [
        api.SmartObject(name="Gate", kind="gate", position=(5, 0, 0), heading=0, size=(2, 0.3, 1)),
        api.SmartObject(name="Fire", kind="threat", position=(-9, 0, 0), loudness=50),
    ]
    walls = [block(4.85, -6, 5.15, -1), block(4.85, 1, 5.15, 6)]
    crowd = people(rows(-3, -3, 4, 6, 1.0), exit_at(14, 0))
    recording = run([floor(-10, -6, 15, 6)], [crowd], 50, walls, objects=objects)
    assert recording.position[24 * 6 :, :, 0].min() > -1
    assert not recording.active[-1].any()


def test_a_flight_ends_however_weak_the_resolve():
    bang = api.SmartObject(kind="threat", position=(3, 0, 0), end=1, loudness=10)
    recording = run(FIELD, [walker((0, 0), mind=api.Mind(resolve=0))], 60, objects=[bang])
    assert len(events(recording, "flee")) == 1
