"""Writes a recording into a scene as plain Blender data, and takes it out again."""

from .ownership import baked_agent_count, clear, is_baked
from .rigs import Posing, write_rigs

__all__ = ["Posing", "baked_agent_count", "clear", "is_baked", "write_rigs"]
