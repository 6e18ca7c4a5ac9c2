"""What the declarations of all settings share."""

from typing import Any

# Not animatable, as a bake reads it once; editable on a library override.
SETTING: dict[str, Any] = {"options": set(), "override": {"LIBRARY_OVERRIDABLE"}}
# Only for the settings that `scenario.KEYED` lists.
KEYABLE: dict[str, Any] = {"options": {"ANIMATABLE"}, "override": {"LIBRARY_OVERRIDABLE"}}
HIDDEN: dict[str, Any] = {"options": {"HIDDEN"}, "override": {"LIBRARY_OVERRIDABLE"}}
POINTER: dict[str, Any] = {"override": {"LIBRARY_OVERRIDABLE"}}
LIST: dict[str, Any] = {"override": {"LIBRARY_OVERRIDABLE", "USE_INSERTION"}}
FACTOR: dict[str, Any] = {"subtype": "FACTOR", "min": 0.0, "max": 1.0}
LAST_FRAME = 1_048_574  # of Blender's timeline
ANY_FRAME: dict[str, Any] = {"min": -LAST_FRAME, "max": LAST_FRAME}
