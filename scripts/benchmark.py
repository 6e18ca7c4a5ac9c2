"""Measure speed side by side, in one run. Exits with 1 if a figure misses its target.

python run.py benchmark [step] [table] [minds] [keys] [city] [bake] [rebake] [preview] [instances]
                        [cast] [library] [planning] [ragdolls] [traffic] [battle]
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

Line = tuple[str, bool]  # what was measured, and whether it meets its target


def step() -> Iterator[Line]:
    from benchmarks import commands, stepping

    ticks, shots = {}, {}
    for agents in (10_000, 100_000):
        seconds = stepping.measure(agents)
        ticks[agents] = ours = seconds.pop("one thread")
        both = seconds.pop("two threads")
        rvo2 = seconds["RVO2"]
        others = ", ".join(f"{n} {s * 1e3:.0f} ms ({s / ours:.1f}x)" for n, s in seconds.items())
        yield (
            f"Tick of {agents:,} agents, one thread: {ours * 1e3:.1f} ms; "
            f"{others} (target 3x RVO2)",
            rvo2 / ours >= 3,
        )
        yield (
            f"On two threads: {both * 1e3:.1f} ms, {ours / both:.2f} times as fast (target 1.6)",
            ours / both >= 1.6,
        )
        commands.measure(agents, 0)  # so that both find the walkable surface in the cache
        start, shots[agents] = commands.measure(agents, 0), commands.measure(agents, 10)
        each = (shots[agents]["seconds"] - start["seconds"]) / 10
        yield (
            f"crowd simulate: {start['seconds']:.1f} s to start and {each:.2f} s for each second, "
            f"{24 * rvo2 / each:.1f} times as fast as RVO2 (target 3), "
            f"{shots[agents]['bytes'] / 1e9:.2f} GB",
            24 * rvo2 / each >= 3,
        )
    ratios = ticks[100_000] / ticks[10_000], shots[100_000]["seconds"] / shots[10_000]["seconds"]
    yield (
        f"Ten times the agents: {ratios[0]:.1f} times the tick, {ratios[1]:.1f} times the command "
        "(target 12)",
        max(ratios) <= 12,
    )
    short, long = shots[10_000], commands.measure(10_000, 100)
    yield (
        f"Ten times the frames: {long['seconds'] / short['seconds']:.1f} times the time (target "
        f"12), {long['bytes'] / short['bytes']:.2f} times the memory",
        long["seconds"] / short["seconds"] <= 12 and long["bytes"] <= 1.2 * short["bytes"],
    )


def table() -> Iterator[Line]:
    from benchmarks import thinking

    last = 0.0
    for agents, target in ((2_500, 1), (10_000, 10), (20_000, 10)):
        figures = thinking.measure_table(agents)
        lead = figures["all pairs"] / figures["table"]
        yield (
            f"One look of {agents:,} agents: table {figures['table'] * 1e3:.1f} ms, all pairs "
            f"{figures['all pairs'] * 1e3:.0f} ms: {lead:.0f} times as fast (target {target}, and "
            f"growing), {'equal' if figures['equal'] else 'DIFFERENT'} results",
            lead >= max(target, last) and bool(figures["equal"]),
        )
        last = lead


def minds() -> Iterator[Line]:
    from benchmarks import thinking

    for rush, target in ((False, 0.5), (True, 0.0)):
        figures = thinking.measure_minds(10_000, rush)
        walkers, thinkers = figures.pop("walkers"), figures.pop("thinkers")
        done = ", ".join(f"{count:,} {kind}" for kind, count in sorted(figures.items()))
        yield (
            f"10,000 minds{' in a rush' * rush}: {thinkers:.1f} s, plain "
            f"walkers {walkers:.1f} s: {walkers / thinkers:.2f} of the speed"
            f"{f' (target {target})' if target else ''}. Events: {done}",
            walkers / thinkers >= target,
        )


def keys() -> Iterator[Line]:
    from benchmarks import key_writing

    seconds = key_writing.measure()
    ours, theirs = seconds["baker"], seconds["keyframe_insert"]
    yield (
        f"Key writing: {ours * 1e3:.0f} ms, keyframe_insert {theirs * 1e3:.0f} ms: "
        f"{theirs / ours:.0f} times as fast (target 15)",
        theirs / ours >= 15,
    )


def city() -> Iterator[Line]:
    from benchmarks import city

    figures = city.measure()
    yield (
        f"1 km², 500 buildings: prepared in {figures['prepare']:.1f} s (target 20)",
        figures["prepare"] <= 20,
    )
    yield (
        f"With 1,000 agents and 1,000 goals, for {city.DURATION:g} s: "
        f"{figures['all']:.1f} s in all (target 20), {figures['bytes'] / 1e9:.2f} GB (target 2), "
        f"{figures['walking']:.0%} under way",
        figures["all"] <= 20 and figures["bytes"] <= 2e9 and figures["walking"] > 0.98,
    )


def bake() -> Iterator[Line]:
    from benchmarks import baking

    few, many = baking.measure(100), baking.measure(1000)
    ratio = many["seconds"] / few["seconds"]
    yield (
        f"Bake of {baking.FRAMES} frames: 100 rigs {few['seconds']:.1f} s, 1,000 rigs "
        f"{many['seconds']:.1f} s: {ratio:.1f} times as long (target 12), "
        f"{many['bytes'] / 1e9:.2f} GB (target 3)",
        ratio <= 12 and many["bytes"] <= 3e9,
    )


def rebake() -> Iterator[Line]:
    from benchmarks import rebaking

    seconds = rebaking.measure()
    for change, most in (("goal", 7), ("color", 7), ("nothing", 1)):
        ratio = seconds[change] / seconds["keys"]
        yield (
            f"Bake of {rebaking.AGENTS} rigs after a change of {change}: {seconds[change]:.2f} s, "
            f"{ratio:.1f} times as long as writing keys (target {most})",
            ratio <= most,
        )


def cast() -> Iterator[Line]:
    from benchmarks import casting

    for mode, (few, many) in casting.measure().items():
        yield (
            f"{casting.AGENTS} agents as {mode.lower()}: two characters {few:.1f} s, twenty "
            f"{many:.1f} s: {many / few:.1f} times as long (target 10)",
            many / few <= 10,
        )


def instances() -> Iterator[Line]:
    from benchmarks import instancing

    few, many = instancing.measure(10_000), instancing.measure(100_000, plays=True)
    yield (
        f"100,000 instances over {instancing.FRAMES} frames, to a saved file: "
        f"{many['bytes'] / 1e9:.2f} GB (target 3), {many['seconds']:.0f} s, "
        f"a file of {many['file bytes'] / 1e6:.0f} MB",
        many["bytes"] <= 3e9,
    )
    longer = instancing.measure(10_000, 10 * instancing.FRAMES)
    for what, more in (("agents", many), ("frames", longer)):
        ratio = more["seconds"] / few["seconds"]
        yield (
            f"Ten times the {what} of 10,000 instances: {more['seconds']:.0f} s against "
            f"{few['seconds']:.0f} s: {ratio:.1f} times as long (target 12)",
            ratio <= 12,
        )
    for level in instancing.LEVELS:
        rigs = many[f"{level} rigs"]
        yield (
            f"One frame of 100,000 at level {level.lower()}: {many[level] * 1e3:.0f} ms, "
            f"{many[f'{level} triangles'] / 1e6:.0f} million triangles; "
            f"{instancing.RIGS} rigs {rigs * 1e3:.0f} ms (target: less)",
            many[level] < rigs,
        )


def library() -> Iterator[Line]:
    from benchmarks import matching

    (minutes, few), (_, many) = matching.measure()
    yield (
        f"Motion matching of {matching.SECONDS} s, for each agent: {few * 1e3:.1f} ms with "
        f"{minutes:.1f} minutes of motion, and {many * 1e3:.1f} ms with ten times that: "
        f"{many / few:.1f} times as long (target 3)",
        many / few <= 3,
    )


def preview() -> Iterator[Line]:
    from benchmarks import previewing

    figures = previewing.measure()
    yield (
        f"Preview of {previewing.AGENTS:,} agents: {figures['first']:.1f} s at first, and "
        f"{figures['seconds']:.1f} s after moving a goal (target 2)",
        figures["seconds"] <= 2,
    )


def ragdolls() -> Iterator[Line]:
    from benchmarks import ragdolls

    (ours, high), (theirs, their_high) = ragdolls.measure().values()
    yield (
        f"{ragdolls.BODIES} ragdolls in a pile {high:.1f} m high, {ragdolls.FRAMES} frames: "
        f"{ours:.1f} s; Blender's rigid bodies {theirs:.1f} s ({their_high:.1f} m): "
        f"{theirs / ours:.1f} times as fast (target 2)",
        theirs / ours >= 2,
    )


def planning() -> Iterator[Line]:
    from benchmarks import planning

    three, many = (
        planning.measure(planning.falling_log(), 9),
        planning.measure(planning.hundred(), 3),
    )
    yield (
        f"Three joggers and a falling log: {three['set'] * 1e3:.0f} ms for the set, and "
        f"{three['plans'] / 3 * 1e3:.0f} ms a plan (target 50), the slowest "
        f"{three['slowest'] * 1e3:.0f} ms; {three['jumps']} jump (target 2)",
        three["plans"] / 3 <= 0.05 and three["jumps"] == 2,
    )
    yield (
        f"100 characters: {many['set']:.2f} s for the set, {many['plans']:.1f} s for the plans; "
        f"{many['arrivals']} arrive, {many['jumps']} jumps, centers no nearer than "
        f"{many['nearest']:.2f} m (target 0.40)",
        many["arrivals"] == 100 and many["nearest"] >= 0.399,
    )


def traffic() -> Iterator[Line]:
    from benchmarks import driving

    figures = driving.measure()
    ratio = figures["cars"] / figures["walkers"]
    yield (
        f"A bake of {figures['shown']:.0f} cars: {figures['cars']:.1f} s, {ratio:.2f} times that "
        f"of {driving.WALKERS:,} walkers as instances (target 1)",
        ratio <= 1,
    )


def battle() -> Iterator[Line]:
    from benchmarks import fighting

    for step in ("simulate", "bake"):
        fighters, walkers = fighting.measure(step)
        seconds, peak = fighters.pop("seconds"), fighters.pop("bytes")
        done = "".join(f", {count:,} {kind}s" for kind, count in fighters.items())
        yield (
            f"{step.title()} {fighting.AGENTS:,} in battle: {seconds:.1f} s, plain walkers "
            f"{walkers['seconds']:.1f} s: {walkers['seconds'] / seconds:.2f} of the speed (target "
            f"0.33), {peak / 1e9:.2f} GB (target 3){done}",
            3 * walkers["seconds"] >= seconds and peak <= 3e9,
        )


BENCHMARKS: dict[str, Callable[[], Iterator[Line]]] = {
    "step": step,
    "table": table,
    "minds": minds,
    "keys": keys,
    "city": city,
    "bake": bake,
    "rebake": rebake,
    "cast": cast,
    "preview": preview,
    "instances": instances,
    "library": library,
    "planning": planning,
    "ragdolls": ragdolls,
    "traffic": traffic,
    "battle": battle,
}


def main() -> int:
    parser = argparse.ArgumentParser(description="Measure speed side by side, in one run.")
    parser.add_argument("names", nargs="*", metavar="|".join(BENCHMARKS), help="default: all")
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := [name for name in names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark '{unknown[0]}'. Pick from {', '.join(BENCHMARKS)}")
    missed = False
    for name in names:
        for text, met in BENCHMARKS[name]():
            print("ok    " if met else "MISSED", text, flush=True)
            missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
