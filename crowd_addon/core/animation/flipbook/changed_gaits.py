"""Lays the gaits of states over those of instances, and times their steps."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...scenario.population import Character
from ..gait_changes import GaitChange, share_between
from .catalog import Catalog, GaitBlend, Overlay
from .strides import StrideFit


class _Users(NamedTuple):
    """Holds one set of loops, and the agents who change to it."""

    roles: Mapping[str, str]
    agents: np.ndarray  # (some,) columns of the gait
    spans: np.ndarray  # (2, most, 1, some) starts and ends, padded with empty spans
    tempos: tuple[float, float]  # cycles of its walk and its run, for each that was simulated
    fit: StrideFit

    def share(self, seconds: np.ndarray) -> np.ndarray:
        """Return (frames, some) the loops' share of each agent's gait."""
        return np.asarray(share_between(self.spans[0], self.spans[1], seconds).sum(axis=0))


class ChangedGaits:
    """Gives the tempos and the overlays of the instances whose gaits change."""

    def __init__(
        self, catalog: Catalog, simulated: Character, changes: Mapping[int, Sequence[GaitChange]]
    ) -> None:
        """`changes` is by column of the gait."""
        self._catalog, self._users = catalog, list[_Users]()
        by_loops: dict[tuple[str, ...], dict[int, list[GaitChange]]] = {}
        for agent, own in changes.items():
            for change in own:
                by_loops.setdefault((*change.roles.values(),), {}).setdefault(agent, []).append(
                    change
                )
        for users in by_loops.values():
            spans = np.zeros((2, max(map(len, users.values())), 1, len(users)))
            for column, own in enumerate(users.values()):
                spans[:, : len(own), 0, column] = np.transpose([each[:2] for each in own])
            change, plain = own[0], np.zeros(len(users), int)
            fit = StrideFit(catalog, [(change.roles, change.motion)], plain, plain)
            tempos = change.tempos(simulated)
            self._users.append(_Users(change.roles, np.array(list(users)), spans, tempos, fit))
            catalog.note_gaits([catalog.roles[role] for role in change.roles.values()])

    def tempos(
        self, own: Sequence[np.ndarray], seconds: np.ndarray, move: np.ndarray
    ) -> Sequence[np.ndarray]:
        """Return (frames, agents) the tempos of walk and run, given those of their own gaits."""
        mixed = [each.copy() for each in own] if self._users else own
        for users in self._users:
            at, share = users.agents, users.share(seconds)
            for gait, fitted in enumerate(users.fit.tempos(move[:, at])):
                mixed[gait][:, at] += share * (users.tempos[gait] * fitted - own[gait][:, at])
        return mixed

    def overlays(self, gait: GaitBlend) -> list[Overlay]:
        """Return the overlays that play the other loops, from the lowest up."""
        shares, total = [x.share(gait.seconds) for x in self._users], np.ones(gait.move.shape)
        for users, share in zip(self._users, shares, strict=True):
            total[:, users.agents] -= share
        overlays = []
        for users, share in zip(self._users, shares, strict=True):
            at, share = users.agents[share.any(axis=0)], share[:, share.any(axis=0)]
            move = gait.move[:, at]
            run = move * gait.run[:, at] * ("run" in users.roles)
            for role, weight in (("idle", 1 - move), ("walk", move - run), ("run", run)):
                if not (weight := weight * share).any():
                    continue
                name = users.roles[role]
                clip, number = self._catalog.clips[name], self._catalog.roles[name]
                loops = gait.phase[:, at] / clip.cycles + clip.strike
                if role == "idle":
                    loops = gait.idle_phase[at] + (gait.seconds - gait.origin) / max(
                        clip.seconds, 1e-3
                    )
                # Each replaces its share of all below it.
                total[:, at] += weight
                influence = np.minimum(weight / np.maximum(total[:, at], 1e-6), 1)
                overlays.append(Overlay(at, np.full(len(at), number), loops, influence))
        return overlays
