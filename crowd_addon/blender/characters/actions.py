"""Reading the user's actions: which of them fit a rig, and what their names suggest."""

import re
from hashlib import blake2b
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Action, ActionSlot, FCurve, Object

from ..access.animation import channelbags_in
from ..access.arrays import column
from ..access.tag import is_baked
from .clip import Role, split_path
from .family import pose_bones

MIN_FIT = 0.7  # the share of bones that an action and a rig must have in common
NOT_NUMBERS = "has keys that are not numbers (NaN or infinite)"

# Custom properties of an imported action.
MADE_FOR = "crowd_made_for"  # a digest of the rig's bones, which outlasts renaming the rig
SOURCE_FILE = "crowd_source_file"
DEFORM_ONLY = "crowd_deform_only"  # it keys the bones that agents get, not a control rig's

# The best word for a pedestrian comes first.
ROLE_WORDS: dict[Role, list[str]] = {
    "idle": ["idle", "idling", "stand", "standing", "breathing"],
    "walk": ["walk", "walking", "walkcycle", "stroll", "march", "marching"],
    "run": ["jog", "jogging", "run", "running", "runcycle", "trot", "sprint", "canter", "gallop"],
}
# fmt: off
FILLER_WORDS = {
    "action", "anim", "animation", "armature", "base", "clip", "com", "cycle", "default", "forward",
    "fwd", "in", "inplace", "layer", "loop", "mixamo", "motion", "normal", "place", "rig", "rm",
    "root", "take",
}
# These make another movement of it, however good the rest of the name is.
OTHER_MOVEMENTS = {
    "back", "backward", "backwards", "bwd", "climb", "crawl", "crouch", "crouching", "death", "die",
    "down", "end", "fall", "falling", "fly", "jump", "kneel", "lay", "left", "lie", "prone",
    "right", "side", "sit", "sitting", "sleep", "start", "stop", "strafe", "swim", "to", "turn",
    "up",
}
# fmt: on


class Take(NamedTuple):
    """The part of an action that animates a given rig."""

    action: Action
    slot: ActionSlot
    curves: list[FCurve]


def take_of(action: Action, rig: Object) -> Take | None:
    """None if the action was made for other bones."""
    own = set(pose_bones(rig).keys())
    in_use = {slot for used, slot in assignments(rig) if used == action}
    best, best_rank = None, (False, 0.0)
    for bag in channelbags_in(action):
        curves = list(bag.fcurves)
        bones = {split_path(path)[0] for path in {curve.data_path for curve in curves}} - {None}
        fit = len(bones & own) / max(1, min(len(bones), len(own)))
        rank = (bag.slot in in_use or bag.slot.name_display == rig.name, fit)
        if fit >= MIN_FIT and rank > best_rank:
            best, best_rank = Take(action, bag.slot, curves), rank
    return best


def broken_channel(take: Take) -> str | None:
    """The first bone or property with a key that is no number."""
    for curve in take.curves:
        keys = column(curve.keyframe_points, "co", np.float32, 2)
        if not curve.mute and not np.isfinite(keys).all():
            return split_path(curve.data_path)[0] or curve.data_path
    return None


def assignments(obj: Object) -> list[tuple[Action, ActionSlot | None]]:
    """The active action and those of the NLA strips, each with its slot."""
    animation = obj.animation_data
    if animation is None:
        return []
    users: list[Any] = [animation, *(s for track in animation.nla_tracks for s in track.strips)]
    return [(user.action, user.action_slot) for user in users if user.action]


def paths_in_clips(obj: Object) -> set[str]:
    return {
        curve.data_path
        for action, slot in assignments(obj)
        for bag in channelbags_in(action)
        if bag.slot == slot
        for curve in bag.fcurves
    }


def mark_imported(action: Action, rig: Object, file_name: str, is_plain: bool) -> None:
    action[MADE_FOR], action[SOURCE_FILE] = _digest(rig), file_name
    action[DEFORM_ONLY] = not is_plain


def imported_for(rig: Object) -> set[Action]:
    digest = _digest(rig)
    return {action for action in bpy.data.actions if action.get(MADE_FOR) == digest}


def is_named_after_its_file(action: Action) -> bool:
    """Such a clip was imported on purpose, where one of a whole library may be anything."""
    return _words(action.name) <= _words(action.get(SOURCE_FILE, ""))


def names_other_movement(name: str) -> bool:
    return bool(_words(name) & OTHER_MOVEMENTS)


def _digest(rig: Object) -> str:
    bones = sorted(
        (bone.name, [round(value, 3) + 0.0 for row in bone.bone.matrix_local for value in row])  # type: ignore[attr-defined]
        for bone in pose_bones(rig)
    )
    return blake2b(repr(bones).encode(), digest_size=8).hexdigest()


def named_for(role: Role, rig: Object) -> list[Action]:
    """Actions whose names suggest the role, the likeliest first. They may not fit the rig."""
    own = {action for action, _ in assignments(rig)}
    hints, imported = ROLE_WORDS[role], imported_for(rig)

    def is_foreign(action: Action) -> bool:
        return action.get(MADE_FOR) is not None and action not in imported

    ranks = {}
    for action in users_actions():
        words = telling_words(action, rig)
        if words & set(hints) and not words & OTHER_MOVEMENTS:
            hint = min(hints.index(word) for word in words & set(hints))
            ranks[action] = (
                is_foreign(action),
                action not in own,
                len(words - set(hints)),
                hint,
                action.name,
            )
    return sorted(ranks, key=ranks.__getitem__)


def unnamed(rig: Object) -> list[Action]:
    """Actions whose names suggest no role and rule none out, the least telling first."""
    own = {action for action, _ in assignments(rig)}
    known = OTHER_MOVEMENTS.union(*ROLE_WORDS.values())
    return sorted(
        (action for action in users_actions() if not telling_words(action, rig) & known),
        key=lambda action: (action not in own, len(telling_words(action, rig)), action.name),
    )


def telling_words(action: Action, rig: Object) -> set[str]:
    # Importers name a rig after its file, so its name may hold the very word that is wanted.
    rig_words = _words(rig.name).difference(*ROLE_WORDS.values())
    return _words(action.name) - FILLER_WORDS - rig_words


def _words(name: str) -> set[str]:
    """Split at capitals too. Numbers and single letters only count variants, so they go."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return set(re.findall(r"[^\W\d_]{2,}", spaced.lower()))


def users_actions() -> list[Action]:
    return [action for action in bpy.data.actions if not is_baked(action)]
