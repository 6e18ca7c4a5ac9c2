"""Adds an imported motion library to a scene's settings, and removes one."""

from collections.abc import Sequence

import bpy
from bpy.types import Scene

from ..characters.library.importing import Take
from ..characters.library.storage import packed_in, store_clips
from ..extract.digest import hash_of
from ..properties.library import AUTOMATIC, CrowdLibrary
from ..properties.rows import add_row, unused_name
from ..properties.settings import settings_of, stamp


def add_library(scene: Scene, name: str, takes: Sequence[Take]) -> CrowdLibrary:
    """Store takes in the file, list their cuts as a new library, and make it the active one."""
    crowd, takes = settings_of(scene), sorted(takes, key=lambda take: take.cuts[0].clip.name)
    key = max((each.key + 1 for each in crowd.libraries), default=0)
    data = store_clips(name, [take.cuts[0].clip for take in takes])
    library = add_row(
        crowd.libraries, key=key, data=data, digest=hash_of([packed_in(data)]), name=name
    )
    names = set[str]()
    for number, (cuts, performer) in enumerate(takes):
        names.add(take_name := unused_name(names, cuts[0].clip.name))
        for _, first, end, tag, _ in cuts:
            row = add_row(library.clips, name=take_name, take=number, first=first, end=end)
            row.tag, row.performer = tag.value, f"Performer {performer + 1}"
    crowd.active_library = len(crowd.libraries) - 1
    stamp(crowd)
    return library


def remove_library(scene: Scene, index: int) -> None:
    """Remove a library and its motion. Those who picked it go back to Automatic."""
    crowd = settings_of(scene)
    name, data = crowd.libraries[index].name, crowd.libraries[index].data
    owners = [x for people in crowd.populations for x in (people, *people.states)]
    for owner in (each for each in owners if each.library == name):
        owner.library = AUTOMATIC
    crowd.libraries.remove(index)
    crowd.active_library = max(min(index, len(crowd.libraries) - 1), 0)
    if data and not data.users and data.is_editable:  # a copy of the scene may share it
        bpy.data.meshes.remove(data)
