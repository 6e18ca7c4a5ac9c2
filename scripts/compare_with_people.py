"""Print the table of docs/validation.md, and draw its plot. Needs the `plot` extra."""

import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks import experiments  # noqa: E402

SEEDS = range(8)
PLOT = ROOT / "docs/images/people.png"


def main() -> None:
    speeds = np.array(
        [[experiments.corridor_speed(d, seed) for d in experiments.DENSITIES] for seed in SEEDS]
    )
    times = [experiments.passing_times(seed) for seed in SEEDS]
    flows = np.array([experiments.steady_flow(run) for run in times])
    print(f"| | People | Agents | Over {len(SEEDS)} seeds |\n|---|---|---|---|")
    for density, real, ours in zip(
        experiments.DENSITIES, experiments.PEOPLES_SPEEDS, speeds.T, strict=True
    ):
        _print_row(f"Speed at {density:g} people/m², m/s", real, ours)
    _print_row("Flow through the gap, people/s", experiments.PEOPLES_FLOW, flows)
    print(f"\nMean error in speed: {np.abs(speeds - experiments.PEOPLES_SPEEDS).mean():.2f} m/s")
    _draw(speeds, times)


def _print_row(label: str, real: float, ours: np.ndarray) -> None:
    print(f"| {label} | {real:.2f} | {ours.mean():.2f} | {ours.min():.2f} to {ours.max():.2f} |")


def _draw(speeds: np.ndarray, times: list[np.ndarray]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    corridor, gap = figure.subplots(1, 2)
    densities = experiments.DENSITIES
    corridor.fill_between(densities, speeds.min(axis=0), speeds.max(axis=0), alpha=0.3, lw=0)
    corridor.plot(densities, speeds.mean(axis=0), label="Agents")
    corridor.plot(densities, experiments.PEOPLES_SPEEDS, "ko", label="People")
    corridor.set(
        title="A corridor 1.8 m wide", xlabel="People per m²", ylabel="Speed, m/s", ylim=(0, 1.5)
    )
    for index, run in enumerate(times):
        gap.plot(run - run[0], np.arange(len(run)), "C0", lw=0.8, label=None if index else "Agents")
    crowd = experiments.GAP_CROWD
    gap.plot([0, crowd / experiments.PEOPLES_FLOW], [0, crowd], "k--", label="People's mean flow")
    gap.set(title="A gap 0.5 m wide", xlabel="Seconds", ylabel="People through")
    for axes in (corridor, gap):
        axes.legend(frameon=False)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(PLOT, dpi=100, metadata={"Software": None})


if __name__ == "__main__":
    main()
