"""Meng's (2022) table of five optimizers on three functions, each with its optimum anywhere.

python scripts/compare_optimizers.py [--dimensions 30|300] [--runs N] [--methods M ...]
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from crowd_addon import api

Function = Callable[[np.ndarray], np.ndarray]

METHODS = ("mpgso", "pgso", "gso", "pso", "ga")
PAPER = {30: (3000, 50), 300: (60_000, 10)}  # iterations and runs


def sphere(x: np.ndarray) -> np.ndarray:
    return (x * x).sum(axis=1)


def rosenbrock(x: np.ndarray) -> np.ndarray:
    """Moved so that its optimum is at 0, like the others'."""
    return (100 * (x[:, 1:] + 1 - (x[:, :-1] + 1) ** 2) ** 2 + x[:, :-1] ** 2).sum(axis=1)


def rastrigin(x: np.ndarray) -> np.ndarray:
    return (x * x + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)


# Each with half of its range, and the median that MPGSO must reach in 30 dimensions.
FUNCTIONS: dict[Function, tuple[float, float]] = {
    sphere: (100.0, 1e-20),
    rosenbrock: (30.0, 30.0),
    rastrigin: (5.12, 1.0),
}


def median(function: Function, method: str, dimensions: int, runs: int) -> float:
    half, costs = FUNCTIONS[function][0], []
    for seed in range(runs):
        optimum = np.random.default_rng([seed, 1]).uniform(-0.8, 0.8, dimensions) * half

        def cost(x: np.ndarray, optimum: np.ndarray = optimum) -> np.ndarray:
            return function(x - optimum)

        corner = np.full(dimensions, half)
        costs.append(
            api.minimize(cost, -corner, corner, method, 50, PAPER[dimensions][0], seed).cost
        )
    return float(np.median(costs))


def main() -> int:
    parser = argparse.ArgumentParser(description="Print the median cost that each method reaches.")
    parser.add_argument("--dimensions", type=int, choices=PAPER, default=30)
    parser.add_argument("--runs", type=int, help="default: as many as the paper")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    options = parser.parse_args()
    runs, missed = options.runs or PAPER[options.dimensions][1], False
    print("| |", " | ".join(function.__name__.title() for function in FUNCTIONS), "|")
    print("|---" * (len(FUNCTIONS) + 1) + "|")
    for method in options.methods:
        medians = [median(function, method, options.dimensions, runs) for function in FUNCTIONS]
        print(f"| {method.upper()} |", " | ".join(f"{m:.2g}" for m in medians), "|", flush=True)
        if (method, options.dimensions) == ("mpgso", 30):
            missed = any(m > most for m, (_, most) in zip(medians, FUNCTIONS.values(), strict=True))
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
