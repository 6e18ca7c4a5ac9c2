"""Agents are knocked down, lie, and get up again."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from core.shots import block, exit_at, floor, rows, run, stairs, walker

from crowd_addon import api
from crowd_addon.core.animation.postures import capsule_ends, placed
from crowd_addon.core.controllers.ragdolls.human_physique import human_physique
from crowd_addon.core.maths.rotations import matrix_of, norm, turn_of
from crowd_addon.core.recording.acts import REACH_OUT
from crowd_addon.core.recording.falls import RISE_SECONDS
from crowd_addon.core.scenario import behaviors

GROUND = [floor(-12, -8, 12, 8)]
RAGDOLL, STAYS_DOWN = api.Ragdoll(down_time=0.5), api.Ragdoll(gets_up=False)


def field(kind, strength, time=0.5, ticks=3, at=(0, 0, 0), toward=(1, 0, 0), **settings):
    return api.Force(
        kind=kind,
        times=time + np.array([-1, 0, ticks - 1, ticks]) / 24,
        positions=np.tile(at, (4, 1)),
        directions=np.tile(toward, (4, 1)),
        strengths=np.array([0, strength, strength, 0.0]),
        **settings,
    )


def faint(time=0.5, **settings):
    return api.Rule(when="time", time=time, behavior="fall", **settings)


def box_moving(speed, start=-4.0, seconds=1.0):
    return api.Mover(
        times=np.array([0, seconds]),
        centers=np.array([[start, 0, 0.7], [start + speed * seconds, 0, 0.7]]),
        sizes=np.tile([2, 5, 1.2], (2, 1)),
        headings=np.zeros(2),
    )


def kinds(recording, agent=0):
    return [event.kind for event in recording.report.events if agent in event.agents]


def when(recording, kind):
    return next(event.time for event in recording.report.events if event.kind == kind)


@pytest.fixture(scope="module")
def blast():
    places = np.array([(1, 0.5, 0), (1.6, 0.7, 0), (-6, 0, 0), (0, 7.5, 0)])
    goals = [exit_at(7, 0)]
    crowd = api.Population(positions=places, goals=goals, ragdoll=RAGDOLL, natural_paths=0.0)
    force = field("radial", 14, falloff=1.0, max_distance=7.0)
    scenario = api.Scenario(ground=GROUND, populations=[crowd], forces=[force], duration=13)
    return scenario, api.simulate(scenario, threads=1)


def test_a_blast_fells_the_near_staggers_the_far_and_all_reach_their_goal(blast):
    _, recording = blast
    assert kinds(recording, 0) == kinds(recording, 1) == ["fall", "get_up", "arrive"]
    assert kinds(recording, 2) == ["stagger", "arrive"] and kinds(recording, 3) == ["arrive"]
    assert recording.report.warnings == []
    for fall in (each for each in recording.falls if each.kind == "fall"):
        assert fall.places[-1, 2] < 0.35
        assert norm(fall.places[-1, :2]) > norm(fall.places[0, :2]) + 1
        stands = round((fall.start + RISE_SECONDS) * 24) + len(fall.places) - 1
        assert recording.position[stands, fall.agent] == pytest.approx(fall.stand[:3], abs=1e-3)


def test_a_stagger_throws_the_trunk_away_from_the_hit_and_recovers(blast):
    (stagger,) = (each for each in blast[1].falls if each.kind == "stagger")
    pitch = turn_of(stagger.turns[:, human_physique().roles.index("chest")])[:, 1]
    assert np.radians(-50) < pitch.min() < np.radians(-8)  # it walks toward the blast
    assert pitch[0] == pitch[-1] == 0 and np.abs(pitch[16:]).max() < -pitch.min() / 3


def test_a_seed_gives_the_same_falls_twice_and_a_file_keeps_them(blast, tmp_path):
    scenario, first = blast
    api.simulate(scenario, threads=2).save(tmp_path / "again.npz")
    second = api.Recording.load(tmp_path / "again.npz")
    assert np.array_equal(first.position, second.position) and len(second.falls) == 3
    for one, other in zip(first.falls, second.falls, strict=True):
        assert all(np.array_equal(value, getattr(other, name)) for name, value in vars(one).items())


@pytest.mark.parametrize("gravity", [9.81, 1.62])
def test_free_fall_agrees_with_its_formula(gravity):
    ledge, physics = (
        [floor(-1, -1, 1, 1, z=30), floor(-30, -9, 30, 9)],
        api.Physics(gravity=gravity),
    )
    jumper = walker((0.5, 0, 30), ragdoll=STAYS_DOWN)
    forces = [field("wind", 12, toward=(1, 0, 0.5))]
    (fall,) = run(ledge, [jumper], 2.4, forces=forces, physics=physics).falls
    physique, axes = human_physique(), matrix_of(fall.turns.astype(float))
    joints = [fall.places]
    for part, parent in enumerate(physique.parents[1:], 1):
        joints.append(joints[parent] + axes[:, parent] @ physique.anchors[part])
    middles = (physique.capsules[:, :3] + physique.capsules[:, 3:6]) / 2
    parts = np.stack(joints, axis=1) + np.einsum("tpij,pj->tpi", axes, middles)
    center = np.average(parts, axis=1, weights=physique.masses)[12:]
    acceleration = 2 * np.polyfit(np.arange(len(center)) / 24, center, 2)[0]
    assert acceleration == pytest.approx([0, 0, -gravity], abs=0.03)


def test_a_runner_who_is_told_to_fall_keeps_its_speed_and_lies_for_the_duration():
    rules = [faint(2, duration=1.0)]
    runner = walker((-10, 0), exit_at(4, 0), speed=4, rules=rules, ragdoll=STAYS_DOWN)
    recording = run(GROUND, [runner], 12)
    (fall,) = recording.falls
    assert (fall.places[2, 0] - fall.places[0, 0]) * 12 == pytest.approx(4, abs=0.7)
    assert kinds(recording) == ["fall", "get_up", "arrive"]


def test_a_custom_behavior_can_fall_and_does_so_once(monkeypatch):
    def trip(agent, task):
        yield agent.wait(0.3)
        yield from agent.do("fall", task)

    monkeypatch.setattr(behaviors, "_registered", dict(behaviors._registered))
    api.register_behavior("trip", trip)
    crowd = [walker((0, 0), exit_at(2, 0), rules=[api.Rule(behavior="trip")], ragdoll=RAGDOLL)]
    assert kinds(run(GROUND, crowd, 11)) == ["fall", "get_up", "arrive"]


def test_one_who_flees_falls_at_once_and_flees_on():
    fire = api.SmartObject(name="Fire", kind="threat", position=(-11, 0, 0), loudness=30)
    crowd = [walker((-9, 0), rules=[faint(1.5)], ragdoll=RAGDOLL)]
    recording = run(GROUND, crowd, 10, objects=[fire])
    assert when(recording, "flee") < when(recording, "fall") == pytest.approx(1.5, abs=0.1)
    assert recording.position[-1, 0, 0] > recording.falls[0].stand[0] + 2


def test_the_fallen_stay_down_at_rest_and_others_go_round():
    victim = walker((0, 0), rules=[faint(0.1)], ragdoll=STAYS_DOWN)
    alone = run(GROUND, [victim], 4)
    x, y, _ = alone.position[-1, 0]
    recording = run(GROUND, [victim, walker((x - 7, y), exit_at(x + 5, y))], 12)
    (fall,) = recording.falls
    assert fall.rises_from == -1 and len(fall.places) < 4 * 24  # it is no longer simulated
    assert norm(recording.position[:, 1, :2] - (x, y)).min() > 0.6
    assert kinds(recording, 1_000_000) == ["arrive"]


@pytest.mark.parametrize(("speed", "outcome"), [(9, "fall"), (1.8, "stagger")])
def test_a_moving_obstacle_knocks_by_its_speed(speed, outcome):
    mover = box_moving(speed, -1.3 - speed * 0.3, 0.6)
    recording = run(GROUND, [walker((0, 0), ragdoll=STAYS_DOWN)], 3, movers=[mover])
    assert kinds(recording)[0] == outcome
    assert recording.position[-1, 0, 0] > mover.centers[-1, 0] + 1


def test_a_car_that_does_not_brake_knocks_down_those_who_cannot_get_away():
    path = np.array([(-11, 0, 0), (11, 0, 0)])
    car = api.Vehicle(position=(-11, 0, 0), path=path, speed=12, acceleration=8, yields=False)
    walls = [block(-12, y, 12, y + 0.3) for y in (-1.45, 1.15)]
    recording = run(GROUND, [walker((0, 0), ragdoll=STAYS_DOWN)], 3, walls, vehicles=[car])
    assert kinds(recording) == ["fall"] and recording.falls[0].places[-1, 0] > 3


@pytest.mark.parametrize("speed", [4, 12])
def test_those_who_do_not_dodge_are_thrown_at_the_speed_of_the_hit_and_not_into_the_floor(speed):
    mover = replace(box_moving(speed, -1 - 2.5 * speed, 3), sizes=np.tile([2, 2, 1.4], (2, 1)))
    ground, places = [floor(-35, -8, 35, 8)], np.array([(0, -0.5, 0), (0, 0.4, 0), (0.9, 0, 0)])
    alert, heedless = (
        run(ground, [api.Population(positions=places, ragdoll=ragdoll)], 3.5, movers=[mover])
        for ragdoll in (RAGDOLL, replace(RAGDOLL, dodging=0))
    )
    falls = [fall for fall in heedless.falls if fall.kind == "fall"]
    assert alert.falls == [] and len(falls) == 3
    for fall in falls:
        assert 0.7 * speed < norm(np.diff(fall.places, axis=0)).max() * 24 < speed + 3
        assert fall.places[:, 2].min() > 0.08


def test_a_high_obstacle_passes_over_one_who_lies():
    beam = box_moving(9, -25, 4)
    beam = replace(beam, centers=beam.centers + np.array([0, 0, 0.6]))
    crowd = [walker((0, 0), rules=[faint(0.1)], ragdoll=STAYS_DOWN)]
    assert norm(run(GROUND, crowd, 3.5, movers=[beam]).falls[0].places[-1]) < 1.5


def test_one_who_lands_against_a_parked_car_gets_up():
    car, crowd = api.Vehicle(position=(2, 0, 0), heading=np.pi / 2), walker((0, 0), ragdoll=RAGDOLL)
    recording = run(GROUND, [crowd], 5, forces=[field("wind", 6, 0.1)], vehicles=[car])
    assert kinds(recording) == ["fall", "get_up"] and recording.falls[0].places[:, 0].max() > 0.7


def test_a_body_in_flight_knocks_down_whoever_it_meets():
    thrown = walker((0, 0), ragdoll=STAYS_DOWN)
    sheltered = walker((1.2, 0), ragdoll=STAYS_DOWN, force_response=0)
    recording = run(GROUND, [thrown, sheltered], 2, forces=[field("wind", 16)])
    assert kinds(recording, 1_000_000) == ["fall"]


def test_a_wind_keeps_them_down_for_as_long_as_it_blows():
    recording = run(
        GROUND, [walker((-9, 0), ragdoll=RAGDOLL)], 8, forces=[field("wind", 3, ticks=120)]
    )
    assert kinds(recording) == ["fall", "get_up"] and when(recording, "get_up") > 5.5


def test_a_second_blast_fells_one_who_is_getting_up():
    crowd, first = [walker((-6, 0), ragdoll=RAGDOLL)], field("wind", 6)
    rises = when(run(GROUND, crowd, 5, forces=[first]), "get_up")
    recording = run(GROUND, crowd, rises + 7, forces=[first, field("wind", 6, rises + 2)])
    assert kinds(recording) == ["fall", "get_up"] * 2


def test_walls_and_stairs_stop_a_body():
    ground, wall = [*GROUND, *stairs(1, -3, 3, 6)], block(2.7, -3, 3.2, 3, 5)
    crowd = [walker((0, 0), ragdoll=STAYS_DOWN)]
    (fall,) = run(ground, crowd, 4, [wall], forces=[field("wind", 14, toward=(1, 0, 0.3))]).falls
    assert 2 < fall.places[:, 0].max() < 2.7
    assert (fall.places[:, 2] > 0.17 * np.ceil((fall.places[:, 0] - 1) / 0.28).clip(0)).all()


@pytest.mark.parametrize("friction", [0.02, 10])
def test_a_body_lands_on_ice_and_on_a_floor_that_grips(friction):
    crowd = [walker((0, 0), rules=[faint(0.1)], ragdoll=STAYS_DOWN)]
    (fall,) = run(GROUND, crowd, 2, physics=api.Physics(friction=friction)).falls
    assert fall.places[:, 2].min() > 0.08 and fall.places[-1, 2] < 0.3


def test_with_no_friction_a_body_gets_up_once_a_wall_has_stopped_it():
    pen = [block(-2, y, 2, y + 0.3) for y in (-1.6, 1.3)]
    pen += [block(x, -2, x + 0.3, 2) for x in (-1.6, 1.3)]
    crowd = [walker((0, 0), rules=[faint(0.1)], ragdoll=RAGDOLL)]
    (fall,) = run(GROUND, crowd, 9, pen, physics=api.Physics(friction=0)).falls
    assert fall.rises_from >= 0


def test_one_whose_friend_falls_lets_go():
    mind = api.Mind(friends=1)
    one = walker((-3, 0), exit_at(6, 0), mind=mind, ragdoll=RAGDOLL)
    other = walker((3, 0), exit_at(-6, 0), mind=mind)
    time = when(run(GROUND, [one, other], 6), "handshake")
    recording = run(GROUND, [replace(one, rules=[faint(time)]), other], 6)
    ends = [act.end for act in recording.acts if act.kind == "handshake"]
    assert ends == pytest.approx([when(recording, "fall") + REACH_OUT] * 2, abs=1e-3)


def test_one_who_is_blown_off_the_set_stays_down_with_a_warning():
    recording = run(
        [floor(-1, -1, 1, 1)], [walker((0, 0), ragdoll=RAGDOLL)], 6, forces=[field("wind", 15)]
    )
    assert [(each.kind, each.agents) for each in recording.report.warnings] == [("stranded", [0])]
    assert kinds(recording) == ["fall"] and np.abs(recording.position).max() < 1
    assert not recording.active[-1, 0]


def test_an_unstable_step_names_the_agent_and_the_frame():
    crowd = [api.Population(name="Guards", positions=rows(0, 0, 2, 1, 6), ragdoll=RAGDOLL)]
    force = field("radial", 1e7, time=1, at=(6.5, 0, 1), max_distance=3.0)
    with pytest.raises(api.CrowdError, match="Agent 1 of 'Guards' became unstable at frame 125"):
        run(GROUND, crowd, 2, forces=[force], first_frame=100)


def test_without_mujoco_only_ragdolls_are_refused(monkeypatch):
    monkeypatch.setitem(sys.modules, "mujoco", None)
    assert run(GROUND, [walker((0, 0))], 0.5, forces=[field("wind", 9, 0.1)]).falls == []
    with pytest.raises(api.CrowdError, match="mujoco-core"):
        run(GROUND, [walker((0, 0), ragdoll=RAGDOLL)], 0.5)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rules": [faint()]}, "rule to fall, and no ragdoll"),
        ({"ragdoll": replace(RAGDOLL, balance=0)}, "balance of 0"),
        ({"ragdoll": replace(RAGDOLL, tone=float("nan"))}, "tone of nan"),
        ({"ragdoll": replace(RAGDOLL, dodging=50)}, "dodging of 50"),
    ],
)
def test_bad_ragdolls_are_refused(settings, message):
    with pytest.raises(api.CrowdError, match=message):
        run(GROUND, [walker((0, 0), **settings)], 1)


def test_a_scenario_file_has_ragdolls(tmp_path):
    (tmp_path / "shot.toml").write_text(
        "duration = 2\n[[ground]]\npolygon = [[-5, -5], [5, -5], [5, 5], [-5, 5]]\n"
        "[[populations]]\npositions = [[0, 0]]\nragdoll = { gets_up = false, tone = 0 }\n"
        'rules = [{ time = 0.2, behavior = "fall" }]\n'
    )
    (fall,) = api.simulate(api.read_scenario(tmp_path / "shot.toml")).falls
    assert fall.places[0, 2] > 0.9 and fall.places[-1, 2] < 0.3


def test_a_scenario_file_has_a_blast(tmp_path):
    text = (
        "duration = 1.5\nground = [{polygon = [[-5, -5], [5, -5], [5, 5], [-5, 5]]}]\n"
        '[[forces]]\nkind = "radial"\nposition = [0, 0]\n'
        "times = [0.95, 1, 1.1, 1.15]\nstrength = [0, 12, 12, 0]\n"
        "[[populations]]\npositions = [[1, 0]]\nragdoll = "
    )
    (tmp_path / "shot.toml").write_text(text + "{}")
    fall = api.simulate(api.read_scenario(tmp_path / "shot.toml")).falls[-1]
    assert fall.start == pytest.approx(1, abs=0.05) and fall.places[-1, 0] > 2
    (tmp_path / "shot.toml").write_text(text + "true")
    with pytest.raises(api.CrowdError, match="Set it to a table of settings"):
        api.read_scenario(tmp_path / "shot.toml")


GATE = api.SmartObject(
    name="gate", kind="gate", position=(2, 0, 0), heading=np.pi, size=(16, 0.3, 3)
)


def test_a_gate_stops_a_body_that_is_thrown_at_it():
    crowd, forces = [walker((0, 0), ragdoll=STAYS_DOWN)], [field("wind", 12, ticks=6)]
    assert run(GROUND, crowd, 3, forces=forces).falls[0].places[-1, 0] > 2.5
    assert run(GROUND, crowd, 3, forces=forces, objects=[GATE]).falls[0].places[:, 0].max() < 1.85


def test_one_who_falls_while_passing_a_gate_is_not_shot_out_of_it_and_goes_on():
    crowd = [walker((0, 0), exit_at(5, 0), ragdoll=RAGDOLL)]
    passing = run(GROUND, crowd, 12, objects=[GATE]).position[:, 0, 0]
    shove = field("wind", 3, time=np.argmax(passing > 1.95) / 24, ticks=2)
    recording = run(GROUND, crowd, 22, objects=[GATE], forces=[shove])
    (fall,) = (each for each in recording.falls if each.kind == "fall")
    assert abs(fall.places[0, 0] - 2) < 0.15 and norm(np.diff(fall.places, axis=0)).max() * 24 < 4
    assert kinds(recording)[-1] == "arrive"


@pytest.mark.parametrize("kind", ["obstacle", "gate", "seat", "mover"])
def test_the_whole_clip_for_getting_up_is_clear_of_what_stands_near(kind):
    thing = {
        "obstacle": {"obstacles": [block(1.85, -8, 2.15, 8)]},
        "gate": {"objects": [GATE]},
        "seat": {
            "objects": [
                replace(GATE, kind="seat", position=(2.85, 0, 0), size=(15, 2, 0.5), capacity=1)
            ]
        },
        "mover": {"movers": [replace(box_moving(0, 2.85), sizes=np.tile([2, 16, 1.2], (2, 1)))]},
    }[kind]
    crowd = api.Population(
        positions=[(1.4, y) for y in (-6, -3.6, -1.2, 1.2, 3.6, 6)],
        rules=[faint()],
        ragdoll=RAGDOLL,
    )
    falls, physique = run(GROUND, [crowd], 10, **thing).falls, human_physique()
    assert len(falls) == 6
    for fall in falls:
        ends = capsule_ends(physique, *placed(physique, physique.rises[fall.rises_from]))
        clip = (ends[..., 0] + 1j * ends[..., 1]) * np.exp(1j * fall.stand[3]) + complex(
            *fall.stand[:2]
        )
        assert (clip.real + physique.capsules[:, 6:]).max() < 1.86
        # The body has shifted there by itself, so the clip takes over without a jump.
        start = physique.rises[fall.rises_from, 0, 0, 0] * np.exp(1j * fall.stand[3])
        assert abs(start + complex(*fall.stand[:2]) - complex(*fall.places[-1, :2])) < 0.15
        assert norm(np.diff(fall.places[-20:], axis=0)).max() * 24 < 1.2
