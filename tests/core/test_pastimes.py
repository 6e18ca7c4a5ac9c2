"""Tables, shop windows, rails and stops, which draw some of those who pass."""

import itertools
from math import pi

import numpy as np
import pytest
from core.shots import block, closest_pair, exit_in, floor, run

from crowd_addon import api

STREET = [floor(0, 0, 40, 8)]


def passers(count=30, **settings):
    return api.Population(
        count=count,
        area=floor(0, 3, 3, 7),
        goals=[exit_in(39, 0, 40, 8)],
        emitter=api.Emitter(rate=0.5),
        **settings,
    )


def fixture(kind, **settings):
    settings = {"position": (20, 7.9, 0), "size": (6, 0.1, 1.05), "duration": 6} | settings
    return api.SmartObject(name=kind, kind=kind, **settings)


def cafe(**settings):
    table = fixture("table", position=(20, 6, 0), size=(0.8, 0.8, 0.74), duration=20, **settings)
    chairs = [
        api.SmartObject(
            name=f"chair {x}", kind="seat", position=(x, 6, 0), heading=turn, size=(0.45, 0.45, 0.8)
        )
        for x, turn in ((19.1, 0), (20.9, pi))
    ]
    return [table, *chairs]


def users(recording, kind="use"):
    return {event.agents[0]: event.time for event in recording.report.events if event.kind == kind}


@pytest.mark.parametrize(("kind", "facing"), [("window", 1), ("rail", 1), ("stop", -1)])
def test_some_stop_face_the_right_way_and_then_walk_on(kind, facing):
    recording = run(STREET, [passers()], 110, objects=[fixture(kind)])
    assert 4 <= len(users(recording)) <= 17
    for agent, time in users(recording).items():
        frame = round((time + 2) * recording.fps)
        assert 7 < recording.position[frame, agent, 1] < 7.6
        assert facing * np.sin(recording.heading[frame, agent]) > 0.8
    assert not recording.active[-1].any()
    assert not recording.report.warnings
    assert closest_pair(recording) > 0.3
    leans = [act for act in recording.acts if act.kind == "lean"]
    assert len(leans) == len(users(recording)) * (kind == "rail")
    assert all(act.point[1:] == pytest.approx((7.9, 1.05), abs=0.02) for act in leans)


def test_nobody_stops_at_an_appeal_of_zero_or_behind_a_pillar():
    assert not users(run(STREET, [passers(8)], 40, objects=[fixture("window", appeal=0)]))
    pillar = [block(17, 6.6, 20, 8)]
    recording = run(STREET, [passers(8)], 50, pillar, objects=[fixture("window", appeal=1)])
    stood = [recording.position[round(t * 24), n, 0] for n, t in users(recording).items()]
    assert len(stood) >= 3 and min(stood) > 20


def test_couples_share_a_table_and_talk_in_turns():
    couples = passers(8, companions=1, couples=1, families=0)
    recording = run(STREET, [couples], 80, objects=cafe(appeal=1))
    first, second, *_ = users(recording, "sit")
    assert recording.group[first] == recording.group[second]
    sat = [act for act in recording.acts if act.kind == "sit" and act.agent in (first, second)]
    assert abs(sat[0].end - sat[1].end) < 4
    start, end = max(act.start for act in sat) + 2, min(act.end for act in sat) - 2
    words = [x for x in recording.acts if x.clip == "talk" and start < x.start < end]
    words = [x for x in words if x.agent in (first, second)]
    assert {act.agent for act in words} == {first, second}
    assert all(one.end <= other.start + 0.1 for one, other in itertools.pairwise(words))


def test_one_who_is_alone_reads_and_no_stranger_joins():
    recording = run(STREET, [passers(8)], 60, objects=cafe(appeal=1, clip="read"))
    sits = sorted((x for x in recording.acts if x.kind == "sit"), key=lambda act: act.start)
    assert sits and all(one.end < other.start for one, other in itertools.pairwise(sits))
    (reading,) = [x for x in recording.acts if x.clip == "read" and x.agent == sits[0].agent]
    assert sits[0].start < reading.start < reading.end < sits[0].end
    assert reading.end - reading.start > 10


def test_a_table_without_chairs_is_named():
    with pytest.raises(api.CrowdError, match="No seat faces table 'table'"):
        run(STREET, [passers()], 1, objects=cafe()[:1])
