"""Who notices a sight, and where and when they watch it."""

import numpy as np
import pytest
from core.minds import acts, at, events
from core.shots import block, exit_at, floor, people, rows, run, walker

from crowd_addon import api

HALL, WALL = [floor(-15, -10, 15, 10)], block(-6, 4, 6, 4.2, 3)
CURIOUS = api.Mind(curiosity=1, resolve=0.2, drive_spread=0)
EXIT = exit_at(14, 0)


def picture(x=0, name="Picture", **settings):
    """On the south side of the wall."""
    return api.SmartObject(
        name=name, kind="sight", position=(x, 3.97, 1.2), size=(2, 0.05, 1), **settings
    )


@pytest.mark.parametrize(("y", "watchers"), [(1, 1), (7, 0)])
def test_a_picture_is_not_seen_through_the_wall_that_it_hangs_on(y, watchers):
    visitor = walker((-5, y), exit_at(5, y), mind=CURIOUS)
    recording = run(HALL, [visitor], 12, [WALL], objects=[picture()])
    assert len(events(recording, "gather")) == watchers


def test_an_audience_stands_only_where_it_can_see():
    visitors = people(rows(-12, -2, 5, 6, 0.8), api.Goal(object="Picture"))
    recording = run(HALL, [visitors], 30, [WALL], objects=[picture(duration=90)])
    assert len(events(recording, "gather")) >= 30
    assert at(recording, 30)[:, 1].max() < 4


def test_the_curious_take_in_one_sight_after_another_and_each_once():
    pictures = [picture(x, f"Picture {x}", duration=3) for x in (-4, 0, 4)]
    recording = run(HALL, [walker((-10, 0), EXIT, mind=CURIOUS)], 45, [WALL], objects=pictures)
    assert [each.subject for each in events(recording, "gather")] == [p.name for p in pictures]
    assert not recording.active[-1, 0]


def test_a_sight_that_is_a_goal_is_watched_once():
    visitor = walker((-10, 0), api.Goal(object="Picture"), EXIT, mind=CURIOUS)
    recording = run(HALL, [visitor], 35, [WALL], objects=[picture(duration=3)])
    assert len(events(recording, "gather")) == 1


@pytest.mark.parametrize("is_goal", [False, True])
def test_a_full_sight_is_passed_by_the_curious_and_waited_for_by_those_who_are_sent(is_goal):
    goals = [api.Goal(object="Picture")] * is_goal + [EXIT]
    visitors = people(rows(-6, -2, 2, 3, 0.8), *goals, mind=CURIOUS)
    recording = run(HALL, [visitors], 60, [WALL], objects=[picture(capacity=2, duration=6)])
    began = {(each.agents[0], each.time) for each in events(recording, "gather")}
    watches = [a for a in acts(recording, "look") if (a.agent, round(a.start, 4)) in began]
    assert max(sum(a.start <= t < a.end for a in watches) for t in np.arange(0, 60, 0.2)) == 2
    assert len(began) == (6 if is_goal else 2)
    assert not recording.active[-1].any()


def test_those_who_are_sent_to_a_show_wait_for_it_to_begin():
    visitor = walker((-5, 0), api.Goal(object="Picture"), EXIT)
    recording = run(HALL, [visitor], 25, [WALL], objects=[picture(start=20, duration=3)])
    assert [each.time for each in events(recording, "gather")] == [pytest.approx(20, abs=0.3)]


@pytest.mark.parametrize("walks_in", [False, True])
def test_a_dancer_is_ringed_and_cheered(walks_in):
    times = np.arange(60.0)
    places = np.c_[np.sin(times) + walks_in * np.maximum(6 - times, 0), 0 * times, 0 * times]
    track = api.Track(times=times, positions=places)
    dancer = api.SmartObject(name="Dancer", kind="sight", track=track, duration=90, clip="cheer")
    visitors = people(rows(-14, -2, 2, 4, 0.8), api.Goal(object="Dancer"))
    recording = run(HALL, [visitors], 30, objects=[dancer])
    distances = np.linalg.norm(at(recording, 30), axis=1)
    assert distances.min() > 2 and distances.max() < 5.5
    assert {each.clip for each in acts(recording, "gesture")} == {"cheer"}
