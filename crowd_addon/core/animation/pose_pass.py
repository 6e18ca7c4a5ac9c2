"""Runs the pose pass for one agent: it times the clips, then corrects feet, trunk and head."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..maths.deferred import doubles, kernel
from ..maths.rotations import multiply
from ..maths.signals import ease, slope, smoothed, upper_envelope
from ..maths.vectors import put, vec
from .actor import Actor
from .agent_path import Trail
from .arm_placing import moved_by
from .arm_tucking import tuck_arm
from .awareness import Awareness
from .cadence import Cadence, cadence_of
from .contact_locking import hold_on, lay_on_slope
from .cues import cued
from .faults import Fault, worst_fault
from .foot_locking import FootTargets, foot_targets_of, loosened, place_foot
from .foot_skate import slip_of
from .footprints import Ground
from .forward_kinematics import Figure, rotation_at
from .gaze import Target, look, with_looks
from .gestures import gesture_layers, with_hold
from .hand_holding import hold_hand, without_held_arms
from .heel_raise import with_heel_raised
from .layers import Layer, blended, gait_layers
from .matched import Matched
from .passing import Dodge, dodge_of, give_way
from .posture import fit_pelvis, glide, lean, vary_arm_swing
from .riding import Carrier, in_saddle, riding_layers, seat
from .script import Correction, Script
from .sitting import seated, settle
from .skeleton import LOCATION, ROTATION, Anatomy, Skeleton
from .stretch import evened, unstretched
from .style import PLAIN, Style

UNCHANGED = 2e-5
JOG_UNTIL = 0.75, 0.92  # of the run's speed, between which a jog turns into it
SETTLING = 0.25  # s: half of the fade between walking legs and those of an act
IDLE, ALONE = Script(), Awareness()
INTENT = np.radians(25)  # of the shoulders' turn to pass, by which a glance has ended

Timed = tuple[Cadence, list[Layer]]  # an agent's steps, and its loops in time with them


class Performance(NamedTuple):
    """Holds an agent's layers, and the corrections on top of them.

    The corrections are for a layer that combines with the clips, and omit bones that stay.
    """

    layers: list[Layer]
    turns: dict[int, np.ndarray]  # (frames, 4) the bone's rotation is the clips' times this
    shifts: dict[int, np.ndarray]  # (frames, 3) added to its location
    slip: np.ndarray | None = None  # (frames,) m/s of planted feet, where the pass planted them
    fault: Fault | None = None  # the worst of the frames in which no act plays


def corrected_bones(skeleton: Skeleton, anatomy: Anatomy) -> tuple[set[int], set[int]]:
    """Return the bones that the pose pass may turn, and those that it may shift."""
    chains = [anatomy.spine, anatomy.neck, *anatomy.arms, *(leg.joints for leg in anatomy.legs)]
    turned = {bone for chain in (*chains, [anatomy.hips]) for bone in chain if bone is not None}
    return turned, set(np.flatnonzero(skeleton.parents < 0).tolist())


def uncorrected(
    actor: Actor,
    trail: Trail,
    style: Style = PLAIN,
    script: Script = IDLE,
    carrier: Carrier | None = None,
) -> Performance:
    """Return an agent's layers without corrections, timed by distance so that feet slip least."""
    # No jog, whose shorter stride that timing does not allow for.
    gait = gait_layers(
        *(actor.clips, actor.shapes, trail, trail.gait_phase, trail.move_weight, style.tiredness),
        changes=script.gaits,
    )
    acts = cued(script, trail, _standing(trail.move_weight > 0.02, trail))
    gestures = gesture_layers(actor, trail, style, gait, acts.busy)
    gait += riding_layers(script.riding, carrier, trail.seconds)
    return Performance(gait + gestures + with_hold(acts.layers, actor, trail, style), {}, {})


def perform(
    actor: Actor,
    trail: Trail,
    ground: Ground,
    gaze: Target | None = None,
    style: Style = PLAIN,
    script: Script = IDLE,
    matched: Matched | None = None,
    awareness: Awareness = ALONE,
    timed: Timed | None = None,
    carrier: Carrier | None = None,
) -> Performance:
    """Return an agent's layers and corrections.

    `gaze` is where the agent looks when its script does not say. `timed` is what `timed_loops`
    returns, if that is known already. `carrier` is what a rider's mount does.
    """
    trail = with_carried_frames(trail, script)
    girth, limits = awareness.girth, awareness.limits(trail)
    grips = list(awareness.grips(trail)) if girth else []
    if matched:
        trail = replace(trail, matched_share=matched.share)
    if actor.limbs:
        cadence, gait = timed or timed_loops(actor, trail, ground, style, script)
        if matched:
            cadence, gait = matched.over(cadence, gait)
        acts = cued(script, trail, _standing(cadence.move > 0.02, trail))
        gestures = gesture_layers(actor, trail, style, gait, acts.busy)
        layers = gait + riding_layers(script.riding, carrier, trail.seconds)
        layers += without_held_arms(actor, gestures, grips)
        layers += with_hold(acts.layers, actor, trail, style)
    else:
        layers = uncorrected(actor, trail, style, script).layers
        acts = cued(script, trail, _standing(trail.move_weight > 0.02, trail))
    animated = blended(actor.clips, layers)
    # Maneuvers go over the finished gait, whose footwork would reach for the ground in flight.
    roles = {cue.role for span in script.maneuvers for cue in span.cues}
    over = [layer for layer in layers if layer.role in roles]
    under = blended(actor.clips, [x for x in layers if x.role not in roles]) if over else animated
    figure = Figure(actor.skeleton, under, trail.placement)
    slip, free = None, (1 - acts.busy) * (1 - seated(script.seats, trail.seconds))
    mounted = in_saddle(script.riding, trail.seconds)
    free *= 1 - mounted
    arms = [free * (1 - moved_by(layers, arm)) for arm in actor.anatomy.arms]
    dodge = Dodge(np.zeros(len(free)), np.zeros((len(free), 3)))
    vary_arm_swing(actor, figure.poses, trail)
    if matched:
        matched.lead_root(actor, figure)
    if actor.limbs:
        walker = figure
        if any(layer.bones is None and layer.role not in roles for layer in acts.layers):
            walker = Figure(actor.skeleton, blended(actor.clips, gait), trail.placement)
            if matched:
                matched.lead_root(actor, walker)
        legs = range(len(actor.limbs))
        feet = [foot_targets_of(actor, leg, walker, trail, cadence, ground) for leg in legs]
        if girth and len(limits.room):
            dodge = dodge_of(actor, figure, trail, girth, limits, free, arms)
        turning = partial(give_way, actor, dodge, awareness.facing(trail) * free)
        figure = _on_feet(actor, trail, figure, walker, feet, acts.loose, script, turning)
        slip = slip_of(actor, figure, feet, trail.fps) * (acts.loose == 0)
        if trail.carriage:  # there, a foot that stays where it is would slide
            slip *= upper_envelope(slope(trail.carriage.offsets).any(axis=1), trail.fps / 4) == 0
        for layer in over:
            slip *= layer.influence == 0
    else:
        lean(actor, figure, trail)
        glide(actor, figure, trail)
    if over:
        figure = Figure(actor.skeleton, blended(actor.clips, over, figure.poses), trail.placement)
        flat = Figure(actor.skeleton, animated, trail.placement)
        hold_on(actor, figure, flat, trail, ground, script.maneuvers)
        for layer in over:  # a glance could raise the head into what it passes under
            gaze = gaze and gaze._replace(weight=gaze.weight * (1 - layer.influence))
    if carrier and mounted.any():  # none of the footwork above is a rider's
        rider = Figure(actor.skeleton, animated, trail.placement)
        seat(actor, rider, carrier)
        poses = figure.poses + (rider.poses - figure.poses) * mounted[:, None, None]
        figure = Figure(actor.skeleton, poses, trail.placement)
        slip = slip if slip is None else slip * (mounted == 0)
        gaze = gaze and gaze._replace(weight=gaze.weight * (1 - mounted))
    if girth:
        for side in range(2) if len(limits.room) else ():
            tuck_arm(actor, figure, trail, girth, limits, side, arms[side])
        for grip in grips:
            hold_hand(actor, figure, trail, girth, grip, arms[grip.side])
        gaze = gaze and gaze._replace(weight=gaze.weight * ease(1 - np.abs(dodge.yaw) / INTENT))
    for correction in script.corrections:
        _correct(actor, figure, trail, correction)
    if gaze and acts.loose.any():  # a user's whole-body clip moves the head too
        own = acts.loose * (1 - seated(script.seats, trail.seconds))
        gaze = gaze._replace(weight=gaze.weight * (1 - own))
    if style.hold and set(style.hold.bones) & set(actor.anatomy.neck):  # as at a phone
        gaze, script = None, replace(script, looks=[])
    look(actor, figure, trail, with_looks(actor, figure, trail, gaze, script.looks))
    if acts.exclusive.any():
        alone = Figure(actor.skeleton, animated, trail.placement)
        lay_on_slope(actor, alone, trail, ground)
        poses = figure.poses + (alone.poses - figure.poses) * acts.exclusive[:, None, None]
        figure = Figure(actor.skeleton, poses, trail.placement)
    fault = None
    if actor.limbs:
        judged = np.flatnonzero(free == 1)[::4]
        fault = worst_fault(actor.skeleton, actor.anatomy, figure.poses[judged])
        fault = fault and fault._replace(sample=int(judged[fault.sample]))
    return Performance(layers, *differences(animated, figure.poses), slip, fault)


def _correct(actor: Actor, figure: Figure, trail: Trail, correction: Correction) -> None:
    at = np.flatnonzero((correction.start < trail.seconds) & (trail.seconds < correction.end))
    if len(at):
        part = Figure(actor.skeleton, figure.poses[at], trail.placement[at])
        correction.apply(actor, part, trail.seconds[at])
        figure.set_poses(at, part.poses)


def with_carried_frames(trail: Trail, script: Script) -> Trail:
    """Return a trail that flags the frames in which a clip or a mount moves the root."""
    spans = [(cue.start, cue.end - cue.fades[1] / 2) for cue in script.cues if cue.is_exclusive]
    if script.riding:
        spans.append((-np.inf, script.riding.ends))
        afoot = trail.seconds > script.riding.stands
        weights = {name: getattr(trail, name) * afoot for name in ("move_weight", "run_weight")}
        trail = replace(trail, **weights)
    if not spans:
        return trail
    times = trail.seconds + 1 / trail.fps
    return replace(trail, is_carried=np.any([(a < times) & (times < b) for a, b in spans], 0))


def timed_loops(actor: Actor, trail: Trail, ground: Ground, style: Style, script: Script) -> Timed:
    """Return an agent's steps, and the layers of its idle, walk and run in time with them."""
    cadence = cadence_of(actor, *trail.on_foot(ground), script.maneuvers, script.gaits)
    pace = smoothed(trail.speed, 0.2 * trail.fps) / max(actor.motion.run_speed, 1e-6)
    jog = ease((JOG_UNTIL[1] - pace) / (JOG_UNTIL[1] - JOG_UNTIL[0]))
    return cadence, gait_layers(
        actor.clips,
        actor.shapes,
        trail,
        cadence.phase,
        cadence.move,
        style.tiredness,
        jog,
        script.gaits,
    )


def _standing(walking: np.ndarray, trail: Trail) -> np.ndarray:
    return ease(1 - upper_envelope(walking.astype(float), SETTLING * trail.fps) - 1e-9)


def _on_feet(
    actor: Actor,
    trail: Trail,
    figure: Figure,
    walker: Figure,
    feet: list[FootTargets],
    loose: np.ndarray,
    script: Script,
    turn_trunk: Callable[[Figure], None],
) -> Figure:
    """Return the figure with its trunk fitted and its feet on their targets.

    `walker` plays only the gait, which is what `feet` are for.
    """
    if (even := evened(actor.skeleton)) is not actor.skeleton:
        figure, walker = (Figure(even, each.poses, trail.placement) for each in (figure, walker))
        feet = [
            FootTargets(*unstretched(actor.skeleton, trail.placement, ankle, turn), support)
            for ankle, turn, support in feet
        ]
    axes = [walker.axes(limb.leg.joints[-1]) for limb in actor.limbs]
    for index, limb in enumerate(actor.limbs if loose.any() else ()):
        share = ease(1.6 * loose - 0.6 * (index % 2))  # one foot after the other
        feet[index], axes[index] = loosened(feet[index], axes[index], walker, figure, limb, share)
    settle(figure, trail, script.seats)
    lean(actor, figure, trail)
    turn_trunk(figure)
    upright = 1 - seated(script.seats, trail.seconds)
    glide(actor, figure, trail)
    feet = [foot._replace(support=foot.support * upright) for foot in feet]
    if len(feet) == 2:
        legs = zip(actor.limbs, feet, axes, strict=True)
        feet = [
            with_heel_raised(limb, figure, trail, foot, animated) for limb, foot, animated in legs
        ]
    fit_pelvis(actor, figure, trail, feet)
    for limb, foot, animated in zip(actor.limbs, feet, axes, strict=True):
        place_foot(figure, limb, foot, animated)
    if even is actor.skeleton:
        return figure
    return Figure(actor.skeleton, figure.poses, trail.placement)


def corrected(animated: np.ndarray, performance: Performance) -> np.ndarray:
    """Return the poses that a performance's corrections make of those of its layers."""
    poses = animated.copy()
    for bone, turns in performance.turns.items():
        poses[:, bone, ROTATION] = multiply(poses[:, bone, ROTATION], turns)
    for bone, shifts in performance.shifts.items():
        poses[:, bone, LOCATION] += shifts
    return poses


def differences(
    before: np.ndarray, after: np.ndarray
) -> tuple[dict[int, np.ndarray], dict[int, np.ndarray]]:
    """Return, by bone, the turns and the shifts that lead from some poses to others."""
    frames, bones = before.shape[:2]
    turns, shifts = np.empty((bones, frames, 4)), np.empty((bones, frames, 3))
    largest = np.zeros((2, bones))
    _differences(doubles(before), doubles(after.reshape(before.shape)), turns, shifts, largest)
    turned, shifted = ((each > UNCHANGED).nonzero()[0].tolist() for each in largest)
    return {x: turns[x].copy() for x in turned}, {x: shifts[x].copy() for x in shifted}


@kernel
def _differences(
    before: np.ndarray,
    after: np.ndarray,
    turns: np.ndarray,
    shifts: np.ndarray,
    largest: np.ndarray,
) -> None:
    for frame in range(len(before)):
        for bone in range(before.shape[1]):
            old, new = rotation_at(before, bone, frame), rotation_at(after, bone, frame)
            turn, out = (old.conjugate() * new).unit(), turns[bone, frame]
            shift = vec(after[frame], bone) - vec(before[frame], bone)
            out[0], out[1], out[2], out[3] = turn
            put(shifts[bone], frame, shift)
            largest[0, bone] = max(largest[0, bone], abs(turn.x), abs(turn.y), abs(turn.z))
            largest[1, bone] = max(largest[1, bone], abs(shift.x), abs(shift.y), abs(shift.z))
