"""Writes Geometry Nodes trees as expressions."""

from typing import Any

import bpy
from bpy.types import NodeTree

from ..draft import Draft

Socket = Any  # an output, or in an argument also a plain value
_COLUMN, _ROW = 240, 230


class NodeBuilder:
    """Builds a Geometry Nodes tree by calls that each add a node and return its output."""

    def __init__(
        self, draft: Draft, name: str, inputs: dict[str, str], outputs: dict[str, str]
    ) -> None:
        """Start a tree with `inputs` and `outputs`, which give each socket's type by its name."""
        tree: Any = bpy.data.node_groups.new("Crowd Draft", "GeometryNodeTree")
        self.tree: Any = draft.add(tree, name)
        for side, sockets in (("INPUT", inputs), ("OUTPUT", outputs)):
            for label, kind in sockets.items():
                self.tree.interface.new_socket(label, in_out=side, socket_type=f"NodeSocket{kind}")
        self.inputs = self.node("NodeGroupInput").outputs

    def node(self, kind: str, inputs: dict[Any, Socket] | None = None, **settings: Any) -> Any:
        """Add a node. An input is given by its name, or by its place among those in use.

        Blender translates the names of new nodes and of a zone's items, but of no other socket.
        """
        node = self.tree.nodes.new(kind if "Node" in kind else f"GeometryNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        for key, value in (inputs or {}).items():
            used = [socket for socket in node.inputs if socket.enabled]
            named = (socket for socket in used if socket.name == key)
            self.feed(used[key] if isinstance(key, int) else next(named), value)
        return node

    def out(self, kind: str, inputs: dict[Any, Socket] | None = None, **settings: Any) -> Socket:
        """Add a node, and return its first output."""
        return next(each for each in self.node(kind, inputs, **settings).outputs if each.enabled)

    def feed(self, socket: Any, value: Socket) -> None:
        """Link an output to an input socket, or set the socket to a plain value."""
        if isinstance(value, bpy.types.NodeSocket):
            self.tree.links.new(value, socket)
        else:
            socket.default_value = value

    def math(self, operation: str, *values: Socket) -> Socket:
        return self.out("ShaderNodeMath", dict(enumerate(values)), operation=operation)

    def whole(self, operation: str, *values: Socket) -> Socket:
        """Add a math node for integers, which a float would round past 16 million."""
        return self.out("FunctionNodeIntegerMath", dict(enumerate(values)), operation=operation)

    def vector(self, operation: str, *values: Socket) -> Socket:
        return self.out("ShaderNodeVectorMath", dict(enumerate(values)), operation=operation)

    def logic(self, operation: str, *values: Socket) -> Socket:
        return self.out("FunctionNodeBooleanMath", dict(enumerate(values)), operation=operation)

    def equal(self, one: Socket, other: Socket) -> Socket:
        return self.out(
            "FunctionNodeCompare", {0: one, 1: other}, data_type="INT", operation="EQUAL"
        )

    def choose(self, kind: str, condition: Socket, if_so: Socket, if_not: Socket) -> Socket:
        """Add a Switch node, and return its output."""
        inputs = {"Switch": condition, "True": if_so, "False": if_not}
        return self.out("Switch", inputs, input_type=kind)

    def pick(self, index: Socket, geometries: list[Socket]) -> Socket:
        """Add an Index Switch node, and return its output."""
        switch = self.node("IndexSwitch", {0: index}, data_type="GEOMETRY")
        for number, geometry in enumerate(geometries):
            if number >= len(switch.index_switch_items):
                switch.index_switch_items.new()
            self.feed(switch.inputs[number + 1], geometry)
        return switch.outputs[0]

    def for_each(self, points: Socket) -> tuple[Any, Any]:
        """Add a zone that runs once for each point, and return its first and last nodes."""
        first, last = (self.node(f"ForeachGeometryElement{end}") for end in ("Input", "Output"))
        first.pair_with_output(last)
        self.feed(first.inputs["Geometry"], points)
        return first, last

    def instances_from(self, last: Any, geometry: Socket) -> Socket:
        """End a `for_each` zone, and return an instance of the geometry from each of its runs."""
        last.generation_items[0].domain = "INSTANCE"
        # Blender translates the name of this socket.
        (result,) = (each for each in last.inputs if each.type == "GEOMETRY")
        self.feed(result, self.out("GeometryToInstance", {0: geometry}))
        return [each for each in last.outputs if each.type == "GEOMETRY"][-1]

    def attribute(self, name: str, kind: str) -> Socket:
        return self.out("InputNamedAttribute", {"Name": name}, data_type=kind)

    def sample(self, geometry: Socket, name: str, kind: str, index: Socket) -> Socket:
        """Add nodes that read a geometry's named attribute at an index."""
        inputs = {"Geometry": geometry, "Value": self.attribute(name, kind), "Index": index}
        return self.out("SampleIndex", inputs, data_type=kind, clamp=True)

    def geometry_of(self, obj: bpy.types.Object) -> Socket:
        return self.node("ObjectInfo", {"Object": obj}).outputs["Geometry"]

    def capture(
        self, geometry: Socket, fields: dict[str, tuple[str, Socket]]
    ) -> tuple[Socket, Any]:
        """Evaluate each field once, and return the geometry and the outputs by name."""
        node = self.node("CaptureAttribute", {"Geometry": geometry})
        for name, (kind, field) in fields.items():
            node.capture_items.new(kind, name)
            self.feed(node.inputs[name], field)
        return node.outputs["Geometry"], node.outputs

    def join(self, geometries: list[Socket]) -> Socket:
        node = self.node("JoinGeometry")
        for geometry in reversed(geometries):  # a new link goes on top
            self.feed(node.inputs[0], geometry)
        return node.outputs[0]

    def finish(self, *outputs: Socket) -> NodeTree:
        """Connect the outputs, and lay the nodes out in columns."""
        last = self.node("NodeGroupOutput", dict(enumerate(outputs)))
        depths = {last: 0}
        links = [(link.from_node, link.to_node) for link in self.tree.links]
        for source, target in reversed(links):  # a node is made after those that feed it
            depths[source] = max(depths.get(source, 0), depths.get(target, 0) + 1)
        heights: dict[int, int] = {}
        for node in self.tree.nodes:
            depth = depths.get(node, 0)
            heights[depth] = heights.get(depth, -1) + 1
            node.location, node.select = (-_COLUMN * depth, -_ROW * heights[depth]), False
        return self.tree
