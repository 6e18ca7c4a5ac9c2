"""Lets an agent wait for a lift, ride in it, and walk out at the other floor."""

import math
from collections.abc import Callable

from ....recording.acts import SEAT_DEPTH
from ....runtime.mind_state import CARRY_ON
from ....scenario.behaviors import Place, Steps
from ....scenario.conveyors import LIFT_WAITS, lift_period
from ..avatar import Avatar
from ..fixtures import Station
from ..navmesh_queries import toward
from ..steps import Step

WALKING = 0.9  # m/s
BOARDING = 4.0, 6.5  # s after the cabin has come, between which people set out into it
BACK_WALL = 0.4  # m


def ride(agent: Avatar, station: Station, place: int, give_back: Callable[[], None]) -> Steps:
    """Ride from a station's floor to the other. `give_back` frees the agent's place there."""
    lift, far = station.fixture.spec, station.opposite
    period, facing = lift_period(lift), station.outward + math.pi
    arrival = period / 2 * (station is not station.fixture.stations[0])
    since = (agent.time - arrival) % period
    opens = BOARDING[0] * bool(far.boarded) + agent.between(0.2, 0.8)  # after those who come out
    if not opens <= since <= BOARDING[1]:
        yield agent.wait((opens - since) % period)._replace(name="wait for the lift")
    leaves = agent.time - (agent.time - arrival) % period + LIFT_WAITS
    with agent.agenda.unbroken():
        station.boarded += 1
        inside = _place_inside(station, place)
        yield agent.glide_to(inside, facing, WALKING, within=0.15)._replace(seconds=3.0)
        turning = agent.glide_to(inside, station.outward, WALKING)
        yield turning._replace(seconds=max(leaves - agent.time, 0.1))
        yield Step(
            "ride the lift",
            CARRY_ON,
            seconds=leaves + period / 2 - LIFT_WAITS - agent.time + agent.between(0.3, 0.9),
        )
        agent.report("pass", subject=lift.name)
        give_back()
        out = toward(far.places[place], far.outward, 0.8)
        yield agent.glide_to(out, far.outward, 1.15, within=0.7)._replace(seconds=4.0)
        station.boarded -= 1
        agent.pool.state.routes.region[agent.index] = far.region(agent.terrain)


def _place_inside(station: Station, place: int) -> Place:
    """Return where the user of a place stands in the cabin: straight in from there."""
    x, y, _ = station.seats[place]
    depth = max(station.fixture.spec.size[1] - BACK_WALL - SEAT_DEPTH, 0.0)
    return toward(
        (x, y, station.middle[2]), station.outward + math.pi, depth * (1 - 0.5 * (place % 2))
    )
