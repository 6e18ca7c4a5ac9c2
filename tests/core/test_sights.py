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
