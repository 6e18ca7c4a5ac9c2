"""Tucks a humanoid's arm in where its swing would cross a limit."""

import math

import numpy as np

from ..maths.deferred import kernel
from ..maths.rotations import norm, unit
from ..maths.signals import upper_envelope
from ..maths.vectors import clamped, vec
from .actor import Actor
from .agent_path import Trail
from .arm_placing import blend_arm, middle_of, place_hand
from .awareness import Limits, stride_of
from .foot_locking import UP
from .forward_kinematics import Figure
from .girth import Girth
from .limit_samples import EFFORT, by_frame, cheapest_angles, sample_count

PLACES = np.radians(np.linspace(-40, 60, 11))  # of a hand on the hips, from the side to the front
_PLACE_EFFORTS = EFFORT * np.where(PLACES < 0, 2, 0.5) * PLACES**2
HAND = 0.6  # of the upper arm's radius: the room that a hand takes round its middle
HANGING, RAISED = 0.975, 0.86  # of an arm's length, with the hand at the side and in front


def tuck_arm(
    actor: Actor,
    figure: Figure,
    trail: Trail,
    girth: Girth,
    limits: Limits,
    side: int,
    free: np.ndarray,
) -> None:
    """Lay a hand against the hips, where there is most room, as far as its swing needs that."""
    arm, sign, thickness = actor.anatomy.arms[side], 1.0 - 2 * side, HAND * float(girth.sleeve)
    middle, wrist = middle_of(figure, arm, girth.hands[side]), figure.head(arm[-1])
    parts = np.array([2 * middle - wrist, wrist, figure.head(arm[1])]) - trail.position
    excess = np.empty(len(limits.room))
    if not _find_excess(limits, parts, np.array([thickness, thickness, girth.sleeve]), excess):
        return
    left, right = (figure.head(leg.joints[0]) for leg in actor.anatomy.legs[:2])
    outward, ahead = sign * unit((left - right) * (1, 1, 0)), np.zeros(left.shape)
    ahead[:, 0], ahead[:, 1] = sign * outward[:, 1], -sign * outward[:, 0]
    pelvis, costs = (left + right) / 2, np.zeros((sample_count(trail), len(PLACES)))

    def on_hips(angle: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return how far out and ahead a hand lies. Hips are squarer than an ellipse."""
        front, width, back = girth.hips + thickness
        swell = 1 + 0.1 * np.sin(2 * angle) ** 2
        depth = np.where(angle > 0, front + thickness, back)
        return width * np.cos(angle) * swell, depth * np.sin(angle) * swell

    hips = np.array([pelvis - trail.position, outward, ahead])
    _add_place_costs(limits, hips, *on_hips(PLACES), thickness, actor.size, costs)
    angle = by_frame(trail, cheapest_angles(trail, PLACES, costs, _PLACE_EFFORTS), 0.2)
    out, forward = on_hips(angle)
    goal, shoulder = pelvis + outward * out[:, None] + ahead * forward[:, None], figure.head(arm[0])
    # A hand in front is raised, out of the way of the thigh.
    length = girth.arm * (HANGING + (RAISED - HANGING) * np.maximum(angle / PLACES[-1], 0) ** 2)
    level = norm((goal - shoulder)[:, :2])
    goal[:, 2] = shoulder[:, 2] - np.sqrt(np.maximum(length**2 - level**2, 0.1 * length**2))

    need = np.zeros(len(costs))
    _find_need(limits, excess, middle - goal, 0.03 * actor.size, need)
    # Long enough to span a stride, so that the arm swings less and does not flap.
    need = upper_envelope(need, 0.45 * trail.fps / stride_of(trail.fps))
    weight = by_frame(trail, need, 0.06).clip(0, 1) * free * (1 - trail.run_weight)
    chest = unit((shoulder - figure.head(actor.anatomy.arms[1 - side][0])) * (1, 1, 0))
    pole = chest * (girth.elbow - girth.shoulder[1]) - girth.arm * (0.13 * ahead + 0.45 * UP)

    def pose(part: Figure, at: np.ndarray) -> None:
        place_hand(actor, part, side, girth.hands[side], goal[at], pole[at])

    blend_arm(figure, arm, trail.placement, weight, pose)


@kernel
def _find_excess(limits: Limits, parts: np.ndarray, radii: np.ndarray, excess: np.ndarray) -> bool:
    """Fill in how far an arm's parts reach past each limit, and tell whether they ever do."""
    crosses = False
    for row in range(len(excess)):
        reach = -math.inf
        for part in range(len(parts)):
            own = vec(parts[part], limits.frame[row]).dot(vec(limits.way, row))
            reach = max(reach, own + radii[part])
        excess[row] = reach - limits.room[row] + limits.margin[row] / 2
        crosses |= excess[row] > 0
    return crosses


@kernel
def _add_place_costs(
    limits: Limits,
    hips: np.ndarray,
    out: np.ndarray,
    forward: np.ndarray,
    thickness: float,
    size: float,
    costs: np.ndarray,
) -> None:
    """Add up what each of PLACES costs. `hips` has their middle, and their axes: out and ahead."""
    for row in range(len(limits.room)):
        frame, way = limits.frame[row], vec(limits.way, row)
        room = limits.room[row] - limits.margin[row] / 2 - thickness - vec(hips[0], frame).dot(way)
        aside, ahead = vec(hips[1], frame).dot(way), vec(hips[2], frame).dot(way)
        for place in range(len(out)):
            overlap = max(aside * out[place] + ahead * forward[place] - room, 0.0)
            costs[limits.sample[row], place] += (overlap / size) ** 2


@kernel
def _find_need(
    limits: Limits, excess: np.ndarray, swing: np.ndarray, least: float, need: np.ndarray
) -> None:
    """Fill in, by sample, the share of the way from its swing to the hips that a hand must go."""
    for row in range(len(excess)):
        gain = max(vec(swing, limits.frame[row]).dot(vec(limits.way, row)), least)
        sample = limits.sample[row]
        need[sample] = max(need[sample], clamped(excess[row] / gain, 0.0, 1.0))
