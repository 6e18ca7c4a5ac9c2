"""What the declarations of all settings share."""

from typing import Any

# Not animatable, as a bake reads it once; editable on a library override.
SETTING: dict[str, Any] = {"options": set(), "override": {"LIBRARY_OVERRIDABLE"}}
