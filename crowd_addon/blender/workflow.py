"""Bakes and clears, for the operators and the command line alike.

A bake is `prepare`, a simulation, `plan_bake` and `write`. Only the last slice of `write` changes
what the user has, so a bake that fails or is cancelled leaves the last one in place.
"""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from bpy.types import Mesh, Scene

from .. import api
from ..core.actions.kinds import action_of
from ..core.errors import counted
from ..core.recording.excerpts import columns_of
from ..core.recording.recording import COUPLE, FAMILY
from ..core.recording.windows import trimmed
from ..core.scenario.kinds import Kind
from ..core.system.dependencies import load_numba
from .access.slices import at, finish, within
from .access.units import frames_per_second, keyed_range
from .bake import unchanged
from .bake.instances.promotion import check_same_paths
from .bake.writing import write_bake
from .characters.cast import Performer, casts_of, with_mounts
from .extract.built_in_people import with_frozen_people_recast
from .extract.clock import clock_of
from .extract.combat import with_fight_styles
from .extract.edits import edits_of
from .extract.fingerprint import HIDDEN, parts_in, scene_fingerprint
from .extract.frozen import held_in
from .extract.libraries import library_choices, with_library_clips
from .extract.motion_planning import with_maneuvers
from .extract.ragdolls import with_physiques
from .extract.root_motions import with_root_motions
from .extract.scenario import read_scene
from .extract.seats import with_teams
from .extract.spans import Span, reading, spans_of
from .extract.variety import variety_of
from .last_bake import removal, stored_recordings
from .last_bake.roster import instanced_ids, instancers_of, rostered_ids
from .last_bake.sharing import check_not_lent
from .looks.appearance import Appearance
from .looks.variety import Variety
from .plan.apply_edits import edited_recording, outcomes_of, problems_of, revision_of
from .plan.bake_plan import BakePlan, plan_bake
from .plan.blink_choice import blink_viewpoints
from .plan.clip_fitting import unplayable
from .plan.lengthening import digest_of_shot, simulated_shot
from .plan.memory_budget import check_room_to_bake
from .plan.pose_choice import viewpoints_of
from .plan.presence import in_shot
from .plan.rig_choice import policy_of
from .plan.shot import Amendment, Shot
from .properties.kinds import kind_of, populations_of_kind
from .properties.settings import (
    bake_keys,
    check_version,
    settings_of,
    stamp,
    store_bake_keys,
    upgrade,
)
from .session import file_handlers, staleness
from .session.review import remember_review, strike_from_review
from .session.staleness import (
    applied_signatures,
    hashes_in,
    remember_signatures,
    signatures_in,
    text_of_hashes,
)
from .session.store import MOST_STORED, store

if TYPE_CHECKING:
    from ..core.editing.applying import Revision

Progress = Callable[[str, float], None]

WRITING = "Writing the bake"
SIMULATION_SHARE = 0.4  # of the progress bar
MOST_PROMOTED = 1000


def bake(
    scene: Scene,
    threads: int | None = None,
    progress: Progress = lambda label, fraction: None,
    promoted: Sequence[int] = (),
) -> api.Recording:
    """Read, simulate and bake a scene. Bad input raises `CrowdError` before anything changes."""
    return bake_shot(scene, prepare_bake(scene, promoted), threads, progress)


def bake_shot(scene: Scene, shot: Shot, threads: int | None, progress: Progress) -> api.Recording:
    """Simulate and bake a shot that was read already, and return the edited recording."""
    recording = simulated_shot(
        shot,
        lambda scenario: api.simulate(
            scenario,
            threads=threads,
            progress=lambda label, fraction: progress(label, fraction * SIMULATION_SHARE),
        ),
    )
    from ..worker.compiling import compile_for_bake  # loads numba, which registering must not

    compile_for_bake(threads, lambda label, _: progress(label, SIMULATION_SHARE))
    return finish(plan_and_write(scene, shot, recording), lambda done: progress(WRITING, done))


def update(scene: Scene) -> None:
    """Bring the edited agents of the last bake up to date, and touch nobody else."""
    shot = prepare_update(scene)
    finish(plan_and_write(scene, shot, last_recording(scene)))


def prepare_update(scene: Scene) -> Shot:
    """Read a scene for an update, and refuse if more than its edits has changed."""
    check_not_lent(scene)
    upgrade(settings_of(scene))
    settings, _, _ = parts_in(_fingerprint_of_bake(scene))
    if parts_in(scene_fingerprint(scene))[0] != settings:
        raise api.CrowdError("Settings have changed since the last bake. Bake to see the edits")
    return _amending(scene, prepare(scene))


def hide(scene: Scene, ids: list[int]) -> None:
    """Remove agents from the last bake at once, without reading the scene."""
    last = settings_of(scene).last_bake
    removal.hide_agents(scene, ids)
    if last.fingerprint:
        remember_signatures(last, applied_signatures(last) | dict.fromkeys(ids, HIDDEN))
    strike_from_review(last, ids)
    staleness.forget()


def have_partners(scene: Scene, ids: list[int]) -> bool:
    """Tell whether hiding these agents may change their arrows, partners or opponents."""
    last, hidden = settings_of(scene).last_bake, set(ids)
    recording = store.baked.get(last.digest) or stored_recordings.motion_in(last.take)
    if recording is None:
        return False
    columns = columns_of(recording.agent_id, ids)
    hold_hands = (columns < 0) | np.isin(recording.group_kind[columns], (COUPLE, FAMILY))
    paired = (x for x in recording.acts if action_of(x).pairing or x.kind == "arrow")
    return bool(hold_hands.any()) or any(hidden & {act.agent, act.other} for act in paired)


def last_recording(scene: Scene) -> api.Recording:
    """Return the last bake's recording before any edit. One too large to store is simulated."""
    last, baked = settings_of(scene).last_bake, parts_in(_fingerprint_of_bake(scene))
    recording = store.baked.get(last.digest) or stored_recordings.motion_in(last.take)
    if recording is None:
        if parts_in(scene_fingerprint(scene))[:2] != baked[:2]:
            raise api.CrowdError(
                "This bake is too large for its motion to be kept in the file, and settings have "
                "changed since. Undo those changes for now, or bake again"
            )
        recording = simulated_shot(prepare(scene), api.simulate)
        check_same_paths(scene, recording, recording.agent_id)
    store.baked = {last.digest: recording}
    return recording


def prepare(scene: Scene, promoted: Sequence[int] = ()) -> Shot:
    """Read a scene for a bake. With `promoted` ids, that only adds their rigs to the last one."""
    crowd = settings_of(scene)
    _check_editable(scene)
    check_version(crowd)
    upgrade(crowd)  # a script may have opened the file before it registered the add-on
    if promoted:
        _check_promotion(scene, promoted)
    load_numba()
    casts = _casts(scene)
    varied = [variety_of(scene, *each) for each in zip(crowd.populations, casts, strict=True)]
    _adopt_older_bake(scene)
    fingerprint, spans, shot = scene_fingerprint(scene), spans_of(scene), None

    def read(*own: Span) -> Shot:
        with reading([spans[0], *own]):
            return _read(scene, casts, varied, fingerprint)

    kept_edits: dict[int, str] = {}
    for span in spans:
        earlier, source = shot, None
        if earlier and span.first < earlier.frame_start:  # as far back as the pre-roll reaches
            reach = spans[0].first - int(crowd.pre_roll * frames_per_second(scene) + 1e-6)
            if (first := max(span.first, reach)) < earlier.frame_start:
                source = read(Span(first, span.last))
        elif span.first < spans[0].first:
            source = read(Span(spans[0].first, span.last))
        shot = replace(read(span), earlier=earlier, source=source, kept_edits=kept_edits)
        kept_edits = signatures_in(crowd.last_bake, span)
    assert shot
    return _amending(scene, shot, promoted) if promoted else shot


def _read(
    scene: Scene,
    casts: list[list[Performer]],
    varied: list[tuple[Variety, list[api.Notice]]],
    fingerprint: str,
) -> Shot:
    """Read all that depends on a shot's frames."""
    crowd = settings_of(scene)
    scenario, warnings, vehicles, pulls = read_scene(scene, casts)
    varieties = with_teams(scene, scenario, [variety for variety, _ in varied], warnings)
    scenario, edits = with_root_motions(scenario, edits_of(scene), casts, varieties)
    scenario = with_fight_styles(scenario, casts, varieties)
    held = with_frozen_people_recast(held_in(scene, scenario), crowd)
    return Shot(
        scenario=replace(scenario, frozen=held.frozen),
        casts=casts,
        libraries=library_choices(scene, store.libraries),
        frame_start=clock_of(scene).first,
        fingerprint=fingerprint,
        warnings=[*warnings, *held.warnings, *(x for _, notices in varied for x in notices)],
        viewpoints=viewpoints_of(scene),
        pose_distance=crowd.pose_distance,
        blink_viewpoints=blink_viewpoints(scene, casts),
        varieties=varieties,
        policy=policy_of(scene),
        vehicles=vehicles,
        pulls=pulls,
        edits=edits,
        held=held,
        population_keys=bake_keys(crowd.populations, "Population"),
        handles=crowd.handles,
    )


def _adopt_older_bake(scene: Scene) -> None:
    """Note the range of a bake from a release that did not, so that its frames are kept too."""
    last = settings_of(scene).last_bake
    if last.fingerprint and not last.spans and (motion := stored_recordings.motion_in(last.take)):
        row = last.spans.add()
        row.first_frame, row.fps = last.frame_start, motion.fps
        row.last_frame = last.frame_start + len(motion.active) - 1


def prepare_bake(scene: Scene, promoted: Sequence[int] = ()) -> Shot:
    """Read a scene as `prepare` does, and refuse a shot that is too large to write."""
    shot = prepare(scene, promoted)
    if not promoted:
        check_room_to_bake(shot.scenario, shot.policy, poses_all=shot.viewpoints is None)
    return shot


def prepare_preview(scene: Scene) -> Shot:
    """Read a scene as one run, which starts where the first bake did."""
    spans = spans_of(scene)
    with reading([Span(spans[0].first, spans[-1].last)]):
        return prepare(scene)


def prepare_survey(scene: Scene) -> api.Scenario:
    """Read enough for the walkable area: no clip is measured, and animation only roughly.

    A plan depends on both, so with a population that plans, the whole scene is read.
    """
    crowd = settings_of(scene)
    check_version(crowd)
    if populations_of_kind(crowd, Kind.PLANNER):
        scenario = read_scene(scene, _casts(scene)).scenario
    else:
        scenario = read_scene(scene, glance=True).scenario
    # Rules have no part in it, and the worker would refuse one with a custom behavior.
    return replace(scenario, populations=[replace(each, rules=()) for each in scenario.populations])


def plan_and_write(
    scene: Scene, shot: Shot, recording: api.Recording
) -> Generator[float, None, api.Recording]:
    """Plan and write the bake of a simulated recording, and yield the progress between steps."""
    signature = unchanged.signature_of_bake(scene, shot, recording)
    if result := unchanged.unchanged_result(scene, signature):
        return in_range(scene, result)
    plan = yield from at(SIMULATION_SHARE, plan_bake(shot, recording))
    return in_range(scene, (yield from within(SIMULATION_SHARE, write(scene, plan, signature))))


def in_range(scene: Scene, recording: api.Recording) -> api.Recording:
    """Return those frames of the last bake's recording that are in the scene's range, if any."""
    start = settings_of(scene).last_bake.frame_start
    if recording.first_frame != start:  # the shot was shifted, or starts before its simulation
        recording = replace(recording, first_frame=start)
    first, last = (x - start for x in keyed_range(scene))
    first, last = max(first, 0), min(last, len(recording.active) - 1)
    return trimmed(recording, first, last - first + 1) if first <= last else recording


def write(
    scene: Scene, plan: BakePlan, signature: bytes | None = None
) -> Generator[float, None, api.Recording]:
    """Write a plan, note it as the last bake, and return the edited recording.

    It yields the progress between steps. By `signature`, a later bake knows that it is the same.
    """
    appearances = yield from write_bake(scene, plan)
    shot, recording = plan.shot, plan.parts[0].recording
    _remember_bake(scene, plan, appearances)
    settings_of(scene).last_bake.outcomes = text_of_hashes(outcomes_of(plan.revision))
    result = result_of(shot, recording, plan.revision)
    remember_review(scene, shot.scenario, shot.casts, result)
    _remember_warnings(scene, shot, recording, result.report.warnings)
    unchanged.remember(scene, signature, result)
    return result


def _remember_bake(scene: Scene, plan: BakePlan, appearances: list[Appearance]) -> None:
    """Store a bake's fingerprint, recording and edit signatures in the scene's settings."""
    crowd = settings_of(scene)
    last, shot = crowd.last_bake, plan.shot
    recordings = [each.parts[0].recording for each in plan.chain]
    stamp(crowd)
    store_bake_keys(crowd)
    file_handlers.keep_linked(scene)
    if shot.amendment:
        for agent in sorted(set(shot.amendment.promoted) - set(shot.policy.promoted)):
            crowd.instances.promoted.add().agent_id = agent
        for take, appearance in zip(_stored_spans(scene), appearances, strict=True):
            if take:
                stored_recordings.store_appearance(take, appearance)
    else:
        _forget_last_bake(scene)
        last.fingerprint, last.frame_start = shot.fingerprint, shot.frame_start
        last.digest = digest_of_shot(shot)
        # So that agents can be edited and frozen after the set has changed, in any later session.
        for each, recording, appearance in zip(shot.chain, recordings, appearances, strict=True):
            stored = recording if recording.active.size <= MOST_STORED else None
            last.take, row = (
                stored_recordings.store("Crowd Take", stored, appearance),
                last.spans.add(),
            )
            row.first_frame, row.fps = each.frame_start, recording.fps
            row.last_frame = each.frame_start + len(recording.active) - 1
            row.data = None if each is shot else last.take
        for row, longer in zip(last.spans, shot.chain[1:], strict=False):
            row.signatures = text_of_hashes(longer.kept_edits)
    store.baked = {last.digest: recordings[-1]}
    store.spans = dict(zip(map(digest_of_shot, shot.chain[:-1]), recordings, strict=False))
    remember_signatures(last, shot.edits.signatures)
    staleness.forget()


def _remember_warnings(
    scene: Scene, shot: Shot, recording: api.Recording, warnings: list[api.Notice]
) -> None:
    """Store a bake's warnings, and each edit's problem, for the panels to show."""
    crowd = settings_of(scene)
    problems = zip(shot.edits.rows, problems_of(shot, recording), strict=True)
    for row, ((name, _, _), problem) in zip(crowd.edits, problems, strict=False):
        row.problem = problem.message if problem and row.name == name else ""
    crowd.last_bake.warnings.clear()
    for notice in warnings:
        row = crowd.last_bake.warnings.add()
        row.kind, row.message, row.blocker = notice.kind, notice.message, notice.blocker
        row.agents = " ".join(map(str, notice.agents))
        row.frame = shot.frame_start + round(notice.time * recording.fps)


def result_of(
    shot: Shot, simulated: api.Recording, revision: "Revision | None" = None
) -> api.Recording:
    """Return the recording as it is baked and exported: edited, and with all warnings."""
    revision = revision or revision_of(shot, simulated)
    recording = edited_recording(simulated, revision)
    casting = [notice for cast in shot.casts for member in cast for notice in member.warnings]
    editing = [*filter(None, problems_of(shot, simulated)), *revision.notices]
    notices: dict[tuple[str, tuple[int, ...]], api.Notice] = {}
    acting = unplayable(recording, shot.casts)
    for notice in (*casting, *shot.warnings, *editing, *acting, *recording.report.warnings):
        notices.setdefault((notice.message, tuple(notice.agents)), notice)
    return replace(recording, report=replace(recording.report, warnings=list(notices.values())))


def summary_of(recording: api.Recording) -> str:
    """Say how many agents were baked: those of the simulated who are ever in the shot."""
    baked, simulated = int(in_shot(recording).sum()), recording.report.agents
    rides = sum(bool(ride.shown.any()) for ride in recording.rides)
    vehicles = f"{counted(rides, 'vehicle')} and " if rides else ""
    if baked == simulated:
        return f"Baked {vehicles}{counted(baked, 'agent')}"
    everyone = counted(simulated, "agent")
    return f"Baked {vehicles}{baked:,} of {everyone} (the rest are never in the shot)"


def clear(scene: Scene) -> int:
    """Remove the bake and keep the settings. Returns the number of agents removed."""
    _check_editable(scene)
    check_version(settings_of(scene))
    if instancers_of(scene):
        store.clear()
    removed = removal.clear(scene)
    _forget_last_bake(scene)
    return removed


def _stored_spans(scene: Scene) -> list[Mesh | None]:
    """Return the mesh that stores each span of the last bake, from the shortest."""
    last = settings_of(scene).last_bake
    return [*(row.data for row in last.spans[:-1]), last.take]


def _amending(scene: Scene, shot: Shot, promoted: Sequence[int] = ()) -> Shot:
    """Return a shot that replaces only some agents of the last bake."""
    last, earlier = settings_of(scene).last_bake, None
    known = tuple(promoted), rostered_ids(scene), applied_signatures(last)
    for each, take in zip(shot.chain, _stored_spans(scene), strict=True):
        amendment = Amendment(
            *known, stored_recordings.appearance_in(take), hashes_in(last.outcomes)
        )
        if each is not shot and (digest := digest_of_shot(each)) not in store.spans:
            motion = stored_recordings.motion_in(take)
            store.spans |= {digest: motion} if motion else {}
        earlier = replace(each, amendment=amendment, earlier=earlier)
    assert earlier
    return earlier


def _casts(scene: Scene) -> list[list[Performer]]:
    """Return each population's performers, with their mounts, physiques and maneuvers."""
    populations = settings_of(scene).populations
    casts = casts_of(scene, populations, store.performers)
    may_ride = [kind_of(people) is Kind.WALKER for people in populations]
    casts = with_physiques(populations, with_mounts(scene, populations, casts, may_ride))
    casts = with_library_clips(scene, casts, store.libraries)
    return [with_maneuvers(scene, *each) for each in zip(populations, casts, strict=True)]


def _forget_last_bake(scene: Scene) -> None:
    last = settings_of(scene).last_bake
    last.fingerprint = last.signatures = last.outcomes = last.digest = ""
    last.take = None
    last.spans.clear()
    stored_recordings.remove_unused()
    last.warnings.clear()
    last.findings.clear()
    staleness.forget()


def _fingerprint_of_bake(scene: Scene) -> str:
    if not (fingerprint := settings_of(scene).last_bake.fingerprint):
        raise api.CrowdError("There is no bake yet. Bake the crowd first")
    return fingerprint


def _check_promotion(scene: Scene, ids: Sequence[int]) -> None:
    """Refuse to promote agents that are no instances, are too many, or are out of date."""
    check_not_lent(scene)
    if strays := sorted(set(ids) - set(instanced_ids(scene).tolist())):
        raise api.CrowdError(
            f"Agent {strays[0]} is no instance of this bake: it is a rig already, or is never in "
            "the shot. Pick an instance under Bake"
        )
    if len(ids) > MOST_PROMOTED:
        raise api.CrowdError(
            f"{len(ids)} agents are too many to promote at once. Select at most {MOST_PROMOTED}"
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
