"""Retargets a clip to a body: straightened, cut to a loop if raw, and set on the ground."""

from typing import Literal, NamedTuple

import numpy as np

from ..animation.forward_kinematics import Figure
from ..animation.skeleton import LOCATION, REST
from ..errors import CrowdError
from ..maths.rotations import cross, norm, rotated, turn_between, unit
from .anatomy import SIDES, UP, Layout
from .humanoid import Mimic
from .loops import find_loop, headings, lead_in, straightening
from .poses import carried, looped, matrices_of, nearest_rotation, poses_of
from .same_skeleton import Twin, twin_of
from .source_clip import SourceClip, TargetBody, Turns, between, stood_up
from .tree import BoneTree

Use = Literal["idle", "gait", "unknown", "whole"]  # the first three are cut to a loop

LONGEST_CUT = 30.0  # seconds; a longer take is a performance, whatever its name
FULL_TURN = np.radians(150)  # a take with no name that turns farther is kept for its turn
LARGEST_MISS = 20.0  # degrees between a limb and the source's, for most of a clip


class Retargeted(NamedTuple):
    poses: np.ndarray  # (samples, bones, 10) with the travel on the hips or the roots
    seconds: float


def retarget(motion: SourceClip, body: TargetBody, use: Use = "unknown") -> Retargeted:
    """Return a source clip as poses of the target body, straightened, looped and grounded.

    A failure raises a CrowdError whose message is the reason, to be put after the clip's name.
    """
    motion = motion._replace(matrices=motion.matrices[lead_in(motion.heads) :])
    twin = twin_of(motion, body)
    layout = Layout()
    if body.layout.is_humanoid:
        motion, layout = stood_up(motion)
    if twin and (twin.is_alike or not layout.is_humanoid):
        clip, miss = _fitted(motion, layout, twin, body, use)
        if not miss:
            return clip  # otherwise the bones have the same names, but mean something else
    if not body.layout.is_humanoid:
        raise CrowdError("its skeleton has other bones, which only works between humanoids")
    if not layout.is_humanoid:
        raise CrowdError("its skeleton has other bones, and no two legs and two arms were found")
    clip, miss = _fitted(motion, layout, None, body, use)
    if miss:
        raise CrowdError(miss)
    return clip


def _fitted(
    motion: SourceClip, layout: Layout, twin: Twin | None, body: TargetBody, use: Use
) -> tuple[Retargeted, str]:
    """Retarget a clip by bone names (`twin`) or by anatomy, and describe any miss of its joints."""
    if twin:
        shared = np.isin(twin.ours, body.skin.bones[:, 0])
        bones = twin.theirs[shared]
        standing = matrices_of(body.skeleton, body.standing[None])[0, twin.ours[shared], :3, 3]
        reference = standing / twin.size
    else:
        bones = np.array([bone for limb in (*layout.legs, *layout.arms) for bone in limb])
        reference = _facing_ahead(motion.heads[:, bones], len(layout.legs[0]))

    loop = _loop_in(motion.heads[:, bones], motion.step, use)
    motion = motion._replace(matrices=motion.matrices[loop or slice(None)])
    heads = motion.heads[:, bones]
    is_loop = loop is not None or _ends_as_it_starts(heads)
    # Hips and shoulders tell the heading, where limbs in mid-stride would pass for a turn.
    steady = np.isin(bones, [limb[0] for limb in (*layout.legs, *layout.arms)])
    if twin:  # against a T-pose, crossed arms would pass for a half turn
        tree = BoneTree(body.skeleton.parents)
        forearms = [bone for arm in body.layout.arms for bone in tree.branch(arm[1])]
        steady = ~np.isin(twin.ours[shared], forearms)
    moves = straightening(heads[:, steady], reference[steady], is_loop)
    motion = motion._replace(matrices=moves[:, None] @ motion.matrices)
    poses = _copied(motion, twin, body) if twin else mimicked(motion, layout, body)
    miss = _miss(motion, layout, body, poses) if layout.is_humanoid else ""
    if loop:
        poses = _seamless(poses, body)
    return Retargeted(_grounded(poses, body), (len(poses) - 1) * motion.step), miss


def _loop_in(heads: np.ndarray, step: float, use: Use) -> slice | None:
    """Return the samples to cut as a loop, or None if the take is to be kept whole."""
    if use == "whole" or len(heads) * step > LONGEST_CUT:
        return None
    if use == "unknown" and np.ptp(headings(heads)) > FULL_TURN:
        return None
    return find_loop(heads, step, {"idle": True, "gait": False}.get(use))


def _miss(motion: SourceClip, layout: Layout, body: TargetBody, poses: np.ndarray) -> str:
    """Return a message on which body part points another way than the source's, or ""."""
    some = slice(None, None, 1 + len(poses) // 60)
    theirs = _lines(motion.heads[some], layout)
    ours = _lines(matrices_of(body.skeleton, poses[some])[..., :3, 3], body.layout)
    for part, line in theirs.items():
        angle = float(np.median(np.degrees(norm(turn_between(line, ours[part])))))
        if angle > LARGEST_MISS:
            field = part.replace("forearm", "hand").replace("trunk", "hips").title()
            return f"the {part} would be {angle:.0f}° off the clip's. Check {field} under Bones"
    return ""


def _lines(heads: np.ndarray, layout: Layout) -> dict[str, np.ndarray]:
    """Return the direction of the trunk and of each arm, forearm and leg, by name."""
    lines = {"trunk": between(heads, layout.arms) - between(heads, layout.legs)}
    for side, arm, leg in zip(SIDES, layout.arms, layout.legs, strict=True):
        ends = {"arm": arm[:2], "forearm": arm[1:], "leg": (leg[0], leg[-1])}
        lines |= {f"{side} {name}": heads[:, b] - heads[:, a] for name, (a, b) in ends.items()}
    return lines


def mimicked(motion: SourceClip, layout: Layout, body: TargetBody) -> np.ndarray:
    """Return the poses in which a humanoid body follows another humanoid's motion."""
    standing = matrices_of(body.skeleton, body.standing[None])[0]
    heads = standing[:, :3, 3]
    mimic = Mimic(motion, layout, body, heads)
    middle = heads[[leg[0] for leg in body.layout.legs]].mean(axis=0)
    carriers = _carriers(body)

    def poses(wanted: set[int] | None = None) -> np.ndarray:
        places = {b: mimic.middle + rotated(mimic.pelvis, heads[b] - middle) for b in carriers}
        turns = dict.fromkeys(carriers, mimic.pelvis) | mimic.turns
        return _posed(body, standing, turns, places, wanted)

    tree = BoneTree(body.skeleton.parents)
    feet = [np.isin(body.skin.bones[:, 0], tree.branch(leg[-1])) for leg in body.layout.legs]
    moving = body.skin.bones[np.any(feet, axis=0)][body.skin.weights[np.any(feet, axis=0)] > 0]
    legs = {above for bone in np.unique(moving).tolist() for above in tree.path(bone)}

    def depths() -> np.ndarray:
        """Return (2, samples) how far each foot is below where the source's is."""
        series = np.concatenate([body.standing[None], poses(legs)])
        lowest = np.array([_lowest(body, series, foot) for foot in feet])
        return mimic.clearances - (lowest[:, 1:] - lowest[:, :1])

    if all(foot.any() for foot in feet):
        skin = Figure(body.skeleton, body.standing[None]).skin(*body.skin)[0]
        mimic.fit_feet(np.array([skin[foot, 0].max() for foot in feet]), depths)
    return poses()


def _lowest(
    body: TargetBody, poses: np.ndarray, points: np.ndarray | slice = slice(None)
) -> np.ndarray:
    """Return the height of the lowest of these points of the skin, in each pose."""
    skin = [part[points] for part in body.skin]
    pieces = np.array_split(poses, 1 + len(poses) // 500)  # all of a long take would fill memory
    return np.concatenate(
        [Figure(body.skeleton, x).skin(*skin)[..., 2].min(axis=1) for x in pieces]
    )


def _copied(motion: SourceClip, twin: Twin, body: TargetBody) -> np.ndarray:
    """Return the poses that copy a motion bone by bone onto the same skeleton."""
    axes = nearest_rotation(motion.matrices[:, twin.theirs, :3, :3]) @ twin.fits.swapaxes(1, 2)
    turns = dict(zip(twin.ours.tolist(), axes.swapaxes(0, 1), strict=True))
    parents = body.skeleton.parents
    places = {
        ours: twin.size * motion.heads[:, theirs]
        for ours, theirs in zip(twin.ours.tolist(), twin.theirs.tolist(), strict=True)
        if twin.is_alike or parents[ours] not in turns or ours == body.layout.hips
    }
    return _posed(body, body.skeleton.stance @ body.skeleton.rest, turns, places)


def _posed(
    body: TargetBody, start: np.ndarray, turns: Turns, places: Turns, wanted: set[int] | None = None
) -> np.ndarray:
    """Return the poses that give bones these world-space turns and places.

    Bones that are given no turn or no place follow their parents, as they do in `start`. With
    `wanted`, which has the parents of its bones too, all others are left at rest.
    """
    skeleton = body.skeleton
    bones = sorted(range(len(start)) if wanted is None else wanted)
    parents = np.where(skeleton.parents < 0, -1, np.searchsorted(bones, skeleton.parents))[bones]
    matrices = np.tile(start[bones], (len(next(iter(turns.values()))), 1, 1, 1))
    links = np.linalg.pinv(start[skeleton.parents[bones]]) @ start[bones]
    for own, (bone, parent) in enumerate(zip(bones, parents.tolist(), strict=True)):
        if parent >= 0:
            matrices[:, own] = matrices[:, parent] @ links[own]
        if bone in turns:
            matrices[:, own, :3, :3] = turns[bone] @ start[bone, :3, :3]
        if bone in places and not body.connected[bone]:
            matrices[:, own, :3, 3] = places[bone]
    poses = np.tile(REST, (len(matrices), len(start), 1))
    poses[:, bones] = poses_of(
        parents, skeleton.rest[bones], np.linalg.inv(skeleton.stance) @ matrices
    )
    poses[:, body.connected, LOCATION] = 0
    return poses


def _carriers(body: TargetBody) -> list[int]:
    """Return the bones that move the whole body."""
    tree, layout = BoneTree(body.skeleton.parents), body.layout
    limbs = [limb[0] for limb in (*layout.legs, *layout.arms)]
    # A bone above the hips may have skin of its own, which must not stay behind.
    above_all = tree.fork([*limbs, *np.unique(body.skin.bones[body.skin.weights > 0.05]).tolist()])
    shared = tree.path(above_all if above_all >= 0 else tree.fork(limbs))
    return [bone for bone in shared if not body.connected[bone]][-1:] or tree.children[-1]


def _facing_ahead(heads: np.ndarray, right_hip: int) -> np.ndarray:
    """Return (points, 3) the mean pose, at the origin and facing +X. The first point is the left
    hip.
    """
    left = unit((heads[:, 0] - heads[:, right_hip]) * (1, 1, 0))
    axes = np.stack([cross(left, UP), left, np.broadcast_to(UP, left.shape)], axis=-1)
    return ((heads - heads.mean(axis=1, keepdims=True)) @ axes).mean(axis=0)


def _ends_as_it_starts(heads: np.ndarray) -> bool:
    centered = heads - heads.mean(axis=1, keepdims=True)
    gap = np.linalg.norm(centered[-1] - centered[0], axis=1).mean()
    has_turned = abs(headings(heads)[-1]) > np.pi  # a full turn also ends in its first pose
    return bool(gap < 0.05 * np.ptp(centered[0], axis=0).max()) and not has_turned


def _seamless(poses: np.ndarray, body: TargetBody) -> np.ndarray:
    """Return a loop with the gap between its ends spread over all its samples.

    The travel stays.
    """
    first, last = Figure(body.skeleton, poses[[0, -1]]).skin(*body.skin).mean(axis=1)
    way = np.linspace(0, 1, len(poses))[:, None] * (last - first) * (1, 1, 0)
    return _shifted(looped(poses), body, way)


def _grounded(poses: np.ndarray, body: TargetBody) -> np.ndarray:
    """Return the poses raised or lowered so that the skin touches the floor."""
    some = _lowest(body, poses[:: 1 + len(poses) // 60])
    sunk = _lowest(body, body.standing[None])[0] - np.percentile(some, 25)
    return _shifted(poses, body, np.tile(sunk * UP, (len(poses), 1)))


def _shifted(poses: np.ndarray, body: TargetBody, offsets: np.ndarray) -> np.ndarray:
    """Return the poses with the whole body moved by an offset for each sample."""
    moves = np.tile(np.eye(4), (len(poses), 1, 1))
    moves[:, :3, 3] = offsets @ np.linalg.inv(body.skeleton.stance[:3, :3]).T
    return carried(body.skeleton, poses, moves)
