"""Rigs and their clips, as a bake needs them."""
