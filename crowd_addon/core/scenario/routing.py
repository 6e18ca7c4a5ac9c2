"""Defines the settings of varied routes: Meng's (2022) planning, with random splicing."""

from dataclasses import dataclass
from typing import Literal

from .setting import setting

WALL_SIGHT = 1.5  # metres past a body's edge within which walls are known


# fmt: off
@dataclass(frozen=True, kw_only=True)
class Routing:
    """Makes a population's routes fan out.

    The shortest route is cut into segments, and each is solved several times, lane to lane.
    """

    spread: float = setting(
        4.0, label="Route Spread", unit="m", limits=(0.1, 100), slider=(0.5, 12),
        help="How far routes fan out to either side of the shortest, where there is room",
    )
    lanes: int = setting(
        6, label="Lanes", limits=(1, 200), slider=(1, 20),
        help="Ways side by side, between which agents change. More take longer to plan",
    )
    clearance: float = setting(
        0.7, label="Clearance", unit="m", limits=(0, WALL_SIGHT),
        help="The room that agents like to leave between themselves and an obstacle",
    )
    smoothness: float = setting(
        1.0, label="Smoothness", limits=(0, 10), slider=(0, 4),
        help="How much a bend counts against a route. 0 does not mind sharp turns",
    )
    segment_length: float = setting(
        10.0, label="Segment", unit="m", limits=(4, 100), slider=(4, 25),
        help="How far agents go between chances to change lanes",
    )
    random_splicing: bool = setting(
        True, label="Random Splicing",
        help="Each agent picks one of the solutions of each segment. Off: it keeps its lane",
    )
    method: Literal["mpgso", "pgso", "gso", "pso", "ga"] = setting(
        "mpgso", label="Method", help="The optimizer that shapes each segment",
        choices={
            "mpgso": ("MPGSO", "Group search with trend prediction and Metropolis acceptance"),
            "pgso": ("PGSO", "Group search with trend prediction"),
            "gso": ("GSO", "Group search"),
            "pso": ("PSO", "A particle swarm"),
            "ga": ("GA", "A genetic algorithm"),
        },
    )
    iterations: int = setting(
        60, label="Iterations", limits=(1, 3000), slider=(10, 300),
        help="Rounds of the optimizer for each solution. More are smoother, and slower",
    )
