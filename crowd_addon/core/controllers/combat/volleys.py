"""Has each population's archers shoot together, and keeps their arrows."""

from collections.abc import Iterator

import numpy as np

from ...build import Built
from ...recording.acts import GLANCING, Act
from ...runtime.model import Model
from ...runtime.state import State
from ...scenario.combat import ARROW_GRAVITY
from .archery import (
    ARCHER,
    ARRIVES,
    ARROW_COLUMNS,
    GLANCES,
    LONGEST_FLIGHT,
    LOOSED,
    VICTIM,
    VX,
    VZ,
    X,
    Z,
    draw_bows,
    fly_arrows,
    loose_arrows,
    stop_at_the_set,
)
from .fighters import ACTING, ENGAGED, NOBODY, Fighters

FORMING_UP = 1.0  # s from when the first archer has the enemy in range to the first volley
STEADY = 0.2  # s for which an archer must have stood, to join a volley


class Volleys:
    """Starts volleys, and steps the arrows that are in the air."""

    def __init__(self, built: Built, fighters: Fighters) -> None:
        self._built, self._fighters, scenario = built, fighters, built.scenario
        self._companies = [
            (np.r_[rows], each.combat.volley_interval)
            for each, rows in zip(scenario.populations, built.roster.rows, strict=True)
            if each.combat and each.combat.weapon == "bow"
        ]
        self._due = np.full(len(self._companies), np.inf)
        self._flying = np.empty((0, len(ARROW_COLUMNS)))
        self._arrived: list[np.ndarray] = []
        meshes = [each.triangles for each in (*scenario.ground, *scenario.obstacles)]
        self._set = np.concatenate(meshes).astype(float) - built.model.origin
        self._low, self._high = self._set[..., :2].min(axis=1), self._set[..., :2].max(axis=1)

    def move(self, model: Model, state: State) -> None:
        """Loose the arrows that are due, and fly all of them."""
        fighters = self._fighters
        rows = np.flatnonzero((fighters.looses <= state.time) & (fighters.phase == ACTING))
        if len(rows):
            arrows = np.empty((len(rows), len(ARROW_COLUMNS)))
            loose_arrows(rows, fighters, model, state, arrows)
            flight = np.minimum(LONGEST_FLIGHT, 3 * arrows[:, VZ].clip(0) / ARROW_GRAVITY + 2)
            ends = np.r_[arrows[:, X:Z], arrows[:, X:Z] + arrows[:, VX:VZ] * flight[:, None]]
            is_near = (self._high >= ends.min(axis=0)) & (self._low <= ends.max(axis=0))
            stop_at_the_set(arrows, self._set[is_near.all(axis=1)])
            self._flying = np.r_[self._flying, arrows]
        if len(self._flying):
            fly_arrows(self._flying, fighters, model, state)
            has_arrived = self._flying[:, ARRIVES] <= state.time
            self._arrived.append(self._flying[has_arrived])
            self._flying = self._flying[~has_arrived]

    def decide(self, model: Model, state: State, are_routed: np.ndarray) -> None:
        """Have those draw their bows who stand ready when their population's volley is due.

        `are_routed` flags the teams that shoot no more.
        """
        fighters = self._fighters
        for number, (rows, interval) in enumerate(self._companies):
            is_ready = fighters.is_aiming[rows] & (fighters.phase[rows] == ENGAGED)
            is_ready &= (fighters.unsettled[rows] < state.time - STEADY) & (state.owner[rows] == 0)
            is_ready &= ~are_routed[fighters.team[rows]]
            if is_ready.any() and self._due[number] == np.inf:
                self._due[number] = state.time + FORMING_UP
            if is_ready.any() and self._due[number] <= state.time:
                draw_bows(rows[is_ready], fighters, model, state)
                self._due[number] = state.time + interval

    def acts(self) -> Iterator[Act]:
        """Yield an act for each arrow, with the point where it stops."""
        arrows, ids = np.concatenate([*self._arrived, self._flying]), self._built.roster.id
        flight = arrows[:, [ARRIVES]] - arrows[:, [LOOSED]]
        points = arrows[:, X : Z + 1] + arrows[:, VX : VZ + 1] * flight + self._built.model.origin
        points[:, 2] -= ARROW_GRAVITY * flight[:, 0] ** 2 / 2
        archers, victims = np.append(ids, NOBODY)[
            arrows[:, [ARCHER, VICTIM]].astype(int)
        ].T.tolist()
        starts, ends = arrows[:, [LOOSED, ARRIVES]].round(4).T.tolist()
        clips = np.where(arrows[:, GLANCES], GLANCING, "").tolist()
        rows = zip(archers, starts, ends, clips, victims, points.round(3).tolist(), strict=True)
        for archer, start, end, clip, victim, point in rows:
            yield Act("arrow", archer, start, end, clip, victim, point=tuple(point))
