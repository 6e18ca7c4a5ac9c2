"""Build the Blender extension: in dist/, one zip for each platform and Python version.

A zip holds its wheels, and its compiled kernels if a Python of its kind is there to compile them.
Needs Python 3.11 or later, and no Blender.
"""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHONS = ["3.11", "3.13"]
FIRST_BLENDER_WITH_3_13 = "5.1.0"
KERNELS = ROOT / ".tools" / "kernels"  # kept, so that the next build compiles only what has changed
ENVIRONMENTS = (".venv-*/bin/python", ".venv-*/Scripts/python.exe")
IN_BLENDER = ("numpy-", "charset_normalizer-")  # a second copy would replace Blender's own
WHEEL_TAGS = {
    "linux-x64": ["manylinux_2_28_x86_64", "manylinux_2_27_x86_64", "manylinux2014_x86_64"],
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_14_0_arm64"],  # pip also takes wheels for older systems
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--platform", action="extend", nargs="+", choices=WHEEL_TAGS, help="default: all"
    )
    parser.add_argument(
        "--python", action="extend", nargs="+", metavar="X.Y", help=f"default: {' '.join(PYTHONS)}"
    )
    parser.add_argument("--output", type=Path, default=ROOT / "dist", metavar="FOLDER")
    parser.add_argument(
        "--compile-with",
        nargs="*",
        type=command_of,
        default=[
            [str(python)] for pattern in ENVIRONMENTS for python in sorted(ROOT.glob(pattern))
        ],
        metavar="COMMAND",
        help="Pythons with bpy that compile the kernels, such as 'wine C:/Python311/python.exe'; "
        "default: those that run.py has set up",
    )
    options = parser.parse_args()
    KERNELS.mkdir(parents=True, exist_ok=True)
    for outdated in KERNELS.glob("*-python*[0-9]"):
        shutil.rmtree(outdated)
    targets = list(product(options.platform or WHEEL_TAGS, options.python or PYTHONS))
    for command in options.compile_with:
        compile_kernels(command, [f"{platform}-python{python}" for platform, python in targets])
    for platform, python in targets:
        kernels = sorted((KERNELS / f"{platform}-python{python}").glob("*"))
        with tempfile.TemporaryDirectory() as folder:
            download_wheels(platform, python, Path(folder))
            wheels = sorted(Path(folder).glob("*.whl"))
            wheels = [wheel for wheel in wheels if not wheel.name.startswith(IN_BLENDER)]
            archive = write_zip(platform, python, wheels, kernels, options.output)
        note = "" if kernels else "; it has no kernels, so its first bake will compile them"
        print(f"{archive} ({archive.stat().st_size / 1e6:.0f} MB{note})")


def command_of(text: str) -> list[str]:
    """Split a command into its words, unless it is the path of a file, which may have spaces."""
    if Path(text).is_file():
        return [str(Path(text).absolute())]
    return shlex.split(text.replace("\\", "/"))


def compile_kernels(command: list[str], targets: Sequence[str]) -> None:
    """Have a Python compile the kernels, if its platform and version are among the targets."""
    # Relative paths mean the same under Wine.
    script = ["scripts/compile_kernels.py", KERNELS.relative_to(ROOT).as_posix(), *targets]
    try:
        subprocess.run([*command, *script], cwd=ROOT, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Could not compile the kernels with `{shlex.join(command)}`: {error}")


def download_wheels(platform: str, python: str, folder: Path) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    command = [python_with_pip(), "-m", "pip", "download", "--quiet", "--only-binary=:all:"]
    command += [f"--dest={folder}"]
    command += [f"--python-version={python}", *(f"--platform={t}" for t in WHEEL_TAGS[platform])]
    if subprocess.run([*command, *project["dependencies"]]).returncode != 0:
        sys.exit(f"Could not download the wheels for Python {python} on {platform}")


def python_with_pip() -> str:
    """An environment that uv made has no pip, so it gets a small one beside it."""
    if find_spec("pip"):
        return sys.executable
    home = ROOT / ".tools" / "pip"
    if not home.exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
    return str(home / ("Scripts" if sys.platform == "win32" else "bin") / "python")


def write_zip(
    platform: str, python: str, wheels: Sequence[Path], kernels: Sequence[Path], folder: Path
) -> Path:
    """Blender wants the manifest beside the package's `__init__.py`, at the top of the zip."""
    manifest = (ROOT / "blender_manifest.toml").read_text(encoding="utf-8")
    about = tomllib.loads(manifest)
    paths = [f"./wheels/{wheel.name}" for wheel in wheels]
    contents = f"platforms = {json.dumps([platform])}\nwheels = {json.dumps(paths, indent=2)}"
    manifest = re.sub(r"(?m)^platforms = .*$", contents, manifest)
    limit = "min" if python != "3.11" else "max"  # so that Blender refuses the other zip
    versions = {"min": about["blender_version_min"]} | {limit: FIRST_BLENDER_WITH_3_13}
    lines = "\n".join(f'blender_version_{end} = "{each}"' for end, each in versions.items())
    manifest = re.sub(r"(?m)^blender_version_min = .*$", lines, manifest)

    folder.mkdir(parents=True, exist_ok=True)
    archive = folder / f"{about['id']}-{about['version']}-{platform}-python{python}.zip"
    draft = archive.with_suffix(".part")
    package = ROOT / "crowd_addon"
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as output:
        output.writestr("blender_manifest.toml", manifest)
        output.write(ROOT / "LICENSE", "LICENSE")
        for file in sorted(package.rglob("*")):
            name = file.relative_to(package)
            if file.is_file() and "__pycache__" not in name.parts and not name.name.startswith("."):
                output.write(file, name)
        for kernel in kernels:
            output.write(kernel, f"kernels/{kernel.name}", zipfile.ZIP_STORED)
        for wheel in wheels:
            output.write(wheel, f"wheels/{wheel.name}", zipfile.ZIP_STORED)
    return draft.replace(archive)


if __name__ == "__main__":
    main()
