"""Runs all the vehicles of a shot in one MuJoCo model."""

from dataclasses import fields, replace

import numpy as np

from ...build import Built
from ...errors import CrowdError
from ...maths.rotations import norm
from ...physics.engine import load_mujoco, new_spec
from ...physics.scenery import Scenery
from ...physics.world import World
from ...recording.excerpts import extended
from ...recording.recording import Recording
from ...runtime.controller import Controller
from ...runtime.model import Boxes, Model
from ...runtime.state import State
from ...runtime.ticks import TICK_RATE
from ...scenario.vehicle_kinds import is_parked
from ..people import people_in
from ..streets.crossings import Crossings
from .driver import Driver
from .log import Logbook
from .mujoco_vehicle import MujocoVehicle
from .routes import route_of

SUBSTEPS = 20
ROAM = 20.0  # m that a vehicle may go before the set round it is made again
MARGIN = 5.0  # m more of the set, for the last tick
DEEPEST_START = 0.08  # m
CRUSHED = 0.25  # m of overlap, on hard ground
ABYSS = 50.0  # m below the ground at which a fall ends
STILL = 0.05  # m/s
SETTLING = TICK_RATE // 2  # ticks of standing, after which walkers treat it as a wall


class Vehicles(Controller):
    """Steps all vehicles in one MuJoCo model. Each fills in a last row of the moving obstacles."""

    def __init__(self, built: Built, crossings: Crossings) -> None:
        scenario, origin, movers = built.scenario, built.model.origin, built.model.movers
        self._built, start, threads = built, built.model.start_time, built.state.threads
        load_mujoco()
        self._scenario, self._scenery = scenario, Scenery(scenario, origin)
        self._rows = slice(len(scenario.movers), None)
        self._mover_sizes = movers.half_size[:, : self._rows.start].max(axis=0)
        self._machines = [
            MujocoVehicle(each, scenario.physics, origin) for each in scenario.vehicles
        ]
        lowest = min(mesh.triangles[..., 2].min(initial=np.inf) for mesh in scenario.ground)
        self._abyss = lowest - origin[2] - ABYSS
        self._world = self._new_world(
            np.array([each.position for each in scenario.vehicles]) - origin
        )
        self._lift_onto_the_ground()
        self._check_overlaps()
        self._log = Logbook(scenario, origin, start, self._machines, self._abyss + 0.9 * ABYSS)
        self._drivers: dict[int, Driver] = {}
        for index, vehicle in enumerate(scenario.vehicles):
            path = vehicle.path if vehicle.goal is None else route_of(vehicle, scenario, threads)
            if path is not None:
                row = self._rows.start + index
                self._drivers[index] = Driver(self._machines[index], path - origin, row, crossings)
            elif vehicle.goal is not None:
                self._log.note_no_way(index)
        self._still = np.array([SETTLING * is_parked(each) for each in scenario.vehicles])

    def move(self, model: Model, state: State) -> None:
        time, movers, people = state.time, state.movers, people_in(self._built)
        boxes = Boxes(*(getattr(movers, field.name).copy() for field in fields(movers)))
        self._fill(boxes)
        for index, machine in enumerate(self._machines):
            vehicle = machine.vehicle
            if keys := vehicle.controls:
                throttle = float(np.interp(time, keys.times, keys.throttle))
                steering = float(np.interp(time, keys.times, keys.steering))
                machine.drive(throttle * machine.top_speed, steering * vehicle.max_steering)
            elif index in self._drivers and (vehicle.start == 0 or time > vehicle.start):
                self._drivers[index].drive(people, boxes.solids(), self._scenery.gates)
            else:
                machine.drive(0.0, 0.0)
        lost = [(each, each.qpos.copy()) for each in self._machines if each.qpos[2] < self._abyss]
        self._world.step(time, movers.solids())
        for machine, pose in lost:
            machine.qpos[:], machine.qvel[:] = pose, 0
        for machine in self._machines:
            machine.look()
        sunk = self._deepest(CRUSHED * (1 + self._scenario.physics.softness))
        places = np.array([machine.qpos[:3] for machine in self._machines])
        if np.abs(places - self._anchors)[:, :2].max() > ROAM:
            before, self._world = self._world.data, self._new_world(places)
            self._world.data.qpos[:], self._world.data.qvel[:] = before.qpos, before.qvel
            self._world.data.qacc_warmstart[:] = before.qacc_warmstart
            for machine in self._machines:
                machine.look()
        speeds = norm(np.array([machine.qvel[:3] for machine in self._machines]))
        self._still = (self._still + 1) * (speeds < STILL)
        self._log.add(time, self._drivers, sunk)
        self._fill(boxes)
        state.movers = boxes

    def recorded(self, recording: Recording) -> Recording:
        log = self._log
        return replace(
            extended(recording, (), log.events, log.warnings),
            rides=[*log.rides(), *recording.rides],
        )

    def _new_world(self, places: np.ndarray) -> World:
        """Compile a model of the vehicles, with only the part of the set that is near them."""
        mujoco, spec = load_mujoco(), new_spec(self._scenario.physics, SUBSTEPS)
        # A round cone grips equally in all directions, and a stiff one does not creep.
        spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
        reach = [[ROAM + MARGIN + norm(np.abs(m.center) + m.half)] for m in self._machines]
        self._anchors = places
        regions = np.c_[places[:, :2] - reach, places[:, :2] + reach]
        self._scenery.add_to(spec, regions)
        for machine in self._machines:
            machine.add_to(spec)
        self._scenery.add_gates_to(spec, regions)
        world = World(spec, self._scenario, self._owner, self._mover_sizes)
        for machine in self._machines:
            machine.bind(world.model, world.data)
        return world

    def _owner(self, body: int) -> str:
        """Return the name, for messages, of the vehicle that a MuJoCo body is."""
        return next(f"Vehicle '{m.vehicle.name}'" for m in self._machines if m.body == body)

    def _lift_onto_the_ground(self) -> None:
        """Raise each vehicle that starts sunk into a slope or a curb, which would throw it out."""
        mujoco, model, data = load_mujoco(), self._world.model, self._world.data
        model.geom_group[model.geom_bodyid > 0] = 1
        scenery, down = np.array([1, 0, 0, 0, 0, 0], np.uint8), np.array([0.0, 0, -1])
        mujoco.mj_kinematics(model, data)
        for machine in self._machines:
            height, lift = 2 * machine.half[2], 0.0
            for hub, radius in zip(machine.hubs, machine.radii, strict=True):
                above = machine.at(hub) + down * (radius - height)
                depth = mujoco.mj_ray(model, data, above, down, scenery, True, -1, None)
                lift = max(lift, height - depth if depth >= 0 else 0)
            machine.qpos[2] += lift

    def _check_overlaps(self) -> None:
        """Refuse a vehicle that starts inside something, which would shoot it out."""
        load_mujoco().mj_forward(self._world.model, self._world.data)
        if sunk := self._deepest(DEEPEST_START):
            first, *others = (f"Vehicle '{self._machines[each].vehicle.name}'" for each in sunk)
            other = others[0] if others else "the ground or an obstacle"
            other += ", or a gate" if len(self._scenery.gates.center) and not others else ""
            raise CrowdError(f"{first} starts inside {other}. Move it to a clear place")

    def _deepest(self, least: float) -> list[int]:
        """Return the vehicles in the deepest contact, if that is deeper than `least`."""
        model, contacts = self._world.model, self._world.data.contact
        if contacts.dist.min(initial=0) > -least:
            return []
        roots = model.body_rootid[model.geom_bodyid[contacts.geom[contacts.dist.argmin()]]]
        return [index for index, machine in enumerate(self._machines) if machine.body in roots]

    def _fill(self, boxes: Boxes) -> None:
        """Write the vehicles' boxes into their rows of the moving obstacles."""
        for row, machine in enumerate(self._machines, self._rows.start):
            boxes.center[row], boxes.half_size[row], boxes.axis[row] = machine.box()
            boxes.velocity[row] = machine.qvel[:2]
        boxes.resting[self._rows] = self._still >= SETTLING
