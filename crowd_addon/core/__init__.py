"""The simulation. It never imports bpy or mathutils; start reading at simulation.py."""
