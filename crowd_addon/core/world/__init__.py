"""The walkable surface, and routes over it."""
