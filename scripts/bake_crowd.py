"""Bake the file that Blender has open. It takes the options of `crowd bake`.

blender --background IN.blend --python scripts/bake_crowd.py -- -o OUT.blend
"""

import importlib
import sys
from pathlib import Path
from typing import Any

import addon_utils
import bpy


def main() -> int:
    if not bpy.data.filepath:
        print("error: No file is open. Name a .blend file before --python", file=sys.stderr)
        return 2
    options = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    cli = importlib.import_module(f"{find_package()}.cli")
    return cli.main(["bake", bpy.data.filepath, *options], input_is_open=True)


def find_package() -> str:
    """The installed extension, which brings numba, or else the code beside this script."""
    addons: Any = addon_utils
    for module in addons.modules():
        name = module.__name__
        is_ours = name.startswith("bl_ext.") and name.endswith(".crowd_addon")
        if is_ours and (addons.check(name)[1] or addons.enable(name)):
            return name
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    return "crowd_addon"


if __name__ == "__main__":
    try:
        code = main()
    except Exception:  # Blender would print it and then exit with 0
        sys.excepthook(*sys.exc_info())
        code = 1
    sys.exit(code)
