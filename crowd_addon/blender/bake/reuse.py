"""Takes over those actions of the last bake that a new one would only write again."""

import bpy
from bpy.types import Action, Scene

from ...core.animation.pose_pass import Performance
from ..access.states import States
from ..last_bake.inventory import inventory_of
from ..last_bake.sharing import copies_of
from ..session.store import WrittenAction, store
from .draft import Draft


class Reuse:
    """Finds actions by signature: a hash of all that an action's name and keys follow from."""

    def __init__(self, draft: Draft, scene: Scene) -> None:
        self._draft, self._states = draft, States()
        # A bake that other scenes list too may stay as theirs.
        listed = () if copies_of(scene) else inventory_of(scene).data
        self._names = {x.session_uid: x.name for x in listed if isinstance(x, Action)}
        self._made: dict[bytes, tuple[int, Performance | None]] = {}

    def find(self, signature: bytes) -> Action | None:
        """Return the last bake's action, and keep it in the file, unless it has been changed."""
        written = store.actions.get(signature)
        if written is None or written.uid not in self._names:
            return None
        action = bpy.data.actions.get((self._names.pop(written.uid), None))
        if action is None or action.session_uid != written.uid:
            return None
        return self._draft.keep(action) if self._states.of(action) == written.state else None

    def performance_of(self, signature: bytes) -> Performance | None:
        """Return the layers, slip and fault that go with a pose action that was found."""
        return store.actions[signature].performance

    def note(
        self, signature: bytes, action: Action, performance: Performance | None = None
    ) -> None:
        """Note a new action, for the next bake to find."""
        self._made[signature] = action.session_uid, performance

    def remember(self) -> States:
        """Store how the new actions are once they are published. Return the states read so far."""
        alive = {action.session_uid: action for action in bpy.data.actions}
        store.actions = {x: each for x, each in store.actions.items() if each.uid in alive}
        for signature, (uid, performance) in self._made.items():
            if uid in alive:
                state = self._states.of(alive[uid])
                store.actions[signature] = WrittenAction(uid, state, performance)
        return self._states
