"""Counts each team's losses, and steers the battle toward the outcome that was asked for."""

from collections.abc import Sequence

import numpy as np

from ...runtime.state import GONE, State
from ...scenario.numbering import team_of, teams_in
from ...scenario.population import Population
from ..roots import Owner
from .fighters import DEAD, FLEEING, Fighters

MINGLED = 3.0  # m between two teams' middles, within which they have no clear front
ROUT = 2.5  # s that it takes a whole side to turn and run
ROUTED = 10.0  # losses that no morale withstands
WINNERS_LOSSES = 0.6  # of the losers' share, at the most
LEEWAY = 0.1  # of a side, by which its deaths may run ahead of the schedule
LEANING = 3.0  # of advantage, for a whole side's worth of deaths behind the schedule


class Outcome:
    """Keeps `Fighters.teams` up to date."""

    def __init__(self, fighters: Fighters, populations: Sequence[Population]) -> None:
        self._fighters, self._first_blow = fighters, np.inf
        teams = teams_in(populations)
        wishes = [
            (each.combat.wins_by, teams.index(team_of(each)))
            for each in populations
            if each.combat and each.combat.wins_by is not None
        ]
        self._deadline, self._winner = min(wishes, default=(np.inf, -1))

    def update(self, state: State) -> None:
        """Count the teams, and find where each one's enemies are."""
        fighters, teams = self._fighters, self._fighters.teams
        # The frozen take no part, and would count as alive for ever.
        takes_part = (state.intention.mode != GONE) & (state.owner != Owner.REPLAY)
        rows = np.flatnonzero((fighters.team >= 0) & takes_part)
        team, phase, count = fighters.team[rows], fighters.phase[rows], len(teams.losses)

        def total(values: np.ndarray) -> np.ndarray:
            return np.bincount(team, values, count)

        sizes = np.maximum(np.bincount(team, minlength=count), 1)
        dead, fled = total(phase == DEAD), total(phase == FLEEING)
        is_left = (phase != DEAD) & (phase != FLEEING)
        left = total(is_left)
        places = np.transpose([total(x * is_left) for x in state.movement.position[rows, :2].T])
        enemies = left.sum() - left
        teams.middle[:] = (places.sum(axis=0) - places) / np.maximum(enemies, 1)[:, None]
        way = teams.middle - places / np.maximum(left, 1)[:, None]
        teams.course[:] = way / np.maximum(np.hypot(*way.T), MINGLED)[:, None]
        teams.has_won[:] = (enemies == 0) & ((dead + fled).sum() > dead + fled)
        losses = np.where(left > 0, (dead + fled) / sizes, 1.0)
        # The side that is doing best holds, or both would run at once.
        teams.losses[:] = np.where((losses > losses.min()) | (fled > left), losses, 0)
        if self._winner >= 0:
            if self._first_blow == np.inf and (phase > FLEEING).any():
                self._first_blow = state.time
            self._direct(state.time, sizes, dead, total(fighters.morale[rows].clip(0, 1)) / sizes)

    def are_routed(self, time: float) -> np.ndarray:
        """Flag the teams that the directed outcome has put to flight by a time."""
        teams = np.arange(len(self._fighters.teams.losses))
        return (teams != self._winner) & (time >= self._deadline - ROUT)

    def _direct(self, time: float, sizes: np.ndarray, dead: np.ndarray, morale: np.ndarray) -> None:
        """Ration the deaths, so that the losers wear down evenly and break by the deadline."""
        teams, winner, rout = self._fighters.teams, self._winner, self._deadline - ROUT
        start = min(self._first_blow, time)
        progress = min((time - start) / max(rout - start, 1e-3), 1.0)
        wanted, loses = progress * morale, np.arange(len(sizes)) != winner
        lag = float((wanted - dead / sizes)[loses].max())
        teams.advantage[winner] = np.clip(0.1 + LEANING * lag, 0, 0.45)
        teams.losses[:] = ROUTED * self.are_routed(time)
        teams.deaths_left[:] = np.where(time < rout, np.ceil((wanted + LEEWAY) * sizes), np.inf)
        share = WINNERS_LOSSES * (dead / sizes)[loses].min()
        teams.deaths_left[winner] = np.floor(share * sizes[winner])
        teams.deaths_left[:] -= dead
