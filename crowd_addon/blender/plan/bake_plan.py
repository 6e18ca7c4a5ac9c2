"""Decides everything about a bake, so that writing it decides and simulates nothing."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ... import api
from ...core.animation.footprints import Ground
from ...core.animation.script import Script
from ...core.recording.excerpts import columns_of
from ..looks.appearance import appearance_of
from ..looks.look import Looks
from .apply_edits import revision_of
from .blink_choice import blinking_agents
from .character_groups import CharacterGroup, group_by_character
from .clip_fitting import Acting, fit_clips
from .edited_looks import edited_looks, edited_sizes
from .kept_clips import add_kept_clips
from .lengthening import recording_of
from .look_choice import choose_looks, sizes_of
from .memory_budget import check_room_to_write
from .motion_choice import NO_MOTION, ChosenMotion, Earlier, choose_motion
from .mount_choice import choose_mounts
from .people_choice import leave_off_cumbersome_props, leave_out_claps
from .rig_choice import Form
from .rows import Rows, choose_rows
from .shot import Shot

if TYPE_CHECKING:
    from ...core.editing.applying import Revision


class Part(NamedTuple):
    """Holds the agents that are written from one recording, in that recording's order.

    Edited agents are a part of their own, so that nothing of theirs reaches the others.
    """

    recording: api.Recording
    is_edited: bool
    rigged: np.ndarray
    instanced: np.ndarray
    posed: np.ndarray
    character_groups: list[CharacterGroup]
    looks: Looks
    scripts: dict[int, Script]  # by id
    motion: ChosenMotion = NO_MOTION
    mounts: "Part | None" = None  # of its riders, each under the id of its rider
    is_mounts: bool = False
    earlier: "Part | None" = None  # the same part of that plan's shorter shot
    renamed: Mapping[tuple[int, int], Mapping[str, str]] = {}  # as `add_kept_clips` returns


@dataclass(frozen=True, eq=False)
class BakePlan:
    """Holds all that a bake will write, and no Blender data."""

    shot: Shot
    rows: Rows
    revision: "Revision"
    parts: list[Part]  # of the simulated recording, and then of any edited agents to write
    ground: Ground | None  # None if nobody is posed on it
    blinking: set[int]  # ids of those who blink, if they are posed
    earlier: "BakePlan | None" = None  # of the shorter shot whose frames are kept

    @property
    def chain(self) -> list["BakePlan"]:
        """Return the plans whose frames it keeps, from the first, and then itself."""
        return [*(self.earlier.chain if self.earlier else ()), self]

    def ground_under(self, part: Part, agent: int) -> Ground | None:
        """Return what the pose pass puts an agent's feet on, or None if it is not posed."""
        return _ground_under(self.shot, self.ground, part, agent)


def plan_bake(shot: Shot, recording: api.Recording) -> Generator[None, None, BakePlan]:
    """Plan the bake of a simulated recording, and simulate any Own Goals edits.

    It yields between steps, so the window stays responsive.
    """
    earlier, kept = Earlier(keeps_all=shot.amendment is not None), None
    revision = revision_of(shot, recording)
    for each in shot.chain[:-1]:
        shorter = recording_of(each, api.simulate)
        # An agent finds its kept frames in the same part, though only new frames may edit it.
        own = revision_of(each, shorter).including(shorter, revision.agents.agent_id.tolist())
        kept = yield from _plan(each, shorter, own, earlier, kept)
    return (yield from _plan(shot, recording, revision, earlier, kept))


def _plan(
    shot: Shot,
    recording: api.Recording,
    revision: "Revision",
    earlier: Earlier,
    kept: BakePlan | None,
) -> Generator[None, None, BakePlan]:
    """Plan a shot in which the agents of the shorter plan `kept` have the same looks and forms."""
    from ...core.animation.ground import MeshGround  # loads numba, which registering must not

    edited = revision.with_partners(recording)
    rows = choose_rows(shot, recording, revision, edited, kept.rows if kept else None)
    check_room_to_write(shot, recording, rows)
    simulated = rows.of_simulated(recording)
    parts = [(yield from _unedited_part(shot, recording, simulated, kept))]
    if (rows.is_written & rows.is_edited & (rows.form != Form.LEFT_OUT)).any():
        parts.append((yield from _edited_part(shot, edited, rows, revision, parts[0])))
    populations = np.r_[recording.population, revision.copies.population]
    stands = rows.is_written & rows.is_posed & ~_on_seats(shot)[populations]
    ground = MeshGround(shot.scenario.ground) if stands.any() else None
    for number, part in enumerate(parts):
        grounds = partial(_ground_under, shot, ground, part)
        forms = part.rigged, part.instanced
        groups, motion = yield from choose_motion(
            shot,
            part.recording,
            part.character_groups,
            forms,
            part.looks,
            part.scripts,
            grounds,
            earlier,
        )
        mounts = yield from _mounts_part(shot, part, ground, earlier)
        parts[number] = part._replace(character_groups=groups, motion=motion, mounts=mounts)
        if kept and number < len(kept.parts):
            parts[number] = _with_kept_clips(parts[number], kept.parts[number])
    blinking = blinking_agents(shot, recording, simulated.unedited_form == Form.RIG)
    return BakePlan(shot, rows, revision, parts, ground, blinking, kept)


def _with_kept_clips(part: Part, earlier: Part) -> Part:
    """Return a part that has the clips to play an earlier one's frames."""
    mounts = part.mounts
    if mounts and earlier.mounts:
        mounts = _with_kept_clips(mounts, earlier.mounts)
    renamed = add_kept_clips(part.character_groups, earlier.character_groups)
    return part._replace(mounts=mounts, earlier=earlier, renamed=renamed)


def _ground_under(shot: Shot, ground: Ground | None, part: Part, agent: int) -> Ground | None:
    if not part.posed[agent]:
        return None
    if not _on_seats(shot)[part.recording.population[agent]]:
        return ground
    floor = float(part.recording.position[0, agent, 2])
    return lambda points, rise: np.full(points.shape[:-1], floor)


def _unedited_part(
    shot: Shot, recording: api.Recording, rows: Rows, kept: BakePlan | None
) -> Generator[None, None, Part]:
    """Plan the forms, clips and looks of the agents as they were simulated."""
    rigged = rows.written_as(Form.RIG) & ~rows.is_edited
    # Also instances who are edited or hidden now: removing the edit only shows them again.
    instanced = (rows.unedited_form == Form.INSTANCE) & (shot.amendment is None)
    sizes, acting = sizes_of(recording, shot.varieties), Acting({}, {})
    if rigged.any() or instanced.any():
        acting = yield from fit_clips(shot, recording, sizes)
    groups = group_by_character(shot, recording, rows.unedited_form != Form.LEFT_OUT, acting)
    looks = yield from choose_looks(recording, groups, shot.varieties, sizes)
    leave_off_cumbersome_props(recording, groups, looks, acting.scripts)
    if kept:
        seen = kept.rows.agent_id[kept.rows.unedited_form != Form.LEFT_OUT]
        before = appearance_of(kept.parts[0].recording, kept.parts[0].looks, {})
        before.only(seen.tolist()).impose(recording, looks)
    for appearance in shot.appearances:
        appearance.impose(recording, looks)
    leave_out_claps(recording, groups, looks, acting.scripts)
    posed = rows.is_posed & rigged
    return Part(recording, False, rigged, instanced, posed, groups, looks, acting.scripts)


def _edited_part(
    shot: Shot, edited: api.Recording, rows: Rows, revision: "Revision", unedited: Part
) -> Generator[None, None, Part]:
    """Plan the forms, clips and looks of the agents that have edits."""
    own = columns_of(rows.agent_id, edited.agent_id)  # -1 for the stand-ins of partners
    flags = rows.written_as(Form.RIG), rows.written_as(Form.INSTANCE), rows.is_posed
    rigged, instanced, posed = (each[own] & (own >= 0) for each in flags)
    sizes = edited_sizes(shot, edited)
    acting = yield from fit_clips(shot, edited, sizes, revision.subjects)
    groups = group_by_character(shot, edited, rigged | instanced, acting)
    looks, groups = edited_looks(shot, unedited.looks, unedited.recording, edited, groups)
    looks.size = sizes
    leave_off_cumbersome_props(edited, groups, looks, acting.scripts)
    leave_out_claps(edited, groups, looks, acting.scripts)
    return Part(edited, True, rigged, instanced, posed & rigged, groups, looks, acting.scripts)


def _mounts_part(
    shot: Shot, riders: Part, ground: Ground | None, earlier: Earlier
) -> Generator[None, None, Part | None]:
    """Plan the mounts of a part's riders, if it has any. Each takes the form of its rider."""
    if not (chosen := choose_mounts(riders.recording, riders.character_groups, riders.looks.size)):
        return None
    own, recording, groups, looks = chosen
    forms, posed = (riders.rigged[own], riders.instanced[own]), riders.posed[own]
    part = Part(recording, riders.is_edited, *forms, posed, groups, looks, {}, is_mounts=True)
    grounds = partial(_ground_under, shot, ground, part)
    groups, motion = yield from choose_motion(
        shot, recording, groups, forms, looks, {}, grounds, earlier
    )
    return part._replace(character_groups=groups, motion=motion)


def _on_seats(shot: Shot) -> np.ndarray:
    """Flag the populations of audiences, whose floor is level wherever the ground is."""
    return np.array([bool(each.seats) for each in shot.scenario.populations], bool)
