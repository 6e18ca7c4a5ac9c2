"""Shares the tests between two runs, and ends a run without Python's own shutdown."""

import os
import sys
from collections import Counter

import pytest

STATUS = pytest.StashKey[int]()
# These meet the internals of numba and numpy, or what differs between Blender's versions.
IN_BOTH_HALVES = {
    *("test_kernels", "test_files", "test_scale", "test_repeatable", "test_worker"),
    *("test_packaging", "test_bake_command", "test_workflow", "test_rig_baker", "test_extract"),
    *("test_instances", "test_staleness", "test_samples", "test_promises"),
}


def pytest_addoption(parser):
    parser.addoption("--half", type=int, choices=(0, 1), help="every other test of each file")


def pytest_collection_modifyitems(config, items):
    """With a half for each Blender version, every file runs on both, and every test on one."""
    half, seen, kept, others = config.getoption("half"), Counter(), [], []
    for item in items:
        seen[item.path] += 1
        is_kept = half in (None, seen[item.path] % 2) or item.path.stem in IN_BOTH_HALVES
        (kept if is_kept else others).append(item)
    config.hook.pytest_deselected(items=others)
    items[:] = kept


def pytest_sessionfinish(session, exitstatus):
    session.config.stash[STATUS] = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """Test modules still refer to bpy, and 4.5 can then hang at exit."""
    if "bpy" in sys.modules and STATUS in config.stash:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(config.stash[STATUS])
