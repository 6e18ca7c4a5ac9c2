"""Defines the single vectors, quaternions and matrices that kernels compute with.

They live in registers. `rotations.py` has the same operations over whole arrays, for Python.
"""

import math
from typing import NamedTuple

import numpy as np

from .deferred import inlined, with_compiled_methods


@with_compiled_methods
class Vec(NamedTuple):
    """Holds a point, a direction, or a turn: an axis times an angle."""

    x: float
    y: float
    z: float

    def __add__(self, other: "Vec") -> "Vec":  # type: ignore[override]
        return Vec(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Vec") -> "Vec":
        return Vec(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor: float) -> "Vec":  # type: ignore[override]
        return Vec(self.x * factor, self.y * factor, self.z * factor)

    def dot(self, other: "Vec") -> float:
        return self.x * other.x + self.y * other.y + self.z * other.z

    def cross(self, other: "Vec") -> "Vec":
        return Vec(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )

    def norm(self) -> float:
        return math.sqrt(self.dot(self))

    def unit(self) -> "Vec":
        """Return the vector scaled to unit length. A vector of no length stays so."""
        return self * (1 / max(self.norm(), 1e-12))

    def level(self) -> "Vec":
        """Return the vector without its height."""
        return Vec(self.x, self.y, 0.0)

    def at_most(self, length: float) -> "Vec":
        """Return the vector, shortened if it is longer than this."""
        return self * min(length / max(self.norm(), 1e-12), 1.0)

    def quaternion(self) -> "Quat":
        """Convert a turn to a quaternion."""
        half = self.norm() / 2
        sine = math.sin(half) / (2 * half) if half > 0 else 0.5
        return Quat(math.cos(half), self.x * sine, self.y * sine, self.z * sine)

    def turn_to(self, end: "Vec") -> "Vec":
        """Return the least turn from this direction to another; none if either has no length."""
        axis, along = self.cross(end), self.dot(end)
        sine = axis.norm()
        if sine < -1e-9 * along:  # they are opposite, so any axis across them serves
            x, y, z = abs(self.x), abs(self.y), abs(self.z)
            axis = self.cross(X if x <= min(y, z) else Y if y <= z else Z)
        return axis.unit() * math.atan2(sine, along + 0.0)


@with_compiled_methods
class Quat(NamedTuple):
    """Holds a quaternion, which need not have unit length."""

    w: float
    x: float
    y: float
    z: float

    def __mul__(self, other: "Quat") -> "Quat":  # type: ignore[override]
        return Quat(
            self.w * other.w - self.x * other.x - self.y * other.y - self.z * other.z,
            self.w * other.x + self.x * other.w + self.y * other.z - self.z * other.y,
            self.w * other.y - self.x * other.z + self.y * other.w + self.z * other.x,
            self.w * other.z + self.x * other.y - self.y * other.x + self.z * other.w,
        )

    def dot(self, other: "Quat") -> float:
        return self.w * other.w + self.x * other.x + self.y * other.y + self.z * other.z

    def unit(self) -> "Quat":
        scale = 1 / max(math.sqrt(self.dot(self)), 1e-12)
        return Quat(self.w * scale, self.x * scale, self.y * scale, self.z * scale)

    def conjugate(self) -> "Quat":
        return Quat(self.w, -self.x, -self.y, -self.z)

    def turn(self) -> Vec:
        """Convert to a turn, the shorter way round."""
        axis = Vec(self.x, self.y, self.z)
        angle = 2 * math.atan2(axis.norm(), abs(self.w))
        return axis.unit() * (-angle if self.w < 0 else angle)

    def matrix(self) -> "Mat":
        w, x, y, z = self
        s = 2 / max(self.dot(self), 1e-24)
        return Mat(
            Vec(1 - s * (y * y + z * z), s * (x * y + w * z), s * (x * z - w * y)),
            Vec(s * (x * y - w * z), 1 - s * (x * x + z * z), s * (y * z + w * x)),
            Vec(s * (x * z + w * y), s * (y * z - w * x), 1 - s * (x * x + y * y)),
        )


@with_compiled_methods
class Mat(NamedTuple):
    """Holds a 3 by 3 matrix as its columns, which are the axes that it maps to."""

    x: Vec
    y: Vec
    z: Vec

    def __mul__(self, other: "Mat") -> "Mat":  # type: ignore[override]
        return Mat(self.apply(other.x), self.apply(other.y), self.apply(other.z))

    def apply(self, vector: Vec) -> Vec:
        return self.x * vector.x + self.y * vector.y + self.z * vector.z

    def transposed(self) -> "Mat":
        x, y, z = self
        return Mat(Vec(x.x, y.x, z.x), Vec(x.y, y.y, z.y), Vec(x.z, y.z, z.z))

    def inverse(self) -> "Mat":
        x, y, z = self
        scale = 1 / x.dot(y.cross(z))
        return Mat(y.cross(z) * scale, z.cross(x) * scale, x.cross(y) * scale).transposed()

    def turn(self) -> Vec:
        """Convert a rotation of less than half a turn to a turn."""
        x, y, z = self
        axis = Vec(y.z - z.y, z.x - x.z, x.y - y.x)
        return axis.unit() * math.atan2(axis.norm(), x.x + y.y + z.z - 1)


ZERO, X, Y, Z = Vec(0.0, 0.0, 0.0), Vec(1.0, 0.0, 0.0), Vec(0.0, 1.0, 0.0), Vec(0.0, 0.0, 1.0)


@inlined
def vec(rows: np.ndarray, row: int) -> Vec:
    """Return a row of a (rows, 3) array."""
    return Vec(rows[row, 0], rows[row, 1], rows[row, 2])


@inlined
def vec_of(values: np.ndarray) -> Vec:
    """Return an array of three values."""
    return Vec(values[0], values[1], values[2])


@inlined
def put(rows: np.ndarray, row: int, vector: Vec) -> None:
    """Set a row of a (rows, 3) array."""
    rows[row, 0], rows[row, 1], rows[row, 2] = vector.x, vector.y, vector.z


@inlined
def slope_of(rows: np.ndarray, row: int) -> Vec:
    """Return what `signals.slope` does, at one row of a (rows, 3) array."""
    before, after = max(row - 1, 0), min(row + 1, len(rows) - 1)
    return (vec(rows, after) - vec(rows, before)) * (1 / max(after - before, 1))


@inlined
def mat(rows: np.ndarray) -> Mat:
    """Return the first three rows and columns of an array."""
    return Mat(vec(rows, 0), vec(rows, 1), vec(rows, 2)).transposed()


@inlined
def clamped(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inlined
def smoothstep(part: float) -> float:
    """Return what `signals.ease` does, of one number."""
    part = clamped(part, 0.0, 1.0)
    return part * part * (3 - 2 * part)
