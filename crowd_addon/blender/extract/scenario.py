"""Reads a scene's crowd settings as a `Scenario`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...core.errors import CrowdError
from ...core.recording.report import Notice
from ...core.scenario.geometry import Mesh
from ...core.scenario.kinds import FEATURE_FIELDS, Feature, Kind, feature_of_keys
from ...core.scenario.physics import Physics
from ...core.scenario.placement import Emitter
from ...core.scenario.population import Keys, Population
from ...core.scenario.routing import Routing
from ...core.scenario.scenario import FINEST_CELL, Scenario
from ..characters.performer import Performer
from ..characters.sizing import height_of
from ..looks.variety import VehicleLook
from ..properties.declaration import values_for
from ..properties.kinds import kind_of, needs_ground, supports
from ..properties.placement import uses_spawn_area
from ..properties.population import CrowdPopulation
from ..properties.rows import scene_of
from ..properties.settings import population_keys, settings_of
from .areas import sheet_of
from .built_in_people import characters_of
from .clock import Clock, clock_of
from .combat import combat_of
from .cost import prices_of
from .diagnostics import diagnostics_of
from .flocks import flock_boxes, with_flocks
from .forces import forces_of
from .geometry import ObjectShape, Trimming, shapes_of
from .goals import Place, bodies_of, goals_of, paths_in, places_of, used_objects
from .inputs import Inputs, check_inputs, inputs_of
from .keep_out import keep_out_of
from .keys import keys_of
from .minds import formation_of, mind_of, rules_in, states_in
from .motion_planning import planning_of, with_passages
from .movers import motions_of
from .placement import with_placements
from .ragdolls import ragdoll_of
from .reach import Reach
from .references import all_goals
from .scenery import kept_off_of, meshes_of, real_ground, solid_obstacles
from .smart_objects import smart_objects_of
from .tucked_chairs import with_chairs_pulled_out
from .vehicles import Garage, garage_of
from .ways import ways_of

_USUAL_HEIGHT = 1.75  # meters, for which the core's default headroom is meant
# Fields that the panels show with a feature, though the core takes them from every kind.
_BESIDE = {Feature.SPAWN: ("count",), Feature.BODY: ("radius",), Feature.GOALS: ("goal_order",)}
# Meters up to which scenery can matter: over an agent's headroom, and over the ground for vehicles.
_ARM_ROOM, _JUMP_ROOM, _VEHICLE_HEIGHT = 0.5, 2.0, 4.5


class Reading(NamedTuple):
    """Holds the scenario that was read from a scene, with warnings and the vehicles' looks."""

    scenario: Scenario
    warnings: list[Notice]
    vehicles: list[VehicleLook]
    pulls: dict[str, np.ndarray]  # by a chair's name, the (3,) meters by which it is pulled out


def read_scene(
    scene: Scene, casts: Sequence[Sequence[Performer]] | None = None, glance: bool = False
) -> Reading:
    """Read a scene's set, populations and vehicles as a scenario.

    `casts` has an entry for each population. With `glance`, animation is sampled coarsely.
    """
    crowd = settings_of(scene)
    inputs = inputs_of(scene)
    check_inputs(scene, inputs)
    if scene.frame_end <= scene.frame_start:
        raise CrowdError("The shot is one frame long. Set the scene's end frame after its start")
    clock = clock_of(scene, glance)
    shapes = _shapes(scene, inputs, casts or [()] * len(crowd.populations), clock.first)
    floors = real_ground(inputs, shapes)
    ground = meshes_of(floors, shapes)
    if not ground and needs_ground(crowd):
        raise CrowdError(
            f"The ground collection '{crowd.ground.name}' has no faces to walk on. "
            "Put a mesh in it, or pick another collection"
        )
    solids = solid_obstacles(inputs, shapes)
    motions = motions_of(scene, solids.union(*map(bodies_of, inputs.targets)), clock, solids)
    moving = [motion for motion in motions if motion.members & solids]
    movers = [mover for motion in moving for mover in motion.movers]
    movers += keep_out_of(scene, clock)
    areas = {
        member: Mesh(
            name=member.name, triangles=sheet_of(shapes[member].triangles, member in floors)
        )
        for member in inputs.spawn_areas | {each for each in inputs.targets if each.type == "MESH"}
    }
    paths = paths_in(all_goals(crowd))
    places = places_of(scene, inputs.targets, paths, shapes, areas, motions, solids, clock)
    forces, warnings = forces_of(scene, inputs.forces, clock)
    objects, object_warnings = smart_objects_of(scene, ground, places, clock)
    warnings += object_warnings
    places |= {member: Place({"object": member.name_full}) for member in used_objects(crowd)}
    rows = zip(
        crowd.populations,
        population_keys(crowd),
        casts or [()] * len(crowd.populations),
        keys_of(scene, clock),
        strict=True,
    )
    garage = Garage([], []) if glance else garage_of(scene, clock)
    scenario = Scenario(
        seed=crowd.seed,
        duration=float(clock.seconds(clock.last)),
        fps=clock.fps,
        pre_roll=clock.pre_roll,
        cell_size=crowd.cell_size and max(crowd.cell_size, FINEST_CELL),
        ground=ground,
        keep_off=kept_off_of(floors, shapes),
        obstacles=meshes_of(solids.difference(*(motion.members for motion in moving)), shapes),
        movers=sorted(movers, key=lambda mover: (mover.centers.tobytes(), mover.sizes.tobytes())),
        forces=forces,
        objects=objects,
        populations=[_population(*row, areas, places, clock) for row in rows],
        physics=Physics(**values_for(Physics, crowd.physics)),
        vehicles=garage.vehicles,
        first_frame=clock.first,
        **ways_of(scene, ground, clock),
        **values_for(Scenario, crowd, but=["cell_size", "pre_roll"]),
    )
    scenario = with_flocks(scene, with_passages(crowd, scenario), casts, shapes, warnings)
    scenario = with_placements(scene, scenario, clock)
    scenario, pulls = with_chairs_pulled_out(scenario, shapes)
    warnings = [] if glance else diagnostics_of(scene, inputs, shapes, clock) + warnings
    return Reading(scenario, warnings, garage.looks, pulls)


def _shapes(
    scene: Scene, inputs: Inputs, casts: Sequence[Sequence[Performer]], frame: int
) -> dict[Object, ObjectShape]:
    """Read the set. The ground and the agents tell which of a great many obstacles can matter."""
    crowd = settings_of(scene)

    def reach(shapes: dict[Object, ObjectShape]) -> Reach:
        heights = [_VEHICLE_HEIGHT] * (len(crowd.vehicles) + len(crowd.lanes)) + [
            headroom_of(people, cast)
            + (_JUMP_ROOM if kind_of(people) is Kind.PLANNER else _ARM_ROOM)
            for people, cast in zip(crowd.populations, casts, strict=True)
        ]
        ground = np.concatenate(
            [np.empty((0, 3, 3)), *(shapes[x].triangles for x in inputs.ground)]
        )
        return Reach(ground, max(heights), flock_boxes(scene))

    trimming = Trimming(inputs.obstacles - inputs.spawn_areas - inputs.targets, reach)
    return shapes_of(scene, inputs.objects, frame, prices_of(crowd, inputs.ground), trimming)


def headroom_of(people: CrowdPopulation, cast: Sequence[Performer] = ()) -> float:
    """Return the height of ceiling that a population needs, in meters.

    Without a cast, the characters' heights are those that the panel shows.
    """
    heights = [performer.height for performer in cast if performer.motion.share] or [
        height_of(character) or _USUAL_HEIGHT for character in people.characters if character.share
    ]
    tallest = max(heights, default=_USUAL_HEIGHT)
    return max(people.headroom or tallest * Population.headroom / _USUAL_HEIGHT, 0.01)


def emitter_of(people: CrowdPopulation, clock: Clock) -> Emitter | None:
    if people.emission == "AT_START":
        return None
    start = None
    if people.start_frame:
        start = max(float(clock.seconds(people.start_frame)), -clock.pre_roll)
    bursts = {"rate": people.burst_size / people.burst_interval}
    pace = {"burst": 1} if people.emission == "RATE" else bursts
    return Emitter(start=start, **values_for(Emitter, people) | pace)


def _population(
    people: CrowdPopulation,
    key: int,
    cast: Sequence[Performer],
    keys: list[Keys],
    areas: dict[Object, Mesh],
    places: dict[Object, Place],
    clock: Clock,
) -> Population:
    """Return the population with the features that its kind supports. It is placed later."""
    keys = _supported_keys(people, keys)
    firsts = {each.setting: float(each.values[0]) for each in keys}
    values = values_for(Population, people)
    values |= {name: value for name, value in firsts.items() if name in values}
    speeds = [float(each.values.max()) for each in keys if each.setting == "speed"]
    headroom = headroom_of(people, cast)
    values |= {
        "speed": max(speeds, default=people.speed),
        "headroom": headroom,
        "max_step": min(people.max_step, headroom / 2),
        "area": _spawn_area(people, areas),
        "emitter": emitter_of(people, clock),
        "formation": formation_of(people),
        "ragdoll": ragdoll_of(people),
        "combat": combat_of(people, clock),
    }
    if people.routing.enabled:
        values["routing"] = Routing(**values_for(Routing, people.routing))
    if supports(people, Feature.GOALS):
        values["goals"], values["goal_order"] = goals_of(people, values["speed"], places, clock)
    characters, hidden = characters_of(people, cast), _hidden_fields(people)
    return Population(
        name=people.name,
        key=key,
        characters=characters,
        mind=mind_of(people, firsts),
        rules=rules_in(scene_of(people), people, areas, places, clock),
        states=states_in(people),
        keys=keys,
        planning=planning_of(people, characters, clock),
        **{name: value for name, value in values.items() if name not in hidden},
    )


def _hidden_fields(people: CrowdPopulation) -> set[str]:
    """Return the fields of a `Population` that keep their defaults, as the panels hide them."""
    features = [each for each in Feature if not supports(people, each)]
    hidden = {name for x in features for name in FEATURE_FIELDS.get(x, ()) + _BESIDE.get(x, ())}
    # A force response of 0 still silences the warning that planners ignore forces.
    return hidden - {"force_response"} if kind_of(people) is Kind.PLANNER else hidden


def _supported_keys(people: CrowdPopulation, keys: list[Keys]) -> list[Keys]:
    """Return the keys that count. Keys on a Speed that the panel shows are never dropped."""
    is_fixed = supports(people, Feature.SPEED) and not supports(people, Feature.KEYS)
    if is_fixed and any(each.setting == "speed" for each in keys):
        raise CrowdError(
            f"Population '{people.name}' moves at one speed, as {kind_of(people).value} do, and "
            "its Speed is animated. Clear those keyframes"
        )
    return [each for each in keys if supports(people, feature_of_keys(each.setting))]


def _spawn_area(people: CrowdPopulation, areas: dict[Object, Mesh]) -> Mesh | None:
    """Return a population's spawn area or None, and refuse one that has no faces."""
    if not (people.spawn_area and uses_spawn_area(people)):
        return None
    area = areas[people.spawn_area]
    if not len(area.triangles):
        raise CrowdError(
            f"Spawn area '{area.name}' of population '{people.name}' has no faces. "
            "Pick a mesh, such as a plane"
        )
    return area
