"""Builds the node tree that turns a roster into instances, by the scene's time alone."""

from collections.abc import Sequence
from math import pi, tau
from typing import Any, NamedTuple

from bpy.types import Material, NodeTree, Object

from ...last_bake.quality import NODE
from ...last_bake.roster import HIDDEN, SELECTED, SIZE
from ..draft import Draft
from .flipbook import Placers
from .frame_tables import STATE, STEPS, TILT, FrameTables
from .node_builder import NodeBuilder, Socket
from .quality import CULLED

# By the shutter's position: what is added to the time before it is cut to the frame whose pose
# shows. A change of mesh while the shutter is open would halve the motion blur.
HOLDS = {"CENTER": 0.5, "START": 0.01, "END": 0.99}
WEARS = "crowd_wears_{}"  # on a roster: who wears the batch of this number, unless all do
OUTFIT = "crowd_outfit_{}"
LIMB_BLUR = "Limb Blur"  # the label of the nodes that exports leave out


class Batch(NamedTuple):
    """Holds the node groups that instance a mesh, and the roster's attributes that they go by."""

    wearers: str  # that flags those who wear it, or "" for all
    outfit: str  # that has each agent's outfit in Solid view, or "" if there is only one
    placers: Placers


class Setup(NamedTuple):
    """Holds the settings that a character's instancer node trees share."""

    frame_start: int
    shutter: str
    reach: float  # Blender units from an agent's root to the farthest of its body
    quality: Any  # the node group
    mark: Material


def new_player(
    draft: Draft, name: str, frame_tables: FrameTables, batches: Sequence[Batch], setup: Setup
) -> NodeTree:
    """Build the node tree that places and poses an instancer's agents at the current frame."""
    graph = NodeBuilder(draft, name, {"Geometry": "Geometry"}, {"Geometry": "Geometry"})
    moment, size = _Moment(graph, frame_tables, setup), graph.attribute(SIZE, "FLOAT")
    pose = _pose_in(graph, moment.held(STATE, "INT"))
    place = moment.held("position", "FLOAT_VECTOR")
    inputs = {0: place, 1: graph.math("MULTIPLY", size, setup.reach)}
    quality = graph.node("Group", inputs, node_tree=setup.quality, name=NODE).outputs
    is_absent = graph.logic("OR", graph.equal(pose, -1), graph.attribute(HIDDEN, "BOOLEAN"))
    level = graph.choose("INT", is_absent, CULLED, quality["Level"])
    blurs = graph.choose("BOOLEAN", quality["Any Blur"], quality["Blurs"], False)

    placed = graph.out("SetPosition", {"Geometry": graph.inputs[0], "Position": moment.position()})
    fields = {"Pose": ("INT", pose), "Level": ("INT", level), "Turn": ("ROTATION", moment.turn())}
    agents, own = graph.capture(placed, fields | {"Blurs": ("BOOLEAN", blurs)})
    results = []
    for number, batch in enumerate(batches):
        # By these a renderer follows an instance through time, whoever else comes and goes.
        ids = graph.whole("MULTIPLY_ADD", graph.out("InputIndex"), len(batches), number)
        points, level = graph.out("SetID", {"Geometry": agents, "ID": ids}), own["Level"]
        if batch.wearers:
            level = graph.choose("INT", graph.attribute(batch.wearers, "BOOLEAN"), level, CULLED)
        outfit = graph.attribute(batch.outfit, "INT") if batch.outfit else 0
        outfit = graph.choose("INT", quality["Outfits"], outfit, 0)
        far = graph.choose("INT", own["Blurs"], CULLED, level)
        inputs = dict(enumerate((points, far, own["Pose"], own["Turn"], size, outfit)))
        sharp = graph.out("Group", inputs, node_tree=batch.placers.picker)
        near = _near(graph, moment, points, level, outfit, own, batch.placers.mixer)
        results.append(
            graph.choose("GEOMETRY", quality["Any Blur"], graph.join([sharp, near]), sharp)
        )
    # A join goes through every pose, so it is avoided where there is nothing to add.
    crowd = graph.join(results) if len(results) > 1 else results[0]
    marks = _marks(graph, agents, own["Level"], setup)
    has_marks = graph.out("AttributeDomainSize", {0: marks}, component="INSTANCES")
    return graph.finish(graph.choose("GEOMETRY", has_marks, graph.join([crowd, marks]), crowd))


def frame_tables_of(instancer: Object) -> list[Any]:
    """Return the frame tables that an instancer reads, in order."""
    trees = filter(None, (getattr(each, "node_group", None) for each in instancer.modifiers))
    switches = [node for tree in trees for node in tree.nodes if node.type == "INDEX_SWITCH"]
    sources = [link.from_node for node in switches for each in node.inputs for link in each.links]
    found = (node.inputs["Object"].default_value for node in sources if node.type == "OBJECT_INFO")
    return list(filter(None, found))


class _Moment:
    """Reads each agent's rows for the two frames round the scene's time."""

    def __init__(self, graph: NodeBuilder, frame_tables: FrameTables, setup: Setup) -> None:
        self._graph, self._tilts, count = graph, frame_tables.tilts, len(frame_tables.agents)
        frame = graph.node("InputSceneTime").outputs["Frame"]
        time = graph.math(
            "MAXIMUM", graph.math("SUBTRACT", frame, setup.frame_start - frame_tables.handles), 0
        )
        time = graph.math("MINIMUM", time, frame_tables.frames - 1)
        before = graph.math("MINIMUM", graph.math("FLOOR", time), max(frame_tables.frames - 2, 0))
        self.part = graph.math("SUBTRACT", time, before)
        tables = [graph.geometry_of(each) for each in frame_tables.objects]
        self._frame_table = graph.pick(graph.whole("DIVIDE", before, frame_tables.length), tables)
        row, agent = graph.whole("MODULO", before, frame_tables.length), graph.out("InputIndex")
        first = graph.whole("MULTIPLY_ADD", row, count, agent)
        self._rows = first, graph.whole("ADD", first, count)
        self._is_late = graph.math("GREATER_THAN", self.part, 1 - HOLDS[setup.shutter])
        self._read: dict[str, list[Socket]] = {}

    def held(self, name: str, kind: str) -> Socket:
        """Return an attribute's value on the frame whose pose shows, without interpolation."""
        before, after = self.both(name, kind)
        return self._graph.choose(kind.removeprefix("FLOAT_"), self._is_late, after, before)

    def position(self) -> Socket:
        """Return each agent's position, interpolated between the two frames."""
        before, after = self.both("position", "FLOAT_VECTOR")
        way = self._graph.vector("SUBTRACT", after, before)
        return self._graph.vector("MULTIPLY_ADD", way, self.part, before)

    def turn(self) -> Socket:
        """Return each agent's rotation, interpolated between the two frames."""
        angles = {"Z": self._angle(STATE, "MODULO", 1)}
        if self._tilts:
            angles |= {"X": self._angle(TILT, "MODULO", -1), "Y": self._angle(TILT, "DIVIDE", -1)}
        euler = self._graph.out("ShaderNodeCombineXYZ", angles)
        return self._graph.out("FunctionNodeEulerToRotation", {0: euler})

    def _angle(self, name: str, half: str, sign: int) -> Socket:
        """Interpolate an angle between two frames, the short way round."""
        graph = self._graph
        steps = (graph.whole(half, each, STEPS) for each in self.both(name, "INT"))
        before, after = (graph.math("MULTIPLY", each, sign * tau / STEPS) for each in steps)
        way = graph.math("WRAP", graph.math("SUBTRACT", after, before), pi, -pi)
        return graph.math("MULTIPLY_ADD", way, self.part, before)

    def both(self, name: str, kind: str) -> list[Socket]:
        """Return an attribute's values on the frames before and after the scene's time."""
        if name not in self._read:
            self._read[name] = [
                self._graph.sample(self._frame_table, name, kind, at) for at in self._rows
            ]
        return self._read[name]


def _pose_in(graph: NodeBuilder, state: Socket) -> Socket:
    return graph.whole("SUBTRACT", graph.whole("DIVIDE", state, STEPS), 1)


def _near(
    graph: NodeBuilder,
    moment: _Moment,
    points: Socket,
    level: Socket,
    outfit: Socket,
    own: Any,
    mixer: Any,
) -> Socket:
    """Add the instances whose limbs blur. `own` has the fields that were captured on `points`."""
    poses = {}
    for name, state in zip(("Before", "After"), moment.both(STATE, "INT"), strict=True):
        pose = _pose_in(graph, state)  # none, if it is about to enter or has just left
        poses[name] = "INT", graph.choose("INT", graph.equal(pose, -1), own["Pose"], pose)
    points, ends = graph.capture(points, poses)
    blurs = graph.logic("NIMPLY", own["Blurs"], graph.equal(level, CULLED))
    points = graph.out("SeparateGeometry", {"Geometry": points, "Selection": blurs})
    size = graph.attribute(SIZE, "FLOAT")
    inputs = points, level, ends["Before"], ends["After"], moment.part, own["Turn"], size, outfit
    return graph.out("Group", dict(enumerate(inputs)), node_tree=mixer, label=LIMB_BLUR)


def _marks(graph: NodeBuilder, agents: Socket, level: Socket, setup: Setup) -> Socket:
    """Add the marks over selected agents, which only viewports show."""
    reach = setup.reach
    shape = {"Vertices": 6, "Radius Top": 0.2 * reach, "Radius Bottom": 0, "Depth": 0.6 * reach}
    painted = graph.out("SetMaterial", {0: graph.out("MeshCone", shape), "Material": setup.mark})
    cone = {"Geometry": painted, "Offset": (0, 0, 1.2 * reach)}
    chosen = graph.logic("NIMPLY", graph.attribute(SELECTED, "BOOLEAN"), graph.equal(level, CULLED))
    chosen = graph.logic("AND", chosen, graph.out("IsViewport"))
    marks = {"Points": agents, "Selection": chosen, "Instance": graph.out("SetPosition", cone)}
    return graph.out("InstanceOnPoints", marks)
