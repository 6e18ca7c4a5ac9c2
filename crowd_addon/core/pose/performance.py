"""The whole pose pass for one agent."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..data.skeleton import LOCATION, ROTATION, Anatomy, Skeleton
from ..maths.rotations import (
    conjugate,
    dot,
    matrix_of,
    multiply,
    quaternion_of,
    turn_of_matrix,
    unit,
)
from ..maths.signals import ease, smoothed
from .actor import Actor, Limb
from .attention import Target, look, reach
from .cadence import cadence_of
from .figure import Figure
from .footprints import Ground
from .footwork import Footwork, footwork_of
from .gestures import gesture_layers
from .ik import bend_chain, bend_limb
from .inverses import inverted
from .layers import Layer, blended, gait_layers
from .posture import fit_pelvis, lean, vary_arm_swing
from .stretch import evened, unstretched
from .style import PLAIN, Style
from .trail import Trail

UNCHANGED = 2e-5
JOG_UNTIL = 0.75, 0.92  # of the run's speed, between which a jog turns into it
KNEE_FOLLOWS = 0.7  # of the foot's twist


class Performance(NamedTuple):
    """The corrections are for a layer that combines with the clips, and omit bones that stay."""

    layers: list[Layer]
    turns: dict[int, np.ndarray]  # (frames, 4) the bone's rotation is the clips' times this
    shifts: dict[int, np.ndarray]  # (frames, 3) added to its location


def corrected_bones(skeleton: Skeleton, anatomy: Anatomy) -> tuple[set[int], set[int]]:
    """All that the pass may turn, and all that it may shift."""
    arms = (arm[:-1] for arm in anatomy.arms)  # a hand only follows
    chains = [anatomy.spine, anatomy.neck, *arms, *(leg.joints for leg in anatomy.legs)]
    turned = {bone for chain in (*chains, [anatomy.hips]) for bone in chain if bone is not None}
    return turned, set(np.flatnonzero(skeleton.parents < 0).tolist())


def uncorrected(actor: Actor, trail: Trail, style: Style = PLAIN) -> Performance:
    """The clips as the simulation timed them: by distance, so that they slip least."""
    # No jog, whose shorter stride that timing does not allow for.
    layers = gait_layers(
        actor.clips, actor.shapes, trail, trail.gait_phase, trail.move_weight, style.tiredness
    )
    return Performance(layers + gesture_layers(actor, trail, style, layers), {}, {})


def perform(
    actor: Actor,
    trail: Trail,
    ground: Ground,
    gaze: Target | None = None,
    reaches: Mapping[int, Target] | None = None,
    style: Style = PLAIN,
) -> Performance:
    """`reaches` is by arm."""
    cadence = cadence_of(actor, trail, ground) if actor.limbs else None
    if cadence:
        pace = smoothed(trail.speed, 0.2 * trail.fps) / max(actor.motion.run_speed, 1e-6)
        jog = ease((JOG_UNTIL[1] - pace) / (JOG_UNTIL[1] - JOG_UNTIL[0]))
        layers = gait_layers(
            actor.clips, actor.shapes, trail, cadence.phase, cadence.move, style.tiredness, jog
        )
        layers += gesture_layers(actor, trail, style, layers)
    else:
        layers = uncorrected(actor, trail, style).layers
    animated = blended(actor.clips, layers)
    figure = Figure(actor.skeleton, animated, trail.placement)
    vary_arm_swing(actor, figure.poses, trail)
    feet = [
        footwork_of(actor, limb, figure, trail, cadence, ground) for limb in actor.limbs if cadence
    ]
    if (even := evened(actor.skeleton)) is not actor.skeleton:
        figure = Figure(even, figure.poses, trail.placement)
        feet = [
            Footwork(*unstretched(actor.skeleton, trail.placement, ankle, turn), support)
            for ankle, turn, support in feet
        ]
    orientations = [figure.axes(limb.leg.joints[-1]) for limb in actor.limbs]
    lean(actor, figure, trail)
    fit_pelvis(actor, figure, trail, feet)
    for limb, foot, orientation in zip(actor.limbs, feet, orientations, strict=True):
        _place_foot(figure, limb, foot, orientation)
    if even is not actor.skeleton:
        figure = Figure(actor.skeleton, figure.poses, trail.placement)
    for arm, target in (reaches or {}).items():
        reach(actor, figure, arm, target)
    look(actor, figure, trail, gaze)
    return Performance(layers, *_differences(animated, figure.poses))


def _place_foot(figure: Figure, limb: Limb, foot: Footwork, animated: np.ndarray) -> None:
    joints = limb.leg.joints
    figure.turn(joints[0], foot.turn * [0, 0, KNEE_FOLLOWS])
    hip = figure.head(joints[0])
    down = foot.ankle - hip
    # A knee that locks and unlocks pops, so a swinging leg stops short of straight.
    ankle = hip + unit(down) * np.minimum(np.sqrt(dot(down, down)), 1.001 * limb.reach)[:, None]
    if len(joints) == 3:
        bend_limb(figure, joints, limb.hinge, ankle)
    else:
        bend_chain(figure, joints, ankle)
    wanted = matrix_of(quaternion_of(foot.turn)) @ animated
    figure.turn(joints[-1], turn_of_matrix(wanted @ inverted(figure.axes(joints[-1]))))


def _differences(
    before: np.ndarray, after: np.ndarray
) -> tuple[dict[int, np.ndarray], dict[int, np.ndarray]]:
    turns, shifts = {}, {}
    for bone in np.flatnonzero((before != after).any(axis=(0, 2))).tolist():
        turn = unit(multiply(conjugate(before[:, bone, ROTATION]), after[:, bone, ROTATION]))
        shift = after[:, bone, LOCATION] - before[:, bone, LOCATION]
        if np.abs(turn[:, 1:]).max() > UNCHANGED:
            turns[bone] = turn
        if np.abs(shift).max() > UNCHANGED:
            shifts[bone] = shift
    return turns, shifts
