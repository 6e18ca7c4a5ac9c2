"""Adds keyed objects to one collection of a draft."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Mesh, Object

from ...access.keying import CONSTANT, channelbag_of, new_action, new_curve, write_keys
from ..curves import ROOT_TOLERANCE, assign, write_curves
from ..draft import Draft


class Parts:
    """Makes its collection when the first object is added."""

    def __init__(self, draft: Draft, top: Collection, name: str, first: int, unit: float) -> None:
        self.draft, self.first, self.unit = draft, first, unit
        self._top, self._name = top, name
        self._collection: Collection | None = None

    def add(self, name: str, mesh: Mesh | None = None, parent: Object | None = None) -> Any:
        """Add a mesh object, or an empty. A later bake's of the same name takes its place."""
        if self._collection is None:
            self._collection = self.draft.add(bpy.data.collections.new("Crowd Draft"), self._name)
            self._top.children.link(self._collection)
        made = self.draft.add(
            bpy.data.objects.new("Crowd Draft", mesh), name, f"{self._name} {name}"
        )
        made.parent = parent
        self._collection.objects.link(made)
        return made

    def key(self, obj: Object, **channels: np.ndarray) -> None:
        """Key transform channels of an object with (frames, components), from the first frame."""
        bag = self._bag_of(obj)
        for path, values in channels.items():
            setattr(obj, path, values[0])
            curves = [new_curve(bag, path, index) for index in range(values.shape[1])]
            tolerances = np.full(len(curves), ROOT_TOLERANCE / max(self.unit, 1))
            write_curves(curves, self.first + np.arange(len(values)), values.T, tolerances)

    def key_switch(self, obj: Object, path: str, flags: np.ndarray) -> None:
        """Key a property that is on or off in each frame."""
        changes = np.flatnonzero(np.r_[True, flags[1:] != flags[:-1]])
        write_keys(
            new_curve(self._bag_of(obj), path), self.first + changes, flags[changes], CONSTANT
        )

    def key_shown(self, obj: Object, shown: np.ndarray) -> None:
        """Key an object as hidden on the frames when it is away."""
        for path in () if shown.all() else ("hide_viewport", "hide_render"):
            self.key_switch(obj, path, ~shown)

    def _bag_of(self, obj: Object) -> Any:
        animation = obj.animation_data_create()
        if (action := animation.action) is None:
            action = self.draft.add(new_action("Crowd Draft"), self.draft.name_of(obj))
            assign(animation, action)
        return channelbag_of(action)
