"""Sends some agents to goals of their own, round the recorded paths of all the others."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..actions.kinds import action_of
from ..recording.acts import STATE, Act
from ..recording.excerpts import BY_FRAME, columns_of, excerpt, spliced
from ..recording.falls import RISE_SECONDS
from ..recording.recording import Recording
from ..recording.report import Report
from ..runtime.ticks import TICK
from ..scenario.audience import LEFT_SEAT
from ..scenario.frozen import Frozen
from ..scenario.minds import Mind, Rule
from ..scenario.placement import Emitter
from ..scenario.population import Population
from ..scenario.scenario import Scenario
from .edits import Reroute
from .guests import simulated_as_guests


def rerouted(
    own: Recording,
    edit: Reroute,
    simulated: Recording,
    scenario: Scenario,
    simulate: Callable[[Scenario], Recording],
) -> Recording:
    """Simulate agents again, toward an edit's goals.

    `own` has the edit's agents. Each keeps its path until it is free to set out.

    One that only freezing keeps in the shot has no place in its population, and is left out.
    """
    # Those who are still on their seats have no path to keep, and get up as at a rule.
    seated = own.agent_id[are_seated(own, scenario, edit.start)]
    others = excerpt(own, np.setdiff1d(own.agent_id, seated))
    everyone = spliced(simulated, others, seated)
    until = np.full(len(everyone.agent_id), np.inf)
    until[columns_of(everyone.agent_id, others.agent_id)] = free_from(others, edit.start)
    populations = [
        _sent(each, edit) if index in own.population else replace(each, rules=(), combat=None)
        for index, each in enumerate(scenario.populations)
    ]
    frozen = Frozen(motion=everyone, until=until)
    new = simulate(replace(scenario, populations=populations, frozen=frozen))
    joined = _joined(excerpt(others, new.agent_id), excerpt(new, others.agent_id), edit)
    return spliced(joined, excerpt(new, seated)) if len(seated) else joined


def copies_rerouted(
    own: Recording,
    edit: Reroute,
    simulated: Recording,
    scenario: Scenario,
    simulate: Callable[[Scenario], Recording],
) -> Recording:
    """Do what `rerouted` does for copies, which have no place in their populations."""
    populations = [replace(scenario.populations[x], goals=edit.goals) for x in own.population]
    starts = free_from(own, edit.start)
    new = simulated_as_guests(own, populations, starts, simulated, scenario, simulate)
    return _joined(own, new, edit)


def are_seated(own: Recording, scenario: Scenario, time: float) -> np.ndarray:
    """Flag the spectators who have not left their seats by this time."""
    left = [x.agents[0] for x in own.report.events if x.kind == LEFT_SEAT and x.time <= time]
    is_audience = np.array([each.seats is not None for each in scenario.populations])
    return is_audience[own.population] & ~np.isin(own.agent_id, left)


def _joined(own: Recording, new: Recording, edit: Reroute) -> Recording:
    """Return a recording that follows `own` until a reroute starts, and `new` after that."""
    starts, frames = free_from(own, edit.start), np.arange(len(own.active))
    last = np.clip(starts * own.fps, 0, frames[-1]).astype(int)
    is_new, agents = frames[:, None] > last, np.arange(len(last))
    phase = new.gait_phase + (own.gait_phase[last, agents] - new.gait_phase[last, agents])
    arrays = {}
    for name in BY_FRAME:
        values = phase if name == "gait_phase" else getattr(new, name)
        arrays[name] = np.where(is_new.T, values.T, getattr(own, name).T).T.copy()
    start = dict(zip(own.agent_id.tolist(), starts.tolist(), strict=True))
    # The new run has the cues of the whole shot again. One that is under way goes on.
    olds, news = (set(map(_act_key, each.acts)) for each in (own, new))
    acts = [replace(x, end=min(x.end, start[x.agent])) for x in own.acts if _act_key(x) not in news]
    acts = [x for x in acts if x.end > max(x.start, 0)]
    acts += [x for x in new.acts if x.start > start[x.agent] - TICK or _act_key(x) in olds]
    # States stay as they were simulated, since the others have reacted to them.
    acts = [x for x in acts if x.kind != STATE] + [x for x in own.acts if x.kind == STATE]
    events = [x for x in own.report.events if x.time < start[x.agents[0]] or x.kind == STATE]
    events += [x for x in new.report.events if x.time >= start[x.agents[0]]]
    return replace(
        own,
        acts=acts,
        falls=[fall for fall in own.falls if fall.start < start[fall.agent]],
        throws=[throw for throw in own.throws if throw.start < start[throw.agent]],
        report=Report(len(last), new.report.warnings, events),
        **arrays,  # type: ignore[arg-type]
    )


def _act_key(act: Act) -> tuple[object, ...]:
    """Return what identifies an act: its agent, kind, clip, start and end."""
    return act.agent, act.kind, act.clip, act.start, act.end


def free_from(own: Recording, start: float) -> np.ndarray:
    """Return (agents,) the seconds from which each can set out.

    One who is sitting, jumping or lying on the ground finishes that first.
    """
    busy = [(x.start, x.end, x.agent) for x in own.acts if not action_of(x).can_break_off]
    for fall in own.falls:
        stays_down = fall.kind == "fall" and fall.rises_from < 0
        end = fall.start + len(fall.places) * TICK + RISE_SECONDS * (fall.kind == "fall")
        busy.append((fall.start, 1e9 if stays_down else end, fall.agent))
    busy += [(each.start, min(each.stands, 1e9), each.agent) for each in own.throws]
    starts = dict.fromkeys(own.agent_id.tolist(), start)
    for first, end, agent in sorted(busy):
        if first <= starts[agent] < end:
            starts[agent] = end
    return np.array(list(starts.values()), float)


def _sent(population: Population, edit: Reroute) -> Population:
    """Return a population with nothing on its mind but the edit's goals.

    All but the edit's agents are frozen anyway.
    """
    flock = population.flock and replace(
        population.flock, alignment=0.0, cohesion=0.0, fear=0.0, hunger=0.0
    )
    leave = Rule(name=edit.name, when="time", time=edit.start, behavior="resume")
    return replace(
        population,
        goals=edit.goals,
        goal_order="in_order",
        # Walkers need no room to start in, as their places are recorded.
        emitter=population.emitter if flock or population.seats else Emitter(),
        speed_spread=0.0 if population.formation else population.speed_spread,
        mind=population.mind if flock else Mind(fear=0.0, curiosity=0.0),
        rules=[leave] if population.seats else (),
        keys=[keys for keys in population.keys if keys.setting == "speed"],
        companions=0.0,
        formation=None,
        flock=flock,
        planning=None,
        ragdoll=None,
        combat=None,
    )
