"""The decision model: motivation, then behavior."""
