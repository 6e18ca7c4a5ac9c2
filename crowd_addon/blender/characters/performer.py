"""Holds a character that is ready to bake, as plain data that can outlive a modal step."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...core.actions.maneuver_clips import ManeuverClips
from ...core.actions.saddles import Saddle
from ...core.animation.skeleton import Anatomy, Clip, Skeleton
from ...core.library.clips import LibraryClip
from ...core.recording.report import Notice
from ...core.rigging.source_clip import TargetBody
from ...core.scenario.mounts import Mount
from ...core.scenario.population import Character
from .clips.clip import Role
from .clips.fades import Lifts


@dataclass(frozen=True, eq=False)
class Mounting:
    """Holds what a character rides: one animal, in one coat or several."""

    mount: Mount
    saddle: Saddle
    animals: tuple["Performer", ...]
    shares: tuple[float, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class Performer:
    """Holds a character's skeleton, clips and measurements."""

    source: tuple[str, str | None] | None  # the rig's name and library path; None: the mannequin
    motion: Character
    height: float  # meters, as baked
    length: float = 0.0  # meters from nose to tail or across the wings, if it swims or flies
    creature: str = ""  # the built-in animal that it is, in place of the mannequin
    bones: tuple[str, ...]  # in the order of the skeleton and the clips' poses
    skeleton: Skeleton
    anatomy: Anatomy
    body: TargetBody | None = (
        None  # that built-in clips are retargeted to; None: they fit as they are
    )
    # Of the bones, if agents need a plain armature of the bake's own in place of the rig's.
    bone_lengths: tuple[float, ...] | None = None
    clips: dict[Role, Clip]  # always an idle and a walk
    styles: dict[str, Clip] = field(default_factory=dict)  # variants of borrowed clips
    borrowed: frozenset[str] = frozenset()  # the roles whose clips are the mannequin's
    # Every clip of the scene's libraries, for acts that name one.
    library_clips: Mapping[str, LibraryClip] = field(default_factory=dict)
    maneuver_clips: dict[str, ManeuverClips] = field(default_factory=dict)  # of a planner, by name
    rises: tuple[Clip, ...] = ()  # from face up and face down, if it is a humanoid that falls
    mounting: Mounting | None = None  # None: it goes on foot
    # The object transform that stands the rig on the origin, facing +X, at its size in meters.
    rotation: tuple[float, ...]  # XYZ Euler, so a heading can be added to Z
    scale: tuple[float, ...]
    lift: float = 0.0
    fade_lifts: Lifts  # meters
    can_blink: bool = False  # one of its meshes has shape keys for that
    warnings: list[Notice] = field(default_factory=list)
