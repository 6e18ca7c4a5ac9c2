"""Rigid bodies, stepped by MuJoCo inside the tick. Only a shot that has some loads it."""

from ..build import Built
from ..data.dynamics import Dynamics
from .ragdolls import Ragdolls
from .vehicles import AmongPeople


def attach(built: Built) -> Built:
    """With the parts that the shot needs, in the order in which they step."""
    parts: list[Dynamics] = []
    if built.scenario.vehicles:
        parts.append(AmongPeople(built))
    if any(population.ragdoll for population in built.scenario.populations):
        parts.append(Ragdolls(built))
    return built._replace(physics=(*parts, *built.physics))
