"""Measures a user's rig as a swimmer or a flier: its clips, its facing and its middle.

Its clips, the way that it faces, and its middle.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from math import pi
from typing import Any

import numpy as np
from mathutils import Matrix

from ....core.animation.skeleton import Anatomy, Clip
from ....core.errors import CrowdError
from ....core.rigging.poses import carried, closed, looped, mean_pose, moved
from ....core.scenario.population import Character
from ..performer import Performer
from .actions import Candidate, assignments, candidates_for, telling_words
from .clip import ROLES, Role, aligned
from .clip_player import ClipPlayer
from .gait_clips import Examiner, Study
from .resample import with_extras

# The roles are those of walkers: a walk is the usual beat, a run the fast one, an idle a glide.
_BEATS = {
    "SWIM": ["swim", "swimming", "cruise"],
    "FLY": ["flap", "flapping", "fly", "flying", "flight"],
}
_GLIDES = {
    "SWIM": ["glide", "gliding", "coast", "idle", "float", "hover"],
    "FLY": ["glide", "gliding", "soar", "soaring"],  # a bird's idle is on its feet
}
_FAST = {"fast", "sprint", "dash", "burst", "flee", "quick"}
_PLAIN = {"horizontal", "slow", "straight"}
_OTHER = {
    *("attack", "back", "backward", "bite", "dead", "death", "die", "down", "eat", "end", "hit"),
    *("idle", "jump", "land", "landing", "left", "off", "pose", "rest", "right", "run", "start"),
    *("takeoff", "turn", "up", "walk"),
}
_STILL = 1e-3  # of its size; a clip that moves less is a pose
_FLAT = 1e-3  # of its length; a body that is no higher is made of cards


def population_of(character: Any) -> Any:
    """Return the population settings that a character's settings belong to."""
    character = getattr(character, "rider", character)  # a mount is of its rider's population
    # `path_from_id` would search all of the scene's properties, a bake's long inventory included.
    populations = character.id_data.crowd.populations
    return next(people for people in populations if character in people.characters.values())


def find_strokes(
    examiner: Examiner, chosen: Mapping[Role, Study | None], locomotion: str
) -> dict[Role, Study | None]:
    """Find swimming or flying clips for the roles that `chosen` leaves out."""
    found = dict(chosen)
    for role in ("walk", "run", "idle"):
        if role not in found:
            studies = examiner.fitting(_candidates(examiner, role, locomotion), role, found)
            found[role] = next((s for s in studies if role == "idle" or _moves(s)), None)
    return found


def _candidates(examiner: Examiner, role: Role, locomotion: str) -> list[Candidate]:
    """Return the clips whose names suit a swimmer's or flier's role, the likeliest first."""
    rig = examiner.player.source
    own = {action for action, _ in assignments(rig)}
    hints = {"walk": _BEATS[locomotion], "run": list(_FAST), "idle": _GLIDES[locomotion]}[role]
    ruled_out = _OTHER.union(_GLIDES[locomotion], _FAST).difference(hints)
    ranks = {}
    for each in candidates_for(rig):
        words, action = telling_words(each, rig), each.action
        # A rig named "Swim" has lost that word, and a lone clip may have any name.
        if not words & ruled_out and (words & set(hints) or role == "walk"):
            is_new, extra = action in examiner.newest, words.difference(hints, _PLAIN)
            ranks[each] = not words & set(hints), not is_new, action not in own, len(extra)
    return sorted(ranks, key=lambda each: (ranks[each], each.name))


def _moves(study: Study) -> bool:
    """Tell whether a clip moves the skin, as opposed to holding a pose."""
    skin = study.playback.skin
    return bool(np.ptp(skin, axis=0).max() > _STILL * np.ptp(skin[0], axis=0).max())


def facing_of(player: ClipPlayer, beat: Study) -> float:
    """Return the direction that a swimmer or flier faces, in radians from +X.

    It lies along the axis of symmetry. The front is told by bone names, or else by the motion.

    Along the axis that it is symmetric about; the end by its bones' names, else its motion.
    """
    skin = beat.playback.skin
    points = skin[:-1].mean(axis=0)[:: 1 + skin.shape[1] // 400]
    points = points - (points.min(axis=0) + points.max(axis=0)) / 2

    def lopsided(axis: int) -> float:
        mirrored = points * np.where(np.arange(3) == axis, -1, 1)
        return float(np.linalg.norm(points[:, None] - mirrored, axis=2).min(axis=1).mean())

    axis = 0 if lopsided(1) < lopsided(0) else 1
    heads = moved(beat.playback.matrices[0], player.frame.skeleton.rest[:, :3, 3])[:, axis]
    names = player.frame.bones
    front, back = (
        [bool(re.search(words, name.lower())) for name in names]
        for words in ("head|neck|jaw|beak|mouth", "tail")
    )
    lead = float((np.array(front, float) - back) @ (heads - heads.mean()))
    if not lead:  # a tail and the tips of wings trail, and move the most
        motion = skin.std(axis=0).sum(axis=1)
        lead = -float((motion - motion.mean()) @ skin[0, :, axis])
    return axis * pi / 2 - (lead < 0) * pi


def swimmer_or_flier(
    player: ClipPlayer,
    studies: Mapping[Role, Study],
    facing: float | None,
    character: Any,
    unit: float,
) -> Performer:
    """Return the performer for a user's rig that swims or flies."""
    rig, people = character.rig, population_of(character)
    if "walk" not in studies:
        verb = people.locomotion.lower()
        raise CrowdError(
            f"Rig '{rig.name}' has no clip to {verb} with. Import a {verb} cycle, "
            "or pick one under Characters"
        )
    beat = studies["walk"]
    stance = beat.playback.matrices[0]
    clips = {role: _centered(player, study, stance) for role, study in studies.items()}
    if "idle" not in clips:
        held = np.repeat(mean_pose(clips["walk"].poses[:-1])[None], 2, axis=0)
        clips["idle"] = Clip(seconds=1.0, poses=held)
    channels = sorted({channel for clip in clips.values() for channel in clip.extras})
    clips = {
        r: with_extras(player, aligned(clips[r], clips["walk"]), channels)
        for r in _in_role_order(clips)
    }

    turn = Matrix.Rotation(-(facing_of(player, beat) if facing is None else facing), 4, "Z")
    extents = np.ptp(moved(np.array(turn), beat.playback.skin), axis=1).max(axis=0) * unit
    own_length, own_height = float(extents[:2].max()), player.rest_height * unit
    size = _size(character, own_length, own_height)
    # Nothing tells what a stroke covers, so these speeds are parts of the population's.
    speed, fast = 1.0, 2.0 if "run" in clips else 0.0
    periods = {role: clip.seconds / clip.cycles for role, clip in clips.items()}
    _, rotation, scale = (turn @ Matrix(stance)).decompose()
    standing = Matrix.LocRotScale(None, rotation, scale * size * unit)
    return Performer(
        source=(rig.name, rig.library.filepath if rig.library else None),
        motion=Character(
            name=rig.name,
            share=character.share,
            walk_speed=speed,
            walk_stride=round(speed * periods["walk"], 4),
            run_speed=fast,
            run_stride=round(fast * periods.get("run", 0), 4),
        ),
        height=round(own_height * size, 4),
        length=round(own_length * size, 4),
        bones=player.frame.bones,
        skeleton=replace(player.frame.skeleton, stance=np.array(standing)),
        anatomy=Anatomy(),
        bone_lengths=player.frame.lengths,
        clips=clips,
        rotation=rotation.to_euler("XYZ")[:],
        scale=(scale * size * unit)[:],
        fade_lifts={},
    )


def _size(character: Any, own_length: float, own_height: float) -> float:
    """Return the scale that gives a rig the flock's length, or else the character's height."""
    if length := population_of(character).flock.length:
        return length / own_length
    if character.height and own_height <= _FLAT * own_length:
        raise CrowdError(
            f"Rig '{character.rig.name}' is flat, so a height cannot size it. "
            "Set its Height to 0, or give it a Length under Flock"
        )
    return character.height / own_height if character.height else 1.0


def _in_role_order(roles: Iterable[Role]) -> list[Role]:
    return sorted(roles, key=ROLES.index)


def _centered(player: ClipPlayer, study: Study, stance: np.ndarray) -> Clip:
    """Return a clip in place, with the body's middle on the origin, about which it banks."""
    playback = study.playback
    still = closed(playback.skin)[:-1]
    # Wings and a tail move the most, and are not the body.
    motion = still.std(axis=0).sum(axis=1)
    middle = still.mean(axis=0)[motion <= np.median(motion)].mean(axis=0)
    rest = still.mean(axis=0)
    middle[:2] = (rest.min(axis=0) + rest.max(axis=0))[:2] / 2
    matrices = playback.matrices.copy()
    matrices[:, :3, 3] += stance[:3, 3] - middle
    cycles, strike = _rhythm(still)
    return Clip(
        seconds=study.seconds,
        poses=looped(
            carried(player.frame.skeleton, playback.poses, np.linalg.inv(stance) @ matrices)
        ),
        extras={channel: closed(values) for channel, values in playback.extras.items()},
        cycles=cycles,
        strike=strike,
    )


def _rhythm(skin: np.ndarray) -> tuple[int, float]:
    """Return the beats in a loop and the phase of a peak, so that clips blend in step."""
    swings = (skin - skin.mean(axis=0)).reshape(len(skin), -1)
    spectrum = np.fft.rfft(swings[:, swings.std(axis=0).argmax()])[1:]
    if not len(spectrum):
        return 1, 0.0
    cycles = 1 + int(np.abs(spectrum).argmax())
    return cycles, float(-np.angle(spectrum[cycles - 1]) / (2 * pi) % 1 / cycles)
