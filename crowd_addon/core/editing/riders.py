"""Warns of edits that take a rider off the step or the cabin that carries it."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..recording.recording import Recording
from ..recording.report import Notice
from ..scenario.conveyors import Belt
from ..scenario.numbering import is_over
from ..scenario.scenario import Scenario
from .edits import Edit, Move, Retime, Turn


def unseated_riders(
    simulated: Recording, scenario: Scenario, edits: Sequence[Edit]
) -> Iterator[Notice]:
    """Yield a warning for each escalator or lift that a moved or retimed agent rides."""
    ids = [x for edit in edits if isinstance(edit, Move | Retime | Turn) for x in edit.agents]
    lifts = [each for each in scenario.objects if each.kind == "lift"]
    for column in np.flatnonzero(np.isin(simulated.agent_id, ids)).tolist():
        path = simulated.position[simulated.active[:, column], column]
        names = [x.name for x in scenario.conveyors if Belt(x).locate(path)[2].any()]
        for name in names + [each.name for each in lifts if is_over(each, path).any()]:
            agent = int(simulated.agent_id[column])
            message = (
                f"Agent {agent} rides '{name}', which its edit does not move or retime. "
                "Check its feet there, or give it Own Goals instead"
            )
            yield Notice("edit", message, [agent])
