"""Draws a population's choice of motion library, and the imported libraries with their clips."""

from bpy.types import Context, Panel, UILayout

from ...core.library.clips import RATE
from ...core.scenario.kinds import Kind
from ..properties.library import AUTOMATIC, CrowdLibrary, CrowdLibraryClip, library_of
from ..properties.settings import active_population, settings_of
from .layout import OptionalPart, RowList, draw_form, draw_list, draw_paragraph


class CROWD_UL_libraries(RowList):
    def draw_row(self, layout: UILayout, item: CrowdLibrary) -> None:
        layout.prop(item, "name", text="", emboss=False, icon="ACTION" if item.data else "ERROR")


class CROWD_UL_library_clips(RowList):
    def draw_row(self, layout: UILayout, item: CrowdLibraryClip) -> None:
        row = layout.split(factor=0.62)
        row.active = item.tag != "OTHER" and item.weight > 0
        row.label(text=item.name, translate=False)
        row.prop(item, "tag", text="", emboss=False)


class CROWD_PT_library(OptionalPart, Panel):
    key = "LIBRARY"
    kinds = tuple(kind for kind in Kind if kind is not Kind.FLOCK)

    def draw(self, context: Context) -> None:
        layout, crowd = self.layout, settings_of(context.scene)
        people = active_population(context.scene)
        form = draw_form(layout, people, "library")
        if people.library == AUTOMATIC:
            hint, own = form.row(), library_of(people)
            hint.alignment, hint.active = "RIGHT", False
            hint.label(text=own.name if own else "Own clips, or else built-in", translate=False)
        if not crowd.libraries:
            layout.operator("crowd.import_library", icon="IMPORT")
            return
        row = layout.row()
        row.template_list(
            "CROWD_UL_libraries", "", crowd, "libraries", crowd, "active_library", rows=2
        )
        buttons = row.column(align=True)
        buttons.operator("crowd.import_library", text="", icon="IMPORT")
        buttons.operator("crowd.remove_library", text="", icon="REMOVE")
        if crowd.active_library < len(crowd.libraries):
            _draw_clips(layout, context, crowd.libraries[crowd.active_library])


def _draw_clips(layout: UILayout, context: Context, library: CrowdLibrary) -> None:
    if not any(clip.tag != "OTHER" and clip.weight for clip in library.clips):
        draw_paragraph(
            layout, context, "No clip stands, walks or runs. They play only by name", "INFO"
        )
    draw_list(layout, library, "clip", rows=6, look="library_clip")
    if library.active_clip < len(library.clips):
        clip = library.clips[library.active_clip]
        span = f"{clip.first / RATE:.1f} to {clip.end / RATE:.1f} s of {clip.name}"
        draw_paragraph(layout, context, span, "TIME")
        draw_form(layout, clip, "tag", "weight", "performer")


CLASSES = (CROWD_UL_libraries, CROWD_UL_library_clips, CROWD_PT_library)
