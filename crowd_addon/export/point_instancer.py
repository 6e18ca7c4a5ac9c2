"""Writes agents as a USD PointInstancer, whose prototypes are the poses of one mesh."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np


class Pose(NamedTuple):
    points: np.ndarray  # (vertices, 3)
    normals: np.ndarray | None  # for each vertex, or for each corner; None if it is faceted


class InstancerFrame(NamedTuple):
    frame: int
    positions: np.ndarray  # (agents, 3)
    turns: np.ndarray  # (agents, 4) quaternions, w first
    poses: np.ndarray  # (agents,) keys of the poses; -1 for those who are out of the shot


class Prototypes(NamedTuple):
    keys: np.ndarray  # (poses,) rising
    paths: list[Any]
    reach: float  # from the origin to the farthest point of any


def add_instancer(
    stage: Any,
    path: Any,
    ids: np.ndarray,
    sizes: np.ndarray,
    colors: Mapping[str, np.ndarray],
    moments: Iterable[InstancerFrame],
    prototypes: Prototypes,
) -> Any:
    """Add an animated PointInstancer to a USD stage, and return it.

    The number of instances never changes, so that a renderer can blur their motion.
    """
    from pxr import Sdf, UsdGeom, Vt

    instancer = UsdGeom.PointInstancer.Define(stage, path)
    instancer.CreateIdsAttr(Vt.Int64Array.FromNumpy(ids.astype(np.int64)))
    instancer.CreateScalesAttr(_vectors(np.outer(sizes, np.ones(3))))
    primvars = UsdGeom.PrimvarsAPI(instancer)
    for name, values in colors.items():
        primvar = primvars.CreatePrimvar(name, Sdf.ValueTypeNames.Color3fArray, "vertex")
        primvar.Set(_vectors(values[:, :3]))
    instancer.CreatePrototypesRel().SetTargets(prototypes.paths)
    reach = sizes.max() * prototypes.reach
    for frame, positions, turns, own in moments:
        quaternions = np.ascontiguousarray(np.roll(turns, -1, axis=1), np.float32)
        bounds = np.array([positions.min(axis=0) - reach, positions.max(axis=0) + reach])
        indices = np.searchsorted(prototypes.keys, own).astype(np.int32)
        instancer.CreatePositionsAttr().Set(_vectors(positions), frame)
        # Half precision is all that readers before USD 24.03 know.
        halves = Vt.QuathArray.FromNumpy(quaternions.astype(np.float16))
        instancer.CreateOrientationsAttr().Set(halves, frame)
        instancer.CreateOrientationsfAttr().Set(Vt.QuatfArray.FromNumpy(quaternions), frame)
        instancer.CreateProtoIndicesAttr().Set(Vt.IntArray.FromNumpy(indices), frame)
        instancer.CreateInvisibleIdsAttr().Set(Vt.Int64Array(ids[own < 0].tolist()), frame)
        instancer.CreateExtentAttr().Set(_vectors(bounds), frame)
    return instancer


def add_agent_ids(instancer: Any, ids: np.ndarray) -> None:
    """Give each of an instancer's agents its id, as a primvar."""
    from pxr import Sdf, UsdGeom, Vt

    primvars = UsdGeom.PrimvarsAPI(instancer)
    primvar = primvars.CreatePrimvar("crowd_agent_id", Sdf.ValueTypeNames.IntArray, "vertex")
    primvar.Set(Vt.IntArray.FromNumpy(ids.astype(np.int32)))


def add_prototypes(layer: Any, shelf: Any, mesh: Any, poses: Mapping[int, Pose]) -> Prototypes:
    """Add a prototype mesh for each pose to a USD layer.

    Each refers to the prim at the path `mesh` for its faces, UVs and materials.

    `shelf` becomes an "over", under which USD draws nothing but by an instancer. All is written to
    the layer at once, or the stage would be composed again after each pose.
    """
    from pxr import Sdf

    kinds, keys = Sdf.ValueTypeNames, sorted(poses)
    paths = [shelf.AppendChild(f"Pose_{key}") for key in keys]
    with Sdf.ChangeBlock():
        for path, (points, normals) in zip(paths, map(poses.__getitem__, keys), strict=True):
            prim = Sdf.CreatePrimInLayer(layer, path)
            prim.specifier, prim.typeName = Sdf.SpecifierDef, "Mesh"
            prim.referenceList.Prepend(Sdf.Reference(primPath=mesh))
            bounds = np.array([points.min(axis=0), points.max(axis=0)])
            Sdf.AttributeSpec(prim, "points", kinds.Point3fArray).default = _vectors(points)
            Sdf.AttributeSpec(prim, "extent", kinds.Float3Array).default = _vectors(bounds)
            own = Sdf.AttributeSpec(prim, "normals", kinds.Normal3fArray)
            own.default = Sdf.ValueBlock() if normals is None else _vectors(normals)
            by_vertex = normals is None or len(normals) == len(points)
            own.SetInfo("interpolation", "vertex" if by_vertex else "faceVarying")
    reach = max(np.linalg.norm(each.points, axis=1).max() for each in poses.values())
    return Prototypes(np.array(keys), paths, float(reach))


def read_color_from(material: Any, primvar: str, fallback: tuple[float, ...]) -> None:
    """Make a material's preview surface take each agent's own color."""
    from pxr import Sdf, UsdShade

    kinds = Sdf.ValueTypeNames
    surface = UsdShade.Material(material).ComputeSurfaceSource()[0]
    if not surface:
        return
    reader = UsdShade.Shader.Define(material.GetStage(), material.GetPath().AppendChild("Agent"))
    reader.CreateIdAttr("UsdPrimvarReader_float3")
    reader.CreateInput("varname", kinds.String).Set(primvar)
    reader.CreateInput("fallback", kinds.Float3).Set(fallback)
    color = surface.CreateInput("diffuseColor", kinds.Color3f)
    color.Set(fallback)
    color.ConnectToSource(reader.CreateOutput("result", kinds.Float3))


def _vectors(values: np.ndarray) -> Any:
    """Convert an array to USD's array of 3D float vectors."""
    from pxr import Vt

    return Vt.Vec3fArray.FromNumpy(np.ascontiguousarray(values, np.float32))
