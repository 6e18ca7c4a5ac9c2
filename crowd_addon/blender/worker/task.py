"""What the worker does: read the scenario, simulate, survey or inspect it, and write the result."""

import json
from pathlib import Path

from ... import api
from . import transfer


def run(folder: Path, task: str) -> None:
    with (folder / "messages.jsonl").open("a") as messages:

        def send(**message: str | float) -> None:
            print(json.dumps(message), file=messages, flush=True)

        def progress(stage: str, fraction: float) -> None:
            send(stage=stage, fraction=float(fraction))

        try:
            scenario = transfer.load(folder / "scenario")
            if task == "survey":
                transfer.save(api.survey(scenario, progress=progress), folder / "surveys")
            elif task == "inspect":
                agent_ids = json.loads((folder / "agents.json").read_text())
                traces = api.inspect(scenario, agent_ids, progress=progress)
                transfer.save(traces, folder / "traces")
            else:
                api.simulate(scenario, progress=progress).save(folder / "recording.npz")
        except api.CrowdError as error:
            send(error=str(error))
