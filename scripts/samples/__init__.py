"""The sample scenes, modeled by code."""
