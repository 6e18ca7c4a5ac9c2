"""Smart objects: plans, queues, gates, seats and things that close."""

from math import pi

import numpy as np
import pytest
from core.minds import acts, at, events, messages
from core.shots import assert_sound, block, exit_at, exit_in, floor, people, run, speeds, walker

from crowd_addon import api

HALL = [floor(0, 0, 30, 20)]
FENCE = [block(19.8, 0, 20.2, 9.1, 1.1), block(19.8, 10.9, 20.2, 20, 1.1)]


def gate(**settings):
    settings = {"needs": ["ticket"], "position": (20, 10, 0), "name": "Gate"} | settings
    return api.SmartObject(kind="gate", heading=pi, size=(1.8, 1, 1), **settings)


def machine(name="Machine", x=8, **settings):
    settings = {"gives": ["ticket"], "duration": 2} | settings
    return api.SmartObject(name=name, position=(x, 19.5, 0), **settings)


def travelers(count=16, **settings):
    way_out = exit_in(29, 0, 30, 20, name="Train")
    return api.Population(count=count, area=floor(1, 1, 8, 9), goals=[way_out], **settings)


def times(recording, kind, subject=None):
    return {event.agents[0]: event.time for event in events(recording, kind, subject)}


def test_nobody_passes_the_gate_without_a_ticket():
    holders = api.Rule(then="fact", fact="Ticket", probability=0.3)
    objects = [gate(), machine(), machine("Other", 12)]
    recording = run(HALL, [travelers(30, rules=[holders])], 100, FENCE, objects=objects)
    bought, passed = times(recording, "use"), times(recording, "pass")
    assert len(passed) == len(events(recording, "arrive")) == 30
    assert 15 < len(bought) < 27
    assert all(bought[agent] < passed[agent] for agent in bought)
    beyond = (recording.position[:, :, 0] > 20).argmax(axis=0) / 24
    assert all(passed[agent] < beyond[agent] < passed[agent] + 2 for agent in range(30))
    assert min(len(times(recording, "use", name)) for name in ("Machine", "Other")) > 5
    assert not recording.report.warnings
    assert_sound(recording)


def test_a_missing_condition_is_named_and_the_gate_holds():
    recording = run(HALL, [travelers()], 20, FENCE, objects=[gate(), machine(needs=["coin"])])
    (message,) = messages(recording, "unreachable")
    assert "'Train'" in message
    assert "it takes 'coin'" in message
    assert recording.position[:, :, 0].max() < 19.5


def test_a_crowd_that_presses_on_a_gate_does_not_get_through():
    wind = api.Force(
        kind="wind", times=[0], positions=[(0, 0, 0)], directions=[(1, 0, 0)], strengths=[2]
    )
    crowd = [api.Population(count=40, area=floor(12, 7, 18, 13))]
    recording = run(HALL, crowd, 15, FENCE, objects=[gate()], forces=[wind])
    assert 19 < recording.position[:, :, 0].max() < 19.8


def test_a_plan_of_several_steps_is_carried_out_in_order():
    bank = api.SmartObject(name="Bank", position=(15, 0.5, 0), heading=pi / 2, gives=["coin"])
    objects = [gate(takes=["ticket"]), machine(needs=["coin"], takes=["coin"]), bank]
    scenario = api.Scenario(
        ground=HALL, obstacles=FENCE, objects=objects, populations=[travelers(1)], duration=60
    )
    happened = [(event.kind, event.subject) for event in api.simulate(scenario).report.events]
    assert happened == [("use", "Bank"), ("use", "Machine"), ("pass", "Gate"), ("arrive", "")]
    moments = api.inspect(scenario, [0])[0].moments
    assert moments[0].plan == ["get coin", "get ticket", "pass a gate", "go to Train"]
    held = [moment.facts for moment in moments]
    assert [a for a, b in zip(held, [None, *held], strict=False) if a != b] == [
        [],
        ["coin"],
        ["ticket"],
        [],
    ]


def test_a_goal_may_need_a_fact_or_the_lack_of_one():
    bin_ = machine("Bin", gives=[], takes=["bottle"])
    door = exit_at(25, 5, needs=["not bottle"])
    crowd = [walker((2, 5), door, mind=api.Mind(facts=["bottle"])), walker((2, 3), door)]
    recording = run(HALL, crowd, 40, objects=[bin_])
    assert list(times(recording, "use")) == [0]
    assert len(events(recording, "arrive")) == 2


def test_a_queue_is_a_line_served_in_order_within_its_capacity():
    counter = machine(x=15, duration=4, capacity=2, size=(1.6, 0.6, 1.2))
    crowd = api.Population(
        count=16, area=floor(5, 2, 25, 9), goals=[api.Goal(object="Machine"), exit_at(29, 19)]
    )
    recording = run(HALL, [crowd], 80, objects=[counter])
    joined, served = times(recording, "queue"), times(recording, "use")
    assert len(served) == 16
    assert len(joined) >= 12
    order = [served[agent] for agent in joined]
    assert (np.diff(order) > -2.5).all()  # two places, so one may finish just before the other
    done = np.sort(list(served.values()))
    assert (done[2:] - done[:-2]).min() > 3
    moment = max(joined.values()) + 4
    line = at(recording, moment)[[a for a in joined if served[a] > moment + 7]]
    assert len(line) >= 6
    assert np.abs(line[:, 0] - line[:, 0].mean()).max() < 0.5
    assert np.diff(np.sort(line[:, 1])).max() < 1.5
    assert_sound(recording)


def test_a_long_queue_bends_along_the_wall():
    crowd = api.Population(count=25, area=floor(1, 14, 29, 18), goals=[api.Goal(object="Machine")])
    recording = run([floor(0, 14, 30, 20)], [crowd], 30, objects=[machine(x=15, start=100)])
    assert len(events(recording, "queue")) == 25
    assert not events(recording, "use")
    assert np.ptp(at(recording, 30)[:, 0]) > 8
    assert speeds(recording)[-24:].max() < 0.3
    assert_sound(recording)


def test_a_gate_is_passed_both_ways_unless_it_is_one_way():
    crowd = [travelers(8), people([(25, y) for y in range(6, 14)], exit_at(1, 10))]
    both = run(HALL, crowd, 70, FENCE, objects=[gate(needs=[])])
    assert len(events(both, "pass")) == len(events(both, "arrive")) == 16
    assert_sound(both)
    one = run(HALL, crowd, 50, FENCE, objects=[gate(needs=[], one_way=True)])
    assert set(times(one, "pass")) == set(range(8))
    assert "no ground or open gate" in messages(one, "unreachable")[0]


def test_a_gate_that_can_be_walked_round_is_warned_of():
    assert "'Gate'" in messages(run(HALL, [travelers(1)], 1, objects=[gate()]), "gate")[0]


def test_an_object_that_is_not_known_is_searched_for():
    screen = [*FENCE, block(0, 12, 12, 12.3, 3)]
    objects = [gate(), machine(x=4, known=False)]
    scenario = api.Scenario(
        ground=HALL, obstacles=screen, objects=objects, populations=[travelers(6)], duration=150
    )
    found = 0
    for trace in api.inspect(scenario, range(6)):
        planned = [m.time for m in trace.moments if "get ticket" in m.plan]
        seen = [m.time for m in trace.moments if any("Machine" in text for text in m.memories)]
        assert trace.moments[0].plan == ["look for a way"]
        assert bool(planned) == bool(seen)
        assert not planned or 1 < seen[0] <= planned[0] < seen[0] + 1.5
        found += bool(planned)
    assert found >= 4


BENCH = api.SmartObject(
    name="Bench", kind="seat", position=(15, 12, 0), size=(1.7, 0.5, 0.45), duration=8
)


def test_the_tired_take_a_seat_and_then_go_on():
    mind = api.Mind(tiredness=1, resolve=0.15, drive_spread=0)
    crowd = people([(1, y) for y in range(7, 12)], exit_at(29, 10), mind=mind)
    recording = run(HALL, [crowd], 60, [block(14.15, 11.75, 15.85, 12.25, 0.45)], objects=[BENCH])
    sitting = acts(recording, "sit")
    assert len({act.point for act in sitting}) == 3
    for act in sitting:
        for other in sitting:
            assert (
                other is act
                or other.point != act.point
                or other.start > act.end
                or other.end < act.start
            )
        frames = slice(round(act.start * 24) + 4, round(act.end * 24))
        assert np.abs(recording.position[frames, act.agent] - [act.point[0], 11.59, 0]).max() < 0.04
        assert np.sin(recording.heading[frames, act.agent]).max() < -0.99
        assert act.point[1:] == pytest.approx((11.95, 0.45))
    assert len(events(recording, "sit")) == len(sitting)
    assert len(events(recording, "arrive")) == 5
    assert_sound(recording)


def test_one_who_sits_stands_up_before_fleeing():
    bang = api.SmartObject(kind="threat", position=(15, 15, 0), start=9, end=9.1, loudness=30)
    sitter = walker((14, 9), rules=[api.Rule(behavior="sit", duration=100)])
    recording = run(HALL, [sitter], 16, objects=[BENCH, bang])
    (act,), (flight,) = acts(recording, "sit"), events(recording, "flee")
    assert 9 + 1.5 < act.end <= flight.time < 13
    assert speeds(recording)[round(act.start * 24) + 6 : round(act.end * 24)].max() < 0.03
    assert at(recording, 16)[0, 1] < 6


def test_the_hungry_eat_and_the_others_do_not():
    stall = machine("Stall", x=15, gives=[], satisfies="hunger")
    crowd = [
        walker((1, y), exit_at(29, y), mind=api.Mind(hunger=h, resolve=0.05))
        for y, h in ((10, 1), (5, 0))
    ]
    assert set(times(run(HALL, crowd, 30, objects=[stall]), "use")) == {0}


def corridor(closing, obstacles, movers=()):
    """The near exit is round a corner, to the north of the east end. The far one is west."""
    near, far = exit_at(18.5, 13, name="Near", **closing), exit_at(-29, 1.5, name="Far")
    crowd = [walker((0, 1.5), near, far, goal_order="nearest")]
    return run([floor(-30, 0, 20, 14)], crowd, 70, obstacles, movers=movers)


DOOR = api.Mover(
    times=[1, 1.2],
    centers=[(18.5, 10, 9), (18.5, 10, 1.5)],
    sizes=[(3.2, 0.2, 3)] * 2,
    headings=[0, 0],
)


@pytest.mark.parametrize(
    ("closing", "movers"), [({"end": 1.0}, []), ({}, [DOOR])], ids=["goal", "door"]
)
def test_an_agent_walks_toward_a_closed_exit_until_it_sees_that(closing, movers):
    hidden = corridor(closing, [block(-30, 3, 17, 14, height=3)], movers)
    path = hidden.position[:, 0]
    assert path[:, 0].max() > 15
    assert path[:, 1].max() < 7
    assert path[-1, 0] < -28
    in_view = corridor(closing, [block(-30, 3, 17, 14, height=0.6)], movers)
    assert in_view.position[:, 0, 0].max() < 6
    assert in_view.position[-1, 0, 0] < -28


def test_a_queue_goes_elsewhere_when_its_object_closes():
    objects = [gate(), machine(end=14), machine("Other", 17, start=20)]
    recording = run(HALL, [travelers(8)], 80, FENCE, objects=objects)
    assert max(times(recording, "use", "Machine").values(), default=0) < 18
    assert min(times(recording, "use", "Other").values()) > 20
    assert len(events(recording, "arrive")) == 8


@pytest.mark.parametrize("target", ["", "Chair"])
def test_one_who_is_told_to_sit_first_gets_what_the_seat_needs(target):
    chair = api.SmartObject(name="Chair", kind="seat", position=(4, 3, 0), needs=["coffee"])
    counter = api.SmartObject(name="Counter", position=(8, 6, 0), gives=["coffee"])
    guest = walker((1, 1), rules=[api.Rule(behavior="sit", target=target)])
    served = run([floor(0, 0, 12, 8)], [guest], 25, objects=[chair, counter])
    assert [e.kind for e in served.report.events if e.subject] == ["use", "sit"]
    (message,) = messages(run([floor(0, 0, 12, 8)], [guest], 2, objects=[chair]), "unreachable")
    assert "'coffee'" in message


@pytest.mark.parametrize(("duration", "stays"), [(None, True), (5.0, False)])
def test_a_seat_that_is_the_last_goal_is_kept_unless_it_has_a_duration(duration, stays):
    chair = api.SmartObject(name="Chair", kind="seat", position=(4, 3, 0), duration=duration)
    guest = walker((1, 1), api.Goal(object="Chair"))
    (sitting,) = acts(run([floor(0, 0, 12, 8)], [guest], 45, objects=[chair]), "sit")
    assert (sitting.end > 45) == stays


def test_a_gate_that_faces_along_its_wall_is_told_so():
    gate = api.SmartObject(name="Gate", kind="gate", position=(6, 4, 0), size=(0.3, 2, 1))
    walls = [block(5.85, 0, 6.15, 3), block(5.85, 5, 6.15, 8)]
    recording = run(
        [floor(0, 0, 12, 8)], [walker((1, 1), exit_at(11, 4))], 1, walls, objects=[gate]
    )
    (message,) = messages(recording, "gate")
    assert "faces along the wall" in message


def test_nobody_returns_to_a_machine_that_it_has_seen_closed():
    mind = api.Mind(memory=2, view_distance=4)
    guest = walker((2, 15), exit_at(2, 10, needs=["ticket"]), mind=mind)
    recording = run(HALL, [guest], 45, objects=[machine(x=3, end=1), machine("Other", x=28)])
    assert events(recording, "use", "Other")


@pytest.mark.parametrize(("behavior", "kind"), [("use", "use"), ("queue", "use"), ("sit", "seat")])
def test_a_rules_target_that_is_not_known_is_searched_for(behavior, kind):
    thing = api.SmartObject(name="Thing", kind=kind, position=(10, 6, 0), known=False)
    rule = api.Rule(behavior=behavior, target="Thing")
    guest = walker((1, 1), rules=[rule], mind=api.Mind(view_distance=5))
    recording = run([floor(0, 0, 12, 8)], [guest], 60, objects=[thing])
    assert [each.subject for each in recording.report.events] == ["Thing"]


@pytest.mark.parametrize("behavior", ["queue", "use"])
def test_a_gate_is_of_no_use_to_a_body_that_does_not_fit_beyond_it(behavior):
    ground = [floor(0, 0, 20, 20), floor(20, 9.6, 26, 10.4)]
    slim = people([(2, 2), (2, 4)], rules=[api.Rule(behavior="wait")])
    wide = walker((17, 10), radius=0.6, rules=[api.Rule(behavior=behavior, target="Gate")])
    recording = run(ground, [slim, wide], 8, objects=[gate(needs=[], capacity=1)])
    assert "widen the way" in messages(recording, "unreachable")[0]
    assert not events(recording, "pass")
