"""Rules, keys, and the behaviors of one agent."""

import numpy as np
import pytest
from core.minds import acts, at, events, messages
from core.shots import (
    assert_sound,
    block,
    exit_at,
    exit_in,
    floor,
    people,
    rows,
    run,
    speeds,
    trail,
    walker,
)

from crowd_addon import api

FIELD = [floor(-30, -30, 30, 30)]
EAST = exit_at(29, 0, name="East")
STATUE = api.SmartObject(name="Statue", kind="landmark", position=(0, 10, 0), size=(1, 1, 3))


def ruled(*rules, duration=20, goals=(EAST,), start=(-10, 0), **settings):
    return run(FIELD, [walker(start, *goals, rules=rules)], duration, **settings)


def pace(recording, time):
    return speeds(recording)[round(time * 24), 0]


def test_a_timed_behavior_interrupts_the_goal_which_then_goes_on():
    recording = ruled(
        api.Rule(when="time", time=3, delay=1, behavior="wait", duration=4), duration=36
    )
    assert [pace(recording, time) > 1 for time in (3.8, 5.5, 7.8, 10)] == [True, False, False, True]
    assert len(events(recording, "arrive")) == 1


def test_a_new_goal_replaces_the_old_and_a_detour_returns_to_it():
    north = {"when": "time", "time": 2, "then": "goal"}
    for_good = ruled(api.Rule(**north, goal=api.Goal(position=(-7, 8, 0))))
    assert at(for_good, 20)[0] == pytest.approx([-7, 8, 0], abs=0.6)
    detour = ruled(api.Rule(**north, goal=api.Goal(position=(-7, 8, 0), wait=2)), duration=45)
    assert detour.position[:, 0, 1].max() > 7.4
    assert not detour.active[-1, 0]


def test_entering_an_area_sets_a_speed_for_a_while():
    rule = api.Rule(when="enter", area=floor(-5, -2, -3, 2), then="speed", speed=3, duration=3)
    recording = ruled(rule)
    assert [pace(recording, t) for t in (3, 6.5, 10)] == pytest.approx([1.34, 3, 1.34], abs=0.08)


def test_arriving_starts_a_behavior_in_that_area():
    square = api.Goal(name="Square", area=floor(0, -4, 8, 4))
    rule = api.Rule(when="arrive", subject="Square", behavior="wander")
    path = ruled(rule, duration=80, goals=[square]).position[20 * 24 :, 0]
    assert np.abs(path[:, :2] - [4, 0]).max() < 4.5
    assert np.ptp(path[:, :2], axis=0).min() > 3


def test_seeing_starts_a_behavior_after_a_reaction_and_only_in_view():
    rule = api.Rule(when="see", subject="Statue", behavior="go_to")
    recording = ruled(
        rule, objects=[STATUE], duration=14, start=(-10, 0), goals=[api.Goal(position=(29, 0, 0))]
    )
    assert np.linalg.norm(recording.position[:, 0] - STATUE.position, axis=1).min() < 2.2
    assert abs(at(recording, 0.2)[0, 1]) < 0.01
    behind = ruled(rule, objects=[STATUE], start=(5, 0))
    assert np.abs(behind.position[:, 0, 1]).max() < 0.2


def test_facts_and_drives_trigger_further_rules():
    chain = [
        api.Rule(when="time", time=2, then="fact", fact="late"),
        api.Rule(when="fact", subject="Late", then="drive", drive="hunger", amount=0.9),
        api.Rule(
            when="drive", subject="hunger", level=0.8, behavior="play", clip="cheer", duration=3
        ),
    ]
    recording = ruled(*chain)
    (act,) = acts(recording, "clip")
    assert act.clip == "cheer"
    assert 2 < act.start < 3
    assert act.end - act.start == pytest.approx(3, abs=0.1)
    assert pace(recording, 4.5) < 0.05 < 1 < pace(recording, 8)


def test_probability_picks_a_share_and_late_comers_are_told_too():
    rule = api.Rule(when="time", time=1, then="speed", speed=0, probability=0.3, delay=3)
    crowd = api.Population(
        count=200,
        area=floor(-29, -29, -20, 29),
        emitter=api.Emitter(rate=50),
        goals=[exit_in(29, -30, 30, 30)],
        rules=[rule],
    )
    recording = run(FIELD, [crowd], 26)
    stopped = at(recording, 26)[:, 0] < -12
    assert stopped.mean() == pytest.approx(0.3, abs=0.08)
    assert stopped[100:].any()
    assert not messages(recording, "stuck")


def test_rules_in_a_circle_are_capped_and_named():
    on = api.Rule(name="On", when="fact", subject="not lit", then="fact", fact="lit", repeat=True)
    off = api.Rule(name="Off", when="fact", subject="lit", then="fact", fact="not lit", repeat=True)
    recording = ruled(on, off, api.Rule(when="time", time=1, then="fact", fact="lit"), duration=3)
    assert "'Off' and 'On'" in messages(recording, "rule_circle")[0]
    assert pace(recording, 2.5) > 1


def test_a_circle_with_a_delay_is_a_rhythm():
    rules = [
        api.Rule(when="fact", subject="not lit", then="fact", fact="lit", delay=2, repeat=True),
        api.Rule(when="fact", subject="lit", then="fact", fact="not lit", delay=2, repeat=True),
        api.Rule(when="fact", subject="lit", behavior="play", clip="wave", duration=1, repeat=True),
        api.Rule(then="fact", fact="lit"),
    ]
    recording = ruled(*rules, duration=14)
    assert np.diff([act.start for act in acts(recording, "clip")]) == pytest.approx(
        [4] * 3, abs=0.1
    )
    assert not recording.report.warnings


def test_keys_change_the_speed_of_plain_walkers():
    keys = api.Keys(setting="speed", times=[3, 4, 8, 9], values=[0, 1, 1, 2.5])
    recording = run(FIELD, [walker((-20, 0), EAST, speed=0, keys=[keys])], 12)
    assert [pace(recording, t) for t in (2, 7, 11.5)] == pytest.approx([0, 1, 2.5], abs=0.05)


def test_keys_open_an_agents_eyes():
    keys = api.Keys(setting="view_distance", times=[5, 5.1], values=[1, 40])
    rule = api.Rule(when="see", subject="Statue", behavior="look_at")
    crowd = [walker((-20, 0), EAST, keys=[keys], rules=[rule])]
    recording = run(FIELD, crowd, 10, objects=[STATUE])
    (look,) = acts(recording, "look")
    assert 5 < look.start < 6.2
    offset = STATUE.position - at(recording, 10)[0]
    assert np.cos(recording.heading[-1, 0] - np.arctan2(offset[1], offset[0])) > 0.85
    assert pace(recording, 9) < 0.05


def test_wanderers_keep_to_their_area_and_cover_it():
    crowd = [
        api.Population(count=20, area=floor(-8, -8, 8, 8), rules=[api.Rule(behavior="wander")])
    ]
    recording = run(FIELD, crowd, 60, [block(-2, -2, 2, 2)])
    assert np.abs(recording.position[:, :, :2]).max() < 9
    assert np.ptp(recording.position[:, :, :2], axis=0).max(axis=1).min() > 5
    assert 0.03 < (speeds(recording) < 0.05).mean() < 0.4
    assert_sound(recording)


def guide_and(behavior, obstacles=(), duration=30):
    way = [api.Goal(position=place) for place in ((10, 0, 0), (10, 15, 0))]
    crowd = [
        walker((-5, 0), *way, name="Guide", speed=1.1),
        walker(
            (-12, 0),
            exit_at(0, 25),
            rules=[api.Rule(when="see", subject="Guide", behavior=behavior)],
        ),
    ]
    return run(FIELD, crowd, duration, obstacles)


def test_a_follower_keeps_its_distance_also_round_a_corner():
    recording = guide_and("follow", [block(0, 1, 9, 14, height=3)], 40)
    gaps = np.linalg.norm(recording.position[:, 0] - recording.position[:, 1], axis=1)
    assert 1.2 < gaps[24 * 24 :].min() < gaps[24 * 24 :].max() < 4.5
    assert speeds(recording)[-24:].max() < 0.05


def test_a_pursuer_catches_up_and_then_goes_back_to_its_goal():
    recording = guide_and("pursue", duration=35)
    (catch,) = events(recording, "catch")
    assert catch.time < 7
    assert np.linalg.norm(np.subtract(*at(recording, catch.time))) < 1.1
    assert not recording.active[-1, 1]


def panic(start=4.0, loudness=0.0, obstacles=(), goals=(), threads=1, **mind):
    fire = api.SmartObject(
        name="Fire", kind="threat", position=(-28, 0, 0), start=start, loudness=loudness
    )
    crowd = people(
        rows(-24, -2, 20, 3, 2.0),
        *goals,
        mind=api.Mind(view_distance=8, **mind),
        rules=[api.Rule(behavior="wait", target="Gate")],
    )
    faced = api.SmartObject(name="Gate", kind="landmark", position=(-200, 0, 0))
    return run(
        [floor(-30, -4, 60, 4)],
        [crowd],
        30 if goals else 20,
        obstacles,
        threads,
        objects=[fire, faced],
    )


def flights(recording):
    return {event.agents[0]: event.time for event in reversed(events(recording, "flee"))}


def test_alarm_spreads_from_those_who_see_to_those_who_cannot():
    recording = panic()
    began = flights(recording)
    assert len(began) > 45
    assert min(began.values()) > 4.1
    x, time = at(recording, 0)[list(began), 0], list(began.values())
    assert np.corrcoef(x, time)[0, 1] > 0.85
    assert max(time) - min(time) > 3
    assert (at(recording, 20)[list(began), 0] > x - 0.5).all()
    assert at(recording, 20)[:, 0].min() > -6
    assert speeds(recording).max() > 3
    assert_sound(recording)


def test_a_hidden_threat_frightens_only_if_it_is_heard():
    wall = [block(-26.2, -4, -26, 4, height=3)]
    assert not flights(panic(obstacles=wall))
    assert not flights(panic(obstacles=wall, loudness=10, hearing=0))
    assert len(flights(panic(obstacles=wall, loudness=10))) > 45
    assert not flights(panic(fear=0))
    assert not flights(panic(resolve=1))


def test_those_who_flee_take_an_exit_that_does_not_lie_past_the_danger():
    recording = panic(goals=[exit_at(-29, 3), exit_at(20, 0)])
    fled = list(flights(recording))
    assert (~recording.active[-1, fled]).mean() > 0.9
    assert at(recording, 20)[fled, 0].min() > 10


def test_moving_an_event_later_changes_nothing_before_it():
    def shot(time):
        bang = api.SmartObject(kind="threat", position=(0, 0, 0), start=time, loudness=12)
        rules = [
            api.Rule(behavior="wander"),
            api.Rule(when="time", time=time, then="speed", speed=2),
        ]
        mind = api.Mind(friends=3, sociability=0.8)
        crowd = api.Population(
            count=80, area=floor(-12, -12, 12, 12), mind=mind, rules=rules, companions=0.3
        )
        return run(FIELD, [crowd], 16, objects=[bang])

    early, late = shot(9), shot(13)
    assert events(early, "chat")[0].time < 9
    assert np.array_equal(early.position[: 9 * 24], late.position[: 9 * 24])
    assert not np.array_equal(early.position[11 * 24], late.position[11 * 24])


def test_minds_do_not_depend_on_the_threads():
    bang = api.SmartObject(kind="threat", position=(0, 0, 0), start=2)
    mind = api.Mind(friends=5, sociability=1)
    crowd = [
        api.Population(count=1800, mind=mind, rules=[api.Rule(behavior="wander")], companions=0.2)
    ]
    one, two = (run(FIELD, crowd, 5, threads=threads, objects=[bang]) for threads in (1, 2))
    assert np.array_equal(one.position, two.position)
    assert one.acts == two.acts
    assert one.report == two.report


def test_wanderers_do_not_drift_to_the_middle():
    area = floor(-15, -15, 15, 15)
    strollers = api.Population(count=120, area=area, rules=[api.Rule(behavior="wander")])
    places = run([floor(-20, -20, 20, 20)], [strollers], 50).position[30 * 24 :, :, :2]
    assert 0.2 < (np.abs(places).max(axis=2) < 7.5).mean() < 0.38  # an even spread has a quarter


def test_a_goal_that_is_given_on_cue_comes_before_small_talk():
    cue = api.Rule(when="time", time=20, then="goal", goal=EAST)
    talkers = people(rows(0, -3, 3, 4, 2.0), rules=[cue], mind=api.Mind(sociability=1))
    recording = run(FIELD, [talkers], 60)
    assert events(recording, "chat")
    assert max(each.time for each in events(recording, "chat")) < 20.5
    assert not recording.active[-1].any()


def test_wandering_with_a_flat_target_keeps_to_it():
    lawn = api.SmartObject(name="Lawn", kind="landmark", position=(8, 5, 0), size=(10, 5, 0))
    strollers = people(rows(-5, 0, 2, 2, 1.0), rules=[api.Rule(behavior="wander", target="Lawn")])
    recording = run(FIELD, [strollers], 60, objects=[lawn])
    assert (np.abs(recording.position[24 * 25 :, :, :2] - (8, 5)) < (5.5, 3)).all()


def test_a_rule_may_name_several_facts_and_one_that_nothing_gives_is_warned_of():
    recording = ruled(
        api.Rule(when="time", time=1, then="fact", fact="coat, hat"),
        api.Rule(when="fact", subject="hat, tiket", behavior="wait"),
        duration=4,
    )
    assert pace(recording, 3.5) < 0.1
    (message,) = messages(recording, "rule")
    assert "Rule '2'" in message and "'tiket'" in message


def test_a_mind_sets_out_on_whichever_frame_its_goal_starts():
    wall, rules = [block(4, -3, 5, 3)], [api.Rule(then="fact", fact="ready")]
    for frame in (4, 8, 32):  # whose seconds round up in float32
        late = walker((0, 0), exit_at(9, 0, start=frame / 24), rules=rules)
        assert pace(run([floor(-5, -5, 10, 5)], [late], 3, wall), 2.9) > 0.5


def test_a_goal_that_is_seen_to_close_is_given_up_on_whichever_frame():
    for frame in (20, 40):  # whose seconds round down in float32
        goals = exit_at(9, 0, end=frame / 24), exit_at(-9, 0)
        crowd = people([(0, -1), (0, 1)], *goals, mind=api.Mind(reaction=0.1))
        recording = run([floor(-10, -5, 10, 5)], [crowd], 5)
        assert (at(recording, 5)[:, 0] < at(recording, 4)[:, 0]).all()


def test_an_object_may_come_and_go_within_the_pre_roll():
    def shot(kind, **times):
        thing = api.SmartObject(name="It", kind=kind, position=(1, 0, 0), loudness=9, **times)
        rules = [api.Rule(behavior="use", target="It")] if kind == "use" else []
        crowd = [walker((0, -2), rules=rules)]
        return run(FIELD, crowd, 7, objects=[thing], pre_roll=10)

    assert flights(shot("threat", start=-0.1))[0] < 1
    assert not trail(shot("threat", start=-10, end=-10)).std(axis=0).any()
    assert events(shot("use", start=-0.1), "use")[0].time > 2
