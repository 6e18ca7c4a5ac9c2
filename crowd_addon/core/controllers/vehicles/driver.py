"""Drives a vehicle along a lane by pure pursuit, slowing for bends and stopping when blocked."""

import math

import numpy as np

from ...maths.rotations import norm, unit
from ...runtime.model import Boxes
from ...runtime.ticks import TICK
from ..people import People
from ..streets.crossings import STOP_LINE, Crossings
from .clearance import Corridor, room_among, room_before, room_between
from .lane import SPACING, Lane
from .mujoco_vehicle import ROLLING, MujocoVehicle

LOOK_AHEAD = 0.45  # s
COMFORT = 2.5  # m/s², sideways and in braking
GRIP = 0.45  # the part of what would skid or tip it that it dares to use
STOP_SHORT = 0.7  # m
SHUNTING = 1.2  # m/s
ASTERN, AHEAD = math.radians(80), math.radians(30)  # bearings at which backing starts and ends
STALL = 1.0  # s of getting nowhere, after which it tries the other way
QUEUE = 80.0  # m before a crossing within which a vehicle may be waiting for it
LEAST_SHUNT = 2.0  # s


class Driver:
    """Steers one vehicle along a path, and chooses its speed."""

    def __init__(
        self, machine: MujocoVehicle, path: np.ndarray, row: int, crossings: Crossings
    ) -> None:
        """Start at the nearest point of a path. `row` is the vehicle's own among the boxes."""
        self._machine, self._lane, self._row = machine, Lane(path), row
        self._mark = self._lane.nearest(machine.at(machine.pivot), self._lane.marks)
        self._crossings, marks = crossings, self._lane.marks
        self._lines, self._crossed = crossings.stop_lines(self._lane.at(marks), marks)
        vehicle, physics = machine.vehicle, machine.physics
        stance = np.abs(machine.hubs[:, 1] - machine.pivot[1]).mean()
        tipping = stance / max(machine.weight_center[2], stance / 10)
        grip = GRIP * physics.gravity * physics.friction
        self._sideways = min(COMFORT, grip, GRIP * physics.gravity * tipping)
        self._slowing = max(min(COMFORT, grip, vehicle.braking / 2), 0.01)
        turning_radius = machine.wheelbase / math.tan(vehicle.max_steering)
        self._least_sight = max(turning_radius, machine.wheelbase)
        self._speed = self._stalled = self._shunted = 0.0
        self._way = 1  # -1 in reverse
        self.has_arrived = False
        self.stopped_by = -1  # the gate before which it stands, if any
        self.idle = 0.0  # s since it last got farther along

    def drive(self, people: People, boxes: Boxes, gates: Boxes) -> None:
        """Set the speed and the steering for one tick."""
        machine, lane = self._machine, self._lane
        pivot, sight = machine.at(machine.pivot), self._least_sight
        sight = max(sight, abs(machine.speed) * LOOK_AHEAD + sight / 2)
        mark = min(lane.nearest(pivot, self._mark + np.arange(0, sight, SPACING / 4)), lane.end)
        self.idle = 0.0 if mark > self._mark or self.has_arrived else self.idle + TICK
        self._mark = mark
        target = lane.at(np.array([min(mark + sight, lane.end)]))[0]
        forward, left, _ = (target - pivot) @ machine.axes
        bearing = math.atan2(left, forward)
        remaining = self._remaining(pivot)
        self.has_arrived |= remaining < SPACING / 2
        if self.has_arrived:
            machine.drive(0.0, 0.0)
            return
        self._choose_way(bearing)
        if self._way < 0 or abs(bearing) > ASTERN:
            angle = math.copysign(machine.vehicle.max_steering, bearing * self._way)
            wanted = min(SHUNTING, machine.top_speed)
        else:
            bend = 2 * math.sin(bearing) / min(math.hypot(forward, left), 2 * sight)
            angle = math.atan(bend * machine.wheelbase)
            wanted = min(self._pace(bend), math.sqrt(2 * self._slowing * remaining))
        if machine.vehicle.yields or len(gates.center):
            corridor = self._corridor(pivot, target, min(mark + sight, lane.end))
            room, gate = room_before(gates, corridor)
            room = room if room < remaining else math.inf  # it may park right before one
            is_held = room < STOP_SHORT + SPACING and abs(machine.speed) < ROLLING
            self.stopped_by = gate if is_held and self._way > 0 else -1
            if room < STOP_SHORT and self._way < 0:  # a turn goes on forward
                self._way, self._speed, self._shunted = 1, 0.0, 0.0
            if machine.vehicle.yields:
                room = min(
                    room, room_among(people, corridor), room_between(boxes, self._row, corridor)
                )
            wanted = min(wanted, math.sqrt(2 * self._slowing * max(room - STOP_SHORT, 0)))
        if machine.vehicle.yields and self._way > 0:
            wanted = min(wanted, math.sqrt(2 * self._slowing * self._room_to_line()))
        self._speed = min(wanted, self._speed + machine.vehicle.acceleration * GRIP * 2 * TICK)
        machine.drive(self._way * self._speed, angle)

    def _room_to_line(self) -> float:
        """Return the meters to the line at which it stops for a crossing, or infinity."""
        machine, lane = self._machine, self._lane
        room = (
            self._lines[:, 0]
            - self._mark
            - (machine.center[0] + machine.half[0] - machine.pivot[0])
        )
        room = room % lane.length if lane.is_circuit else room
        stops = self._crossings.must_stop(self._crossed, room, np.array(machine.speed))
        left = max(float(room[stops].min(initial=math.inf)) - STOP_LINE - SPACING, 0.0)
        self.idle *= left > QUEUE  # waiting for a light is not being stuck
        return left

    def _remaining(self, pivot: np.ndarray) -> float:
        """Return the meters until the vehicle's middle is at the lane's end."""
        lane, machine = self._lane, self._machine
        if lane.is_circuit:
            return math.inf
        direct = float(norm((lane.at(np.array([lane.end]))[0] - pivot)[:2]))
        lead = max(machine.center[0] - machine.pivot[0], SPACING)
        return max(lane.end - self._mark, direct, lead) - lead

    def _choose_way(self, bearing: float) -> None:
        """Switch between forward and reverse when the lane is behind it or something stops it."""
        pushes = self._speed > 3 * ROLLING and abs(self._machine.speed) < ROLLING
        self._stalled, self._shunted = (self._stalled + TICK) * pushes, self._shunted + TICK
        is_better = abs(bearing) > ASTERN if self._way > 0 else abs(bearing) < AHEAD
        if self._stalled > STALL or (is_better and self._shunted > LEAST_SHUNT):
            self._way, self._speed, self._stalled, self._shunted = -self._way, 0.0, 0.0, 0.0

    def _horizon(self) -> np.ndarray:
        """Return distances ahead that reach past where the vehicle could stop."""
        speed = max(abs(self._machine.speed), self._speed) + 1
        return np.linspace(0, speed**2 / (2 * self._slowing) + 2 * STOP_SHORT + 1, 48)

    def _pace(self, bend: float) -> float:
        """Return the highest speed from which it can slow for every bend ahead."""
        distances = self._horizon()
        bends = self._lane.bends(self._mark + distances, self._least_sight)
        bends[0] = max(bends[0], abs(bend))
        squares = self._sideways / np.maximum(bends, 1e-6) + 2 * self._slowing * distances
        return min(math.sqrt(squares.min()), self._machine.top_speed)

    def _corridor(self, pivot: np.ndarray, target: np.ndarray, mark: float) -> Corridor:
        """Return the ground from the bumper to the point it steers for, and on along the lane."""
        machine, distances = self._machine, self._horizon()
        ahead = machine.axes[:, 0] * self._way
        bumper = machine.at(machine.center * [1, 1, 0]) + ahead * machine.half[0]
        if self._way < 0:
            points = bumper + distances[:, None] * ahead
        else:
            # The target can lie under a long nose.
            mark += max(float((bumper - target) @ unit(target - pivot)), 0) + SPACING
            joint = self._lane.at(np.array([mark]))[0]
            gap = float(norm((joint - bumper)[:2]))
            points = self._lane.at(mark + np.maximum(distances - gap, 0))
            points += np.maximum(1 - distances / max(gap, 1e-6), 0)[:, None] * (bumper - joint)
            # A curve may be drawn above the road, so only its rise counts.
            rise = self._lane.at(mark + distances - gap)[:, 2]
            points[:, 2] = bumper[2] + rise - rise[0]
        return Corridor(points, distances, machine.half[1], unit(ahead[:2]))
