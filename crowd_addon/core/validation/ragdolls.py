"""Refuses ragdolls that cannot be simulated."""

import numpy as np

from ..errors import CrowdError
from ..scenario.population import Population


def check_ragdoll(population: Population) -> None:
    name, ragdoll = population.name, population.ragdoll
    if ragdoll is None:
        falls = any(x.then == "behavior" and x.behavior == "fall" for x in population.rules)
        rides = population.characters and all(each.mount for each in population.characters)
        # A flock has no Ragdoll, and its rules are refused.
        if falls and not (rides or population.flock):
            raise CrowdError(
                f"Population '{name}' has a rule to fall, and no ragdoll. Turn on its Ragdoll, "
                "or add a [populations.ragdoll] table"
            )
        return
    for character in population.characters:
        if (own := character.physique) is not None:
            arrays = (own.anchors, own.limits, own.capsules, own.masses, own.gaits, own.rises)
            if not (all(np.isfinite(each).all() for each in arrays) and own.masses.min() > 0):
                raise CrowdError(
                    f"No ragdoll fits '{character.name}': its skin has no bulk, or its clips have "
                    f"keys that are not numbers. Mend it, or turn off the Ragdoll of '{name}'"
                )
