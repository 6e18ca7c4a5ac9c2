"""From a recording to other files, one format a module. Never imports bpy."""
