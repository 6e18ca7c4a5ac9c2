"""Times the steps of instances by the ground that their feet cover.

A simulation takes each gait's stride as given. Nothing bends an instance's legs to fit that, so
where the poses cover more or less, the steps must be slower or quicker.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from ...runtime.gait_rule import stride_of
from ...scenario.population import Character
from ..layers import sampled
from ..style import TIRED_WALK
from .catalog import Catalog

MOVES = np.linspace(0.2, 1, 5)  # the weights against the idle at which a gait is measured
SAMPLES = 64  # of a cycle
SLACK = 0.015  # of a stride: planting takes up this much, and the steps stay those of a rig
SLOWEST, QUICKEST = 0.7, 1.5


class StrideFit:
    """Gives the factor on each agent's tempo at which its feet cover the ground that it does."""

    def __init__(
        self,
        catalog: Catalog,
        gaits: Sequence[tuple[Mapping[str, str], Character]],
        own: np.ndarray,
        tiredness: np.ndarray,
    ) -> None:
        """Take for each gait the clips that replace roles, and the strides that they are given.

        `own` is each agent's index into `gaits`.
        """
        walk, tired, run = (
            np.array([_tempos(catalog, role, *gait) for gait in gaits])[own]
            for role in ("walk", TIRED_WALK, "run")
        )
        if TIRED_WALK in catalog.roles:
            walk += (tired - walk) * tiredness[:, None]
        self._tables = walk.ravel(), run.ravel()
        self._first = np.arange(len(own)) * len(MOVES)

    def tempos(self, move: np.ndarray) -> list[np.ndarray]:
        """Return the factors of the walk and of the run, for (frames, agents) gait weights."""
        place = np.maximum(move - MOVES[0], 0) / (MOVES[1] - MOVES[0])
        below = np.minimum(place.astype(int), len(MOVES) - 2)
        at, share = self._first + below, place - below
        return [each[at] * (1 - share) + each[at + 1] * share for each in self._tables]


def _tempos(catalog: Catalog, role: str, roles: Mapping[str, str], motion: Character) -> np.ndarray:
    """Return the factor on one clip's tempo at each of MOVES."""
    tempos = np.ones(len(MOVES))
    if role not in catalog.roles:
        return tempos
    clip, idle = (catalog.clips[roles.get(each, each)] for each in (role, "idle"))
    samples, standing = SAMPLES * clip.cycles, idle.poses[0]
    stepping = sampled(clip.poses, np.arange(samples) / samples)
    poses = standing + MOVES[:, None, None, None] * (stepping - standing)
    if not (footing := catalog.footing(poses.reshape(-1, *standing.shape))):
        return tempos
    # Over about a frame, as planting will see it: a brief push of a toe may fall between two.
    apart = int(np.clip(round(samples / max(clip.seconds * catalog.fps, 1)), 1, SAMPLES // 8))
    numbers = np.arange(len(MOVES) * samples).reshape(len(MOVES), samples)
    before, after, support = footing.between(numbers, np.roll(numbers, -apart, axis=1)).real
    # A runner flies as fast as the ground passed under its foot.
    ways = ((before - after) * support).sum(axis=1) / support.sum(axis=1).clip(1e-6)
    covered = ways * SAMPLES / apart
    given = stride_of(motion.walk_stride, motion.run_stride, MOVES, role == "run")
    # Feet that go nowhere belong to one who glides or hovers, and tell nothing.
    np.divide(given, covered, out=tempos, where=covered > given / (2 * QUICKEST))
    return np.where(np.abs(tempos - 1) < SLACK, 1, tempos.clip(SLOWEST, QUICKEST))
