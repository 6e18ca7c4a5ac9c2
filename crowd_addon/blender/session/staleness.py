"""Tells whether the last bake is out of date, cheaply enough to ask on every redraw."""

import json
from collections import defaultdict
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Scene

from ..access.redraw import redraw_sidebars
from ..extract.fingerprint import parts_in, scene_fingerprint, with_edits
from ..properties.settings import CrowdLastBake, settings_of
from .store import store

_SETTLE = 0.25  # seconds without an edit, so that dragging an object hashes nothing


def is_stale(scene: Scene) -> bool:
    baked = settings_of(scene).last_bake.fingerprint
    return bool(baked) and baked != settled_fingerprint(scene)


def needs_only_update(scene: Scene) -> bool:
    """Tell whether only the edits have changed, so the crowd need not be baked again."""
    return is_stale(scene) and (
        parts_in(settings_of(scene).last_bake.fingerprint)[:2]
        == parts_in(settled_fingerprint(scene))[:2]
    )


def settled_fingerprint(scene: Scene) -> str:
    """Return the scene's fingerprint, which stays the same while changes follow quickly."""
    if scene.session_uid not in store.fingerprints:
        store.fingerprints[scene.session_uid] = scene_fingerprint(scene)
    return store.fingerprints[scene.session_uid]


@persistent
def forget(*_arguments: object) -> None:
    """Drop the cached fingerprints, so that scenes are hashed again."""
    store.fingerprints.clear()


def _refresh() -> None:
    """Drop the cached fingerprints, and redraw the sidebars."""
    forget()
    redraw_sidebars()


@persistent
def _after_edit(*_arguments: object) -> None:
    """Schedule hashing the scene again, once edits have paused."""
    _stop_timer()
    if store.fingerprints:
        bpy.app.timers.register(_refresh, first_interval=_SETTLE)


def _stop_timer() -> None:
    if bpy.app.timers.is_registered(_refresh):
        bpy.app.timers.unregister(_refresh)


def _hooks() -> list[tuple[list[Any], Any]]:
    """Return each of Blender's handler lists with the function that this module adds to it."""
    handlers = bpy.app.handlers
    return [
        (handlers.depsgraph_update_post, _after_edit),
        (handlers.undo_post, forget),
        (handlers.redo_post, forget),
    ]


def register() -> None:
    for handlers, hook in _hooks():
        handlers.append(hook)


def unregister() -> None:
    _stop_timer()
    for handlers, hook in _hooks():
        handlers.remove(hook)


def applied_signatures(last: CrowdLastBake) -> dict[int, str]:
    """Return the signatures of the edits that the last bake shows, by agent id."""
    return hashes_in(last.signatures)


def signatures_in(last: CrowdLastBake, span: tuple[int, int]) -> dict[int, str]:
    """Return the signatures of the edits that a span showed when the shot was made longer.

    A span that is new stands between two others, and has those that the last bake shows.
    """
    texts = [*(row.signatures for row in last.spans[:-1]), last.signatures]
    rows = zip(last.spans, texts, strict=False)
    own = (text for row, text in rows if (row.first_frame, row.last_frame) == span)
    return hashes_in(next(own, last.signatures))


def hashes_in(text: str) -> dict[int, str]:
    """Return the hashes, by agent id, that `text_of_hashes` has written."""
    return {agent: own for own, ids in json.loads(text or "{}").items() for agent in ids}


def text_of_hashes(hashes: dict[int, str]) -> str:
    table = defaultdict(list)
    for agent, own in hashes.items():
        table[own].append(agent)
    return json.dumps(table) if table else ""


def remember_signatures(last: CrowdLastBake, signatures: dict[int, str]) -> None:
    """Store which edits the last bake shows, and update its fingerprint to match."""
    last.signatures = text_of_hashes(signatures)
    last.fingerprint = with_edits(last.fingerprint, signatures)
