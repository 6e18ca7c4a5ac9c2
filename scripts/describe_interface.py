"""Write the references in docs/, and add new public names to tests/kept/names.txt.

No name is ever taken off that list: programs and saved files rely on them.
"""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from interface.names import public_names  # noqa: E402
from interface.pages import python_page, settings_page  # noqa: E402

import crowd_addon  # noqa: E402


def main() -> None:
    crowd_addon.register()
    try:
        (ROOT / "docs/settings.md").write_text(settings_page(), encoding="utf-8")
        (ROOT / "docs/api.md").write_text(python_page(), encoding="utf-8")
        kept = ROOT / "tests/kept/names.txt"
        names = {*kept.read_text(encoding="utf-8").splitlines(), *public_names()}
        kept.write_text("".join(f"{name}\n" for name in sorted(names)), encoding="utf-8")
    finally:
        crowd_addon.unregister()


if __name__ == "__main__":
    main()
