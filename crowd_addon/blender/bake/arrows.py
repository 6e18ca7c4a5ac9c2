"""Writes a battle's arrows as one object, whose Geometry Nodes place them on any frame."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, NodeTree

from ...core.actions.mounted_blows import mounted_shot
from ...core.actions.riding import fitted_size
from ...core.actions.skills import Skills
from ...core.actions.throws import throw_clips
from ...core.animation.arrows import KEYS, LENGTH, Stretches, Track, arrow_stretches
from ...core.animation.forward_kinematics import Figure
from ...core.animation.skeleton import Clip
from ...core.maths.rotations import unit
from ...core.recording.acts import Act
from ...core.recording.recording import Recording
from ...core.recording.throws import Throw
from ..access.attributes import write_column
from ..characters.clips.skills import skills_of
from ..plan.edited_looks import edited_sizes
from ..plan.shot import Shot
from .draft import Draft
from .instances.node_builder import NodeBuilder
from .prop_meshes import Finish, PropMesh, Workshop

ARROWS = "Crowd Arrows"  # the name and the key of its object
SHAFT = Finish("Shaft", (0.3, 0.18, 0.08), 0.7)
HEAD = Finish("Head", (0.25, 0.26, 0.28), 0.3)
FLETCHING = Finish("Fletching", (0.8, 0.78, 0.72), 0.9)
ON_THE_STRING, NOCKED_KEYS = 0.85, 5  # s before it is loosed
PALM = 0.3  # of the forearm's length, beyond the wrist


def write_arrows(
    draft: Draft, top: Collection, chain: Sequence[tuple[Shot, Recording]], unit_length: float
) -> None:
    """Add the arrows, if any, of the last of a chain of shots and their edited recordings."""
    shot, recording = chain[-1]
    stretches = _kept_stretches(chain)
    if stretches is None:
        return
    shape, first = _arrow(), shot.frame_start
    corners = len(shape.points)
    shape.points += stretches.tip.tolist()
    mesh = Workshop(draft, "Arrow").mesh_of(shape, ARROWS, f"{ARROWS} Points")
    _add_timing(mesh, stretches, first, recording.fps)
    arrows: Any = draft.add(bpy.data.objects.new("Crowd Draft", mesh), ARROWS, ARROWS)
    arrows.scale = np.full(3, 1 / unit_length)
    arrows.modifiers.new("Arrows", "NODES").node_group = _player(draft, corners)
    top.objects.link(arrows)


def _kept_stretches(chain: Sequence[tuple[Shot, Recording]]) -> Stretches | None:
    """Return the last shot's stretches, but for those that would be new in frames that are kept."""
    shot, recording = chain[-1]
    if (stretches := _stretches_of(shot, recording)) is None:
        return None
    starts = shot.frame_start + stretches.span[:, 0] * recording.fps
    stays = np.ones(len(starts), bool)
    for earlier, motion in chain[:-1]:
        old, first = _stretches_of(earlier, motion), earlier.frame_start
        known = first + old.span[:, 0] * motion.fps if old else np.empty(0)
        is_inside = (first <= starts) & (starts <= first + len(motion.active) - 1)
        stays &= ~is_inside | np.isin((starts + 1e-4).round(2), (known + 1e-4).round(2))
    return Stretches(*(each[stays] for each in stretches))


def _stretches_of(shot: Shot, recording: Recording) -> Stretches | None:
    sizes = edited_sizes(shot, recording)
    roles = np.c_[recording.population, recording.character].tolist()
    thrown = {throw.agent: throw.start for throw in recording.throws}

    @cache
    def skills_for(population: int, character: int) -> Skills:
        moves = shot.varieties[population].repertoires[character].fight_moves
        skills = skills_of(shot.casts[population][character], (), (), recording.fps)
        return replace(skills, fight_moves=dict(moves))

    @cache
    def in_a_move(skills: Skills, name: str, riders_size: float | None) -> Track | None:
        if (move := skills.fight_moves.get(name)) is None:
            return None
        if move.timing.role not in ("shoot", "lob"):
            return _chest(skills, move.clip)
        clip = mounted_shot(skills, name, riders_size) if riders_size else move.clip
        return _nock(skills, clip, move.timing.contact)

    @cache
    def in_a_throw(skills: Skills, size: float, side: int) -> Track:
        return _chest(skills, throw_clips(skills, size, side)[0])

    def track_of(column: int, doing: Act | Throw) -> Track | None:
        skills, size = skills_for(*roles[column]), float(fitted_size(sizes[column]))
        if isinstance(doing, Throw):
            return in_a_throw(skills, size, doing.side)
        is_mounted = skills.saddle and doing.start < thrown.get(doing.agent, np.inf)
        return in_a_move(skills, doing.clip, size if is_mounted else None)

    return arrow_stretches(recording, sizes, shot.scenario.ground, track_of)


def _figure_at(skills: Skills, clip: Clip, seconds: np.ndarray) -> Figure:
    samples = np.rint(seconds / clip.seconds * (len(clip.poses) - 1)).astype(int)
    return Figure(skills.actor.skeleton, clip.poses[samples])


def _chest(skills: Skills, clip: Clip) -> Track:
    """Return how the chest moves in a fall."""
    anatomy, seconds = skills.actor.anatomy, np.linspace(0, clip.seconds, KEYS)
    figure, chest = _figure_at(skills, clip, seconds), (anatomy.spine or (anatomy.hips or 0,))[-1]
    return Track(seconds, figure.head(chest), figure.axes(chest))


def _nock(skills: Skills, clip: Clip, release: float) -> Track | None:
    """Return the nock and the way of the arrow in a shot, or None for a body without two arms."""
    if len(arms := skills.actor.anatomy.arms) != 2:
        return None
    seconds = np.linspace(max(release - ON_THE_STRING, 0), release, NOCKED_KEYS)
    figure = _figure_at(skills, clip, seconds)
    bow, nock = ((1 + PALM) * figure.head(x[-1]) - PALM * figure.head(x[-2]) for x in arms)
    return Track(seconds, nock, unit(bow - nock)[..., None] * (1, 0, 0))


def _add_timing(mesh: Any, stretches: Stretches, first: int, fps: float) -> None:
    """Give each of a mesh's last vertices the motion of one stretch, in frames."""
    corners = len(mesh.vertices) - len(stretches.tip)
    write_column(mesh, "id", np.pad(stretches.arrow, (corners, 0)))
    for name, values in {
        "timing": np.c_[first + stretches.span * fps, -stretches.gravity / fps**2 / 2],
        "step": stretches.velocity / fps,
        "way": stretches.way,
        "turning": stretches.turning / fps,
    }.items():
        write_column(mesh, name, np.pad(values, ((corners, 0), (0, 0))))


def _player(draft: Draft, corners: int) -> NodeTree:
    """Build the node tree that puts an arrow on each stretch that holds the current frame.

    The mesh's first `corners` vertices are the arrow itself.
    """
    graph = NodeBuilder(draft, ARROWS, {"Geometry": "Geometry"}, {"Geometry": "Geometry"})
    now = graph.node("InputSceneTime").outputs["Frame"]
    step, way, turning, timing = (
        graph.attribute(name, "FLOAT_VECTOR") for name in ("step", "way", "turning", "timing")
    )
    start, end, drop = graph.node("ShaderNodeSeparateXYZ", {0: timing}).outputs
    is_over = graph.logic("NOT", graph.math("LESS_THAN", now, end))
    unseen = graph.logic("OR", graph.math("LESS_THAN", now, start), is_over)
    points = graph.out("DeleteGeometry", {0: graph.inputs[0], "Selection": unseen})
    since = graph.math("SUBTRACT", now, start)
    sinking = graph.out("ShaderNodeCombineXYZ", {2: graph.math("MULTIPLY", drop, since)})
    offset = graph.vector("SCALE", graph.vector("ADD", step, sinking), since)
    points = graph.out("SetPosition", {0: points, "Offset": offset})
    way = graph.vector("ADD", way, graph.vector("SCALE", turning, since))
    rotation = graph.out("FunctionNodeAlignRotationToVector", {"Vector": way}, axis="X")
    is_stretch = graph.math("GREATER_THAN", graph.out("InputIndex"), corners - 0.5)
    model = graph.out("DeleteGeometry", {0: graph.inputs[0], "Selection": is_stretch})
    inputs = {"Points": points, "Instance": model, "Rotation": rotation}
    return graph.finish(graph.out("InstanceOnPoints", inputs))


def _arrow() -> PropMesh:
    """Model an arrow whose tip is at the origin, pointing along X."""
    shape, ahead = PropMesh(), (1, 0, 0)
    shape.turned(SHAFT, (0, 0, 0), ahead, [(-LENGTH, 0.006), (-0.05, 0.006)], sides=5)
    shape.turned(HEAD, (0, 0, 0), ahead, [(-0.06, 0.012), (0, 0.001)], sides=4)
    vanes = [(0.02 - LENGTH, 0.028), (0.1 - LENGTH, 0.022), (0.16 - LENGTH, 0.005)]
    shape.turned(FLETCHING, (0, 0, 0), ahead, vanes, sides=3)
    return shape
