"""The review of the last bake."""

from collections.abc import Sequence
from typing import Any

from bpy.types import Scene

from .. import api
from ..core.review import review
from .bake.ownership import AGENT_ID, SLIP, baked_collections


def remember_review(scene: Scene, rows: Any, shot: Any, recording: api.Recording) -> None:
    """`recording` is the edited one, so an edit that mends a fault takes it off the list."""
    shown = set(recording.agent_id.tolist())
    slips = {
        rig[AGENT_ID]: tuple(rig[SLIP])
        for collection in baked_collections(scene)
        for rig in collection.objects
        if rig.get(SLIP) is not None and rig.get(AGENT_ID) in shown
    }
    rows.clear()
    for finding in review(shot.scenario, recording, slips):
        row = rows.add()
        row.kind, row.message = finding.kind, finding.detail
        row.agents = " ".join(map(str, finding.agents))
        row.frame = shot.frame_start + round(finding.time * recording.fps)


def strike_from_review(last_bake: Any, hidden: Sequence[int]) -> None:
    """An overlap goes with either of its pair, and another finding with the last of its agents."""
    gone, rows = set(map(str, hidden)), last_bake.findings
    for index, row in reversed(list(enumerate(rows))):
        ids = row.agents.split()
        left = [agent for agent in ids if agent not in gone]
        if not left or (row.kind == "overlap" and left != ids):
            rows.remove(index)
        else:
            row.agents = " ".join(left)
