"""Lets new rigs take the places of their instances in the last bake."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ....core.errors import CrowdError
from ....core.recording.excerpts import columns_of
from ....core.recording.recording import Recording
from ...access.attributes import read_column
from ...access.units import meters_per_unit
from ...last_bake.ownership import AGENT_ID, EDITED
from ...last_bake.roster import agent_instancers
from .frame_tables import origin_of, path_ends
from .player import frame_tables_of

STRAY = 0.01  # m; two simulations that differ at all soon differ by more


def check_same_paths(scene: Scene, recording: Recording, ids: np.ndarray) -> None:
    """Refuse a recording whose agents end elsewhere than their instances.

    A shot that is simulated again may differ in ways that no setting shows.
    """
    unit = meters_per_unit(scene)
    for instancer, own, columns, origin in _instancers(scene, recording):
        for frame_table in frame_tables_of(instancer)[-1:]:
            ends = (path_ends(frame_table, len(own)) + origin) * unit
            gaps = np.linalg.norm(recording.position[-1, columns] - ends, axis=1)
            if len(strays := own[np.isin(own, ids) & (gaps > STRAY)]):
                raise _other_path_error(strays[0])


def hand_over(scene: Scene, recording: Recording, rigs: Mapping[int, Object]) -> None:
    """Parent each new rig to its agent's instancer, if the user has moved that. `rigs` is by id."""
    for instancer, own, _, origin in _instancers(scene, recording):
        home = Matrix.Translation(origin.tolist())
        is_driven = instancer.parent or instancer.constraints or instancer.animation_data
        if is_driven or instancer.matrix_basis != home:
            for agent in rigs.keys() & own.tolist():
                rigs[agent].parent = instancer
                rigs[agent].matrix_parent_inverse = home.inverted()


def _instancers(
    scene: Scene, recording: Recording
) -> Iterator[tuple[Any, np.ndarray, np.ndarray, np.ndarray]]:
    """Yield each instancer with its agents' ids, their columns in the recording, and its origin."""
    for instancer in (each for each in agent_instancers(scene) if not each.get(EDITED)):
        own = read_column(instancer.data, AGENT_ID)
        columns = columns_of(recording.agent_id, own)
        if len(missing := own[columns < 0]):
            raise _other_path_error(missing[0])
        yield instancer, own, columns, origin_of(recording, columns, meters_per_unit(scene))


def _other_path_error(agent: int) -> CrowdError:
    return CrowdError(
        f"Agent {agent} now takes another path than its instance: a script or the set has changed, "
        "or the bake is from another computer or version. Bake again, and then promote it"
    )
