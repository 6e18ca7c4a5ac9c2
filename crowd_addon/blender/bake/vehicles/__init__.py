"""Vehicles as keyed empties, one for the body and one for each wheel, that carry meshes."""

from .writing import Look, write_vehicles

__all__ = ["Look", "write_vehicles"]
