"""Friends, chats and sights."""

import numpy as np
import pytest
from core.minds import acts, at, events, pair_gaps
from core.shots import assert_sound, block, exit_at, exit_in, floor, run, speeds, walker

from crowd_addon import api

FRIENDLY = api.Mind(friends=1)


def two_friends(obstacles=(), mind=FRIENDLY, **settings):
    crowd = [
        walker((-10, -1), exit_at(11, -1), mind=mind),
        walker((10, 1), exit_at(-11, 1), mind=mind),
    ]
    return run([floor(-12, -5, 12, 5)], crowd, 28, obstacles, **settings)


def test_friends_stop_line_up_shake_hands_and_walk_on():
    recording = two_friends()
    (clasp,) = events(recording, "handshake")
    assert clasp.agents == [0, 1_000_000]
    one, other = acts(recording, "handshake")
    assert (one.point, one.start, one.end) == (other.point, other.start, other.end)
    assert one.start + 0.8 <= clasp.time < one.end - 0.8
    held = slice(round(one.start * 24) + 6, round(one.end * 24))
    assert speeds(recording)[held].max() < 0.03
    here, there = at(recording, clasp.time)
    assert np.linalg.norm(here - there) == pytest.approx(0.77, abs=0.06)
    assert np.allclose(((here + there) / 2)[:2], one.point[:2], atol=0.03)
    toward = np.arctan2(*(there - here)[1::-1])
    headings = recording.heading[round(clasp.time * 24)] - [toward, toward + np.pi]
    assert np.cos(headings).min() > 0.99
    assert len(events(recording, "arrive")) == 2
    assert_sound(recording)


def test_friends_with_a_wall_between_them_do_not_meet():
    recording = two_friends([block(-12, -0.1, 12, 0.1, height=2.5)])
    assert recording.acts == []
    assert [event.kind for event in recording.report.events] == ["arrive"] * 2


def test_friends_wave_across_a_fence():
    recording = two_friends([block(-12, -0.1, 12, 0.1, height=1.0)])
    assert [act.clip for act in acts(recording, "gesture")] == ["wave"] * 2
    assert not events(recording, "handshake")


def test_strangers_and_the_short_sighted_pass_by():
    assert not two_friends(mind=api.Mind(sociability=0.01)).acts
    assert not two_friends(mind=api.Mind(friends=1, view_distance=1.5)).acts


def test_a_friend_who_is_seen_only_from_behind_is_not_greeted():
    crowd = [walker((x, 0), exit_at(20, 0), mind=FRIENDLY) for x in (0, 4)]
    assert not run([floor(-2, -3, 22, 3)], crowd, 12).acts


@pytest.mark.parametrize("seed", range(3))
def test_handshakes_in_a_busy_street(seed):
    crowd = [
        api.Population(
            count=30,
            area=floor(-25 * way, -3, 0, 3),
            goals=[exit_in(29 * way, -3, 30 * way, 3)],
            mind=api.Mind(friends=1.5),
        )
        for way in (1, -1)
    ]
    recording = run([floor(-30, -3, 30, 3)], crowd, 75, seed=seed)
    assert len(events(recording, "handshake")) >= 5
    assert len(events(recording, "arrive")) == 60
    assert not recording.report.warnings
    rows = {agent: row for row, agent in enumerate(recording.agent_id.tolist())}
    for clasp in events(recording, "handshake"):
        places = at(recording, clasp.time + 0.7)
        pair = [rows[agent] for agent in clasp.agents]
        others = np.delete(places, pair, axis=0)
        assert np.linalg.norm(others - places[pair].mean(axis=0), axis=1).min() > 0.25
    assert_sound(recording)


def test_the_sociable_chat_in_circles_and_part_again():
    mind, rules = api.Mind(sociability=1), [api.Rule(behavior="wander")]
    crowd = [api.Population(count=24, area=floor(0, 0, 16, 16), mind=mind, rules=rules)]
    recording = run([floor(0, 0, 16, 16)], crowd, 60)
    assert len({event.agents[0] for event in events(recording, "chat")}) > 18
    talks = [act for act in acts(recording, "gesture") if act.end - act.start > 3 and act.end < 59]
    sizes = []
    for talk in talks:
        frame = round((talk.end - 0.2) * 24)
        listeners = [
            look.agent
            for look in acts(recording, "look")
            if look.other == talk.agent and look.start < frame / 24 < look.end
        ]
        circle = recording.position[frame, [talk.agent, *listeners], :2]
        inward = circle.mean(axis=0) - circle
        turn = (
            np.arctan2(inward[:, 1], inward[:, 0])
            - recording.heading[frame, [talk.agent, *listeners]]
        )
        if listeners and pair_gaps(circle).max() < 2.0 and np.cos(turn).min() > 0.6:
            sizes.append(len(circle))
    assert len(sizes) > 0.7 * len(talks) > 15
    assert max(sizes) >= 3
    assert (speeds(recording)[30 * 24 :].max(axis=0) > 0.7).all()
    assert_sound(recording)


def sightseers(curiosity, obstacles=()):
    juggler = api.SmartObject(name="Juggler", kind="sight", position=(0, 4, 0), size=(1, 1, 2))
    crowd = api.Population(
        count=30,
        area=floor(-22, -3, -8, 1),
        goals=[exit_in(23, -8, 24, 1)],
        mind=api.Mind(curiosity=curiosity),
    )
    return run([floor(-24, -8, 24, 10)], [crowd], 70, obstacles, objects=[juggler])


def test_the_curious_gather_round_a_sight_and_go_on():
    recording = sightseers(0.9)
    watching = events(recording, "gather")
    assert 15 < len(watching) < 30
    for event in watching:
        offset = [0, 4] - at(recording, event.time + 2.5)[event.agents[0], :2]
        heading = recording.heading[round((event.time + 2.5) * 24), event.agents[0]]
        assert 1.7 < np.linalg.norm(offset) < 6
        assert np.cos(np.arctan2(offset[1], offset[0]) - heading) > 0.9
    assert len(events(recording, "arrive")) == 30
    assert_sound(recording)


def test_nobody_gathers_round_what_is_hidden_or_dull():
    assert not events(sightseers(0.9, [block(-24, 1.5, 24, 1.8, height=3)]), "gather")
    dull = sightseers(0.2)
    assert not events(dull, "gather")
    assert len({act.agent for act in acts(dull, "look") if act.subject == "Juggler"}) > 20
