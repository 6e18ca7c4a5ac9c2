"""Meng's (2022) planning times, with and without random splicing, beside the default router.

python scripts/compare_routes.py [--agents N] [--threads N]
"""

import argparse
import sys
import time
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.routing import forest, quality_of, trees

from crowd_addon import api


def planning_time(scenario: api.Scenario, threads: int) -> float:
    """With everyone there at once, the first tick plans every route. The set is in the cache."""
    at_once = [replace(each, emitter=None) for each in scenario.populations]
    began = time.perf_counter()
    api.simulate(replace(scenario, duration=0.0, populations=at_once), threads=threads)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description="Print a table of routes through a forest.")
    parser.add_argument("--agents", type=int, default=50, choices=range(2, 101), metavar="2..100")
    parser.add_argument("--threads", type=int, default=1)
    options, wood = parser.parse_args(), trees()
    cases: dict[str, api.Routing | None] = {"Default router": None}
    for method in ("mpgso", "pgso", "gso", "pso"):
        routing = api.Routing(method=method)
        cases[f"{method.upper()}, spliced at random"] = routing
        # In order, each agent needs a solution of its own for every segment.
        cases[f"{method.upper()}, in order"] = replace(
            routing, random_splicing=False, lanes=options.agents
        )
    print("| | Planning | Length | Apart | Distinct | Clearance |\n" + "|---" * 6 + "|")
    for name, case in cases.items():
        scenario = forest(case, options.agents, wood)
        quality = quality_of(api.simulate(scenario, threads=options.threads), wood)
        print(
            f"| {name} | {planning_time(scenario, options.threads):.2f} s | {quality.length:.1f} m "
            f"| {quality.variety:.1f} m | {quality.distinct} | {quality.clearance:.2f} m |",
            flush=True,
        )


if __name__ == "__main__":
    main()
