"""Emitters and the pre-roll."""

import numpy as np
import pytest
from blender.crowd_scenes import simulate, square


@pytest.fixture(autouse=True)
def people(scene):
    return square(count=6, frames=200)


def entry_frames():
    return 1 + simulate().active.argmax(axis=0)


def test_a_rate_from_a_start_frame(people):
    people.emission, people.rate, people.start_frame = "RATE", 1, 25
    late = entry_frames() - (25 + 24 * np.arange(6))
    assert late.min() >= 0 and late.max() < 36


def test_bursts(people):
    people.emission, people.burst_size, people.burst_interval = "BURSTS", 3, 4
    np.testing.assert_allclose(entry_frames(), [1, 1, 1, 97, 97, 97], atol=20)


def test_a_start_frame_before_the_pre_roll_lets_in_no_backlog(scene, people):
    scene.frame_start, scene.frame_end = 1001, 1100
    people.emission, people.rate, people.start_frame = "RATE", 1, 1
    assert simulate().active[12].sum() <= 1


def test_a_pre_roll_opens_in_mid_stride(scene):
    assert simulate().move_weight[0].max() < 0.1
    scene.crowd.pre_roll = 3
    assert simulate().move_weight[0].min() > 0.9
