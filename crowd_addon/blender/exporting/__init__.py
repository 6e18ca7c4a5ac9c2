"""Exports a scene's bake, for the operator and the command line alike."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from bpy.types import Scene

from ... import api
from ...core.errors import counted
from ...core.io.files import check_writable
from ...export.formats import FORMATS, format_of
from .. import workflow
from ..properties.settings import settings_of
from .arrows import single_arrows
from .bodies import bodies_of
from .motion import baked_motion
from .placed import as_placed
from .rigs import write_alembic, write_fbx, write_gltf
from .skeleton import write_bvh
from .usd import write_usd

_WITH_RIGS = {"gltf": write_gltf, "fbx": write_fbx, "alembic": write_alembic, "bvh": write_bvh}


class ExportResult(NamedTuple):
    summary: str
    warnings: list[str]


def export(
    scene: Scene,
    path: Path,
    wanted: str | None = None,
    agent_ids: Collection[int] | None = None,
    vehicles: Collection[str] = (),
    motion: api.Recording | None = None,
) -> ExportResult:
    """Export the bake to a file. `agent_ids` limits it to these agents and the named vehicles.

    `motion` is the result of `baked_motion`, if the caller has it already.
    """
    name = format_of(path, wanted)
    label = FORMATS[name].label
    check_writable(path)
    if name == "scenario":
        api.write_scenario(workflow.prepare(scene).scenario, path)
        return ExportResult("Exported the scenario", [])
    bodies, warnings = bodies_of(scene, agent_ids, vehicles), []
    if not FORMATS[name].needs_blender:
        recording = motion or baked_motion(scene)
        first = settings_of(scene).last_bake.frame_start
        ids = bodies.ids.intersection(recording.agent_id.tolist())
        recording = workflow.in_range(scene, as_placed(scene, recording, first, ids))
        count = api.export_recording(recording, path, format=name, agent_ids=ids)
        return ExportResult(f"Exported {counted(count, 'agent')} as {label}", [])
    if name == "usd":
        write_usd(scene, bodies, path)
    else:
        if count := len(bodies.instanced):
            problem = f"{label} cannot hold the {counted(count, 'instance')} of this bake"
            cure = "Promote them, bake with Mode set to Rigs, or export USD"
            if not bodies.rigs:
                raise api.CrowdError(f"{problem}. {cure}")
            too = " with all arrows" if bodies.arrows else ""  # an army's are too many for objects
            warnings.append(f"{problem}, which are left out{too}. {cure}")
        arrows = None if count or name == "bvh" else bodies.arrows
        bodies = bodies._replace(instanced=frozenset(), vehicles=bodies.vehicles * (name != "bvh"))
        with single_arrows(scene, arrows) as objects:
            _WITH_RIGS[name](scene, bodies._replace(single_arrows=objects), path)
    counts = {"rig": bodies.rigs, "instance": bodies.instanced, "vehicle": bodies.vehicles}
    parts = [counted(len(each), noun) for noun, each in counts.items() if each]
    return ExportResult(f"Exported {' and '.join(parts)} as {label}", warnings)
