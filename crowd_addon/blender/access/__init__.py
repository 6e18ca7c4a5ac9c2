"""Reading and writing Blender's own data, for all the other parts of this layer."""
