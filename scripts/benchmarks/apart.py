"""Running a benchmark in a process of its own, so that the peak memory is that run's."""

import json
import os
import subprocess
import sys
from pathlib import Path


def measure_apart(module: str, *arguments: str) -> dict[str, float]:
    """The module prints its figures as one line of JSON."""
    scripts = Path(__file__).parents[1]
    paths = {"PYTHONPATH": os.pathsep.join([str(scripts), str(scripts.parent)])}
    command = [sys.executable, "-m", module, *arguments]
    output = subprocess.check_output(command, env=os.environ | paths, text=True)
    return json.loads(next(line for line in output.splitlines() if line.startswith("{")))


def peak_bytes() -> int:
    if sys.platform == "linux":  # where `resource` would count the parent's peak too
        status = Path("/proc/self/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024
    import resource  # not on Windows

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
