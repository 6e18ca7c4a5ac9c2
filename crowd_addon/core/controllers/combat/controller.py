"""Runs a battle's kernels on each tick, and hands roots between steering and combat."""

import numpy as np

from ...build import Built
from ...recording.excerpts import extended
from ...recording.recording import Recording
from ...runtime.controller import Controller
from ...runtime.mind_state import KEEP_RANK, STAND, VISIT
from ...runtime.model import Model
from ...runtime.state import State, turns
from ...runtime.ticks import TICK
from ..ragdolls.controller import Ragdolls
from ..riders.controller import Riders
from ..roots import Owner, Roots
from .fighters import ACTING, AGENT, CHARGING, DEAD, DEATH_EVENT, HIT_EVENT, KIND, OTHER
from .held_roots import land_blows, move_held
from .opponents import count_assailants, map_teams
from .outcome import Outcome
from .report import with_battle
from .roster import ChangesOfState, dismount, enlist
from .tactics import choose_tactics
from .volleys import Volleys

SURVEY_TICKS = 8  # between two counts of the teams
LAST_VOLLEY = 1.5  # s before a directed rout, so that the archers have shot in time to run
DYING = 1.5  # m/s at which a blow sends a ragdoll over


class Battle(Controller):
    """Steers fighters to their opponents, and owns their roots in a blow, a charge or a fall."""

    def __init__(self, built: Built, ragdolls: Ragdolls | None, riders: Riders | None) -> None:
        self._built, self._roots, self._ragdolls = built, Roots(built, Owner.COMBAT), ragdolls
        self.fighters, self._clips = enlist(built)
        self._outcome = Outcome(self.fighters, built.scenario.populations)
        self._cohort = np.zeros(len(built.roster.id), int)
        for number, cohort in enumerate(built.model.cohorts):
            self._cohort[cohort.members] = number
        self._volleys = Volleys(built, self.fighters) if self.fighters.bow_range.any() else None
        self._entries: list[np.ndarray] = []
        self._riders, self._states = riders, ChangesOfState(built, self.fighters)
        if riders:
            riders.on_dismount.append(
                lambda rows: dismount(self.fighters, rows, built.model.agents)
            )
        if built.pool:
            built.pool.paired_starters["blow"] = self

    def start(self, attackers: np.ndarray, victims: np.ndarray) -> np.ndarray:
        """Have agents close in on others and strike once. Flag those who can."""
        fighters = self.fighters
        can = (fighters.team[attackers] >= 0) & (fighters.team[victims] >= 0)
        can &= (fighters.phase[attackers] < ACTING) & (fighters.phase[victims] < DEAD)
        fighters.opponent[attackers[can]], fighters.is_ordered[attackers[can]] = victims[can], True
        return can

    def is_busy(self, rows: np.ndarray) -> np.ndarray:
        """Flag the agents who are in a blow, or on their way to one that `start` asked for."""
        phase = self.fighters.phase[rows]
        return (self.fighters.is_ordered[rows] & (phase < DEAD)) | (phase == ACTING)

    def move(self, model: Model, state: State) -> None:
        fighters, rows = self.fighters, np.flatnonzero(state.owner == Owner.COMBAT)
        # The dead are left alone, once they have come to rest.
        rows = rows[(fighters.phase[rows] != DEAD) | (state.time < fighters.until[rows] + 1)]
        if len(rows):
            self._drive(rows, model, state)
            land_blows(rows, fighters, model, state)
        if self._volleys:
            self._volleys.move(model, state)
        self._take_roots(state)

    def decide(self, model: Model, state: State) -> None:
        fighters = self.fighters
        self._release_roots(state)
        if state.tick % SURVEY_TICKS == 0:
            self._states.apply()
            self._outcome.update(state)
            map_teams(fighters, state)
        count_assailants(fighters, state)
        if state.minds:
            kinds = state.minds.orders.kind
            is_idle = (kinds == VISIT) | (kinds == KEEP_RANK) | (kinds <= STAND)
            fighters.is_occupied[:] = model.agents.mindful & ~is_idle
        for turn, cohort in turns(model, state):
            choose_tactics(turn, cohort, fighters, model, state)
        if self._volleys:
            self._volleys.decide(model, state, self._outcome.are_routed(state.time + LAST_VOLLEY))
        if state.minds:  # each takes up its last order again
            state.minds.orders.fresh[fighters.is_dismissed & model.agents.mindful] = True
        fighters.is_dismissed[:] = False
        self._take_roots(state)

    def recorded(self, recording: Recording) -> Recording:
        recording = extended(recording, self._volleys.acts() if self._volleys else ())
        return with_battle(recording, self._built, self.fighters, self._clips, self._entries)

    def _drive(self, rows: np.ndarray, model: Model, state: State) -> None:
        fighters = self.fighters
        for number, cohort in enumerate(model.cohorts):
            move_held(rows[self._cohort[rows] == number], cohort, fighters, model, state)
        poses = fighters.pose[rows]
        step = poses[:, :2] - state.movement.position[rows, :2]
        self._roots.drive(rows, poses, step / TICK, step * (fighters.phase[rows, None] == CHARGING))

    def _take_roots(self, state: State) -> None:
        """Take the roots that the kernels have just asked for, and pass on hits and deaths."""
        fighters, pool = self.fighters, self._built.pool
        rows = np.flatnonzero((fighters.phase >= ACTING) & (state.owner == Owner.STEERING))
        self._roots.take(rows)
        if not fighters.logged[0]:
            return
        self._entries.append(entries := fighters.log[: fighters.logged[0]].copy())
        fighters.logged[0] = 0
        dead = entries[entries[:, KIND] == DEATH_EVENT, AGENT].astype(int)
        if pool:
            hits = entries[entries[:, KIND] == HIT_EVENT][:, [OTHER, AGENT]].astype(int)
            pool.end_minds(dead)
            pool.note_hits(*hits.T)
        limp = dead[~(fighters.dies_by_clip[dead] | fighters.is_mounted[dead])]
        if self._riders:
            self._riders.throw(dead, stays_down=True)
        if self._ragdolls:
            course = fighters.facing[limp] + np.pi
            push = fighters.drift[limp] + DYING * np.c_[np.cos(course), np.sin(course)]
            self._ragdolls.kill(limp, push)
            self._ragdolls.leave_down(dead)

    def _release_roots(self, state: State) -> None:
        """Give back the roots whose clips are over, and forget those that physics has taken."""
        fighters = self.fighters
        rows = np.flatnonzero((fighters.phase >= ACTING) & (fighters.phase != DEAD))
        is_own = self._roots.owns(rows)
        over = rows[is_own & (fighters.until[rows] <= state.time)]
        over = np.r_[rows[~is_own], over[self._roots.release(over)]]
        fighters.phase[over], fighters.contact[over] = fighters.resumed[over], np.inf
        # Steering has them stand until their next turn, in place of their old intention.
        state.intention.target[over] = state.movement.position[over]
        state.intention.facing[over] = state.movement.heading[over]
