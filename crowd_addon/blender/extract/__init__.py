"""Reading a scene as plain data. Nothing here changes it."""
