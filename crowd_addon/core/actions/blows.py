"""Plays guards, blows, defenses and falls, with each attack fitted to the two bodies."""

from dataclasses import replace

import numpy as np

from ..animation.foot_locking import UP, FootTargets, place_foot
from ..animation.forward_kinematics import Figure
from ..animation.gestures import END, ONCE
from ..animation.script import Cue
from ..animation.skeleton import Clip
from ..maths.rotations import norm, turn_between, unit
from ..maths.signals import ease, upper_envelope
from ..recording.acts import Act
from ..scenario.combat import LONGEST_LUNGE, PERSON, SHORTEST_LUNGE
from .fight_moves import BITE, FightMove, joined
from .mounted_blows import PLACE_STEP, in_the_saddle
from .scripts import Role, ScriptWriter
from .skills import Skills, upper_body

BRISK, GUARDING = 0.14, 0.45  # s of the fades into a blow, and into the guard
# Attacks that need about the same share a fitted clip. Both steps are of the attacker's height.
LUNGE_STEP, HEIGHT_STEP = 0.05, 0.08
SIDES = 8  # from which a body is measured
TARGET = 0.42, 0.86  # of the victim's height, between which blows land
SEATED_TARGET = 0.1, 0.36  # the same, above a saddle
SEATED_DEPTH = 0.09, 0.24  # of its height, to a rider's flank, and to its shield in a block
WIDTH = 0.07  # of its height, round the line of a blow, within which its skin is in the way
MOST_AIM = np.radians(20)  # of the trunk
STEPPING_IN, HELD, RECOVERY = 0.26, 0.18, 0.3  # s of a lunge
STEP_HEIGHT = 0.025  # of the body's height


def fit_guard(writer: ScriptWriter, act: Act, agent: int) -> None:
    """Keep the arms on guard, and the whole body while the agent stands."""
    skills, cues = writer.skills[agent], writer.scripts[act.agent].cues
    if (move := skills.fight_moves.get(act.clip)) is None:
        return
    fades = (min(GUARDING, (act.end - act.start) / 2),) * 2
    # A little longer than the whole body's, so that it is a layer of its own.
    cues += _on_the_arms(writer, agent, act.clip, 0, act.start - 0.01, act.end, fades)
    if writer.is_mounted(agent, act.start):
        return
    draw = float(writer.recording.variation[agent, 0])
    loops = draw, draw + (act.end - act.start) / move.clip.seconds * (0.85 + 0.3 * draw)
    writer.roles[skills][act.clip] = Role(move.clip)
    cue = Cue(act.clip, act.start, act.end, fades, (act.start, act.end), loops)
    cues.append(cue._replace(yields_to_steps=True, moves_feet=True))


def fit_charge(writer: ScriptWriter, act: Act, agent: int) -> None:
    """Brace the arms of one who runs into another, as for a block."""
    if move := writer.skills[agent].fight_moves.get(act.clip):
        sample, fade = _sample_at_contact(move), (act.end - act.start) / 3
        cues = _on_the_arms(writer, agent, act.clip, sample, act.start, act.end, (fade, fade))
        writer.scripts[act.agent].cues += cues


def fit_move(writer: ScriptWriter, act: Act, agent: int) -> None:
    """Play a block, a dodge, the taking of a hit or a shot, as it is."""
    if (move := writer.skills[agent].fight_moves.get(act.clip)) is None:
        return
    if writer.is_mounted(agent, act.start):
        _play_mounted(writer, act, agent, move)
    else:
        _play(writer, act, agent, act.clip, move, move.clip)


def fit_blow(writer: ScriptWriter, act: Act, agent: int) -> None:
    """Play an attack with the lunge and the aim that bring it onto the opponent."""
    skills, other = writer.skills[agent], writer.columns.get(act.other)
    if (move := skills.fight_moves.get(act.clip)) is None:
        return
    if writer.is_mounted(agent, act.start):
        _play_mounted(writer, act, agent, move)
        return
    clip, suffix = move.clip, ""
    if other is not None and move.strike:
        ahead, up = _target(writer, act, agent, other, move)
        clip, suffix = writer.shared(_fitted_attack, skills, act.clip, ahead, up)
    _play(writer, act, agent, act.clip + suffix, move, clip)


def fit_fall(writer: ScriptWriter, act: Act, agent: int) -> None:
    """Play a fall. A death keeps its last pose."""
    skills = writer.skills[agent]
    if move := skills.fight_moves.get(act.clip):
        is_final = act.kind == "death"
        times = act.start, act.start + move.clip.seconds if is_final else act.end
        cue = Cue(act.clip, act.start - 0.04, act.end, (BRISK, 0.3), times, ONCE)
        writer.roles[skills][act.clip] = Role(move.clip)
        writer.scripts[act.agent].cues.append(cue._replace(moves_feet=True, is_exclusive=True))


def _play(
    writer: ScriptWriter, act: Act, agent: int, role: str, move: FightMove, clip: Clip
) -> None:
    writer.roles[writer.skills[agent]][role] = Role(clip)
    fade = min(BRISK, max(move.timing.contact, 0.05))
    cue = Cue(role, act.start, act.end, (fade, BRISK), (act.start, act.end), ONCE)
    travels = bool(move.timing.path.any())
    writer.scripts[act.agent].cues.append(cue._replace(moves_feet=True, is_exclusive=travels))


def _play_mounted(writer: ScriptWriter, act: Act, agent: int, move: FightMove) -> None:
    """Play a move on a rider's trunk and arms, toward its partner or else straight ahead."""
    recording, skills, script = writer.recording, writer.skills[agent], writer.scripts[act.agent]
    assert script.riding
    time, target = _contact_time(act, move), np.array([1.0, 0, 0])
    if (other := writer.columns.get(act.other)) is not None:
        frame = writer.frame_at(time)
        middle, _, high = _exposed(writer, other, time)
        way = np.append(middle[:2], high - 0.15) - recording.position[frame, agent]
        flat = complex(*way[:2]) * np.exp(-1j * float(recording.heading[frame, agent]))
        flat *= 1 - 0.05 * writer.skills[other].height * (move.strike is not None) / abs(flat)
        target = np.array([flat.real, flat.imag, way[2]]) / writer.sizes[agent]
    if move.strike is None:  # only the way matters
        target = unit(target * (1, 1, 0)) * 0.2 * skills.height
    steps = tuple(np.rint(target / (PLACE_STEP * skills.height)).astype(int).tolist())
    seated = writer.roles[skills][script.riding.roles["idle"]].clip
    role, suffix = writer.shared(in_the_saddle, skills, act.clip, seated, steps)
    writer.roles[skills][name := f"{act.clip} mounted{suffix}"] = role
    times = act.start, act.end
    script.cues.append(Cue(name, *times, (BRISK, 2 * BRISK), times, ONCE, role.bones))


def _contact_time(act: Act, move: FightMove) -> float:
    return act.start + (act.end - act.start) * move.timing.contact / move.clip.seconds


def _exposed(writer: ScriptWriter, agent: int, time: float) -> tuple[np.ndarray, float, float]:
    """Return the place under an agent's trunk, and the heights between which blows land on it."""
    place = writer.recording.position[writer.frame_at(time), agent].astype(float)
    shares = TARGET
    if writer.is_mounted(agent, time):
        place, shares = writer.seat_of(agent, time), SEATED_TARGET
    low, high = place[2] + np.array(shares) * writer.skills[agent].height * writer.sizes[agent]
    return place, low, high


def _on_the_arms(
    writer: ScriptWriter,
    agent: int,
    name: str,
    sample: int,
    start: float,
    end: float,
    fades: tuple[float, ...],
) -> list[Cue]:
    """Return a cue that holds one pose of a move on the arms, if the character has any."""
    skills = writer.skills[agent]
    held = writer.shared(_arms_at, skills, name, sample)[0]
    if not held.bones:
        return []
    writer.roles[skills][role := f"{name} arms"] = held
    return [
        Cue(role, start, end, (fades[0], fades[1]), (start, end), (1 - END, 1 - END), held.bones)
    ]


def _arms_at(skills: Skills, name: str, sample: int) -> Role:
    skeleton, anatomy, clip = (
        skills.actor.skeleton,
        skills.actor.anatomy,
        skills.fight_moves[name].clip,
    )
    arms = set(upper_body(skeleton, anatomy, [False] * 2)) - set(
        upper_body(skeleton, anatomy, [True] * 2)
    )
    return Role(Clip(seconds=1.0, poses=clip.poses[[sample, sample]]), tuple(sorted(arms)))


def _sample_at_contact(move: FightMove) -> int:
    return round(move.timing.contact / move.clip.seconds * (len(move.clip.poses) - 1))


def _target(
    writer: ScriptWriter, act: Act, agent: int, other: int, move: FightMove
) -> tuple[int, int]:
    """Return how far ahead and how high a blow must land, in steps from where its clip does."""
    recording, skills, size = writer.recording, writer.skills[agent], writer.sizes[agent]
    frame = writer.frame_at(time := _contact_time(act, move))
    root, (place, low, high) = recording.position[frame, agent], _exposed(writer, other, time)
    way, theirs, their_size = place - root, writer.skills[other], writer.sizes[other]
    tip, step = writer.shared(_tip_of, skills, act.clip)[0], HEIGHT_STEP * skills.height
    up = round(((min(max(root[2] + tip[2] * size, low), high) - root[2]) / size - tip[2]) / step)
    if writer.is_mounted(other, time):
        answer = theirs.fight_moves.get(act.subject)
        blocks = answer is not None and answer.timing.role == "block"
        front = SEATED_DEPTH[blocks] * theirs.height * their_size
    else:
        height = ((tip[2] + up * step) * size - way[2]) / their_size
        side = np.arctan2(-way[1], -way[0]) - recording.heading[frame, other]
        where = round(side / (2 * np.pi) * SIDES) % SIDES, round(height / (WIDTH * theirs.height))
        front = writer.shared(_front_of, theirs, act.subject, *where)[0] * their_size
    lunge = ((norm(way[:2]) - front) / size - tip[0]) / skills.height + BITE
    lunge = min(max(lunge, 2 * SHORTEST_LUNGE / PERSON), 1.6 * LONGEST_LUNGE / PERSON)
    return round(lunge / LUNGE_STEP), up


def _tip_of(skills: Skills, name: str) -> np.ndarray:
    """Return where an attack lands, once it is aimed straight ahead."""
    _, clip, _, strike = skills.fight_moves[name]
    assert strike
    x, y, z = Figure(skills.actor.skeleton, clip.poses[[strike.sample]]).skin(*strike.point)[0, 0]
    return np.array([np.hypot(x, y), 0, z])


def _front_of(skills: Skills, name: str, side: int, level: int) -> float:
    """Return how far a body, or the shield that blocks, stands out toward one side at a height."""
    move, skin, poses = skills.fight_moves.get(name), skills.skin, skills.actor.standing.poses
    if move:  # a dodge is aimed at where the body was
        poses = move.clip.poses[[0 if move.timing.role == "dodge" else _sample_at_contact(move)]]
    if move and move.timing.role == "block":
        skin = joined(skin, move.gear)
    points, width = Figure(skills.actor.skeleton, poses).skin(*skin)[0], WIDTH * skills.height
    flat = (points[:, 0] + 1j * points[:, 1]) * np.exp(-2j * np.pi * side / SIDES)
    off = np.hypot(flat.imag, points[:, 2] - level * width)
    return float((flat.real - off)[off <= max(width, off.min())].max())


def _fitted_attack(skills: Skills, name: str, ahead: int, up: int) -> Clip:
    """Return an attack that turns its trunk onto the target, and lunges with planted feet."""
    actor, (timing, clip, _, strike) = skills.actor.without_stretch(), skills.fight_moves[name]
    assert strike
    figure, at = Figure(actor.skeleton, clip.poses), strike.sample
    goal = _tip_of(skills, name) + skills.height * np.array(
        [ahead * LUNGE_STEP, 0, up * HEIGHT_STEP]
    )
    seconds = np.linspace(0, clip.seconds, len(clip.poses))
    start = max(timing.contact - STEPPING_IN, 0.0)
    end = min(timing.contact + HELD + RECOVERY, clip.seconds)
    share = ease((seconds - start) / max(timing.contact - 0.03 - start, 1e-3))
    share *= ease((end - seconds) / max(min(RECOVERY, end - timing.contact), 1e-3))
    kicks = [limb.leg.joints[0] == strike.limb for limb in actor.limbs]
    pivot = strike.limb if any(kicks) or not actor.anatomy.spine else actor.anatomy.spine[0]
    for _ in range(2):
        arm, way = (
            figure.skin(*strike.point)[at, 0] - figure.head(pivot)[at],
            goal - figure.head(pivot)[at],
        )
        length = norm(arm[:2])
        yaw = np.arctan2(way[1], length) - np.arctan2(arm[1], arm[0])
        pitch = np.arctan2(arm[2], length) - np.arcsin(np.clip(way[2] / norm(arm), -1, 1))
        figure.turn(pivot, np.outer(share, np.clip([0, pitch, yaw], -MOST_AIM / 2, MOST_AIM / 2)))
    if pivot != strike.limb:  # the arm makes up what the trunk could not
        tip, shoulder = figure.skin(*strike.point)[[at], 0], figure.head(strike.limb)[[at]]
        way = goal - shoulder
        way[:, 0] = np.sqrt(np.maximum(norm(tip - shoulder) ** 2 - norm(way[:, 1:]) ** 2, 0.01))
        figure.turn(strike.limb, share[:, None] * turn_between(tip - shoulder, way))
    lunge = np.outer(share, (goal[0] - figure.skin(*strike.point)[at, 0, 0], 0, 0))
    standing = [limb for limb, is_kicking in zip(actor.limbs, kicks, strict=True) if not is_kicking]
    ankles = [figure.head(limb.leg.joints[-1]) for limb in standing]
    axes = [figure.axes(limb.leg.joints[-1]) for limb in standing]
    if len(standing) > 1:  # the leading foot steps
        lift = min(abs(lunge[at, 0]) / 2, STEP_HEIGHT * skills.height) * 4 * share * (1 - share)
        ankles[int(np.argmax([each[at, 0] for each in ankles]))] += lunge + np.outer(lift, UP)
    figure.shift(lunge)
    drop = np.zeros(len(share))
    for limb, ankle in zip(standing, ankles, strict=True):
        leg = figure.head(limb.leg.joints[0]) - ankle
        room = np.sqrt(np.maximum(limb.reach**2 - norm(leg[:, :2]) ** 2, (0.5 * limb.reach) ** 2))
        drop = np.maximum(drop, leg[:, 2] - room)
    figure.shift(np.outer(upper_envelope(drop, 2) * np.minimum(4 * share, 1), -UP))
    for limb, ankle, own in zip(standing, ankles, axes, strict=True):
        place_foot(figure, limb, FootTargets(ankle, 0 * ankle, np.ones(len(ankle))), own)
    return replace(clip, poses=figure.poses)
