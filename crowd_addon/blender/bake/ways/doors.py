"""Opens the user's doors and pulls out their chairs, each on an NLA track of the bake's own."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Euler, Matrix, Quaternion

from .... import api
from ....core.animation.splicing import with_kept
from ....core.errors import CrowdError
from ....core.maths.signals import ease
from ....core.scenario.doors import axes_of
from ....core.world.doorways import Leaf, doorways_of, openness
from ...access.keying import channelbag_of, new_action, new_curve
from ...access.tag import PARENT_INVERSE, REST, matrix_by_columns, rest_value
from ...access.units import meters_per_unit
from ...characters.rig.family import parent_space
from ...last_bake.door_tracks import HAD_ANIMATION, close_doors, opened_doors
from ...plan.shot import Shot
from ..curves import ROOT_TOLERANCE, write_curves
from ..draft import Draft
from .chairs import pulled_out

TRACK = "Crowd Door"
SWING = np.pi / 2
EVEN = 1e-4  # the share by which the scales of an evenly scaled parent may differ
LEAD = 2  # frames before the shot, on the first of which a door is closed


class Doors:
    """Writes the doors' actions into a draft, and plays them once that is to be published."""

    def __init__(self, draft: Draft, scene: Scene) -> None:
        self._draft, self._scene, self._written = draft, scene, list[tuple[str, str]]()

    def write(self, chain: Sequence[tuple[Shot, api.Recording]]) -> Iterator[None]:
        """Write an action for each leaf or chair that moves, and yield after each doorway or chair.

        `chain` has each shot whose frames are kept, and then the whole one, with its recording.
        """
        shot, unit = chain[-1][0], meters_per_unit(self._scene)
        for doorway in doorways_of(shot.scenario.doors):
            shares = _shares(chain, partial(openness, doorway))
            for leaf in doorway if shares.any() else ():
                motion, swings = partial(_motion, leaf, unit=unit), leaf.door.opening == "swing"
                self._write_action(leaf.door.name, motion, swings, shares, shot.frame_start)
            yield
        for chair in (each for each in shot.scenario.objects if each.name in shot.pulls):
            if (shares := _shares(chain, partial(pulled_out, chair))).any():
                motion = partial(_slide, shot.pulls[chair.name] / unit)
                self._write_action(chair.name, motion, False, shares, shot.frame_start)
            yield

    def play(self) -> None:
        """Take the last bake's tracks off the doors, and put this one's on."""
        doors = [(self._object(door), bpy.data.actions[action]) for door, action in self._written]
        replaced = [track.strips[0].action for _, track in opened_doors(self._scene)]
        close_doors(self._scene)
        bpy.data.batch_remove([x for x in replaced if x.users == 1])  # that is the inventory
        for door, action in doors:
            action[HAD_ANIMATION] = door.animation_data is not None
            track = door.animation_data_create().nla_tracks.new()
            strip = track.strips.new(TRACK, int(action.frame_range[0]), action)
            track.name, strip.name, strip.action_slot = TRACK, TRACK, action.slots[0]

    def _object(self, name: str) -> Object:
        for obj in (each for each in self._scene.objects if each.name_full == name):
            return obj
        raise CrowdError(f"Object '{name}' was removed or renamed during the bake. Bake again")

    def _write_action(
        self,
        name: str,
        motion: Callable[[float], Matrix],
        swings: bool,
        shares: np.ndarray,
        first: int,
    ) -> None:
        """Key an object that `motion` moves in the world, by the share that each frame has."""
        door, frames = self._object(name), first - LEAD + np.arange(len(shares))
        turn = (
            "delta_rotation_quaternion"
            if door.rotation_mode == "QUATERNION"
            else "delta_rotation_euler"
        )
        rest = {x: rest_value(door, x) for x in ("delta_location", turn, PARENT_INVERSE)}
        inverse = matrix_by_columns(rest[PARENT_INVERSE])
        space = Matrix.Identity(4)
        if door.parent:
            space = parent_space(door.parent) @ door.parent.matrix_basis @ inverse
        levels, at = np.unique(shares, return_inverse=True)
        moves = [space.inverted_safe() @ motion(share) @ space for share in levels]
        if swings and _is_uneven(space):
            # A turn is a shear in that space, which no delta transform can hold.
            paths = [PARENT_INVERSE]
            rows = np.array([np.array(inverse @ each).T.ravel() for each in moves])[at]
        else:
            paths = ["delta_location", *[turn] * swings]
            rows = np.array([_deltas(door, rest, turn, each) for each in moves])[at]
        action = self._draft.add(
            new_action(f"Crowd Draft {len(self._written)}"), f"{door.name[:50]} Opening"
        )
        action[REST], bag = {path: rest[path] for path in paths}, channelbag_of(action)
        curves = [new_curve(bag, path, index) for path in paths for index in range(len(rest[path]))]
        write_curves(
            curves, frames, rows.T[: len(curves)], np.full(len(curves), ROOT_TOLERANCE / 10)
        )
        self._written.append((name, action.name))


def _shares(
    chain: Sequence[tuple[Shot, api.Recording]], share: Callable[[api.Recording], np.ndarray]
) -> np.ndarray:
    """Return how far open a thing is from `LEAD` frames before the shot, with the kept frames."""
    shares, first = np.empty(0), 0
    for shot, recording in chain:
        kept, shares = shares, share(recording)
        if len(kept):
            shares = with_kept(shares, kept, first - shot.frame_start, recording.fps)
        first = shot.frame_start
    return np.r_[0, np.full(LEAD - 1, shares[0]), shares]


def _slide(way: np.ndarray, share: float) -> Matrix:
    return Matrix.Translation((way * share).tolist())


def _motion(leaf: Leaf, share: float, unit: float) -> Matrix:
    """Return what moves a leaf in the world, when it is open by this share."""
    right, front, _ = axes_of(leaf.door)
    if leaf.door.opening == "swing":
        hinge = Matrix.Translation((leaf.hinge / unit).tolist())
        return hinge @ Matrix.Rotation(leaf.side * SWING * share, 4, "Z") @ hinge.inverted()
    way = right * leaf.side * leaf.travel * share + front * leaf.track * ease(np.array(12 * share))
    return Matrix.Translation((way / unit).tolist())


def _is_uneven(space: Matrix) -> bool:
    """Tell whether a space is scaled more along one direction than along another."""
    scales = np.linalg.svd(np.array(space)[:3, :3], compute_uv=False)
    return bool(np.ptp(scales) > EVEN * scales.max())


def _deltas(door: Any, rest: dict[str, list[float]], turn: str, own: Matrix) -> list[float]:
    """Return the delta location and rotation that move a door so, in its parent's space."""
    place = np.array(door.location) + rest["delta_location"]
    matrix = np.array(own)
    location = rest["delta_location"] + (matrix[:3, :3] - np.eye(3)) @ place + matrix[:3, 3]
    if turn == "delta_rotation_quaternion":
        return [*location, *(own.to_quaternion() @ Quaternion(rest[turn]))[:]]
    order = door.rotation_mode if door.rotation_mode != "AXIS_ANGLE" else "XYZ"
    before = Euler(rest[turn], order)
    return [*location, *(own.to_quaternion() @ before.to_quaternion()).to_euler(order, before)[:]]
