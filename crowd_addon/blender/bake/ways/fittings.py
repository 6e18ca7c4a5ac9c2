"""Writes the steps of escalators, the cabins of lifts and the states of lights."""

from collections.abc import Iterator
from math import ceil

import numpy as np
from bpy.types import Scene
from mathutils import Matrix

from .... import api
from ....core.errors import CrowdError
from ....core.scenario.conveyors import TREAD, Belt, cabin_rise
from ....core.scenario.streets import signals_of
from ...access.scratch_scene import in_scratch_scene
from ...extract.inputs import parts_of
from ..prop_meshes import Finish, PropMesh, Workshop
from .parts import Parts
from .tableware import write_tableware

ALUMINUM = Finish("Step", (0.2, 0.21, 0.22), 0.45)
YELLOW = Finish("Edge", (0.8, 0.6, 0.03), 0.5)
RISER = 0.45  # m of a step's body, which covers the modeled steps under it
PROUD = 0.004  # m over a floor, so that the two do not flicker


def write_fittings(
    parts: Parts, scene: Scene, scenario: api.Scenario, times: np.ndarray
) -> Iterator[None]:
    """Write all that a scenario's conveyors, lifts, tables and crossings show at these times."""
    workshop = Workshop(parts.draft, "Escalator")
    for belt in (each for each in map(Belt, scenario.conveyors) if each.has_steps):
        _write_steps(parts, workshop, belt, times)
        yield
    for lift in (each for each in scenario.objects if each.kind == "lift"):
        _write_cabin(parts, scene, lift, times)
        yield
    write_tableware(parts, scenario.objects)
    for crossing in (each for each in scenario.crossings if each.lights):
        lights = parts.add(f"{crossing.name[:50]} Lights")
        lights.location = np.array(crossing.position) / parts.unit
        lights.empty_display_size = 0.5 / parts.unit
        for lamp, flags in signals_of(crossing, times)._asdict().items():
            lights[lamp] = float(flags[0])
            parts.key_switch(lights, f'["{lamp}"]', flags)


def _write_steps(parts: Parts, workshop: Workshop, belt: Belt, times: np.ndarray) -> None:
    """Write an escalator's steps, which sink into the floor at its ends and go back unseen."""
    name, half = belt.conveyor.name[:45], belt.conveyor.width / 2 + PROUD
    shape, edge = PropMesh(), TREAD / 2 - 0.03
    for finish, back, front in (
        (YELLOW, -TREAD / 2, -edge),
        (ALUMINUM, -edge, edge),
        (YELLOW, edge, TREAD / 2 - 0.003),
    ):
        depth = RISER if finish is ALUMINUM else 0.02
        ring = [(-half, -depth), (half, -depth), (half, 0), (-half, 0)]
        shape.loft(finish, [[(x, y, z) for y, z in ring] for x in (back, front)])
    mesh = workshop.mesh_of(shape, f"{name} Step", f"{name} Step")
    count = ceil(belt.length / TREAD) + 4
    for number in range(count):
        marks = ((number + 2) * TREAD + belt.pace * times) % (count * TREAD) - 2 * TREAD
        places, beyond = belt.at(marks), np.maximum(-marks, marks - belt.length)
        places[:, 2] += PROUD - 0.1 * np.clip(beyond + TREAD / 4, 0, TREAD / 2)
        step = parts.add(f"{name} Step {number + 1}", mesh)
        step.scale, step.rotation_euler.z = np.full(3, 1 / parts.unit), belt.heading
        parts.key(step, location=places / parts.unit)
        parts.key_shown(step, beyond < TREAD / 2)


def _write_cabin(parts: Parts, scene: Scene, lift: api.SmartObject, times: np.ndarray) -> None:
    """Write a copy of a lift's cabin, which goes up and down."""
    source = next((each for each in scene.objects if each.name_full == lift.name), None)
    if source is None:
        raise CrowdError(f"Lift '{lift.name}' was removed or renamed during the bake. Bake again")
    cabin = parts.add(f"{lift.name[:45]} Cabin")
    parts.key(cabin, location=np.outer(cabin_rise(lift, times), (0, 0, 1 / parts.unit)))
    with in_scratch_scene(scene, parts_of(source)) as scratch:
        found = [
            (x.object.data, Matrix(x.matrix_world))
            for _, x in scratch.meshes(scratch.at(parts.first))
        ]
        for number, (evaluated, matrix) in enumerate(found, 1):
            name = f"{lift.name[:45]} Cabin {number}"
            mesh = parts.draft.add(evaluated.copy(), name)
            for slot, material in enumerate(evaluated.materials):
                mesh.materials[slot] = material and material.original
            parts.add(name, mesh, cabin).matrix_parent_inverse = matrix
