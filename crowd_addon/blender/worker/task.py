"""What the worker does: read the scenario, simulate, survey or inspect it, and write the result."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from ... import api
from ...core.build.budget import check_room_to_save
from . import transfer

_LISTEN = 0.02  # seconds between two looks for a new request


class _SupersededError(Exception):
    pass


def run(folder: Path, task: str) -> None:
    with (folder / "messages.jsonl").open("a") as messages:
        if task == "stand by":
            _stand_by(folder, messages)
        else:
            _do(_Request(folder, 0, messages), task)


class _Request:
    def __init__(self, folder: Path, number: int, messages: IO[str]) -> None:
        self.folder, self.number, self._messages = folder, number, messages

    def send(self, **message: str | float) -> None:
        print(json.dumps({"request": self.number, **message}), file=self._messages, flush=True)

    def progress(self, stage: str, fraction: float) -> None:
        # Compiling is never given up, or edits could keep it from ever ending.
        if stage == "Simulating" and self.is_superseded():
            raise _SupersededError
        self.send(stage=stage, fraction=float(fraction))

    def is_superseded(self) -> bool:
        return (self.folder / f"ready-{self.number + 1}").exists()


def _do(request: _Request, task: str, threads: int | None = None) -> None:
    folder, progress = request.folder, request.progress
    try:
        scenario = transfer.load(folder / f"scenario-{request.number}")
        if task == "survey":
            transfer.save(api.survey(scenario, progress=progress), folder / "surveys")
        elif task == "inspect":
            agent_ids = json.loads((folder / "agents.json").read_text())
            transfer.save(api.inspect(scenario, agent_ids, progress=progress), folder / "traces")
        else:
            path = folder / f"recording-{request.number}.npz"
            check_room_to_save(scenario, path, "set TMPDIR to a larger disk")
            api.simulate(scenario, threads=threads, progress=progress).save(path)
    except api.CrowdError as error:
        request.send(error=str(error))


def _stand_by(folder: Path, messages: IO[str]) -> None:
    """Simulate the newest scenario, over and over: starting up takes longer than a small shot."""
    request = _Request(folder, 0, messages)
    threads = max((os.cpu_count() or 1) - 1, 1)  # the viewport is busy playing
    while True:
        with suppress(_SupersededError):
            if not request.is_superseded():
                _do(request, "simulate", threads)
        while not request.is_superseded():
            time.sleep(_LISTEN)
        for stale in folder.glob(f"*-{request.number}.*"):
            with suppress(OSError):
                stale.unlink()
        request.number += 1
