"""Gives the characters of a longer shot the clips that they played in its earlier frames."""

from typing import Any

import numpy as np

from ...core.animation.skeleton import Clip
from .character_groups import CharacterGroup


def add_kept_clips(
    groups: list[CharacterGroup], earlier: list[CharacterGroup]
) -> dict[tuple[int, int], dict[str, str]]:
    """Add the clips of `earlier` to `groups`, and return the roles that had to be renamed.

    They are by population and character. A clip that is fitted to an act may have changed.
    """
    known, renamed = {(x.population, x.character): x for x in groups}, {}
    for old in (each for each in earlier if (each.population, each.character) in known):
        new, roles = known[old.population, old.character], dict[str, str]()
        clips: dict[Any, Clip] = new.performer.clips
        for role, clip in old.performer.clips.items():
            name: str = role
            while name in clips and not _is_same(clips[name], clip):
                roles[role] = name = f"{name} kept"
            clips.setdefault(name, clip)
            if role in old.partial:
                new.partial[name] = old.partial[role]
        renamed[old.population, old.character] = roles
    return renamed


def _is_same(one: Clip, other: Clip) -> bool:
    return one is other or (one.seconds == other.seconds and np.array_equal(one.poses, other.poses))
