"""Make the files in sample_blends/. Run it on bpy 4.5, so that every supported Blender opens them.

python scripts/make_samples.py [FOLDER]
"""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from samples import (  # noqa: E402
    army,
    battle,
    forest,
    hero,
    obstacle_course,
    panic,
    plaza,
    ragdoll,
    reef,
    sidewalk,
    stadium,
    station,
    street,
    tricycle,
)

import crowd_addon  # noqa: E402

SAMPLES = {
    "street": street.build,
    "station": station.build,
    "plaza": plaza.build,
    "sidewalk": sidewalk.build,
    "panic": panic.build,
    "ragdoll": ragdoll.build,
    "reef": reef.build,
    "army": army.build,
    "battle": battle.build,
    "stadium": stadium.build,
    "hero": hero.build,
    "forest": forest.build,
    "obstacle_course": obstacle_course.build,
    "tricycle": tricycle.build,
}


def main(folder: Path) -> None:
    if bpy.app.version[:2] != (4, 5):
        sys.exit(f"This is Blender {bpy.app.version_string}. Samples are saved by 4.5")
    crowd_addon.register()
    try:
        for name, build in SAMPLES.items():
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            build(bpy.context.scene)
            forget_folders()
            # A .blend remembers where it was saved, which is nobody else's business.
            with tempfile.TemporaryDirectory() as neutral:
                draft = Path(neutral, f"{name}.blend")
                bpy.ops.wm.save_as_mainfile(filepath=str(draft), compress=True)
                shutil.copyfile(draft, folder / draft.name)
    finally:
        crowd_addon.unregister()


def forget_folders() -> None:
    """The file browser of the Shading workspace starts in the maker's home folder."""
    for screen in bpy.data.screens:
        for area in screen.areas:
            space: Any = area.spaces.active
            if area.type == "FILE_BROWSER" and space.params:
                space.params.directory = b"//"


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "sample_blends")
