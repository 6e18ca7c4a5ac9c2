"""Writes a recording into a scene as plain Blender data, and takes it out again."""

from .ownership import baked_agent_count, clear, is_baked
from .presence import in_shot
from .rigs import Acting, Posing, write_rigs

__all__ = ["Acting", "Posing", "baked_agent_count", "clear", "in_shot", "is_baked", "write_rigs"]
