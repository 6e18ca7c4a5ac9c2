"""Declares the ranges of frames that a bake keeps as they were."""

from bpy.props import FloatProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Mesh, PropertyGroup

from .options import ANY_FRAME, HIDDEN, POINTER


class CrowdSpan(PropertyGroup):
    """Holds a range that was baked. The last one's motion is that of its bake or frozen agents."""

    first_frame: IntProperty(name="First Frame", description="Of the range", **ANY_FRAME, **HIDDEN)
    last_frame: IntProperty(name="Last Frame", description="Of the range", **ANY_FRAME, **HIDDEN)
    fps: FloatProperty(name="Frame Rate", description="At which it was baked", **HIDDEN)
    data: PointerProperty(name="Data", description="Holds its motion", type=Mesh, **POINTER)
    signatures: StringProperty(name="Signatures", description="Of the edits in it", **HIDDEN)


CLASSES = (CrowdSpan,)
