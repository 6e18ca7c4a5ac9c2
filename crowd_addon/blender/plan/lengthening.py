"""Simulates a shot that keeps the frames of earlier bakes, or whose frozen agents walk on."""

from ... import api
from ...core.editing.lengthening import Simulate, led_in, lengthened, overlaid
from ...worker.process import runs_elsewhere
from ..session.store import digest_of, store
from .shot import Shot


def digest_of_shot(shot: Shot) -> str:
    """Hash all that a shot's recording follows from."""
    if shot.is_one_run:
        return digest_of(shot.scenario)
    return digest_of([shot.scenario, shot.earlier and digest_of_shot(shot.earlier)])


def simulated_shot(shot: Shot, simulate: Simulate) -> api.Recording:
    """Return the recording of a shot that was just read. A custom behavior always runs again."""
    if not runs_elsewhere(shot.scenario):
        store.spans = {}
    return recording_of(shot, simulate)


def recording_of(shot: Shot, simulate: Simulate) -> api.Recording:
    """Return a shot's recording before any edit, and simulate what the store lacks."""
    digest = digest_of_shot(shot)
    known = (store.baked | store.latest | store.spans).get(digest)
    if known and (runs_elsewhere(shot.scenario) or digest in store.spans):
        return known
    source = shot.source or shot

    def run(scenario: api.Scenario) -> api.Recording:
        recording = store.recording_of(scenario) or simulate(scenario)
        for first, motion in source.held.outlasted:
            recording = overlaid(recording, motion, first)
        return recording

    if shot.earlier is None:
        return run(shot.scenario)
    kept, start = recording_of(shot.earlier, simulate), shot.earlier.frame_start
    store.spans[digest_of_shot(shot.earlier)] = kept
    if shot.frame_start == start:
        return lengthened(kept, source.frame_start - start, source.scenario, run)
    new = run(source.scenario) if shot.source else None
    return led_in(kept, start - shot.frame_start, new, start - source.frame_start)
