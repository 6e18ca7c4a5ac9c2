"""Takes over those actions of the last bake that a new one would only write again."""

from typing import Any

import bpy
from bpy.types import Action, Scene

from ...core.animation.pose_pass import Performance
from ..access.states import state_of_action
from ..last_bake.inventory import inventory_of, is_renamed
from ..last_bake.ownership import own_objects
from ..last_bake.sharing import copies_of
from ..session.store import WrittenAction, store
from .draft import Draft


class Reuse:
    """Finds actions by signature: a hash of all that an action's name and keys follow from."""

    def __init__(self, draft: Draft, scene: Scene) -> None:
        self._draft = draft
        self._names = _own_actions(scene) if store.actions else {}
        self._made: dict[bytes, WrittenAction] = {}

    def find(self, signature: bytes) -> Action | None:
        """Return the last bake's action, and keep it in the file, unless it has been changed."""
        written = store.actions.get(signature)
        if written is None or written.uid not in self._names:
            return None
        action = bpy.data.actions.get((self._names.pop(written.uid), None))
        if action is None or action.session_uid != written.uid:
            return None
        return self._draft.keep(action) if state_of_action(action) == written.state else None

    def performance_of(self, signature: bytes) -> Performance | None:
        """Return the layers, slip and fault that go with a pose action that was found."""
        return store.actions[signature].performance

    def note(
        self, signature: bytes, action: Action, performance: Performance | None = None
    ) -> None:
        """Note a finished action, for the next bake to find."""
        self._made[signature] = WrittenAction(
            action.session_uid, state_of_action(action), performance
        )

    def remember(self) -> None:
        """Store the new actions once they are published, and drop those that are gone."""
        alive, known = {x.session_uid for x in bpy.data.actions}, store.actions | self._made
        store.actions = {signature: each for signature, each in known.items() if each.uid in alive}


def _own_actions(scene: Scene) -> dict[int, str]:
    """Return, by session uid, the names of the last bake's actions that nothing else uses."""
    if copies_of(scene):  # the bake may stay as theirs
        return {}
    listed, replaced = inventory_of(scene).data, {scene, *own_objects(scene)}
    actions = [x for x, name in listed.items() if isinstance(x, Action) and not is_renamed(x, name)]
    users: Any = bpy.data.user_map(subset=actions) if actions else {}
    return {action.session_uid: action.name for action in actions if users[action] <= replaced}
