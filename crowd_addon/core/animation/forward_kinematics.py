"""Computes forward kinematics as Blender does, over many frames at once."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..maths.deferred import doubles, inlined, kernel, routine
from ..maths.vectors import ZERO, Mat, Quat, Vec, mat, put, vec
from .skeleton import ROTATION, Skeleton

_UNMOVED = np.eye(4)[None]


class Bones(NamedTuple):
    """Holds a figure's arrays, for kernels. A transform is (4, 3): its axes, then its origin."""

    parents: np.ndarray  # (bones,)
    relative: np.ndarray  # (bones, 4, 3) each bone at rest, in its parent's space
    armature: np.ndarray  # (frames, 4, 3) from armature space to the world
    poses: np.ndarray  # (frames, bones, 10)
    world: np.ndarray  # (bones, frames, 4, 3)
    is_fresh: np.ndarray  # (bones,) whether its rows of `world` follow from the poses
    handedness: float  # -1 for a mirrored rig


class Binding(NamedTuple):
    """Holds points of skin as kernels read them: a row for each point and bone that moves it."""

    points: int  # their number
    point: np.ndarray  # (rows,)
    bone: np.ndarray  # (rows,) in rising order
    local: np.ndarray  # (rows, 4) the point in the bone's space and a 1, times the weight


def binding_of(
    skeleton: Skeleton, points: np.ndarray, bones: np.ndarray, weights: np.ndarray
) -> Binding:
    """Bind points of armature space to weighted bones."""
    point, slot = np.nonzero(weights > 0)
    order = bones[point, slot].argsort(kind="stable")
    point, slot = point[order], slot[order]
    bone, resting = bones[point, slot].astype(np.int64), np.ones((len(point), 4))
    resting[:, :3] = points[point]
    local = np.einsum("rij,rj->ri", skeleton.unrest[bone], resting) * weights[point, slot, None]
    return Binding(len(points), point.astype(np.int64), bone, doubles(local))


class Figure:
    """Holds a skeleton in a series of poses, which can be read and changed in world space.

    Only bones that are asked for are computed.
    """

    def __init__(
        self, skeleton: Skeleton, poses: np.ndarray, placement: np.ndarray | None = None
    ) -> None:
        """`poses` is (frames, bones, 10). `placement`, (frames, 4, 4), moves the stance."""
        self.skeleton, self.poses = skeleton, np.array(poses, float, order="C")
        frames, bones = self.poses.shape[:2]
        armature = np.empty((frames, 4, 3))
        placement = doubles(_UNMOVED if placement is None else placement).reshape(-1, 4, 4)
        _place(placement, doubles(skeleton.stance), armature)
        self.bones = Bones(
            skeleton.parents.astype(np.int64),
            skeleton.relative,
            armature,
            self.poses,
            np.empty((bones, frames, 4, 3)),
            np.zeros(bones, bool),
            skeleton.handedness,
        )

    def matrix(self, bone: int) -> np.ndarray:
        """Return a bone's (frames, 4, 4) in world space."""
        matrices = np.zeros((len(self.poses), 4, 4))
        matrices[:, :3], matrices[:, 3, 3] = self._transforms(bone).swapaxes(1, 2), 1
        return matrices

    def head(self, bone: int) -> np.ndarray:
        """Return (frames, 3) the place of a bone's head, in world space."""
        return self._transforms(bone)[:, 3].copy()

    def axes(self, bone: int) -> np.ndarray:
        """Return (frames, 3, 3) a bone's axes, as columns of unit length."""
        axes = np.empty((len(self.poses), 3, 3))
        _read_axes(self.bones, self.index(bone), axes)
        return axes

    def skin(self, points: np.ndarray, bones: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return (frames, points, 3): where weighted bones move points of armature space."""
        posed = np.empty((len(self.poses), len(points), 3))
        _skin(self.bones, binding_of(self.skeleton, points, bones, weights), posed)
        return posed

    def turn(self, bone: int, turns: np.ndarray) -> None:
        """Rotate a bone about its head by (frames, 3), in world space."""
        _turn(self.bones, self.index(bone), self.per_frame(turns))

    def shift(self, offsets: np.ndarray) -> None:
        """Move the whole body by (frames, 3), in world space."""
        _shift(self.bones, self.per_frame(offsets))

    def set_rotation(self, bone: int, frames: np.ndarray, quaternions: np.ndarray) -> None:
        self.poses[frames, bone, ROTATION] = quaternions
        _forget(self.bones, self.index(bone))

    def set_poses(self, frames: np.ndarray, poses: np.ndarray) -> None:
        self.poses[frames] = poses
        self.bones.is_fresh[:] = False

    def indices(self, bones: Iterable[int]) -> np.ndarray:
        return np.array([self.index(bone) for bone in bones], np.int64)

    def index(self, bone: int) -> int:
        """Return a bone's index, and refuse one that kernels would read past their arrays for."""
        return range(len(self.bones.parents))[bone]

    def per_frame(self, vectors: np.ndarray) -> np.ndarray:
        """Return vectors as a (frames, 3) array for kernels."""
        shape = len(self.poses), 3
        return doubles(vectors if np.shape(vectors) == shape else np.broadcast_to(vectors, shape))

    def _transforms(self, bone: int) -> np.ndarray:
        if not self.bones.is_fresh[bone]:
            _refresh(self.bones, self.index(bone))
        return self.bones.world[bone]


@inlined
def head_at(bones: Bones, bone: int, frame: int) -> Vec:
    """Return the place of a fresh bone's head."""
    return vec(bones.world[bone, frame], 3)


@inlined
def axes_at(bones: Bones, bone: int, frame: int) -> Mat:
    """Return a fresh bone's axes, at unit length."""
    own = bones.world[bone, frame]
    return Mat(vec(own, 0).unit(), vec(own, 1).unit(), vec(own, 2).unit())


@inlined
def rotation_at(poses: np.ndarray, bone: int, frame: int) -> Quat:
    pose = poses[frame, bone]
    return Quat(pose[3], pose[4], pose[5], pose[6])


@inlined
def set_rotation_at(poses: np.ndarray, bone: int, frame: int, rotation: Quat) -> None:
    pose = poses[frame, bone]
    pose[3], pose[4], pose[5], pose[6] = rotation


@inlined
def turn_at(bones: Bones, bone: int, frame: int, turn: Vec) -> None:
    """Rotate a fresh bone in one frame, in world space. Call `forget` after the last frame."""
    angle = turn.norm()
    if angle != 0:
        own = axes_at(bones, bone, frame).transposed().apply(turn).unit()
        change = (own * (angle * bones.handedness)).quaternion()
        set_rotation_at(bones.poses, bone, frame, rotation_at(bones.poses, bone, frame) * change)


@routine
def yaw_bone(bones: Bones, bone: int, angles: np.ndarray, share: float) -> None:
    """Turn a bone about the world's up, by a share of an angle for each frame."""
    refresh(bones, bone)
    for frame in range(len(angles)):
        turn_at(bones, bone, frame, Vec(0.0, 0.0, share * angles[frame]))
    forget(bones, bone)


@routine
def skin_at(bones: Bones, binding: Binding, frame: int, origin: Vec, out: np.ndarray) -> None:
    """Fill in (points, 3) skin whose bones are fresh, as seen from an origin."""
    for point in range(binding.points):
        put(out, point, ZERO - origin)
    for row in range(len(binding.bone)):
        own, at = bones.world[binding.bone[row], frame], binding.point[row]
        moved = _linear(own).apply(vec(binding.local, row)) + vec(own, 3) * binding.local[row, 3]
        put(out, at, vec(out, at) + moved)


@routine
def refresh(bones: Bones, bone: int) -> None:
    """Compute a bone's transforms, and first those of the bones above it, unless they are fresh."""
    while not bones.is_fresh[bone]:
        top = bone
        while bones.parents[top] >= 0 and not bones.is_fresh[bones.parents[top]]:
            top = bones.parents[top]
        above = bones.armature if bones.parents[top] < 0 else bones.world[bones.parents[top]]
        rest, offset = _linear(bones.relative[top]), vec(bones.relative[top], 3)
        for frame in range(len(bones.poses)):
            pose, out, parent = bones.poses[frame, top], bones.world[top, frame], above[frame]
            axes = _linear(parent) * (rest * rotation_at(bones.poses, top, frame).matrix())
            place = rest.apply(Vec(pose[0], pose[1], pose[2])) + offset
            put(out, 3, _linear(parent).apply(place) + vec(parent, 3))
            put(out, 0, axes.x * pose[7])
            put(out, 1, axes.y * pose[8])
            put(out, 2, axes.z * pose[9])
        bones.is_fresh[top] = True


@routine
def refresh_skin(bones: Bones, binding: Binding) -> None:
    """Compute the transforms of the bones that move some skin."""
    for bone in binding.bone:
        if not bones.is_fresh[bone]:
            refresh(bones, bone)


@routine
def forget(bones: Bones, changed: int) -> None:
    """Mark a bone whose pose has changed as not fresh, and all below it."""
    bones.is_fresh[changed] = False
    for bone in range(changed + 1, len(bones.parents)):
        if bones.parents[bone] >= 0 and not bones.is_fresh[bones.parents[bone]]:
            bones.is_fresh[bone] = False


@inlined
def _linear(transform: np.ndarray) -> Mat:
    return Mat(vec(transform, 0), vec(transform, 1), vec(transform, 2))


@kernel
def _place(placement: np.ndarray, stance: np.ndarray, armature: np.ndarray) -> None:
    """Fill in the transforms of the armature. One placement may serve all frames."""
    for frame in range(len(armature)):
        own = placement[min(frame, len(placement) - 1)]
        for axis in range(4):
            moved = mat(own).apply(Vec(stance[0, axis], stance[1, axis], stance[2, axis]))
            put(
                armature[frame],
                axis,
                moved + Vec(own[0, 3], own[1, 3], own[2, 3]) * stance[3, axis],
            )


@kernel
def _refresh(bones: Bones, bone: int) -> None:
    refresh(bones, bone)


@kernel
def _forget(bones: Bones, bone: int) -> None:
    forget(bones, bone)


@kernel
def _read_axes(bones: Bones, bone: int, out: np.ndarray) -> None:
    refresh(bones, bone)
    for frame in range(len(out)):
        rows = axes_at(bones, bone, frame).transposed()
        for row in range(3):
            put(out[frame], row, rows[row])


@kernel
def _skin(bones: Bones, binding: Binding, out: np.ndarray) -> None:
    refresh_skin(bones, binding)
    for frame in range(len(out)):
        skin_at(bones, binding, frame, ZERO, out[frame])


@kernel
def _turn(bones: Bones, bone: int, turns: np.ndarray) -> None:
    turn_bone(bones, bone, turns)


@routine
def turn_bone(bones: Bones, bone: int, turns: np.ndarray) -> None:
    """Do what `Figure.turn` does, from a kernel."""
    refresh(bones, bone)
    for frame in range(len(turns)):
        turn_at(bones, bone, frame, vec(turns, frame))
    forget(bones, bone)


@kernel
def _shift(bones: Bones, offsets: np.ndarray) -> None:
    shift_body(bones, offsets)


@routine
def shift_body(bones: Bones, offsets: np.ndarray) -> None:
    """Move the root bones. The fresh transforms stay fresh, as they only move along."""
    for bone in range(len(bones.parents)):
        for frame in range(len(offsets) if bones.parents[bone] < 0 else 0):
            space = _linear(bones.armature[frame]) * _linear(bones.relative[bone])
            poses = bones.poses[frame]
            put(poses, bone, vec(poses, bone) + space.inverse().apply(vec(offsets, frame)))
        for frame in range(len(offsets) if bones.is_fresh[bone] else 0):
            put(bones.world[bone, frame], 3, head_at(bones, bone, frame) + vec(offsets, frame))
