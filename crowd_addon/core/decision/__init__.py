"""The decision model: motivation, the mind, then behavior."""
