"""The body: avoid what is near, then move within its limits, without passing through anything."""

from ...data.model import Model
from ...data.state import State, thinkers
from .avoidance import avoid
from .contacts import CONTACT_ROUNDS, separate
from .locomotion import land, propel, start_off


def steer(model: Model, state: State) -> None:
    for cohort, turn in zip(model.cohorts, thinkers(model, state), strict=True):
        avoid(
            turn,
            model.agents,
            cohort.surface.walls,
            model.movers.at(state.tick),
            state.percepts,
            state.intention,
            state.command,
            state.movement,
        )
    for turn in thinkers(model, state):
        start_off(turn, model.agents, state.intention.present, state.movement)


def move(model: Model, state: State) -> None:
    agents, movement, present = model.agents, state.movement, state.intention.present
    movers = model.movers.at(state.tick + 1)
    propel(agents, present, movement)
    for contact_round in range(CONTACT_ROUNDS):
        for cohort in model.cohorts:
            separate(
                cohort.members,
                agents,
                cohort.surface.walls,
                movers,
                state.percepts,
                present,
                state.command.remaining,
                movement.position,
                movement.trial[contact_round % 2],
                movement.trial[1 - contact_round % 2],
            )
    for cohort in model.cohorts:
        land(cohort.members, cohort.surface.floors, present, movement, CONTACT_ROUNDS % 2)
