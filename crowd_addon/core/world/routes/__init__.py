"""Routes over a surface: a travel-cost field, a walk down it, and a string pulled tight."""
