"""Edits of a recording: what they do to their agents, and to what those agents do."""

from dataclasses import replace

import numpy as np
import pytest
from core.shots import block, floor, people, stairs

from crowd_addon import api
from crowd_addon.core.editing.applying import revised
from crowd_addon.core.editing.edits import Hide, Move, Play, Reroute, Retime, Turn
from crowd_addon.core.editing.timing import resampled

SCENARIO = api.Scenario(
    ground=[floor(0, 0, 20, 14), *stairs(5, 10, 14, 30)],
    populations=[people([(1, 2), (1, 4), (1, 6)], api.Goal(area=floor(18, 0, 19, 8)))],
    duration=8,
)


@pytest.fixture(scope="module")
def take():
    return api.simulate(SCENARIO)


def edited(take, kind, scenario=SCENARIO, **settings):
    revision = revised(take, scenario, [kind(name="Note", agents=[0], **settings)], api.simulate)
    return revision.applied_to(take), revision.notices


def test_a_moved_walker_climbs_the_stairs_in_its_new_way(take):
    result, notices = edited(take, Move, offset=(0, 10, 0))
    x, _, z = result.position[:, 0].T
    on_stairs = (x > 5.3) & (x < 10)
    assert on_stairs.sum() > 24
    assert np.abs(z - 0.17 * ((x - 5) / 0.28 + 0.5))[on_stairs].max() < 0.09
    assert np.abs(z[x < 4.5]).max() < 1e-3
    assert not notices


def test_leaving_the_ground_is_reported(take):
    _, (notice,) = edited(take, Turn, angle=-np.pi / 2)
    assert notice.agents == [0]
    assert "off the ground" in notice.message


@pytest.mark.parametrize(("aside", "bottom", "warns"), [(6, 0, True), (5, 0, False), (6, 2, False)])
def test_a_move_through_a_wall_is_reported(take, aside, bottom, warns):
    walled = replace(SCENARIO, obstacles=[block(4, 7.6, 4.1, 9, z=bottom)])
    result, notices = edited(take, Move, walled, offset=(0, aside, 0))
    assert ["through an obstacle" in each.message for each in notices] == [True] * warns
    for notice in notices:
        assert abs(result.position[round(notice.time * take.fps), 0, 0] - 4) < 0.3


def test_acts_and_falls_go_along(take):
    place = take.position[48, 0].astype(float)
    fall = api.Fall(
        kind="fall",
        agent=0,
        start=2.0,
        places=np.tile(np.add(place, (1, 0, 0.2)), (24, 1)),
        turns=np.tile([1.0, 0, 0, 0], (24, 1, 1)),
        rises_from=0,
        stand=(*place, 0.0),
    )
    seat = api.Act("sit", 0, 1.0, 3.0, point=tuple(np.add(place, (-0.4, 0, 0.45))))
    report = api.Report(3, [api.Notice("stuck", "Stuck", [0], 2.0)])
    take = replace(take, acts=[seat], falls=[fall], report=report)
    turned, _ = edited(take, Turn, angle=np.pi / 2, time=2.0)
    np.testing.assert_allclose(turned.acts[0].point, np.add(place, (0, -0.4, 0.45)), atol=1e-3)
    np.testing.assert_allclose(turned.falls[0].places[0], np.add(place, (0, 1, 0.2)), atol=1e-3)
    np.testing.assert_allclose(turned.falls[0].turns[0, 0], [0.5**0.5, 0, 0, 0.5**0.5])
    late, _ = edited(take, Retime, delay=1.0, speed=2.0)
    assert (late.acts[0].start, late.acts[0].end) == pytest.approx((1.5, 2.5))
    assert (late.falls[0].start, late.report.warnings[0].time) == pytest.approx((2.0, 2.0))
    assert len(late.falls[0].places) in (12, 13)
    gone, _ = edited(take, Hide)
    assert (gone.agent_id.tolist(), gone.acts, gone.falls) == ([1, 2], [], [])
    assert not gone.report.warnings


def test_a_partner_who_is_left_alone_does_not_shake_hands(take):
    acts = [api.Act("handshake", a, 1.0, 4.0, other=b) for a, b in ((0, 1), (1, 0))]
    acts += [api.Act("look", 1, 0.5, 4.0, other=0), api.Act("look", 1, 6.0, 7.0, other=0)]
    result, notices = edited(replace(take, acts=acts), Move, offset=(1, 0, 0))
    assert (result.acts, notices) == (acts[-1:], [])
    np.testing.assert_array_equal(result.position[:, 1], take.position[:, 1])


def test_a_walker_stops_for_a_clip_of_the_whole_body_and_goes_on(take):
    result, _ = edited(take, Play, clip="cheer", start=2.0, end=4.0, whole_body=True)
    assert np.ptp(result.position[48:97, 0], axis=0).max() < 1e-3
    assert result.move_weight[50:95, 0].max() == 0
    assert result.position[-1, 0, 0] > result.position[96, 0, 0] + 3
    assert np.abs(np.diff(result.position[:, 0], 2, axis=0)).max() < 0.02  # no jolt


def test_a_clip_is_staggered_and_cuts_into_what_was_played(take):
    take = replace(take, acts=[api.Act("gesture", 0, 0.0, 5.5, "talk")])
    play = Play(name="Note", agents=[0, 1, 2], clip="wave", start=2.0, end=5.0, stagger=0.5)
    talk, *waves = revised(take, SCENARIO, [play], api.simulate).agents.acts
    assert len({act.start for act in waves}) == len(waves) == 3
    assert all(2 <= act.start <= 2.5 and 4.5 <= act.end <= 5 for act in waves)
    assert talk.end == next(act.start for act in waves if act.agent == 0)


def test_past_the_end_of_its_recording_a_walker_comes_to_a_stand(take):
    longer = resampled(take, np.arange(300) / 24, 24.0)
    np.testing.assert_array_equal(longer.position[:193], take.position)
    assert 0.2 < np.linalg.norm(longer.position[-1, 0] - take.position[-1, 0]) < 1
    assert longer.move_weight[-1].max() < 0.02


@pytest.mark.parametrize("mind", [api.Mind(), api.Mind(sociability=0.3)], ids=["plain", "mindful"])
def test_own_goals_lead_round_the_others_from_their_start_on(mind):
    landmark = [api.SmartObject(kind="landmark", position=(1, 13, 0))] * bool(mind.sociability)
    scenario = replace(SCENARIO, objects=landmark)
    take = api.simulate(scenario)
    goals = [api.Goal(position=(5, 8, 0))]
    result, _ = edited(take, Reroute, scenario, goals=goals, start=1.0)
    np.testing.assert_array_equal(result.position[:25, 0], take.position[:25, 0])
    np.testing.assert_array_equal(result.position[:, 1:], take.position[:, 1:])
    assert np.linalg.norm(result.position[-1, 0] - (5, 8, 0)) < 0.8
    assert np.linalg.norm(result.position[:, :1] - result.position[:, 1:], axis=2).min() > 0.38
    assert np.linalg.norm(np.diff(result.position[:, 0], axis=0), axis=1).max() < 0.1
    assert (
        0 <= np.diff(result.gait_phase[:, 0]).min() <= np.diff(result.gait_phase[:, 0]).max() < 0.1
    )
    assert [event.agents for event in result.report.events] == [[0]]


def test_one_of_a_flock_takes_its_own_goal():
    flock = api.Flock(bounds=api.Volume(center=(0, 0, 0), size=(20, 20, 8)))
    scenario = api.Scenario(populations=[api.Population(count=8, flock=flock)], duration=15)
    take, goal = api.simulate(scenario), np.array([-6, 6, 2])
    result, _ = edited(take, Reroute, scenario, goals=[api.Goal(position=goal)])
    assert np.linalg.norm(result.position[:, 0] - goal, axis=1).min() < 1.5
    np.testing.assert_array_equal(result.position[:, 1:], take.position[:, 1:])


@pytest.mark.parametrize(
    ("kind", "settings", "parts"),
    [
        (Reroute, {"goals": [api.Goal(position=(5, 8, 0))], "start": 2.0}, False),
        (Reroute, {"goals": [api.Goal(position=(5, 8, 0))], "start": 0.5}, True),
        (Play, {"clip": "cheer", "start": 5.0, "end": 7.0, "whole_body": True}, False),
        (Play, {"clip": "cheer", "start": 0.0, "end": 0.5, "whole_body": True}, True),
        (Move, {"offset": (0, 0, 0)}, False),
    ],
)
def test_a_handshake_that_an_edit_leaves_in_place_is_kept(take, kind, settings, parts):
    acts = [api.Act("handshake", a, 1.0, 4.0, other=b) for a, b in ((0, 1), (1, 0))]
    result, notices = edited(replace(take, acts=acts), kind, **settings)
    assert not notices
    assert sum(act.kind == "handshake" for act in result.acts) == (0 if parts else 2)


@pytest.mark.parametrize("delay", [0.0, 0.7])
def test_one_with_own_goals_follows_each_cue_once(delay):
    cues = [api.AudienceCue(kind="clap", time=time, duration=1.5, share=1) for time in (0.2, 6)]
    scenario = replace(SCENARIO, populations=[replace(SCENARIO.populations[0], cues=cues)])
    take, who = api.simulate(scenario), {"name": "Note", "agents": [0]}
    edits = Retime(delay=delay, **who), Reroute(goals=[], start=4.0, **who)
    result = revised(take, scenario, edits, api.simulate).agents
    first, second = (act.start for act in take.acts if act.agent == 0)
    assert [act.start for act in result.acts] == pytest.approx([first + delay, second])
    assert [event.kind for event in result.report.events] == ["cue", "cue"]


def test_own_goals_of_one_whom_only_freezing_keeps_are_warned_of(take):
    frozen = api.Frozen(motion=api.excerpt(take, [2]))
    scenario = replace(SCENARIO, populations=[people([(1, 2)])], frozen=frozen)
    edit = Reroute(name="Note", agents=[2], goals=[api.Goal(position=(5, 8, 0))])
    revision = revised(api.simulate(scenario), scenario, [edit], api.simulate)
    np.testing.assert_array_equal(revision.agents.position, frozen.motion.position)
    assert [each.agents for each in revision.notices] == [[2]]


def test_two_who_are_turned_away_from_each_other_shake_no_hands(take):
    acts = [api.Act("handshake", a, 1.0, 4.0, other=b) for a, b in ((0, 1), (1, 0))]
    take, who = replace(take, acts=acts), {"name": "Note", "agents": [0, 1]}
    for edit, kept in ((Turn(angle=0.2, **who), 0), (Move(offset=(1, 0, 0), **who), 2)):
        assert len(revised(take, SCENARIO, [edit], api.simulate).agents.acts) == kept


def test_own_goals_get_one_spectator_out_of_its_row():
    seats = api.Seats(
        positions=np.array([(3 + 0.6 * x, y, 0.45) for y in (5, 4) for x in range(4)])
    )
    scenario = replace(SCENARIO, populations=[api.Population(seats=seats)], duration=16)
    seated, goal = api.simulate(scenario), api.Goal(position=(1, 9, 0))
    result, notices = edited(seated, Reroute, scenario, start=2, goals=[goal])
    assert np.allclose(result.position[:48], seated.position[:48], atol=1e-4) and not notices
    assert result.position[-1, 0] == pytest.approx((1, 9, 0), abs=0.6)
    assert (result.position[:, 1:] == seated.position[:, 1:]).all()
    assert [act.clip for act in result.acts if act.kind == "react"] == ["leave"]
    _, (notice,) = edited(seated, Reroute, replace(scenario, ground=[]), goals=[goal])
    assert "stays on its seat" in notice.message
