"""Refuses mounts that cannot be simulated."""

from ..errors import CrowdError
from ..scenario.kinds import Kind, kind_of
from ..scenario.population import Population
from .ranges import check_settings, within


def check_mounts(population: Population) -> None:
    for mount in filter(None, (each.mount for each in population.characters)):
        owner = f"Mount '{mount.name}' of population '{population.name}'"
        if (kind := kind_of(population)) is not Kind.WALKER:
            raise CrowdError(
                f"{owner} cannot be ridden by {kind.value}. Remove it, or make them walkers"
            )
        check_settings(owner, mount)
        if mount.run_speed:
            within(owner, mount, run_stride=(0.001, 1000))
