"""Provides the base classes and drawing helpers that the panels of the Crowd tab share."""

import textwrap
from collections.abc import Callable
from typing import Any

from bpy.types import Context, PropertyGroup, UILayout, UIList

from ...core.scenario.kinds import Feature, Kind
from ..properties.goal import CrowdGoal
from ..properties.kinds import kind_of, supports
from ..properties.lane import CrowdLane
from ..properties.options import Icon
from ..properties.panels import OPTIONAL_PANELS, uses_panel
from ..properties.settings import active_population
from ..properties.smart_object import CrowdObject

_LETTER_WIDTH, _MARGINS = 6.3, 80  # pixels at a scale of 1
_LONGEST_LABEL = 15  # letters that fit beside a field at the sidebar's first width


class CrowdTab:
    """Puts a panel into the Crowd tab of the 3D Viewport's sidebar."""

    bl_space_type: Any = "VIEW_3D"
    bl_region_type: Any = "UI"
    bl_category = "Crowd"
    bl_label: str
    layout: UILayout  # never None while a panel draws


class PopulationPart(CrowdTab):
    """Shows a panel if the active population is of one of `kinds` and has one of `features`."""

    bl_parent_id = "CROWD_PT_populations"
    kinds: tuple[Kind, ...] = tuple(Kind)
    features: tuple[Feature, ...] = ()  # with none, the kind is enough

    @classmethod
    def poll(cls, context: Context) -> bool:
        return cls.applies(context)

    @classmethod
    def applies(cls, context: Context) -> bool:
        people = active_population(context.scene)
        if people is None or kind_of(people) not in cls.kinds:
            return False
        return not cls.features or any(supports(people, each) for each in cls.features)


class OptionalPart(PopulationPart):
    """Shows a panel only to a population that uses it, or has had it added from the menu."""

    key: str  # among OPTIONAL_PANELS

    def __init_subclass__(cls) -> None:
        cls.bl_label = OPTIONAL_PANELS[cls.key].label

    @classmethod
    def poll(cls, context: Context) -> bool:
        people = active_population(context.scene)
        return cls.applies(context) and (
            cls.key in people.added_panels or uses_panel(people, cls.key)
        )

    def draw_header(self, context: Context) -> None:
        if switch := OPTIONAL_PANELS[self.key].switch:
            self.layout.prop(getattr(active_population(context.scene), switch), "enabled", text="")

    def draw_header_preset(self, context: Context) -> None:
        if not uses_panel(active_population(context.scene), self.key):
            self.layout.operator(
                "crowd.remove_panel", text="", icon="X", emboss=False
            ).panel = self.key


class RowList(UIList):
    """Draws each row of a list with `draw_row`, which needs few of Blender's arguments."""

    draw_row: Callable[[UILayout, Any], None]

    def draw_item(  # type: ignore[override]
        self,
        _context: Context,
        layout: UILayout,
        _owner: PropertyGroup,
        item: PropertyGroup,
        _icon: int,
        _active_owner: PropertyGroup,
        _active_name: str,
    ) -> None:
        self.draw_row(layout, item)


def draw_form(
    layout: UILayout, owner: PropertyGroup, *names: str, keyable: bool = False
) -> UILayout:
    """Draw settings in a labeled column, and return the column.

    With `keyable`, a dot stands beside each setting that takes keyframes.
    """
    column = layout.column()
    column.use_property_split = True
    column.use_property_decorate = keyable
    for name in names:
        setting = owner.bl_rna.properties[name]
        if setting.type == "FLOAT" and len(setting.name) > _LONGEST_LABEL:
            row = column.row()
            row.use_property_split = False  # the label goes inside the field, which has room
            row.prop(owner, name)
        else:
            column.prop(owner, name)
    return column


def draw_foldout(layout: UILayout, name: str, label: str) -> UILayout | None:
    """Draw the header of settings that start folded, and return their layout if they are open."""
    header, body = layout.panel(name, default_closed=True)
    header.label(text=label)
    return body


def draw_list(
    layout: UILayout, owner: PropertyGroup, kind: str, rows: int = 2, look: str = ""
) -> UILayout:
    """Draw a list of rows, and return the column beside it for its buttons.

    `kind` is as `properties.rows` takes it.
    """
    row, look = layout.row(), f"CROWD_UL_{look or kind}s"
    row.template_list(look, "", owner, f"{kind}s", owner, f"active_{kind}", rows=rows)
    return row.column(align=True)


def draw_add_and_remove(buttons: UILayout, kind: str) -> None:
    buttons.operator(f"crowd.add_{kind}", text="", icon="ADD")
    buttons.operator(f"crowd.remove_{kind}", text="", icon="REMOVE")


def draw_arrows(buttons: UILayout, kind: str) -> None:
    """Draw the buttons that move the active row up and down."""
    buttons.separator()
    buttons.operator(f"crowd.move_{kind}", text="", icon="TRIA_UP").direction = "UP"
    buttons.operator(f"crowd.move_{kind}", text="", icon="TRIA_DOWN").direction = "DOWN"


def draw_lost_target(layout: UILayout, row: CrowdGoal | CrowdObject | CrowdLane, hint: str) -> bool:
    """Draw an error label if a row's target is unset or deleted, and tell whether it is."""
    if row.target and row.target.users_collection:
        return False
    name = row.target.name if row.target else row.target_name
    layout.label(text=f"{name} (deleted)" if name else hint, icon="ERROR")
    return True


def draw_paragraph(layout: UILayout, context: Any, text: str, icon: Icon) -> None:
    """Draw text wrapped to the panel's width, as Blender would cut a long label short."""
    scale = context.preferences.system.ui_scale or 1  # it is 0 without a window
    width = context.region.width / scale - _MARGINS
    draw_lines(layout, text, max(16, int(width / _LETTER_WIDTH)), icon)


def draw_lines(layout: UILayout, text: str, letters: int, icon: Icon) -> None:
    """Draw text in lines of so many letters."""
    column = layout.column(align=True)
    column.scale_y = 0.85
    for number, line in enumerate(textwrap.wrap(text, letters)):
        column.label(text=line, icon="BLANK1" if number else icon)
