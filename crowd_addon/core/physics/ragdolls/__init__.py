"""Agents who are knocked down, lie, and get up again. Start at `falling.py`."""

from .falling import Ragdolls

__all__ = ["Ragdolls"]
