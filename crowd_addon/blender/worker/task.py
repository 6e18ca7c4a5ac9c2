"""What the worker does: read the scenario, simulate, write the recording."""

import json
from pathlib import Path

from ... import api
from .transfer import load_scenario


def run(folder: Path) -> None:
    with (folder / "messages.jsonl").open("a") as messages:

        def send(**message: str | float) -> None:
            print(json.dumps(message), file=messages, flush=True)

        try:
            recording = api.simulate(
                load_scenario(folder),
                progress=lambda stage, fraction: send(stage=stage, fraction=float(fraction)),
            )
            recording.save(folder / "recording.npz")
        except api.CrowdError as error:
            send(error=str(error))
