"""Finds the clips that acts ask of a character: its own actions, or else the mannequin's."""

from collections.abc import Collection
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Action, Object

from ....core.actions.kinds import ACTIONS
from ....core.actions.root_extraction import hips_of, split_root_motion
from ....core.actions.skills import Playable, Skills, hanging_arms, upper_body
from ....core.animation.actor import Actor
from ....core.animation.forward_kinematics import Figure
from ....core.animation.skeleton import Clip
from ....core.animation.stretch import evened
from ....core.errors import CrowdError
from ....core.library.clips import LibraryClip
from ....core.maths.signals import smoothed
from ....core.recording.falls import FACE_UP, RISE_CLIPS
from ....core.rigging.hands import relaxed
from ....core.rigging.poses import carried, continuous
from ....core.rigging.retarget import mimicked
from ....core.rigging.skin import Skin
from ....core.rigging.source_clip import TargetBody
from ....core.scenario.root_motion import RootMotion, plain_name
from ...access.tag import is_baked
from ..library.fitting import fitted
from ..mannequin import (
    PLAYABLE,
    falling,
    fighting,
    mannequin_clip,
    mannequin_motion,
    mannequin_performer,
)
from ..mannequin.anatomy import mannequin_skin
from ..performer import Performer
from .actions import (
    Candidate,
    action_clip_of,
    assignments,
    broken_channel,
    candidates_for,
    imported_for,
)
from .clip import aligned
from .clip_player import clip_player_for

# How far the fingers curl in some of the mannequin's clips, against those of a hand that hangs.
CURLS = dict.fromkeys(("wave", "clap", "sit clap", "crawl", *RISE_CLIPS), 0.3)
CURLS |= dict.fromkeys(("hold umbrella", "carry bag", "pull suitcase"), 2.3) | {"hold cup": 1.5}
CURLS |= dict.fromkeys((*fighting.CLIPS, *falling.CLIPS), 2.8)


def mannequins_poses(body: TargetBody, *names: str) -> np.ndarray:
    """Return these clips of the mannequin on a body, one after the other.

    They are retargeted as one motion, so that clips that join each other still do.
    """
    motion, layout = mannequin_motion(names[0])
    parts = [mannequin_motion(name)[0].matrices for name in names]
    poses = mimicked(motion._replace(matrices=np.concatenate(parts)), layout, body)
    pieces = np.split(poses, np.cumsum([len(part) for part in parts[:-1]], dtype=int))
    shares = (CURLS.get(name, 1.0) for name in names)
    return np.concatenate(
        [relaxed(x, body, share) for x, share in zip(pieces, shares, strict=True)]
    )


def is_humanoid(performer: Performer) -> bool:
    anatomy = performer.anatomy
    return len(anatomy.arms) == len(anatomy.legs) == 2 and bool(anatomy.spine)


def source_of(performer: Performer, name: str) -> Action | LibraryClip | str | None:
    """Return the action, take or built-in clip of this name, if the character can play it."""
    rig = rig_of(performer)
    if rig and (fitting := [action for action in actions_named(name) if fits(action, rig)]):
        own = imported_for(rig) | {action for action, _ in assignments(rig)}
        # Of two rigs' actions of one name, Blender has numbered the second.
        is_numbered = name != name.rstrip("0123456789")
        return min(
            fitting, key=lambda a: (is_numbered and a.name != name, a not in own, a.name != name)
        )
    if not is_humanoid(performer):
        return None
    takes = [each for each in performer.library_clips if plain_name(each) == plain_name(name)]
    if takes:
        return performer.library_clips[name if name in takes else takes[0]]
    return plain_name(name) if plain_name(name) in PLAYABLE else None


def actions_named(name: str) -> list[Action]:
    """Return the actions that have a name, or that hold several clips of which one has it."""

    def names(action: Action) -> list[str]:
        slots = [slot.name_display for slot in action.slots]
        return [action.name, *slots] if len(slots) > 1 else [action.name]

    return [each for each in bpy.data.actions if plain_name(name) in map(plain_name, names(each))]


def playable_names(performer: Performer) -> list[str]:
    """Return the names of all the clips that a character can play."""
    rig = rig_of(performer)
    own = [each.name for each in candidates_for(rig) if fits(each.action, rig)] if rig else []
    return [*((*PLAYABLE, *performer.library_clips) if is_humanoid(performer) else ()), *own]


def skills_of(
    performer: Performer, names: Collection[str], kinds: Collection[str], fps: float
) -> Skills:
    """Return what a character needs for the clips of these names, and for these kinds of act."""
    actor = Actor(performer.skeleton, performer.anatomy, performer.clips, performer.motion)
    skin = skin_of(performer)
    playables = own_playables(performer, names, fps)
    for name in names:
        if isinstance(source := source_of(performer, name), str):
            playables[name] = _built_in(performer, skin, source)[source]
    built_in = {
        kind: _built_in(performer, skin, *ACTIONS[kind].clips)
        for kind in kinds
        if ACTIONS[kind].clips and is_humanoid(performer)
    }
    return Skills(
        actor=actor,
        skin=skin,
        height=performer.height,
        playables=playables,
        built_in=built_in,
        maneuver_clips=performer.maneuver_clips,
        saddle=performer.mounting.saddle if performer.mounting else None,
        rise=performer.rises[FACE_UP] if performer.rises else None,
    )


def rises_of(performer: Performer) -> tuple[Clip, ...]:
    """Return the mannequin's clips of getting up, fitted to end where a performer's idle stands.

    Only humanoids have any.
    """
    if not is_humanoid(performer):
        return ()
    if performer.body is None:
        return tuple(map(mannequin_clip, RISE_CLIPS))
    body, clips = performer.body._replace(skeleton=evened(performer.body.skeleton)), []
    idle = performer.clips["idle"]
    hips, standing = performer.anatomy.hips or 0, Figure(performer.skeleton, idle.poses[:1])
    for name in RISE_CLIPS:
        figure = Figure(performer.skeleton, mannequins_poses(body, name))
        shift = np.tile(standing.head(hips) - figure.head(hips)[-1], (len(figure.poses), 1))
        shift[:, 2] = -figure.skin(*body.skin)[..., 2].min(axis=1)
        figure.shift(smoothed(shift, 1.5))
        clips.append(replace(mannequin_clip(name), poses=continuous(figure.poses)))
    return tuple(clips)


def skin_of(performer: Performer) -> Skin:
    """Return a performer's sampled skin points, or the mannequin's if it has none."""
    return performer.body.skin if performer.body else mannequin_skin()


def rig_of(performer: Performer) -> Object | None:
    """Return the user's rig of a performer, or None if it has none or that has lost bones."""
    rig = bpy.data.objects.get(performer.source) if performer.source else None
    return rig if rig and rig.pose and set(rig.pose.bones.keys()) >= set(performer.bones) else None


def checked_rig_of(performer: Performer) -> Object:
    """Return the user's rig of a performer, and refuse one that has changed since it was read."""
    if (rig := rig_of(performer)) is None:
        raise CrowdError(
            f"Rig '{performer.source and performer.source[0]}' was changed or removed during "
            "the bake. Bake again"
        )
    return rig


def fits(action: Action, rig: Object) -> bool:
    """Return whether a user's action animates a rig's bones, with keys that are all numbers."""
    action_clip = None if is_baked(action) else action_clip_of(action, rig)
    return action_clip is not None and not broken_channel(action_clip)


def _built_in(performer: Performer, skin: Skin, *names: str) -> dict[str, Playable]:
    """Return the named clips of the mannequin as playables for a performer."""
    model, playables = mannequin_performer(), {}
    for name, clip in zip(names, borrowed(performer, skin, *names), strict=True):
        hanging = hanging_arms(model.anatomy, mannequin_clip(name), model.clips["idle"])
        bones = upper_body(performer.skeleton, performer.anatomy, hanging)
        playables[name] = Playable(clip, bones, False)
    return playables


def borrowed(performer: Performer, skin: Skin, *names: str) -> list[Clip]:
    """Return these clips of the mannequin, standing where the character's idle does."""
    clips = [mannequin_clip(name) for name in names]
    if performer.body is None:
        return clips
    body = performer.body._replace(skeleton=evened(performer.body.skeleton))
    poses = mannequins_poses(body, *names)
    whole = aligned(
        Clip(seconds=1.0, poses=_stood(performer, skin, poses)), performer.clips["idle"]
    )
    parts = np.split(whole.poses, np.cumsum([len(clip.poses) for clip in clips[:-1]], dtype=int))
    return [replace(clip, poses=part) for clip, part in zip(clips, parts, strict=True)]


def own_clip(performer: Performer, skin: Skin, source: Candidate, fps: float) -> tuple[Clip, float]:
    """Return the user's clip in place, and the speed in m/s that was taken out of it."""
    (clip,) = _as_played(performer, [source], fps)
    first, last = Figure(performer.skeleton, clip.poses[[0, -1]]).skin(*skin)[..., 0].mean(axis=1)
    return _in_place(performer, skin, clip), float((last - first) / clip.seconds)


def root_motions_of(performer: Performer, names: Collection[str], fps: float) -> list[RootMotion]:
    """Measure those of a character's own clips of these names that travel, turn or lie down."""
    playables = own_playables(performer, names, fps).values()
    return [each.root_motion for each in playables if each.root_motion]


def own_playables(performer: Performer, names: Collection[str], fps: float) -> dict[str, Playable]:
    """Return playables for those of the names that are the character's own actions or takes."""
    found = [(source_of(performer, name), name) for name in names]
    sources = [Candidate(action, name) for action, name in found if isinstance(action, Action)]
    clips = zip(sources, _as_played(performer, sources, fps) if sources else (), strict=True)
    played = {source.slot: clip for source, clip in clips}
    for take, name in found:
        if isinstance(take, LibraryClip):
            played[name] = fitted(performer, take.traveling(), take.seconds, is_loop=False)
    return {name: _own(performer, name, clip) for name, clip in played.items()}


def _own(performer: Performer, name: str, played: Clip) -> Playable:
    """Turn a user's clip into a playable, with its root motion split off."""
    skin, idle = skin_of(performer), performer.clips["idle"]
    skeleton, anatomy = performer.skeleton, performer.anatomy
    first, last = hips_of(Figure(skeleton, played.poses[[0, -1]]), anatomy)
    drift, standing = (last - first) * bool(anatomy.legs), Figure(skeleton, idle.poses[:1])
    clip = _in_place(performer, skin, played)
    clip, motion = split_root_motion(name, clip, drift, standing, anatomy, skin)
    bones = upper_body(skeleton, anatomy, hanging_arms(anatomy, clip, idle))
    return Playable(aligned(clip, idle) if motion else clip, bones, True, motion)


def _as_played(performer: Performer, sources: list[Candidate], fps: float) -> list[Clip]:
    """Return a user's actions as Blender plays them, with any travel of the object on the bones."""
    rig, clips = checked_rig_of(performer), []
    with clip_player_for(rig) as player:
        for source in sources:
            action_clip = action_clip_of(source.action, rig, source.slot)
            assert action_clip
            playback = player.play_bones(action_clip)
            moves = np.linalg.inv(playback.matrices[0]) @ playback.matrices
            poses = carried(performer.skeleton, playback.poses, moves)
            clips.append(Clip(seconds=float(np.ptp(playback.frames) / fps), poses=poses))
    return clips


def _in_place(performer: Performer, skin: Skin, clip: Clip) -> Clip:
    """Return a clip without travel, standing where the idle does and blendable with it."""
    poses = _stood(performer, skin, clip.poses)
    return aligned(replace(clip, poses=poses), performer.clips["idle"])


def _stood(performer: Performer, skin: Skin, poses: np.ndarray) -> np.ndarray:
    """Move poses to where the idle stands, without travel: the root is the simulation's to move."""
    figure = Figure(performer.skeleton, relaxed(poses, performer.body) if performer.body else poses)
    if performer.anatomy.legs:
        idle = Figure(performer.skeleton, performer.clips["idle"].poses[:1])
        hips, home = hips_of(figure, performer.anatomy), hips_of(idle, performer.anatomy)
        shift = home - np.linspace(hips[0], hips[-1], len(poses))
        some = Figure(performer.skeleton, poses[:: 1 + len(poses) // 30])
        lowest = np.percentile(some.skin(*skin)[..., 2].min(axis=1), 20)
        shift[:, 2] = idle.skin(*skin)[..., 2].min() - lowest
        figure.shift(shift)
    return continuous(figure.poses)
