"""Decides at each tick who is knocked down, who lies, and who gets up."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...animation.ground import MeshGround
from ...animation.traits import RandomTraits
from ...build import Built
from ...build.scenery import boxes_of
from ...maths.rotations import norm
from ...maths.streams import Purpose, draw_one
from ...physics.engine import load_mujoco
from ...physics.scenery import Scenery
from ...recording.excerpts import extended
from ...recording.falls import Fall
from ...recording.recording import Recording
from ...recording.report import Event, Notice
from ...runtime.controller import Controller
from ...runtime.model import Model
from ...runtime.navmesh import Navmesh
from ...runtime.state import State
from ...runtime.ticks import TICK
from ...world.forces import flow_at
from ...world.movers import from_footprint
from ..audiences.controller import Seats
from ..clips import Clips
from ..riders.controller import Riders
from ..roots import Owner, Roots
from .body import GATHERING, RagdollBody
from .clear_place import Obstructions
from .fallen_root import FallenRoot
from .getting_up import Rise, Shift, rise_of, shift_of
from .human_physique import human_physique
from .impacts import NUDGE, Knock, body_hits, box_hits, drag_of, on_the_move, rooted
from .interrupted_acts import break_off_acts, seated_pose
from .islands import Island, islands_of
from .navmesh_place import footing_near
from .stagger import Stagger
from .start_pose import Person, gait_stances

CHEST = 0.7  # of its headroom, where a field is felt
ABYSS = 50.0  # m below the set, where a body that has left it is stopped
STIRRING = 6.0  # m/s² of a field that move a body at rest
SHOVE = 0.7  # of a light hit's speed, which the root takes on
SWOON = 0.9  # m/s at the head, that decide which way a faint goes
DAZE = 0.75  # the share by which down times differ, so that a crowd does not rise as one
IN_A_GATE = 0.1  # m from a gate within which a falling pelvis is passing it
FURNITURE = ("use", "seat", "sight", "table")  # the smart objects that nobody gets up inside
FLYING = 1.5  # m/s from which a body knocks others


class Ragdolls(Controller):
    """Takes the roots of those who are hit, blown over or told to fall, until they stand."""

    def __init__(
        self, built: Built, seats: Seats | None, clips: Clips | None, riders: Riders | None
    ) -> None:
        self._clips, self._riders = clips, riders
        self._roots, self._seats = Roots(built, Owner.RAGDOLL), seats
        load_mujoco()  # refuses now, and not at the first fall
        self._built, scenario, roster = built, built.scenario, built.roster
        settings = [each.ragdoll for each in scenario.populations]
        self._balance = np.array([x.balance if x else np.inf for x in settings])[roster.population]
        self._balance[built.state.owner == Owner.REPLAY] = np.inf
        spread = np.array([x.size_spread if x else 0.0 for x in settings])[roster.population]
        self._sizes = RandomTraits(roster.id, roster.variation).sizes(spread)
        for population, rows in zip(scenario.populations, roster.rows, strict=True):
            self._sizes[rows] *= np.array([x.size for x in population.characters])[
                roster.character[rows]
            ]
        self._upright = np.isfinite(self._balance)  # it could fall, and is not down
        self._felt = np.zeros(len(roster.id))  # m/s of the fields, a tick ago
        self._scenery = Scenery(scenario, built.model.origin)
        furniture = [x for x in scenario.objects if x.kind in FURNITURE and x.track is None]
        self._furniture = boxes_of(furniture, built.model.origin)
        self._floors: MeshGround | None = None
        self._bottom = min(each.triangles[..., 2].min(initial=np.inf) for each in scenario.ground)
        self._fallen: dict[int, FallenRoot] = {}
        self._dolls: dict[int, RagdollBody] = {}
        self._shifts: dict[int, Shift] = {}
        self._rises: dict[int, Rise] = {}
        self._staggers: dict[int, Stagger] = {}
        self._islands: list[Island] = []
        self._falls: list[Fall] = []
        self._events: list[Event] = []
        self._stranded: dict[int, float] = {}  # by id, since when

    def move(self, model: Model, state: State) -> None:
        if self._dolls:
            self._tumble(model, state)
        for row, rise in list(self._rises.items()):
            self._get_up(row, rise, model, state)
        for row, stagger in list(self._staggers.items()):
            stagger.step(model, state)
            if stagger.is_over:
                self._falls.append(self._staggers.pop(row).fall())
        for knock in sorted(self._knocks(model, state), key=lambda each: -norm(each.velocity)):
            self._take(knock, model, state)
        pool = self._built.pool
        while pool and pool.collapses:
            row, task = pool.collapses.pop(0)
            if self._can_fall(row) and state.intention.present[row]:
                self._collapse(row, task.duration, model, state)

    def recorded(self, recording: Recording) -> Recording:
        model, notices = self._built.model, []
        falls = self._falls + [each.fall() for each in self._staggers.values()]
        falls += [doll.fall(model.start_time, model.origin) for doll in self._dolls.values()]
        if ids := sorted(self._stranded):
            who = f"Agent {ids[0]}" + (f" and {len(ids) - 1} more" if len(ids) > 1 else "")
            message = (
                f"{who} fell where there is no ground to stand on, and stayed down. "
                "Extend the ground, fence it with obstacles, or weaken what hits them"
            )
            notices.append(Notice("stranded", message, ids, max(min(self._stranded.values()), 0.0)))
        falls.sort(key=lambda fall: (fall.start, fall.agent, fall.kind == "fall"))
        return replace(extended(recording, (), self._events, notices), falls=falls)

    def kill(self, rows: np.ndarray, pushes: np.ndarray) -> None:
        """Fell agents for good, each with a (2,) velocity at its head."""
        built = self._built
        for row, push in zip(rows.tolist(), pushes, strict=True):
            _topple(self._fell(row, np.inf, built.model, built.state), push)

    def leave_down(self, rows: np.ndarray) -> None:
        """Let nothing fell these agents again, since they lie dead."""
        self._upright[rows] = False

    def _tumble(self, model: Model, state: State) -> None:
        """Step the fallen bodies, keep their roots under them, and start their getting up."""
        dolls, pushes = list(self._dolls.values()), self._pushes(model, state)
        self._islands = islands_of(dolls, self._islands, self._built.scenario, self._scenery)
        movers = rooted(state.movers.solids(), self._ground)
        for island in self._islands:
            island.step(state.tick, state.time, movers, pushes)
        for row, doll in list(self._dolls.items()):
            doll.pass_time()
            fallen, place = self._fallen[row], self._fallen[row].place
            low, high = doll.places.min(axis=0), doll.places.max(axis=0)
            if not doll.is_resting:
                under = np.append((low + high)[:2] / 2, low[2])
                node, found = footing_near(self._navmesh(row), under, doll.reach, 4 * doll.reach)
                place = found if node >= 0 else place
            radius = max(float(norm(high[:2] - low[:2])) * 0.45, fallen.radius)
            fallen.hold(place, fallen.heading, radius)
            if high[2] + model.origin[2] < self._bottom - ABYSS:
                self._stranded.setdefault(doll.person.id, state.time)
                self._falls.append(self._dolls.pop(row).fall(model.start_time, model.origin))
                self._fallen.pop(row).lose()
            elif doll.gathered < 0:
                self._shifts.pop(row, None)
                if doll.lain > doll.down_time and not self._is_kept_down(doll):
                    doll.gather()
                    self._plan_shift(row, doll)
            elif not self._keeps_shifting(row, doll) and doll.gathered >= GATHERING:
                self._plan_shift(row, doll)  # gathering its limbs may have rolled it over
                if not self._keeps_shifting(row, doll):
                    self._start_rising(row, doll, model, state)

    def _plan_shift(self, row: int, doll: RagdollBody) -> None:
        if self._place_in_row(row, doll) is None:
            near = self._obstructions(doll)
            if shift := shift_of(doll, self._fallen[row], self._navmesh(row), near):
                self._shifts[row] = shift

    def _keeps_shifting(self, row: int, doll: RagdollBody) -> bool:
        """Drag a body on toward where it can get up, and tell whether it is still on its way."""
        physics, shift = self._built.scenario.physics, self._shifts.pop(row, None)
        if shift and shift.pull(doll, physics.friction * physics.gravity):
            self._shifts[row] = shift
        return row in self._shifts

    def _place_in_row(self, row: int, doll: RagdollBody) -> np.ndarray | None:
        return self._seats.row_place(row, doll.places[0]) if self._seats else None

    def _obstructions(self, doll: RagdollBody) -> Obstructions:
        """Return the boxes, and the neighbors who stand, lie or rise, round a body."""
        model, state = self._built.model, self._built.state
        stands = state.intention.present & (norm(state.movement.velocity) < 0.1)
        stands[list(self._dolls)] = False
        disks = [np.c_[state.movement.position[stands], model.agents.radius[stands]]]
        disks += [
            np.c_[other.places, np.full(len(other.places), 0.08 * other.reach)]
            for other in self._dolls.values()
            if other is not doll and norm(other.places[0] - doll.places[0]) < 4 * doll.reach
        ]
        near = np.concatenate(disks, dtype=float)
        offsets = near[:, :3] - doll.places[0]
        near = near[(norm(offsets) < 2.5 * doll.reach) & (np.abs(offsets[:, 2]) < doll.reach)]
        movers = replace(state.movers.solids(), resting=~on_the_move(state.movers))
        return Obstructions(self._furniture, movers, np.ascontiguousarray(near[:, [0, 1, 3]]))

    def _pushes(self, model: Model, state: State) -> dict[RagdollBody, np.ndarray]:
        """Return the fields' accelerations on each body, and wake those that something stirs."""
        pushes, movers = {}, state.movers
        moving = np.flatnonzero(on_the_move(movers))
        for row, doll in self._dolls.items():
            if model.forces.samples[state.tick - 1, :, 6].any():
                flow = flow_at(model.forces, state.tick - 1, doll.places)
                heights = (doll.places[:, 2] - self._fallen[row].place[2]) / doll.reach * 1.1
                flow *= state.traits.force_response[row]
                pushes[doll] = drag_of(flow, doll.velocities, heights)
                if norm(pushes[doll]).mean() > STIRRING:
                    doll.rouse()
            for mover in moving.tolist():
                gaps = np.abs(doll.places[:, 2] - movers.center[mover, 2])
                gaps = np.maximum(gaps - movers.half_size[mover, 2], 0)
                gaps += norm(from_footprint(movers, mover, doll.places))
                if gaps.min() < 0.25 * doll.reach + 2 * TICK * norm(movers.velocity[mover]):
                    doll.rouse()
        return pushes

    def _is_kept_down(self, doll: RagdollBody) -> bool:
        """Tell whether a field would fell a body again, or someone lies on it."""
        row, place = doll.person.row, doll.places[0]
        others = np.array([other.places[0] for other in self._dolls.values()]) - place
        is_buried = (norm(others[:, :2]) < 0.5 * doll.reach) & (others[:, 2] > 0.1 * doll.reach)
        felt = self._flow(np.array([row]), self._built.model, self._built.state)
        return bool(is_buried.any() or norm(felt)[0] >= self._balance[row])

    def _start_rising(self, row: int, doll: RagdollBody, model: Model, state: State) -> None:
        """End a body's time in physics and start its clip, unless it has no ground to stand on."""
        in_row, near = self._place_in_row(row, doll), self._obstructions(doll)
        rise = rise_of(doll, self._fallen[row], self._navmesh(row), near, state.tick, in_row)
        if rise is None:
            self._stranded.setdefault(doll.person.id, state.time)
            doll.rouse()
            doll.down_time = np.inf
            return
        stand = (rise.stand + np.append(model.origin, 0)).tolist()
        fall = self._dolls.pop(row).fall(model.start_time, model.origin)
        self._falls.append(replace(fall, rises_from=rise.side, stand=stand))
        self._rises[row], self._upright[row] = rise, True
        self._events.append(Event("get_up", [fall.agent], round(state.time, 4)))

    def _get_up(self, row: int, rise: Rise, model: Model, state: State) -> None:
        """Move a rising agent's root on, and release it when the clip is over."""
        fallen, root, share = self._fallen[row], rise.root(state.tick), rise.share(state.tick)
        radius = fallen.radius if share > 0.6 else float(model.agents.radius[row])
        fallen.hold(root[:3], root[3], radius)
        if share >= 1:
            self._fallen.pop(row).release()
            if self._seats and self._seats.row_place(row, rise.stand) is not None:
                self._seats.take_back(row)
            del self._rises[row]

    def _flow(self, rows: np.ndarray, model: Model, state: State) -> np.ndarray:
        """Return the fields' velocity that these agents feel at their chests."""
        chests = state.movement.position[rows].astype(float)
        chests[:, 2] += CHEST * model.agents.headroom[rows]
        return flow_at(model.forces, state.tick, chests) * state.traits.force_response[rows, None]

    def _knocks(self, model: Model, state: State) -> Iterator[Knock]:
        """Yield this tick's hits by fields, moving obstacles and flying bodies."""
        blows = model.forces.samples[state.tick, :, 6].any()
        flying = [each for each in self._dolls.values() if norm(each.qvel[:2]) > FLYING]
        if not blows and self._felt.any():
            self._felt[:] = 0
        if not (blows or flying or on_the_move(state.movers).any()):
            return
        rows = np.flatnonzero(self._upright & state.intention.present)
        if blows:
            flow, balance = self._flow(rows, model, state), self._balance[rows]
            felt = norm(flow)
            # A steady wind is leaned into, and only a gust staggers.
            gust = (felt - self._felt[rows]) * (state.tick > 1)
            for index in np.flatnonzero((felt >= balance) | (gust > NUDGE * balance)).tolist():
                yield Knock(int(rows[index]), flow[index])
            self._felt[rows] = felt
        feet, velocity = state.movement.position[rows], state.movement.velocity[rows]
        bulk = np.c_[model.agents.radius[rows], model.agents.headroom[rows]]
        yield from box_hits(state.movers, rows, feet, velocity, bulk)
        for doll in flying:
            yield from body_hits(doll.places[0], doll.qvel[:3], rows, feet, bulk)

    def _can_fall(self, row: int) -> bool:
        if self._built.state.owner[row] == Owner.THROW:
            return False
        return bool(self._upright[row]) and not (self._clips and self._clips.is_on_the_ground(row))

    def _take(self, knock: Knock, model: Model, state: State) -> None:
        """Fell or stagger the agent that a hit lands on, by its force."""
        row, force = knock.row, norm(knock.velocity) / self._balance[knock.row]
        if not self._can_fall(row):
            return
        if self._riders and self._riders.is_mounted[row]:
            if force >= 1:
                self._riders.throw(np.array([row]), not self._person(row).settings.gets_up)
        elif force >= 1:
            doll = self._fell(row, 0.0, model, state)
            if knock.span:
                heights, (low, high) = doll.places[:, 2], knock.span
                outside = np.abs(heights - np.clip(heights, low, high))
                doll.kick += np.outer(np.maximum(1 - outside / doll.reach * 2, 0), knock.velocity)
        elif force > NUDGE and row not in self._staggers and row not in self._rises:
            scenario = self._built.scenario
            self._staggers[row] = Stagger(self._person(row), knock.velocity, scenario, model, state)
            state.movement.velocity[row] += SHOVE * knock.velocity[:2]
            state.movement.calm[row] = 0
            self._events.append(Event("stagger", [self._person(row).id], round(state.time, 4)))
        else:
            return
        if knock.span and self._built.pool:  # a field is no hit
            self._built.pool.note_hits(np.array([row]))

    def _collapse(self, row: int, down_time: float, model: Model, state: State) -> None:
        """Make an agent faint, in a random direction."""
        doll = self._fell(row, down_time, model, state)
        angle = 2 * np.pi * draw_one(doll.person.stream, Purpose.FALL, 2**30 + state.tick)
        _topple(doll, SWOON * np.array([np.cos(angle), np.sin(angle)]))

    def _fell(self, row: int, down_time: float, model: Model, state: State) -> RagdollBody:
        """Hand an agent's body over to physics, from the pose that it is in."""
        person = self._person(row)
        if rise := self._rises.pop(row, None):
            before, now = rise.stance(state.tick - 1), rise.stance(state.tick)
        else:
            stances = gait_stances(person, model, state)
            watching = self._seats.watching(row) if self._seats else None
            before, now = (seated_pose(x, person, watching, model, state) for x in stances)
            break_off_acts(row, model, state)
            self._fallen[row] = FallenRoot(row, self._built, self._roots)
        if stagger := self._staggers.pop(row, None):
            self._falls.append(stagger.fall())
        usual = person.settings.down_time if person.settings.gets_up else np.inf
        usual *= 1 + DAZE * (2 * draw_one(person.stream, Purpose.FALL, 2**31 + state.tick) - 1)
        doll = self._dolls[row] = RagdollBody(person, before, now, state.tick, down_time or usual)
        doll.step_onto(self._ground)
        gates, pelvis = self._scenery.gates, doll.places[0]
        near = np.flatnonzero(norm(gates.center - pelvis) < norm(gates.half_size) + doll.reach)
        doll.open_gates = [
            gate for gate in near.tolist() if norm(from_footprint(gates, gate, pelvis)) < IN_A_GATE
        ]
        self._upright[row] = False
        self._events.append(Event("fall", [person.id], round(state.time, 4)))
        return doll

    def _ground(self, points: np.ndarray, rise: np.ndarray) -> np.ndarray:
        """Return the height of the ground at these points."""
        self._floors = self._floors or MeshGround(self._built.scenario.ground)
        origin = self._built.model.origin
        return self._floors(points + origin, rise) - origin[2]

    def _navmesh(self, row: int) -> Navmesh:
        return self._built.navmeshes[self._built.roster.population[row]]

    def _person(self, row: int) -> Person:
        """Return an agent's physique, size and ragdoll settings."""
        roster = self._built.roster
        population = self._built.scenario.populations[roster.population[row]]
        physique = population.characters[roster.character[row]].physique or human_physique()
        number, size = int(roster.id[row]), float(self._sizes[row])
        name = f"Agent {number} of '{population.name}'"
        assert population.ragdoll is not None
        return Person(
            row, number, name, int(roster.stream[row]), population.ragdoll, physique, size
        )


def _topple(doll: RagdollBody, push: np.ndarray) -> None:
    """Tip a standing body over, with a (2,) velocity at its head and none at its feet."""
    heights = (doll.places[:, 2] - doll.places[:, 2].min()) / (1.4 * doll.reach)
    doll.kick += np.outer(heights, np.append(push, 0))
