"""What `crowd bake` does around a bake: opening, saving and rendering, with no window."""
