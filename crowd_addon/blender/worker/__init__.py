"""Simulating in a second process, so that Blender's window stays alive. Never imports bpy."""
