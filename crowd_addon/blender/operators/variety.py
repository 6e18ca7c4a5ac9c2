"""Adding and removing the rows of the Variety panel."""

from typing import Any

from bpy.props import EnumProperty, IntProperty
from bpy.types import Context, Operator

from ..properties.settings import active_population

_LISTS = [
    ("OUTFITS", "Outfit", "parts that only some agents wear", 0),
    ("MATERIALS", "Material", "a material that differs between agents", 1),
    ("OPTIONS", "Option", "a color or a replacement", 2),
    ("GESTURES", "Gesture", "a gesture that agents make now and then", 3),
]


class _RowOperator:
    bl_options: Any = {"UNDO", "INTERNAL"}

    kind: EnumProperty(name="List", items=_LISTS)
    material: IntProperty(name="Material Row", min=0)

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.scene.is_editable and active_population(context.scene) is not None

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        what = next(item[2] for item in _LISTS if item[0] == properties.kind)
        return f"{getattr(cls, 'bl_label', '').split()[0]} {what}"

    def rows(self, context: Context) -> Any:
        """None if there is no such list."""
        variety = active_population(context.scene).variety
        if self.kind != "OPTIONS":
            return getattr(variety, self.kind.lower())
        exists = self.material < len(variety.materials)
        return variety.materials[self.material].options if exists else None


class CROWD_OT_add_variety(_RowOperator, Operator):
    """Add a way in which agents differ"""

    bl_idname = "crowd.add_variety"
    bl_label = "Add Variety"

    def execute(self, context: Context) -> set[Any]:
        rows = self.rows(context)
        if rows is None:
            return {"CANCELLED"}
        rows.add()
        return {"FINISHED"}


class CROWD_OT_remove_variety(_RowOperator, Operator):
    """Remove a way in which agents differ"""

    bl_idname = "crowd.remove_variety"
    bl_label = "Remove Variety"

    index: IntProperty(name="Row", min=0)

    def execute(self, context: Context) -> set[Any]:
        rows = self.rows(context)
        if rows is None or self.index >= len(rows):
            return {"CANCELLED"}
        rows.remove(self.index)
        return {"FINISHED"}


CLASSES = (CROWD_OT_add_variety, CROWD_OT_remove_variety)
