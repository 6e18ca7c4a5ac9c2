"""Exports USD.

Blender writes the rigs, the vehicles and all materials, and the instancers are added.
"""

import hashlib
import locale
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object, Scene, ViewLayer

from ...core.errors import CrowdError
from ...core.io.files import written_whole
from ...core.system.resources import check_memory
from ...export.plain_text import as_file_name
from ...export.point_instancer import (
    Pose,
    Prototypes,
    add_agent_ids,
    add_instancer,
    add_prototypes,
    read_color_from,
)
from ..access.units import meters_per_unit
from ..extract.clock import clock_of
from ..last_bake.ownership import POPULATION
from .arrows import BakedArrows
from .bodies import ExportContents, objects_of
from .custom_properties import PUBLIC
from .export_scene import absences_of, export_scene, frames_of, run_exporter
from .instances import InstanceBatch, batches_of, color_read_by, matrices_of, poses_of
from .usd_names import distinct_materials, needs_unicode, separate_joints

ROOT = "/Crowd"
_SAMPLE_BYTES = 100  # for an instance on a frame, while the file is written
_OBJECT, _DATA = (f"userProperties:blender:{kind}_name" for kind in ("object", "data"))


def write_usd(scene: Scene, bodies: ExportContents, path: Path) -> None:
    _load_pxr()
    from pxr import Tf, Usd, UsdGeom

    objects, frames = objects_of(scene, bodies), frames_of(scene)
    batches, absences = batches_of(scene, bodies.instanced), absences_of(objects, frames)
    arrows = BakedArrows(scene, bodies.arrows) if bodies.arrows else None
    count = sum(len(each.ids) for each in (*batches, arrows) if each)
    needed = _SAMPLE_BYTES * len(frames) * count
    check_memory(needed, "Exporting the instances", "Export a shorter range of frames at a time")
    meshes = list(dict.fromkeys(batch.mesh for batch in batches))  # populations share theirs
    with _utf8_paths(), TemporaryDirectory(prefix="crowd-") as folder, written_whole(path) as draft:
        source = Path(folder, "crowd.usdc")
        with (
            arrows.mesh() if arrows else nullcontext() as arrow,
            _models([*meshes, arrow] if arrow else meshes) as models,
        ):
            exported = [*objects, *models]
            with export_scene(scene, exported), distinct_materials(exported):
                _export(source, needs_unicode(exported))
                materials = {each: each.name for each in bpy.data.materials}
            names = [model.name for model in models]
        try:
            stage = Usd.Stage.Open(str(source))
            UsdGeom.SetStageMetersPerUnit(stage, meters_per_unit(scene))
            stage.SetTimeCodesPerSecond(clock_of(scene).fps)
            stage.SetFramesPerSecond(clock_of(scene).fps)
            prims = _named(stage, _OBJECT)
            for obj in (each for each in absences if each.name in prims):
                _key_visibility(prims[obj.name], frames, absences[obj])
            for mesh, name in zip(meshes, names, strict=False):
                own = {n: each for n, each in enumerate(batches, 1) if each.mesh == mesh}
                _add_batches(scene, stage, own, prims[name], materials)
            if arrows:
                _add_arrows(scene, stage, arrows, prims[names[-1]])
            separate_joints(stage)
            _remove_private_properties(stage)
            _bring_textures(stage.GetRootLayer(), source.parent, path.resolve())
            if not stage.GetRootLayer().Export(str(draft)):
                raise OSError("USD gave no reason")
        except Tf.ErrorException as error:
            raise OSError(" ".join(error.args[0].commentary.split())) from error
        finally:
            stage = prims = None  # type: ignore[assignment]  # Windows deletes no open file


def _load_pxr() -> None:
    """Make the USD library importable, and refuse a Blender that has none."""
    if expose := getattr(bpy.utils, "expose_bundled_modules", None):  # only the bpy module's
        expose()
    try:
        import pxr  # noqa: F401
    except ImportError:
        raise CrowdError(
            "This Blender was built without USD. Use one from blender.org, or another format"
        ) from None


@contextmanager
def _utf8_paths() -> Iterator[None]:
    """Make the C++ runtime of Windows read paths as UTF-8.

    USD 25.02 gives it UTF-8 whatever the locale, and so fails on a binary file whose path is not
    ASCII.
    """
    before = locale.setlocale(locale.LC_CTYPE)
    locale.setlocale(locale.LC_CTYPE, ".UTF-8" if sys.platform == "win32" else before)
    try:
        yield
    finally:
        locale.setlocale(locale.LC_CTYPE, before)


def _export(path: Path, allow_unicode: bool) -> None:
    """Run Blender's USD exporter on the selected objects."""
    run_exporter(
        bpy.ops.wm.usd_export,
        "USD",
        filepath=str(path),
        selected_objects_only=True,
        export_animation=True,
        root_prim_path=ROOT,
        convert_world_material=False,
        allow_unicode=allow_unicode,  # which readers before USD 24.03 refuse
    )


@contextmanager
def _models(meshes: Sequence[Mesh]) -> Iterator[list[Object]]:
    """Yield an object for each mesh, whose faces, UVs and materials Blender is to write."""
    models = [bpy.data.objects.new("Crowd Model", mesh) for mesh in meshes]
    try:
        yield models
    finally:
        bpy.data.batch_remove(models)


def _named(stage: Any, attribute: str) -> dict[str, Any]:
    """Return a stage's prims that have an attribute, by its value."""
    return {
        x.GetAttribute(attribute).Get(): x for x in stage.Traverse() if x.HasAttribute(attribute)
    }


def _remove_private_properties(stage: Any) -> None:
    """Remove custom attributes, but for public properties and the names that Blender adds."""
    from pxr import Sdf

    kept = {_OBJECT, _DATA, *(f"userProperties:{name}" for name in PUBLIC)}
    specs = [stage.GetRootLayer().pseudoRoot]
    with Sdf.ChangeBlock():
        for spec in specs:  # which grows
            specs += spec.nameChildren
            for attribute in [x for x in spec.attributes if x.custom and x.name not in kept]:
                spec.RemoveProperty(attribute)


def _key_visibility(prim: Any, frames: np.ndarray, is_absent: np.ndarray) -> None:
    from pxr import UsdGeom

    visibility = UsdGeom.Imageable(prim).CreateVisibilityAttr()
    visibility.Clear()
    for at in np.flatnonzero(np.r_[True, np.diff(is_absent)]):
        visibility.Set("invisible" if is_absent[at] else "inherited", int(frames[at]))


def _mesh_in(model: Any) -> Any:
    """Return the path of a model's mesh, which from now on is only referred to, and never drawn."""
    from pxr import Sdf, UsdGeom

    (mesh,) = (each.GetPath() for each in model.GetChildren() if each.IsA(UsdGeom.Mesh))
    model.SetSpecifier(Sdf.SpecifierClass)
    return mesh


def _add_arrows(scene: Scene, stage: Any, arrows: BakedArrows, model: Any) -> None:
    """Add the arrows to a stage, as a point instancer of the mesh of `model`."""
    from pxr import Sdf

    scope, poses = Sdf.Path(f"{ROOT}/Prototypes_Arrows"), {0: Pose(arrows.shape, None)}
    prototypes = add_prototypes(stage.GetRootLayer(), scope, _mesh_in(model), poses)
    path, sizes = Sdf.Path(f"{ROOT}/Arrows"), np.ones(len(arrows.ids))
    instancer = add_instancer(stage, path, arrows.ids, sizes, {}, arrows.moments(), prototypes)
    _place_like(scene, instancer, arrows.player)


def _add_batches(
    scene: Scene,
    stage: Any,
    batches: dict[int, InstanceBatch],
    model: Any,
    names: dict[Material, str],
) -> None:
    """Add the instance batches that share the mesh of `model` to a stage.

    `names` are the materials' as exported.
    """
    from pxr import Sdf

    scope, first = Sdf.Path(f"{ROOT}/Prototypes_{min(batches)}"), batches[min(batches)]
    poses = poses_of(scene, list(batches.values()))
    prototypes = add_prototypes(stage.GetRootLayer(), scope, _mesh_in(model), poses)
    for number, batch in batches.items():
        _add_batch(scene, stage, number, batch, prototypes)
    materials = _named(stage, _DATA)
    for material in filter(None, first.mesh.materials):
        primvar = color_read_by(material)
        if primvar in first.colors and (prim := materials.get(names[material])):
            usual = first.colors[primvar][:, :3].mean(axis=0)
            read_color_from(prim, primvar, tuple(usual.tolist()))


def _add_batch(
    scene: Scene, stage: Any, number: int, batch: InstanceBatch, prototypes: Prototypes
) -> None:
    """Add one batch of instances to a stage, as a point instancer."""
    from pxr import Sdf, Tf

    population = batch.instancer[POPULATION]
    path = Sdf.Path(ROOT).AppendChild(Tf.MakeValidIdentifier(f"Instances_{number}_{population}"))
    agents = batch.ids, batch.sizes, batch.colors, batch.moments()
    instancer = add_instancer(stage, path, *agents, prototypes)
    name, kind = f"userProperties:{POPULATION}", Sdf.ValueTypeNames.String
    instancer.GetPrim().CreateAttribute(name, kind).Set(population)
    add_agent_ids(instancer, batch.ids)
    _place_like(scene, instancer, batch.instancer)


def _place_like(scene: Scene, instancer: Any, obj: Object) -> None:
    """Give a point instancer the transform that an object has on each frame."""
    from pxr import Gf

    transform, frames = instancer.AddTransformOp(), frames_of(scene)
    matrices = matrices_of(scene, obj, frames)
    for frame, matrix in zip(frames.tolist(), matrices, strict=False):
        transform.Set(Gf.Matrix4d(matrix.T.tolist()), *[frame] * (len(matrices) > 1))


def _bring_textures(layer: ViewLayer, source: Path, target: Path) -> None:
    """Copy textures to a folder named for their content, so that earlier exports stay whole."""
    from pxr import UsdUtils

    files = sorted(each for each in (source / "textures").glob("*") if each.is_file())
    # The exporter leaves the whole path of a texture that it could not copy.
    UsdUtils.ModifyAssetPaths(layer, lambda x: x and f"./textures/{PureWindowsPath(x).name}")
    if not files:
        return
    digest = hashlib.blake2b(digest_size=4)
    for file in files:
        digest.update(file.name.encode() + file.read_bytes())
    folder = target.with_name(f"{as_file_name(target.stem)}_textures_{digest.hexdigest()}")
    folder.mkdir(exist_ok=True)
    for file in files:
        with written_whole(folder / file.name) as draft:
            shutil.copyfile(file, draft)
    UsdUtils.ModifyAssetPaths(layer, lambda x: x.replace("./textures/", f"./{folder.name}/", 1))
