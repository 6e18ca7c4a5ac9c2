"""Makes the agents that Duplicate edits add, and chooses those whom Thin edits take away."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..actions.kinds import action_of
from ..animation.traits import RandomTraits
from ..recording.excerpts import columns_of, excerpt, spliced
from ..recording.recording import Recording
from ..recording.report import Report
from .edits import Thin
from .fights import is_fight
from .lines import flat

MOST_FIGHTERS = 4  # who are thinned as one; in a battle nearly all are linked by some blow
ABOVE, BELOW = 1.0, 1.0  # m from an area's heights, within which an agent is in it


def renamed(own: Recording, ids: Mapping[int, int]) -> Recording:
    """Return a recording in which some agents have other ids."""

    def new(agent: int) -> int:
        return ids.get(agent, agent)

    events = [replace(x, agents=list(map(new, x.agents))) for x in own.report.events]
    return replace(
        own,
        agent_id=np.array(list(map(new, own.agent_id.tolist())), own.agent_id.dtype),
        group=np.array(list(map(new, own.group.tolist())), own.group.dtype),
        acts=[replace(x, agent=new(x.agent), other=new(x.other)) for x in own.acts],
        falls=[replace(x, agent=new(x.agent)) for x in own.falls],
        throws=[replace(x, agent=new(x.agent)) for x in own.throws],
        report=Report(len(own.agent_id), [], events),
    )


def copied(own: Recording, ids: Mapping[int, int]) -> Recording:
    """Return copies of agents under new ids. They deal only with each other."""
    acts = [x for x in own.acts if x.other in ids or not action_of(x).pairing]
    acts = [x for x in acts if x.kind != "arrow" or x.other < 0 or x.other in ids]
    group = np.full(len(own.group), -1, own.group.dtype)
    for leader in np.unique(own.group[own.group >= 0]):
        if (members := own.group == leader).sum() > 1:
            group[members] = own.agent_id[members][0]
    kinds = own.group_kind * (group >= 0)
    new = renamed(replace(own, acts=acts, group=group, group_kind=kinds), ids)
    return spliced(excerpt(new, new.agent_id[:1]), new)  # in the order of their ids


def thinned(simulated: Recording, edit: Thin) -> list[int]:
    """Return the ids that an edit takes away. A larger share takes the same ones, and more."""
    is_in = np.isin(simulated.agent_id, list(edit.agents))
    if edit.area is not None:
        frame = int(np.clip(round(edit.time * simulated.fps), 0, len(simulated.active) - 1))
        is_in = simulated.active[frame] & _are_over(edit.area, simulated.position[frame])
    inside, clusters = set(simulated.agent_id[is_in].tolist()), _who_go_together(simulated)
    units = {min(x): x for x in (clusters.get(agent, [agent]) for agent in inside)}
    if not units:
        return []
    firsts = np.array(sorted(units))
    variation = simulated.variation[columns_of(simulated.agent_id, firsts)]
    draws = RandomTraits(firsts, variation).uniform("Thin", edit.variant)
    ranked = [units[each] for each in firsts[draws.argsort()].tolist()]
    counts = np.cumsum([0, *(len(inside.intersection(each)) for each in ranked)])
    taken = int(np.abs(counts - edit.share * len(inside)).argmin())
    return [agent for unit in ranked[:taken] for agent in unit]


def _who_go_together(simulated: Recording) -> dict[int, list[int]]:
    """Return, by id, all with whom an agent walks, shakes hands or first fights."""
    known, clusters = set(simulated.agent_id.tolist()), dict[int, list[int]]()

    def link(pair: Sequence[int], most: float) -> None:
        one, other = (clusters.setdefault(each, [each]) for each in pair)
        if one is not other and len(one) + len(other) <= most:
            one += other
            clusters.update(dict.fromkeys(other, one))

    leaders: dict[int, int] = {}
    has_group = simulated.group >= 0
    for agent, group in np.c_[simulated.agent_id, simulated.group][has_group].tolist():
        link((leaders.setdefault(group, agent), agent), np.inf)
    for act in simulated.acts:
        if action_of(act).pairing and act.other in known:
            link((act.agent, act.other), MOST_FIGHTERS if is_fight(act) else np.inf)
    return clusters


def _are_over(triangles: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Flag the points that lie in a mesh as seen from above, and near its heights."""
    flags, places, heights = np.zeros(len(points), bool), flat(points), triangles[..., 2]
    for corners in flat(triangles):
        sides = (np.conj(np.roll(corners, -1) - corners) * (places[:, None] - corners)).imag
        is_flat = abs(sides[:1].sum()) > 1e-9
        flags |= ((sides >= 0).all(axis=1) | (sides <= 0).all(axis=1)) & is_flat
    if not flags.any():
        return flags
    return flags & (points[:, 2] > heights.min() - BELOW) & (points[:, 2] < heights.max() + ABOVE)
