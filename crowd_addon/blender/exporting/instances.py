"""Reads a bake's instances back from its rosters, frame tables and flipbooks."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from math import tau
from typing import Any

import numpy as np
from bpy.types import Material, Mesh, Object, Scene

from ...core.errors import CrowdError
from ...export.point_instancer import InstancerFrame, Pose
from ..access.arrays import column
from ..access.attributes import read_column
from ..access.scratch_scene import in_scratch_scene
from ..access.units import meters_per_unit
from ..bake.instances.flipbook import OTHER_OUTFIT, PAGE
from ..bake.instances.frame_tables import HANDLES, STATE, STEPS, TILT
from ..bake.instances.player import LIMB_BLUR, WEARS, frame_tables_of
from ..extract.transforms import placements_of
from ..last_bake.ownership import AGENT_ID
from ..last_bake.quality import LEVELS, NODE
from ..last_bake.roster import HIDDEN, SIZE, instancers_of
from ..looks.tints import color_inputs
from ..properties.settings import settings_of
from .export_scene import frames_of


class InstanceBatch:
    """Reads the agents of one instancer that wear one mesh."""

    def __init__(
        self, scene: Scene, instancer: Any, agents: np.ndarray, pose_pages: list[Any]
    ) -> None:
        """Take `agents`, rows of the roster, and `pose_pages`, the objects that pose the mesh."""
        self._scene, self._agents = scene, agents
        self.instancer, self.pose_pages = instancer, pose_pages
        self.mesh, roster = pose_pages[0].data, instancer.data
        self.ids, self.sizes = (read_column(roster, name)[agents] for name in (AGENT_ID, SIZE))
        names = [each.name for each in roster.attributes if each.name.startswith("crowd_color_")]
        self.colors = {name: read_column(roster, name)[agents] for name in names}

    def moments(self) -> Iterator[InstancerFrame]:
        """Yield the agents' positions, rotations and poses on each frame of the scene."""
        first = settings_of(self._scene).last_bake.frame_start
        first -= frame_tables_of(self.instancer)[0].get(HANDLES, 0)
        positions, tilts = self._table("position"), self._table(TILT)
        rows = np.unique((frames_of(self._scene) - first).clip(0, len(positions) - 1))
        for row in rows.tolist():
            state, tilt = self._states[row], tilts[row]
            # Half of each angle, about Z, Y and X.
            halves = np.array([state % STEPS, -(tilt // STEPS), -(tilt % STEPS)]) * tau / 2 / STEPS
            (cz, cy, cx), (sz, sy, sx) = np.cos(halves), np.sin(halves)
            w, x = cz * cy * cx + sz * sy * sx, cz * cy * sx - sz * sy * cx
            y, z = cz * sy * cx + sz * cy * sx, sz * cy * cx - cz * sy * sx
            yield InstancerFrame(first + row, positions[row], np.c_[w, x, y, z], state // STEPS - 1)

    def shown_poses(self) -> list[int]:
        """Return the numbers of the poses that these agents ever show."""
        return np.flatnonzero(np.bincount(self._states.ravel() // STEPS)[1:]).tolist()

    @cached_property
    def _states(self) -> np.ndarray:
        """Return each agent's packed pose and heading on each frame."""
        return self._table(STATE)

    def _table(self, name: str) -> np.ndarray:
        """Return a frame table column as (frames, agents, ...), with zeros where it is missing."""
        parts, count = list[np.ndarray](), len(self.instancer.data.vertices)
        for frame_table in frame_tables_of(self.instancer):
            if name not in frame_table.data.attributes:
                return np.broadcast_to(0, self._states.shape)
            values = read_column(frame_table.data, name)
            # A frame table begins with the last frame of the one before it.
            parts.append(values.reshape(-1, count, *values.shape[1:])[bool(parts) :, self._agents])
        return np.concatenate(parts)


def matrices_of(scene: Scene, instancer: Object, frames: np.ndarray) -> np.ndarray:
    """Give an instancer's matrix on each frame, or only one unless the user has animated it."""
    if not (instancer.animation_data or instancer.parent or instancer.constraints):
        return np.array([instancer.matrix_basis])
    matrices = placements_of(scene, [instancer], frames)[instancer].matrices
    matrices[:, :3] /= meters_per_unit(scene)
    return matrices


def batches_of(scene: Scene, ids: Collection[int]) -> list[InstanceBatch]:
    """Return the instances in batches, at the render's level of detail if fixed, else in full."""
    wanted = settings_of(scene).instances.render.level
    level, batches = LEVELS.index(wanted) if wanted in LEVELS else 0, []
    instancer: Any
    for instancer in instancers_of(scene):
        roster = instancer.data
        chosen = np.isin(read_column(roster, AGENT_ID), list(ids)) & ~read_column(roster, HIDDEN)
        for number, pose_pages in enumerate(_pose_pages_of(instancer) if chosen.any() else (), 1):
            name, pages = WEARS.format(number), len(pose_pages) // len(LEVELS)
            wearers = chosen & (read_column(roster, name) if name in roster.attributes else True)
            if wearers.any():
                own = pose_pages[level * pages :][:pages]
                batches.append(InstanceBatch(scene, instancer, np.flatnonzero(wearers), own))
    return batches


def poses_of(scene: Scene, batches: Sequence[InstanceBatch]) -> dict[int, Pose]:
    """Evaluate the poses that show in any of the batches, which share one mesh."""
    used, poses = {key for batch in batches for key in batch.shown_poses()} or {0}, {}
    with in_scratch_scene(scene, batches[0].pose_pages) as scratch:
        depsgraph = scratch.at(0)
        for page, pose_page in enumerate(batches[0].pose_pages):
            geometry = pose_page.evaluated_get(depsgraph).evaluated_geometry()
            meshes = geometry.instance_references()
            picks = read_column(geometry.instances_pointcloud(), ".reference_index")
            for key, pick in enumerate(picks.tolist(), page * PAGE):
                if key in used:
                    poses[key] = _pose_of(meshes[pick].mesh)
    return poses


def color_read_by(material: Material) -> str:
    """Return the attribute of instances that gives a material its color, if one does."""
    sources = [link.from_node for socket in color_inputs(material) for link in socket.links]
    return next((node.attribute_name for node in sources if node.type == "ATTRIBUTE"), "")


def _pose_pages_of(instancer: Object) -> list[list[Object]]:
    """Return the pose pages of each mesh, by level and page.

    A tree lists its nodes in the order of their making.
    """

    def nodes(tree: Any, kind: str) -> list[Any]:
        found = [x for x in tree.nodes if x.type == kind and x.name != NODE] if tree else []
        return [each for each in found if each.label not in (LIMB_BLUR, OTHER_OUTFIT)]

    players = [getattr(each, "node_group", None) for each in instancer.modifiers[:1]]
    pickers = [node.node_tree for player in players for node in nodes(player, "GROUP")]
    pose_pages = [
        [x.inputs["Object"].default_value for x in nodes(p, "OBJECT_INFO")] for p in pickers
    ]
    if not (
        pose_pages and frame_tables_of(instancer) and all(own and all(own) for own in pose_pages)
    ):
        raise CrowdError(f"The nodes or the data of '{instancer.name}' were changed. Bake again")
    return pose_pages


def _pose_of(mesh: Mesh) -> Pose:
    """Return a posed mesh's points and normals."""
    points = read_column(mesh, "position")
    if mesh.normals_domain == "FACE":
        return Pose(points, None)
    own = mesh.vertex_normals if mesh.normals_domain == "POINT" else mesh.corner_normals
    return Pose(points, column(own, "vector", np.float32, 3))
