"""Moves riders as their mounts move, throws them, and lets loose mounts run on."""
