"""Builds the node group that picks each instance's level of detail, or culls it.

Its named values are the scene's settings, but for those of limb blur and Solid view's colors.
"""

from bpy.types import NodeTree, Scene

from ...last_bake.quality import DISTANCES, LEVELS, set_values, value_label
from ..draft import Draft
from .node_builder import NodeBuilder, Socket

CULLED = -1
BLUR_SHARE = 0.5  # of the distance at which a render's full detail ends: nearer limbs blur
_WITHOUT_CAMERA = LEVELS.index("REDUCED")


def new_quality_group(draft: Draft, scene: Scene) -> NodeTree:
    """Build the nodes that turn an agent's position and reach into its level, or CULLED.

    They also tell whether its limbs blur, whether any may, and whether Solid view's outfits show.
    """
    outputs = {"Level": "Int", "Blurs": "Bool", "Any Blur": "Bool", "Outfits": "Bool"}
    graph = NodeBuilder(draft, "Crowd Quality", {"Position": "Vector", "Reach": "Float"}, outputs)
    in_viewport = graph.out("IsViewport")

    def setting(name: str, defaults: tuple[float, float] = (0, 0)) -> Socket:
        labels = (value_label(use, name) for use in ("viewport", "render"))
        values = [graph.out("ShaderNodeValue", name=label, label=label) for label in labels]
        for value, default in zip(values, defaults, strict=True):
            value.default_value = default
        return graph.choose("FLOAT", in_viewport, *values)

    camera = graph.out("InputActiveCamera")
    stand = graph.node("ObjectInfo", {"Object": camera}, transform_space="RELATIVE").outputs
    lens = graph.node("CameraInfo", {"Camera": camera}).outputs
    has_camera = graph.math("GREATER_THAN", lens["Clip End"], 0)
    offset = graph.vector("SUBTRACT", graph.inputs["Position"], stand["Location"])
    distance, level = graph.vector("LENGTH", offset), 0
    limits = [setting(name) for name in DISTANCES]
    for index, limit in enumerate(limits, 1):
        level = graph.choose("INT", graph.math("LESS_THAN", distance, limit), level, index)
    level = graph.choose("INT", has_camera, level, _WITHOUT_CAMERA)
    fixed = setting("level")
    level = graph.choose("INT", graph.math("LESS_THAN", fixed, 0), level, fixed)

    turn = graph.out("FunctionNodeInvertRotation", {0: stand["Rotation"]})
    seen = graph.out("FunctionNodeRotateVector", {0: offset, 1: turn})
    margin = graph.math("ADD", setting("cull_margin"), graph.inputs["Reach"])
    outside = _is_outside(graph, seen, lens["Projection Matrix"], margin)
    culls = graph.logic("AND", has_camera, setting("use_culling"))
    level = graph.choose("INT", culls, graph.choose("INT", outside, CULLED, level), level)

    blur_distance = graph.math("MULTIPLY", limits[0], setting("blur_share", (0, BLUR_SHARE)))
    is_near = graph.math("LESS_THAN", distance, blur_distance)
    is_unseen = _is_outside(graph, seen, lens["Projection Matrix"], graph.inputs["Reach"])
    blurs = graph.logic("NIMPLY", is_near, is_unseen)
    # Other renderers read each agent's colors, and would only need more memory for the outfits.
    outfits = setting("solid_colors", (1, scene.render.engine == "BLENDER_WORKBENCH"))
    tree = graph.finish(level, blurs, graph.logic("AND", has_camera, blur_distance), outfits)
    set_values(tree, scene)
    return tree


def _is_outside(graph: NodeBuilder, point: Socket, projection: Socket, margin: Socket) -> Socket:
    """Tell whether a point in the camera's space is more than `margin` past a side of the view."""
    cells = graph.node("FunctionNodeSeparateMatrix", {0: projection}).outputs
    projected = graph.out("FunctionNodeTransformPoint", {0: point, 1: projection})
    sideways = graph.node("ShaderNodeSeparateXYZ", {0: projected}).outputs
    depth = graph.node("ShaderNodeSeparateXYZ", {0: point}).outputs["Z"]
    widening = cells["Column 3 Row 4"]
    edge = graph.math("MULTIPLY_ADD", depth, widening, cells["Column 4 Row 4"])
    beyond = []
    for axis in (0, 1):
        zoom = cells[f"Column {axis + 1} Row {axis + 1}"]
        slope = graph.vector("LENGTH", graph.out("ShaderNodeCombineXYZ", {0: zoom, 1: widening}))
        limit = graph.math("MULTIPLY_ADD", margin, slope, edge)
        beyond.append(graph.math("GREATER_THAN", graph.math("ABSOLUTE", sideways[axis]), limit))
    return graph.logic("OR", graph.logic("OR", *beyond), graph.math("GREATER_THAN", depth, margin))
