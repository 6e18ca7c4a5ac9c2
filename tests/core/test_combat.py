"""Battles: who fights whom, how they end, and what is refused."""

import sys
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from core.shots import block, floor, people, rows, run

from crowd_addon import api

FIELD = [floor(-60, -30, 60, 30)]


def side(name, x, columns=2, files=8, goal=True, population=None, **combat):
    way = -np.sign(x)
    return people(
        rows(x, -0.6 * files, columns, files, 1.2),
        *[api.Goal(position=(50 * way, 0, 0))] * goal,
        **{"name": name, "speed": 2.0, "face": (500 * way, 0, 0)} | (population or {}),
        combat=api.Combat(**combat),
    )


def events(recording, kind):
    return [each for each in recording.report.events if each.kind == kind]


def by_side(recording, kind):
    return Counter(each.agents[0] // 1_000_000 for each in events(recording, kind))


def column(recording, agent):
    return recording.agent_id.tolist().index(agent)


def place(recording, agent, time):
    return recording.position[round(time * recording.fps), column(recording, agent)]


@cache
def battle():
    return run(FIELD, [side("Red", -8, 4), side("Blue", 5, 4)], 45)


def test_a_blow_has_two_halves_between_enemies_who_stand_within_reach():
    recording = battle()
    answers = {(x.agent, x.other, round(x.start, 0)) for x in recording.acts if x.kind == "defense"}
    blows = [x for x in recording.acts if x.kind == "blow"]
    assert len(blows) == len(answers) > 100
    assert {x.subject for x in blows} == {"block", "dodge", "hit"}
    assert sum(x.clip == "bash" for x in blows) < 0.3 * len(blows)
    for blow in blows:
        contact = blow.start + 0.55
        way = place(recording, blow.other, contact) - place(recording, blow.agent, contact)
        heading = recording.heading[round(contact * 24), column(recording, blow.agent)]
        assert blow.agent // 1_000_000 != blow.other // 1_000_000
        assert (1.2 if blow.clip == "attack" else 0.5) < np.linalg.norm(way) < 2.4
        assert np.cos(np.arctan2(way[1], way[0]) - heading) > 0.95


def test_nobody_is_in_two_blows_at_once():
    ends = {}
    for act in (x for x in battle().acts if x.kind in ("blow", "defense")):
        assert act.start >= ends.get(act.agent, 0) - 1e-3
        ends[act.agent] = act.end


def test_the_dead_lie_still_and_take_no_more_part():
    recording = battle()
    deaths = {x.agents[0]: x.time for x in events(recording, "death") if x.time < 40}
    assert len(deaths) > 10
    for agent, time in deaths.items():
        assert (
            np.ptp(recording.position[round((time + 3) * 24) :, column(recording, agent)], 0).max()
            == 0
        )
        assert not [x for x in events(recording, "hit") if agent in x.agents and x.time > time]


def test_the_living_keep_off_the_dead():
    recording = battle()
    deaths = {x.agents[0]: x.time for x in events(recording, "death")}
    died = np.array([deaths.get(each, 99) for each in recording.agent_id.tolist()])
    gaps = []
    for second in range(10, 45):
        places = recording.position[second * 24, :, :2]
        apart = np.linalg.norm(places[died < second - 3, None] - places[died > second], axis=2)
        gaps += apart.min(axis=1).tolist()
    assert np.mean(np.array(gaps) < 0.15) < 0.01


def test_rear_ranks_wait_and_then_fill_the_gaps():
    recording = run(FIELD, [side("Red", -12, 6, morale=1), side("Blue", 5, 6, morale=1)], 50)
    firsts = {}
    for act in (x for x in recording.acts if x.kind == "blow"):
        firsts.setdefault(act.agent, act.start)
    times = np.array(list(firsts.values()))
    assert len(times) > 60
    assert 8 < (times < times.min() + 4).sum() < 40
    places = recording.position[10 * 24, :, 0]
    assert np.mean(places[recording.population == 0] < np.median(places)) > 0.75


def test_the_side_that_breaks_runs_from_the_other():
    recording = battle()
    ((loser, fled),) = by_side(recording, "flee").items()
    gone = {x.agents[0] for x in events(recording, "flee") + events(recording, "death")}
    assert sum(agent // 1_000_000 == loser for agent in gone) == 32 > fled > 8
    first = events(recording, "flee")[0].time
    ways = [
        place(recording, x.agents[0], first + 6) - place(recording, x.agents[0], first)
        for x in events(recording, "flee")
    ]
    assert np.median(np.array(ways)[:, 0]) * (2 * loser - 1) > 8


def test_skill_tells():
    deaths = by_side(
        run(FIELD, [side("Red", -6, skill=0.9), side("Blue", 5, skill=0.2)], 25), "death"
    )
    assert deaths[1] > 3 * deaths[0] + 2


@pytest.mark.parametrize("deadline", [14, 30])
def test_the_few_and_unskilled_win_when_they_are_told_to(deadline):
    sides = [side("Red", -6, 1, skill=0.1, wins_by=deadline), side("Blue", 5, 4, skill=0.9)]
    recording = run(FIELD, sides, deadline + 2)
    fled, dead = by_side(recording, "flee"), by_side(recording, "death")
    assert not fled[0]
    assert dead[0] <= 3
    assert dead[1] >= 3
    assert (
        len({x.agents[0] for x in events(recording, "flee") + events(recording, "death")})
        == 32 + dead[0]
    )
    times = [x.time for x in events(recording, "flee")]  # one who is down runs when it is up
    assert deadline - 3 < min(times) <= np.percentile(times, 90) < deadline


def test_allies_leave_each_other_alone_and_a_wall_hides_the_enemy():
    sides = [side("A", -4, goal=False, team="Red"), side("B", -8, goal=False, team="Red")]
    sides.append(side("C", 3, goal=False))
    recording = run(FIELD, sides, 6, [block(0, -30, 0.5, 30)])
    assert not recording.acts
    assert [x.kind for x in recording.report.warnings] == ["combat"]
    assert events(run(FIELD, sides, 8), "hit")


def test_an_enemy_behind_is_not_seen():
    away = {"face": (-500, 0, 0)}
    sides = [
        side("Red", -12, goal=False, population=away),
        side("Blue", 3, goal=False, engage_distance=1),
    ]
    assert np.ptp(run(FIELD, sides, 3).position, axis=0).max() < 0.1


def test_winners_take_up_their_goals_and_ranks_again():
    ranks = {"formation": api.Formation(columns=4), "positions": None, "count": 12}
    red = replace(side("Red", -8, skill=1.0), area=floor(-10, -3, -5, 3), **ranks)
    recording = run(FIELD, [red, side("Blue", 3, 1, 2, goal=False, health=1, morale=1)], 30)
    assert by_side(recording, "death")[1] == 2
    assert np.median(recording.position[-1, recording.population == 0, 0]) > 20


@cache
def cavalry():
    horse = {"characters": [api.Character(mount=api.Mount())], "speed": 7.0}
    red = replace(
        side("Red", -30, population=horse, health=2, morale=1), positions=rows(-30, -3, 1, 3, 3.0)
    )
    return run(FIELD, [red, side("Blue", 1, 4, goal=False, engage_distance=5, morale=1)], 30)


def test_a_charge_arrives_at_speed_and_throws_people_down():
    recording = cavalry()
    charges = [x for x in recording.acts if x.kind == "charge"]
    assert len(charges) >= 4
    time, rider, victim = charges[0].start + 0.45, charges[0].agent, charges[0].other
    assert (
        np.linalg.norm(place(recording, rider, time) - place(recording, rider, time - 0.25)) > 1.3
    )
    assert (
        np.linalg.norm(place(recording, victim, time + 1.2) - place(recording, victim, time)) > 1.5
    )
    assert len(events(recording, "fall")) + len(events(recording, "death")) >= len(charges)


def test_a_rider_who_is_killed_is_thrown_and_stays_down():
    recording = cavalry()
    killed = {x.agents[0] for x in events(recording, "death") if x.agents[0] < 1_000_000}
    assert killed == {x.agent for x in recording.throws if x.rises == np.inf} != set()


@pytest.mark.parametrize(
    ("weapons", "horses"),
    [
        (("sword", "sword"), 2),
        (("spear", "fists"), 2),
        (("sword", "spear"), 1),
        (("spear", "sword"), 1),
        (("fists", "fists"), 1),
    ],
)
def test_a_rider_and_its_opponent_both_strike(weapons, horses):
    mounted = {"characters": [api.Character(mount=api.Mount())]}
    sides = [
        side(name, x, 1, 1, population=mounted if rides else None, weapon=weapon, health=99)
        for name, x, weapon, rides in zip("AB", (-3, 3), weapons, (1, horses - 1), strict=True)
    ]
    recording = run(FIELD, sides, 30)
    blows = Counter(x.agent for x in recording.acts if x.kind == "blow")
    assert min(blows[0], blows[1_000_000]) >= 4
    if horses == 2:  # side by side
        way = np.diff(recording.position[-1] @ (1, 1j, 0))
        assert np.abs((way * np.exp(-1j * recording.heading[-1])).real).max() < 0.2


def test_two_troops_of_riders_fight_until_one_breaks():
    mounted = {"characters": [api.Character(mount=api.Mount())], "speed": 6}
    troops = [
        people(rows(x, -6, 2, 4, 3.5), api.Goal(position=(-2 * x, 0, 0)), name=name, **own)
        for name, x in (("Red", -22), ("Blue", 20))
        for own in [mounted | {"combat": api.Combat()}]
    ]
    recording = run(FIELD, troops, 45)
    assert len(events(recording, "death")) >= 4
    assert len(by_side(recording, "flee")) == 1


def test_the_outnumbered_break_off_and_flee_however_many_friends_are_frozen():
    far = people(rows(50, -20, 2, 20, 1.2), name="Reserve", combat=api.Combat(team="Blue"))
    sides = [side("Red", -5, skill=1), side("Blue", 4, 1, skill=0, morale=0.25), far]
    still = run(FIELD, sides, 20)
    frozen = api.Frozen(motion=api.excerpt(still, still.agent_id[still.population == 2]))
    assert by_side(run(FIELD, sides, 20, frozen=frozen), "flee")[1] >= 2


def test_a_fighter_runs_again_when_it_leaves_a_slow_state():
    states = [api.AgentState(name="dazed", speed=0.5), api.AgentState(name="awake")]
    wakes = {
        "states": states,
        "rules": [api.Rule(when="start", then="state", state="awake", delay=1)],
    }
    sides = [
        side("Red", -9, 1, 1, population=wakes),
        side("Blue", 9, 1, 1, False, engage_distance=1),
    ]
    recording = run(FIELD, sides, 5)
    assert np.linalg.norm(place(recording, 0, 4) - place(recording, 0, 3)) > 2


def volleys(obstacles=(), **more):
    archers = side("Red", -25, goal=False, weapon="bow")
    targets = side("Blue", 20, 4, goal=False, engage_distance=1, morale=1)
    return run(FIELD, [archers, targets], 14, obstacles, **more)


def test_archers_loose_together_and_their_arrows_kill_or_stick_in_the_ground():
    recording = volleys()
    arrows = [x for x in recording.acts if x.kind == "arrow"]
    starts = np.array([x.start for x in arrows])
    assert (np.diff(starts) > 1).sum() == 2
    assert len(arrows) == 48
    killed = {x.agents[0]: x.time for x in events(recording, "death")}
    assert killed == pytest.approx(
        {x.other: x.end for x in arrows if x.other >= 0 and x.end < 14}, abs=0.05
    )
    assert len(killed) >= 3
    assert all(abs(x.point[2]) < 0.01 and x.point[0] > 15 for x in arrows if x.other < 0)


@pytest.mark.parametrize("solid", [True, False])
def test_arrows_glance_off_a_solid_moving_obstacle(solid):
    screen = api.Mover(
        times=np.array([0.0, 14]),
        centers=np.array([(10.0, 0, 8), (3, 0, 8)]),
        sizes=np.tile([0.05, 40, 16], (2, 1)),
        headings=np.zeros(2),
        solid=solid,
    )
    recording = volleys(movers=[screen])
    arrows = [x for x in recording.acts if x.kind == "arrow" and x.end < 14]
    assert {x.clip for x in arrows} == {"glancing" if solid else ""}
    assert bool(events(recording, "death")) != solid
    if solid:
        assert [x.point[0] for x in arrows] == pytest.approx(
            [10 - x.end / 2 for x in arrows], abs=0.06
        )


def test_arrows_hit_those_at_the_edge_of_a_deep_drop():
    edge = people(rows(20, -4, 1, 8, 1), combat=api.Combat(morale=1, health=1))
    archers = side("Red", 2, goal=False, weapon="bow", skill=1, population={"face": (99, 0, 0)})
    ground = [floor(-10, -9, 20.5, 9), floor(20, -60, 120, 60, -40)]
    assert len(events(run(ground, [archers, edge], 12), "death")) >= 4


def test_archers_start_no_volley_that_would_outlast_their_rout():
    winners = side("Blue", 20, goal=False, engage_distance=1, wins_by=8.6)
    recording = run(FIELD, [side("Red", -25, goal=False, weapon="bow"), winners], 12)
    fled = [x.time for x in events(recording, "flee")]
    assert len(fled) == 16 and max(fled) < 8.6


def test_a_high_wall_stops_arrows():
    recording = volleys([block(10, -30, 10.1, 30, height=12)])
    assert not events(recording, "death")
    assert {round(x.point[0], 2) for x in recording.acts if x.kind == "arrow"} == {10.0}


def test_the_killed_can_fall_as_ragdolls():
    limp = {"population": {"ragdoll": api.Ragdoll()}, "death": "ragdoll", "health": 1}
    recording = run(FIELD, [side("Red", -2, 1, 2, **limp), side("Blue", 2, 1, 2, **limp)], 10)
    killed = {x.agents[0] for x in events(recording, "death")}
    assert killed == {x.agent for x in recording.falls if x.rises_from < 0} != set()
    assert not [x for x in recording.acts if x.kind == "death"]


def test_a_hit_can_turn_its_victim_to_the_other_team():
    states = [api.AgentState(name="human"), api.AgentState(name="zombie", team="Red")]
    bitten = {"states": states, "rules": [api.Rule(when="hit", then="state", state="zombie")]}
    sides = [
        side("Red", -3, 1, 2, health=99),
        side("Blue", 3, 1, 4, population=bitten, health=99, morale=1),
    ]
    recording = run(FIELD, sides, 25)
    turned = {x.agents[0]: x.time for x in events(recording, "state")}
    assert len(turned) >= 2
    late = [x for x in events(recording, "hit") if x.time > turned.get(x.agents[0], 99) + 1.5]
    assert all(x.agents[1] >= 1_000_000 for x in late)


def test_a_python_behavior_strikes_a_blow():
    def slap(agent, task):
        yield agent.wait(0.5)
        yield from agent.do_together("blow", agent.perceive()[0].id)

    api.register_behavior("slap", slap)
    calm = {"goal": False, "engage_distance": 0, "health": 99}
    red = side("Red", -2, 1, 1, population={"rules": [api.Rule(behavior="slap")]}, **calm)
    blows = [
        x for x in run(FIELD, [red, side("Blue", 2, 1, 1, **calm)], 6).acts if x.kind == "blow"
    ]
    assert (0, 1_000_000) in {(x.agent, x.other) for x in blows}


def test_a_battle_is_the_same_on_two_threads_and_from_a_file(tmp_path):
    scenario = api.Scenario(
        ground=FIELD, populations=[side("Red", -8, 4), side("Blue", 5, 4)], duration=45
    )
    api.write_scenario(scenario, tmp_path / "battle.toml")
    again = api.simulate(api.read_scenario(tmp_path / "battle.toml"), threads=2)
    again.save(tmp_path / "battle.npz")
    assert api.Recording.load(tmp_path / "battle.npz").acts == battle().acts
    np.testing.assert_array_equal(again.position, battle().position)


def test_ticks_run_no_more_python_for_more_blows():
    def calls(files):
        counts = Counter()
        wide, sides = (
            [floor(-60, -130, 60, 130)],
            [side("Red", -3, 1, files), side("Blue", 3, 1, files)],
        )

        def count(frame, event, _):
            counts[frame.f_code.co_filename] += event == "call"

        sys.setprofile(count)
        try:
            recording = run(wide, sides, 8)
        finally:
            sys.setprofile(None)
        ticking = sum(n for name, n in counts.items() if "combat" in name and "report" not in name)
        return ticking, len(events(recording, "hit"))

    battle()
    (few, few_hits), (many, many_hits) = calls(20), calls(200)
    assert many_hits > 5 * few_hits
    assert many < 1.2 * few


@pytest.mark.parametrize(
    ("sides", "words"),
    [
        ([side("A", -5, team="Red"), side("B", 5, team="Red ")], "Team 'Red' has no enemy"),
        ([side("A", -5, wins_by=5), side("B", 5, wins_by=9)], "both are to win"),
        ([side("A", -5, death="ragdoll"), side("B", 5)], "Turn on its Ragdoll"),
        ([side("A", -5, skill=2), side("B", 5)], "skill of 2"),
    ],
)
def test_a_battle_that_makes_no_sense_is_refused(sides, words):
    with pytest.raises(api.CrowdError, match=words):
        run(FIELD, sides, 1)
