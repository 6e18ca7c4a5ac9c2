"""A compiled model, stepped a tick at a time among moving obstacles, and watched."""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from ..data.errors import CrowdError
from ..data.model import TICK, Boxes
from ..data.scenario import Scenario
from .engine import load_mujoco

_FASTEST = 400.0  # m/s; beyond it, a body has exploded
_FASTEST_SPIN = 20_000.0  # rad/s
_TELEPORT = 100.0 * TICK  # m in a tick
_AWAY = -10_000.0  # m; the height at which an absent box waits
SCENERY = {"contype": 1, "conaffinity": 0}  # it meets every default geom, and no other scenery


class World:
    """`model` and `data` are MuJoCo's.

    `owner` names who a root body belongs to, such as "Agent 12". `mover_sizes` (movers, 3) has
    the greatest half size of each moving obstacle; they become mocap boxes.
    """

    def __init__(
        self,
        spec: Any,
        scenario: Scenario,
        owner: Callable[[int], str],
        mover_sizes: np.ndarray | None = None,
    ) -> None:
        self._mujoco = mujoco = load_mujoco()
        self._scenario, self._owner = scenario, owner
        bodies, geoms = [], []
        for half in () if mover_sizes is None else np.maximum(mover_sizes, 1e-3):
            bodies.append(spec.worldbody.add_body(mocap=True, pos=(0, 0, _AWAY)))
            geoms.append(bodies[-1].add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=half, **SCENERY))
        self.model = spec.compile()
        self.data = mujoco.MjData(self.model)
        self.mover_geoms = np.array([geom.id for geom in geoms], int)
        self._mocaps = self.model.body_mocapid[[body.id for body in bodies]]
        self._substeps = round(TICK / self.model.opt.timestep)
        self._places: np.ndarray | None = None  # (movers, 4) center and heading
        free = self.model.jnt_dofadr[self.model.jnt_type == mujoco.mjtJoint.mjJNT_FREE]
        self._limits = np.full(self.model.nv, _FASTEST_SPIN)
        self._limits[(free[:, None] + np.arange(3)).ravel()] = _FASTEST

    def step(self, time: float, movers: Boxes | None = None) -> None:
        """One tick, up to `time`. The boxes glide to the first rows of `movers`."""
        model, data = self.model, self.data
        try:
            if movers is None or not len(self._mocaps):
                self._mujoco.mj_step(model, data, self._substeps)
            else:
                for centers, turns in zip(*self._glide(movers), strict=True):
                    data.mocap_pos[self._mocaps], data.mocap_quat[self._mocaps] = centers, turns
                    self._mujoco.mj_step(model, data)
        except self._mujoco.FatalError:
            self._refuse(time)
        if data.warning.number.any() or not (np.abs(data.qvel) < self._limits).all():
            self._refuse(time)

    def _glide(self, movers: Boxes) -> tuple[np.ndarray, np.ndarray]:
        """Centers and quaternions, for each substep."""
        rows = slice(len(self._mocaps))
        half, axis = movers.half_size[rows], movers.axis[rows]
        now = np.c_[movers.center[rows], np.arctan2(axis[:, 1], axis[:, 0])].astype(float)
        now[~half.any(axis=1), 2] = _AWAY
        self.model.geom_size[self.mover_geoms] = np.maximum(half, 1e-3)
        change = now - (now if self._places is None else self._places)
        change[:, 3] = (change[:, 3] + np.pi) % (2 * np.pi) - np.pi
        change[np.linalg.norm(change[:, :3], axis=1) > _TELEPORT] = 0
        self._places = now
        places = now - change * np.linspace(1, 0, self._substeps + 1)[1:, None, None]
        turns = np.zeros(places.shape)
        turns[..., 0], turns[..., 3] = np.cos(places[..., 3] / 2), np.sin(places[..., 3] / 2)
        return places[..., :3], turns

    def _refuse(self, time: float) -> NoReturn:
        wildest = np.nan_to_num(np.abs(self.data.qvel) / self._limits, nan=np.inf).argmax()
        kinds = self._mujoco.mjtWarning
        for kind in (kinds.mjWARN_BADQACC, kinds.mjWARN_BADQVEL):
            if self.data.warning[kind].number:  # MuJoCo has reset its state, and left only this
                wildest = self.data.warning[kind].lastinfo
        body = self.model.body_rootid[self.model.dof_bodyid[wildest]]
        frame = self._scenario.first_frame + round(time * self._scenario.fps)
        raise CrowdError(
            f"{self._owner(int(body))} became unstable at frame {frame}, so nothing was baked. "
            "Move it clear of what it overlaps or is crushed by, weaken what hits it, "
            "or raise the contact softness"
        )
