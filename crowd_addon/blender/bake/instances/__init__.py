"""Writes agents as instances that Geometry Nodes picks from a flipbook of posed meshes.

Start at `instancing`. An instancer is an object whose mesh is a roster of agents, and whose
modifier is a `player`. That reads `frame_tables` by the scene's time, and picks poses from the
`flipbook` of each of the character's `pieces`. Near the camera, `limb_blur` mixes two poses.
"""
