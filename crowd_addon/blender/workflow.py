"""Bake and clear, for the operators and the command line alike.

A bake is `prepare`, a simulation, and `write`. Only the last slice of `write` changes what the
user has, so a bake that fails or is cancelled leaves the last one in place.
"""

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Scene

from .. import api
from . import bake as baker
from . import staleness, takes
from .acting import rehearse, riders_of, unplayable
from .bake.instances import instanced_ids, instancers_of
from .bake.variety import Variety
from .bake.vehicles import Look
from .budget import check_room_to_bake, check_room_to_write
from .characters.cast import Performer, casts_of
from .extract.fingerprint import scene_fingerprint
from .extract.planning import with_stunts
from .extract.ragdolls import with_physiques
from .extract.scenario import read_scene
from .extract.seats import with_teams
from .extract.variety import variety_of
from .posing import in_physics, posing_of, viewpoints_of
from .properties.planning import plans
from .properties.settings import check_version, settings_of, stamp
from .splitting import Policy, policy_of, split_of

Progress = Callable[[str, float], None]

WRITING = "Writing the bake"
SIMULATION_SHARE = 0.4  # of the progress bar
MOST_PROMOTED = 1000


@dataclass(frozen=True, eq=False)
class Shot:
    """All that a bake needs of a scene. It holds no Blender data, so it outlives an edit."""

    scenario: api.Scenario
    casts: list[list[Performer]]
    frame_start: int
    fingerprint: str
    warnings: list[api.Notice]  # about how the scene was read
    viewpoints: list[api.Track] | None  # near which agents get the pose pass; None: everywhere
    pose_distance: float
    varieties: list[Variety]
    policy: Policy
    promoted: tuple[int, ...]
    vehicles: list[Look]


def bake(
    scene: Scene,
    threads: int | None = None,
    progress: Progress = lambda stage, fraction: None,
    promoted: Sequence[int] = (),
) -> api.Recording:
    """The whole bake, in this process. Bad input raises `CrowdError` before anything changes."""
    return bake_shot(scene, prepare_bake(scene, promoted), threads, progress)


def bake_shot(scene: Scene, shot: Shot, threads: int | None, progress: Progress) -> api.Recording:
    recording = takes.kept(shot.scenario) or api.simulate(
        shot.scenario,
        threads=threads,
        progress=lambda stage, fraction: progress(stage, fraction * SIMULATION_SHARE),
    )
    with closing(write(scene, shot, recording)) as slices:
        for fraction in slices:
            progress(WRITING, fraction)
    return replace(recording, report=report_of(shot, recording))


def prepare(scene: Scene, promoted: Sequence[int] = ()) -> Shot:
    """With `promoted` ids, the shot only adds their rigs to the last bake."""
    crowd = settings_of(scene)
    _check_editable(scene)
    check_version(crowd)
    if promoted:
        _check_promotion(scene, promoted)
    _choose_cache_folder()
    casts = _casts(scene)
    varied = [variety_of(scene, *each) for each in zip(crowd.populations, casts, strict=True)]
    scenario, warnings, vehicles = read_scene(scene, casts)
    varieties = with_teams(scene, scenario, [variety for variety, _ in varied], warnings)
    return Shot(
        scenario,
        casts,
        scene.frame_start,
        scene_fingerprint(scene),
        [*warnings, *(notice for _, notices in varied for notice in notices)],
        viewpoints_of(scene),
        crowd.pose_distance,
        varieties,
        policy_of(scene),
        tuple(promoted),
        vehicles,
    )


def prepare_bake(scene: Scene, promoted: Sequence[int] = ()) -> Shot:
    """Also refuses a shot that could be simulated, but not written."""
    shot = prepare(scene, promoted)
    if not promoted:
        check_room_to_bake(shot.scenario, shot.policy, poses_all=shot.viewpoints is None)
    return shot


def prepare_survey(scene: Scene) -> api.Scenario:
    """Enough for the walkable area: no clip is measured, and animation is only glanced at.

    A plan depends on both, so with a population that plans, the whole scene is read.
    """
    crowd = settings_of(scene)
    check_version(crowd)
    _choose_cache_folder()
    if any(map(plans, crowd.populations)):
        scenario = read_scene(scene, _casts(scene)).scenario
    else:
        scenario = read_scene(scene, glance=True).scenario
    # Rules have no part in it, and the worker would refuse one with a custom behavior.
    return replace(scenario, populations=[replace(each, rules=()) for each in scenario.populations])


def write(scene: Scene, shot: Shot, recording: api.Recording) -> Generator[float]:
    """Replace the last bake, in short slices. Yields how far the whole bake has come."""
    names = [people.name for people in shot.scenario.populations]
    if shot.promoted:
        split = baker.Split(np.isin(recording.agent_id, shot.promoted), promotes=True)
    else:
        split = split_of(shot.policy, recording)
        # An instance has no room for a board, and no pose for a fall.
        needs_rig = riders_of(recording, shot.casts) | in_physics(recording)
        split = split._replace(rigged=split.rigged | needs_rig)
    posing = posing_of(shot.scenario, recording, shot.viewpoints, shot.pose_distance, split.rigged)
    check_room_to_write(recording, shot.policy, split, posing)
    acting = yield from rehearse(
        shot.scenario, recording, shot.casts, shot.varieties, SIMULATION_SHARE
    )
    slices = baker.write_bake(
        scene,
        recording,
        shot.casts,
        names,
        shot.frame_start,
        posing,
        shot.varieties,
        acting,
        split,
        shot.vehicles,
    )
    with closing(slices):
        for fraction in slices:
            yield SIMULATION_SHARE + (1 - SIMULATION_SHARE) * fraction
    if instancers_of(scene):  # so that promoting one of them need not simulate again
        takes.keep(takes.digest_of(shot.scenario), recording)
    for agent in sorted(set(shot.promoted) - set(shot.policy.promoted)):
        settings_of(scene).instances.promoted.add().agent_id = agent
    stamp(settings_of(scene))
    _forget_last_bake(scene)
    last = settings_of(scene).last_bake
    last.fingerprint = shot.fingerprint
    for notice in report_of(shot, recording).warnings:
        row = last.warnings.add()
        row.kind, row.message = notice.kind, notice.message
        row.agents = " ".join(map(str, notice.agents))
        row.frame = shot.frame_start + round(notice.time * recording.fps)


def report_of(shot: Shot, recording: api.Recording) -> api.Report:
    """The simulation's report, with the warnings about characters and the set, each given once."""
    casting = [notice for cast in shot.casts for member in cast for notice in member.warnings]
    notices: dict[tuple[str, tuple[int, ...]], api.Notice] = {}
    acting = unplayable(recording, shot.casts)
    for notice in (*casting, *shot.warnings, *acting, *recording.report.warnings):
        notices.setdefault((notice.message, tuple(notice.agents)), notice)
    return replace(recording.report, warnings=list(notices.values()))


def summary_of(recording: api.Recording) -> str:
    """The report counts all who were simulated, but only those in the shot are baked."""
    baked, simulated = int(baker.in_shot(recording).sum()), recording.report.agents
    rides = len(recording.rides)
    vehicles = f"{rides} vehicle{'s' * (rides > 1)} and " if rides else ""
    if baked == simulated:
        return f"Baked {vehicles}{baked} agents"
    return f"Baked {vehicles}{baked} of {simulated} agents (the rest are never in the shot)"


def clear(scene: Scene) -> int:
    """Remove the bake and keep the settings. Returns the number of agents removed."""
    _check_editable(scene)
    if instancers_of(scene):
        takes.forget()
    removed = baker.clear(scene)
    _forget_last_bake(scene)
    return removed


def _casts(scene: Scene) -> list[list[Performer]]:
    populations = settings_of(scene).populations
    casts = with_physiques(populations, casts_of(scene, populations))
    return [with_stunts(scene, *each) for each in zip(populations, casts, strict=True)]


def _forget_last_bake(scene: Scene) -> None:
    last = settings_of(scene).last_bake
    last.fingerprint = ""
    last.warnings.clear()
    staleness.forget()


def _check_promotion(scene: Scene, ids: Sequence[int]) -> None:
    if strays := sorted(set(ids) - set(instanced_ids(scene).tolist())):
        raise api.CrowdError(
            f"Agent {strays[0]} is no instance of this bake: it is a rig already, or is never in "
            "the shot. Pick an instance under Bake"
        )
    if len(ids) > MOST_PROMOTED:
        raise api.CrowdError(
            f"{len(ids)} agents are too many to promote at once. Pin at most {MOST_PROMOTED}"
        )
    if settings_of(scene).last_bake.fingerprint != scene_fingerprint(scene):
        raise api.CrowdError(
            "Settings have changed since the last bake, so a rig would not match its instance. "
            "Bake again, and then promote it"
        )


def _check_editable(scene: Scene) -> None:
    if not scene.is_editable:
        raise api.CrowdError(
            f"Scene '{scene.name}' is linked from another file. Make it local, or bake it there"
        )


def _choose_cache_folder() -> None:
    """An extension keeps compiled code in its own folder, which goes when it is uninstalled."""
    package = __name__.removesuffix(".blender.workflow")
    if package.startswith("bl_ext.") and "CROWD_CACHE_DIR" not in os.environ:
        os.environ["CROWD_CACHE_DIR"] = bpy.utils.extension_path_user(package, path="cache")
