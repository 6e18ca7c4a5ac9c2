"""States, the triggers that concern other agents, and behaviors that act with them."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from core.minds import acts, at, events
from core.shots import block, exit_at, floor, people, rows, run, speeds, walker

from crowd_addon import api
from crowd_addon.core import simulation

FIELD = [floor(-30, -30, 30, 30)]
YARD = [floor(-9, -9, 9, 9)]
HUMAN, ZOMBIE = (
    api.AgentState(name="human"),
    api.AgentState(name="zombie", speed=0.7, run_speed=1.8),
)
HUNT = api.Rule(
    when="near", other_state="human", distance=25, in_state="zombie", behavior="pursue", repeat=True
)
BITE = api.Rule(
    when="near", other_state="zombie", distance=1.3, then="state", state="zombie", delay=1,
    delay_spread=2,
)  # fmt: skip
STROLL = api.Rule(behavior="wander")


def outbreak(*more, duration=50):
    town = people(rows(-6, -6, 4, 4, 3), name="Town", states=[HUMAN, ZOMBIE])
    first = people([(8, 8)], name="First", states=[ZOMBIE], rules=[HUNT])
    populations = [replace(town, rules=[STROLL, HUNT, BITE, *more]), first]
    return api.Scenario(duration=duration, ground=YARD, populations=populations)


def turned(recording):
    return {each.agents[0]: each.time for each in events(recording, "state", "zombie")}


def test_an_outbreak_spreads_from_one_to_the_next():
    recording = api.simulate(outbreak())
    times = turned(recording) | {1_000_000: -1}
    assert len(times) == 17
    for agent, time in turned(recording).items():
        gaps = [
            np.linalg.norm(at(recording, then)[column] - at(recording, then)[agent])
            for then in np.arange(max(time - 3.1, 0), time - 0.9, 1 / 24)
            for column, other in enumerate(recording.agent_id)
            if times[other] <= then
        ]
        assert min(gaps) < 1.31
    own = [(x.subject, x.start) for x in acts(recording, "state") if x.agent == 3]
    assert own == [("human", 0), ("zombie", pytest.approx(times[3], abs=1e-3))]
    assert speeds(recording)[-48:].mean() < 0.65  # with nobody left to pursue, they stroll slowly


def test_those_who_are_fled_from_take_no_fright():
    flee = api.Rule(
        when="near", other_state="zombie", distance=4, in_state="human", behavior="flee"
    )
    recording = api.simulate(outbreak(replace(flee, repeat=True), duration=30))
    times = turned(recording) | {1_000_000: -1}
    assert len(events(recording, "flee")) > 8 and len(times) > 2
    assert all(x.time <= times.get(x.agents[0], 99) for x in events(recording, "flee"))


def test_a_state_sets_the_pace_over_keys_and_its_behavior_ends_with_it():
    states = [api.AgentState(name="calm"), api.AgentState(name="fleeing", speed=3)]
    rules = [
        api.Rule(when="time", time=3, then="state", state="fleeing"),
        api.Rule(when="time", time=6, then="state", state="hiding"),
        api.Rule(when="state", subject="hiding", behavior="wait"),
        api.Rule(when="time", time=9, then="state", state="calm"),
        api.Rule(when="time", time=11, in_state="hiding", behavior="wait"),
    ]
    keys = [api.Keys(setting="speed", times=np.array([0, 12.0]), values=np.array([1.3, 1.0]))]
    states.append(api.AgentState(name="hiding"))
    one = walker((-25, 0), exit_at(29, 0), states=states, rules=rules, keys=keys)
    pace = speeds(run(FIELD, [one], 14))[[60, 135, 205, 320], 0]
    np.testing.assert_allclose(pace, [1.24, 3, 0, 1], atol=0.08)


def test_a_stroll_goes_on_after_a_state_whose_delayed_rule_is_dropped():
    rules = [
        STROLL,
        api.Rule(when="state", subject="zombie", behavior="wait"),
        api.Rule(when="state", subject="zombie", delay=5, behavior="wait"),
        api.Rule(when="time", time=3, then="state", state="human"),
    ]
    pace = speeds(run(FIELD, [walker((0, 0), states=[ZOMBIE, HUMAN], rules=rules)], 16))[:, 0]
    assert pace[:72].max() < 0.05 and pace[200:].max() > 0.8


def test_one_whom_a_state_slows_pursues_at_a_walk():
    slow = walker((-9, 0), states=[replace(ZOMBIE, run_speed=0)], rules=[HUNT])
    recording = run(FIELD, [slow, people([(0, 0)], states=[HUMAN])], 6)
    np.testing.assert_allclose(speeds(recording)[72:, 0], 0.7, atol=0.05)


def test_a_flock_follows_a_rule_every_so_often():
    flock = api.Flock(bounds=api.Volume(center=(0, 0, 0), size=(60, 60, 60)))
    rule = api.Rule(when="every", interval=4, then="speed", speed=6, duration=1.5)
    birds = api.Population(count=6, speed=1.5, flock=flock, rules=[rule])
    fast = speeds(api.simulate(api.Scenario(duration=13, populations=[birds]))) > 3
    assert (np.diff(1 * fast, axis=0) > 0).sum(axis=0).min() >= 2
    assert np.ptp(fast.argmax(axis=0)) > 24


def test_a_frozen_zombie_still_infects():
    scenario = outbreak(duration=20)
    recording = api.simulate(scenario)
    first = min(turned(recording), key=turned(recording).get)
    frozen = api.Frozen(motion=api.excerpt(recording, [first]))
    again = api.simulate(replace(scenario, populations=scenario.populations[:1], frozen=frozen))
    times = turned(again)
    assert len(times) > 1 and min(times.values()) == times[first] == turned(recording)[first]
    assert len([x for x in acts(again, "state") if x.agent == first]) == 2


def test_the_one_who_is_near_is_the_target_and_a_wall_parts_them():
    look = api.Rule(when="near", subject="Others", distance=3, behavior="look_at")
    others = people([(0, 1.5), (-2.5, 0), (9, 9)], name="Others")
    populations = [people([(0, 0), (0.9, -0.9)], rules=[look]), others]
    recording = run(FIELD, populations, 3, [block(-2, 0.6, 2, 0.9, 3)])
    assert [(x.agent, x.other) for x in acts(recording, "look")] == [(0, 1_000_001)]


def test_every_so_often_is_not_in_unison_and_picks_clips_by_weight():
    clips = [api.ClipChoice(clip="wave", weight=3), api.ClipChoice(clip="clap")]
    clips.append(api.ClipChoice(clip="cheer", weight=0))
    rule = api.Rule(when="every", interval=4, behavior="play", clips=clips, duration=1)
    played = acts(run(FIELD, [people(rows(-9, -9, 8, 8, 2), rules=[rule])], 17), "clip")
    counts = Counter(x.clip for x in played)
    assert counts.keys() == {"wave", "clap"} and 2.2 < counts["wave"] / counts["clap"] < 4.2
    assert np.histogram([x.start % 4 for x in played], 4)[0].min() > 25
    np.testing.assert_allclose(np.diff([x.start for x in played if x.agent == 5]), 4, atol=0.05)


def test_delays_are_spread():
    rule = api.Rule(then="state", state="zombie", delay=1, delay_spread=2)
    crowd = people(rows(-9, -9, 8, 8, 2), states=[HUMAN, ZOMBIE], rules=[rule])
    times = list(turned(run(FIELD, [crowd], 4)).values())
    assert len(times) == 64 and 1 <= min(times) < 1.2 and 2.8 < max(times) <= 3.05


def ticking(*populations, duration=6):
    scenario = api.Scenario(duration=duration, ground=YARD, populations=populations)
    shot = simulation.prepare(scenario, 1, lambda *_: None)
    return shot.built.pool, simulation.ticks_of(shot)


def test_a_controller_tells_of_hits_and_the_attacker_is_the_target():
    rules = [api.Rule(when="hit", behavior="go_to")]
    pool, ticks = ticking(people([(0, 0), (0, -4)], rules=rules), people([(5, 0)]))
    for tick, _ in enumerate(ticks):
        if tick == 10:
            pool.note_hits(np.array([0, 1, 2]), np.array([2, -1, 0]))
    here, still, there = pool.state.movement.position
    assert np.linalg.norm(here - there) < 1.5
    np.testing.assert_allclose(pool.to_world(still), (0, -4, 0), atol=0.01)


def test_a_moving_obstacle_hits():
    centers = np.array([[-6, 0, 0.7], [30, 0, 0.7]])
    car = api.Mover(
        times=np.array([0, 3.0]), centers=centers, sizes=np.full((2, 3), 1.4), headings=np.zeros(2)
    )
    rules = [api.Rule(when="hit", then="state", state="zombie")]
    crowd = people([(0, 0), (0, 8)], states=[HUMAN, ZOMBIE], rules=rules, ragdoll=api.Ragdoll())
    recording = run(FIELD, [crowd], 2, movers=[car])
    assert turned(recording) == {0: pytest.approx(events(recording, "fall")[0].time, abs=0.05)}


def test_a_behavior_perceives_only_those_in_sight_and_shakes_hands():
    log = []

    def greet(agent, task):
        yield agent.wait(2, facing=(9, 0))
        log.append(agent.perceive())
        log.append(agent.perceive(state="zombie"))
        log.append((yield from agent.do_together("handshake", log[0][0])))
        agent.change_state("zombie")
        log.append(agent.state)

    api.register_behavior("greet", greet)
    host = people([(0, 0)], states=[HUMAN, ZOMBIE], rules=[api.Rule(behavior="greet")])
    guests = people([(6, 3), (3, 0), (-2, 0), (4, -4)], name="Guests", states=[HUMAN])
    recording = run(YARD, [host, guests], 12, [block(1, -3, 4, -2, 3)])
    seen = [(x.id % 10, x.population, x.state, round(x.distance, 1)) for x in log[0]]
    assert seen == [(1, "Guests", "human", 3), (0, "Guests", "human", 6.7)]
    assert log[1:] == [[], True, "zombie"]
    one, other = acts(recording, "handshake")
    assert {one.agent, other.agent} == {0, 1_000_001} and one.start == other.start


def test_a_behavior_waits_for_the_controller_that_starts_a_kind():
    log = []

    class Duels:
        until = 1.0

        def start(self, first_rows, second_rows):
            log.append((*first_rows, *second_rows))
            self.until += 2 * (is_free := pool.state.time > 0.2)
            return np.array([is_free])

        def is_busy(self, rows):
            return np.full(len(rows), pool.state.time < self.until)

    def duel(agent, task):
        while not (yield from agent.do_together("duel", task.other)):
            pass
        log.append(agent.time)

    api.register_behavior("duel", duel)
    rules = [api.Rule(when="near", behavior="duel")]
    pool, ticks = ticking(people([(0, 0)], rules=rules), people([(1, 0)]))
    pool.paired_starters["duel"] = Duels()
    list(ticks)
    assert log == [(0, 1), (0, 1), pytest.approx(3, abs=0.05)]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (api.Rule(then="state", state="zombi"), "state 'zombi'.*Did you mean 'zombie'"),
        (api.Rule(in_state="calm"), "state 'calm'.*Use one of human, zombie"),
        (api.Rule(when="state"), "names no state"),
        (api.Rule(when="near", subject="First", other_state="human"), "'human'.*one of zombie"),
        (api.Rule(when="near", subject="Nobody"), "population 'Nobody'"),
        (api.Rule(behavior="play", clips=[api.ClipChoice(clip="a", weight=0)]), "weight of 0"),
    ],
)
def test_a_bad_rule_is_named_with_its_cure(rule, message):
    with pytest.raises(api.CrowdError, match=message):
        api.simulate(outbreak(rule))


def test_a_scenario_file_has_states_and_clips_in_both_forms(tmp_path):
    (path := tmp_path / "shot.toml").write_text("""
        version = 1
        duration = 4
        [[ground]]
        polygon = [[-9, -9], [9, -9], [9, 9], [-9, 9]]
        [[populations]]
        positions = [[0, 0], [1, 0], [6, 0]]
        states = [{ name = "calm" }, { name = "glad", speed = 2, team = "red" }]
        [[populations.rules]]
        distance = 1.5
        state = "glad"
        [[populations.rules]]
        interval = 2
        in_state = "glad"
        behavior = "play"
        clips = [{ clip = "wave", weight = 2 }, { clip = "clap" }]
    """)
    api.write_scenario(api.read_scenario(path), exact := tmp_path / "exact.toml")
    api.simulate(api.read_scenario(exact)).save(tmp_path / "shot.npz")
    recording = api.Recording.load(tmp_path / "shot.npz")
    assert [x.agents for x in events(recording, "state", "glad")] == [[0], [1]]
    assert {x.agent for x in acts(recording, "clip")} == {0, 1}
