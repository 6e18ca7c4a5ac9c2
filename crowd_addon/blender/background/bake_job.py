"""Defines the steps of a bake and of an update that run while the window stays in use."""

from collections.abc import Sequence
from functools import partial

import bpy
from bpy.types import Scene

from ... import api
from .. import workflow
from ..last_bake.selection import select_agents, selected_ids
from ..plan.apply_edits import revision_of
from ..plan.lengthening import recording_of, simulated_shot
from ..plan.shot import Shot
from ..session.store import store
from . import compiling
from .job import Job, Steps, Waiting, until_writable
from .simulating import simulated, simulated_for, start_worker


class BakeJob(Job[api.Recording]):
    """Simulates in a second process, and then writes the bake a little at a time.

    It reads the scene at once, so the user may edit anything until it writes.
    """

    def __init__(self, scene: Scene, promoted: Sequence[int] = ()) -> None:
        super().__init__("Bake", scene, _baking(scene, promoted))


def _baking(scene: Scene, promoted: Sequence[int]) -> Steps[api.Recording]:
    if not store.latest:  # it starts while the scene is read
        start_worker()
    shot = workflow.prepare_bake(scene, promoted)
    if not shot.is_one_run:
        yield Waiting("Starting", 0.0)
        recording = yield from simulated_for(lambda: simulated_shot(shot, api.simulate))
    elif known := store.recording_of(shot.scenario):
        recording = known
        yield Waiting("Starting", 0.0)
    else:
        recording = yield from simulated(shot.scenario)
    yield from _until_ready(shot, recording)
    return (yield from workflow.plan_and_write(scene, shot, recording))


def updating(scene: Scene, select: Sequence[int] = ()) -> Steps[api.Recording]:
    """Do what `workflow.update` does, and then select these or the same agents."""
    shot = workflow.prepare_update(scene)
    yield Waiting("Starting", 0.0)
    yield from until_writable()
    recording = yield from simulated_for(lambda: workflow.last_recording(scene))
    yield from _until_ready(shot, recording)
    selected = (select or selected_ids(bpy.context)) if bpy.context.scene == scene else []
    result = yield from workflow.plan_and_write(scene, shot, recording)
    if selected:
        select_agents(bpy.context, selected)
    return result


def _until_ready(shot: Shot, recording: api.Recording) -> Steps[None]:
    """Wait for all that writing would hold up the window with: kernels, and Own Goals."""
    yield from compiling.until_bakes_are_compiled()
    for each in shot.chain[:-1]:  # the store keeps all of these
        kept = yield from simulated_for(partial(recording_of, each, api.simulate))
        yield from simulated_for(partial(revision_of, each, kept))
    yield from simulated_for(lambda: revision_of(shot, recording))
    yield from until_writable()
    yield workflow.SIMULATION_SHARE
