"""`crowd simulate` as a user runs it, output included, each time in a process of its own."""

import json
import sys
import tempfile
import time
from pathlib import Path

from .apart import measure_apart, peak_bytes

# The counterflow of `stepping`, but with exits so far off that nobody leaves in a long shot.
SHOT = """
duration = {seconds}
ground = [{{polygon = [[-{far}, 0], [{end}, 0], [{end}, {side}], [-{far}, {side}]]}}]
"""
POPULATION = """
[[populations]]
count = {count}
area = [[0, 0], [{side}, 0], [{side}, {side}], [0, {side}]]
goals = [{{area = [[{x}, 0], [{to}, 0], [{to}, {side}], [{x}, {side}]], then = "leave"}}]
"""
FAR = 250  # m


def _run(agents: int, seconds: float) -> dict[str, float]:
    from crowd_addon.cli import main

    side = round((agents / 0.5) ** 0.5, 2)
    text = SHOT.format(seconds=seconds, far=FAR, end=side + FAR, side=side)
    for x in (side + FAR - 1, -FAR):
        text += POPULATION.format(count=agents // 2, side=side, x=x, to=x + 1)
    with tempfile.TemporaryDirectory() as folder:
        shot = Path(folder, "shot.toml")
        shot.write_text(text)
        if main(["simulate", str(shot), "-o", str(shot.with_suffix(".npz")), "--threads", "1"]):
            sys.exit(1)
    return {"bytes": peak_bytes()}


def measure(agents: int, seconds: float) -> dict[str, float]:
    start = time.perf_counter()
    figures = measure_apart(__name__, str(agents), str(seconds))
    return figures | {"seconds": time.perf_counter() - start}


if __name__ == "__main__":
    sys.stderr = sys.stdout  # its progress is of no interest here
    print(json.dumps(_run(int(sys.argv[1]), float(sys.argv[2]))))
