"""Runs the streets: crossings, and the traffic on lanes."""
