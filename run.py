"""Set up everything in this folder, then run the demo or the tests. Needs only Python 3.9+.

python run.py demo       bake the sample street and render a picture of it
python run.py test       run the tests; further arguments go to pytest
python run.py lint       run ruff and mypy
python run.py benchmark  measure speed
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TOOLS = ROOT / ".tools"
PYTHON_OF_BLENDER = {"4.5": "3.11", "5.2": "3.13"}
LINUX_LIBRARIES = (
    "libx11-6 libxext6 libxrender1 libxfixes3 libxi6 libxkbcommon0 libsm6 libice6 libgl1"
)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("task", choices=("demo", "test", "lint", "benchmark"))
    parser.add_argument("--blender", choices=PYTHON_OF_BLENDER, help="default: 4.5; benchmark: 5.2")
    options, rest = parser.parse_known_args()
    blender = options.blender or ("5.2" if options.task == "benchmark" else "4.5")
    python = set_up(blender, "test" if options.task == "demo" else options.task)
    if options.task == "lint":
        run(python, "-m", "ruff", "check", ".")
        run(python, "-m", "ruff", "format", "--check", ".")
        run(python, "-m", "mypy")
        return
    check_bpy_loads(python)
    if options.task == "test":
        run(python, "-m", "pytest", *rest)
    elif options.task == "benchmark":
        run(python, "scripts/benchmark.py", *rest)
    else:
        (ROOT / "out").mkdir(exist_ok=True)
        outputs = ("-o", "out/street.blend", "--render", "out/street.png")
        run(python, "-m", "crowd_addon", "bake", "sample_blends/street.blend", *outputs, *rest)


def set_up(blender: str, group: str) -> Path:
    """Bring the environment for one Blender version up to date, and return its Python."""
    uv = find_uv()
    home = ROOT / f".venv-{blender}"
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    is_new = not python.exists()
    if is_new:
        base = find_python(uv, PYTHON_OF_BLENDER[blender])
        run(uv, "venv", "--quiet", "--clear", "--python", base, home)
    packages = ["--editable", ".[blender]", "--group", group]
    run(uv, "pip", "install", "--python", python, *packages, *([] if is_new else ["--quiet"]))
    return python


def find_uv() -> Path:
    """A uv that knows dependency groups: the machine's, or else a private one."""
    installed = shutil.which("uv")
    if installed and "--group" in output_of(installed, "pip", "install", "--help"):
        return Path(installed)
    private = TOOLS / "uv" / "bin" / ("uv.exe" if os.name == "nt" else "uv")
    if not private.exists():
        if not output_of(sys.executable, "-m", "pip", "--version"):
            sys.exit("This Python has no pip. Install pip or uv, then run this again")
        print("Installing uv into .tools", flush=True)
        target = ("--upgrade", "--target", TOOLS / "uv")
        run(sys.executable, "-m", "pip", "install", "--quiet", *target, "uv>=0.8")
    return private


def find_python(uv: Path, version: str) -> str:
    """A Python that is already here, or else the bare version, which uv then downloads."""
    found = output_of(uv, "python", "find", "--system", "--no-project", version)
    if found:
        return found
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    inactive = sorted(pyenv.glob(f"versions/{version}.*[0-9]/bin/python"))
    return str(inactive[-1]) if inactive else version


def check_bpy_loads(python: Path) -> None:
    attempt = subprocess.run([python, "-c", "import bpy"], capture_output=True, text=True)
    if attempt.returncode != 0:
        cure = f"On Debian or Ubuntu, run: sudo apt-get install {LINUX_LIBRARIES}"
        sys.exit(f"{attempt.stderr}Blender's module does not load. {cure}")


def output_of(*command: str | Path) -> str:
    """What a command prints, or nothing if it fails."""
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    return done.stdout.strip() if done.returncode == 0 else ""


def run(*command: str | Path) -> None:
    code = subprocess.run(command, cwd=ROOT).returncode
    if code != 0:
        sys.exit(code)


if __name__ == "__main__":
    main()
