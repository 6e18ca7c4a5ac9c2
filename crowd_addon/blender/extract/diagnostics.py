"""Warns about what a scene shows or asks for that agents will not see or do."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
from bpy.types import Object, Scene

from ...core.recording.report import Notice
from ...core.scenario.kinds import Feature, Kind, feature_of_keys
from ...core.scenario.population import KEYED
from ..access.animation import animated_paths, curves_of, may_change, reads_scene_frame
from ..properties.kinds import kind_of, populations_of_kind, supports
from ..properties.population import CrowdPopulation
from ..properties.settings import settings_of
from ..properties.smart_object import WAYS
from .clock import Clock
from .combat import fights
from .geometry import ObjectShape
from .goals import paths_in
from .inputs import Inputs
from .keys import keyed_paths
from .minds import frame_of
from .movers import motions_of
from .paths import path_of
from .references import all_goals, rules_of, shown_goals

_STILL = 0.05  # meters
# Modifiers that place geometry. Those that only refine it are often left off to save time.
_PLACING = {
    *("ARMATURE", "ARRAY", "BOOLEAN", "CURVE", "DISPLACE", "LATTICE", "MASK", "MIRROR", "NODES"),
    *("SCREW", "SHRINKWRAP", "SIMPLE_DEFORM", "SKIN"),
}


def diagnostics_of(
    scene: Scene, inputs: Inputs, shapes: dict[Object, ObjectShape], clock: Clock
) -> list[Notice]:
    """Return all warnings about what a scene shows or asks for that agents will not see or do."""
    found = {
        "animation": chain(_unfollowed(scene, inputs, clock), _clamped_keys(scene)),
        "set": _unseen(inputs, shapes),
        "goal": (
            message
            for people in settings_of(scene).populations
            for message in _unvisited(people, clock)
        ),
        "rule": _late(scene, clock),
        "combat": _undecided(scene, clock),
        "planning": chain(_unranked(scene), _unplanned_ways(scene)),
    }
    return [Notice(kind, message) for kind in found for message in sorted(set(found[kind]))]


def _unfollowed(scene: Scene, inputs: Inputs, clock: Clock) -> Iterator[str]:
    """Yield warnings about motion that agents do not see, such as animated ground."""
    motions = motions_of(scene, inputs.ground | inputs.spawn_areas, replace(clock, glance=True))
    for member in {member for motion in motions for member in motion.members}:
        yield (
            f"Ground '{member.name}' is animated, but agents walk on it as it is at frame "
            f"{clock.first}. If they should avoid it, move it to Obstacles"
            if member in inputs.ground
            else f"Spawn area '{member.name}' is animated, but agents enter where it is at frame "
            f"{clock.first}. Use a population for each place"
        )
    for member in paths_in(all_goals(settings_of(scene))):
        if may_change(member) and _path_moves(scene, member, clock):
            yield (
                f"Path '{member.name}' is animated, but agents follow it as it is at frame "
                f"{clock.first}. To lead them, make an animated empty their goal"
            )
    for member in inputs.obstacles | inputs.targets:
        if (body := member.rigid_body) and body.type == "ACTIVE" and not body.kinematic:
            yield (
                f"'{member.name}' is moved by rigid body physics, which agents do not see. "
                "Use Object > Rigid Body > Bake to Keyframes on it"
            )
    for member in filter(reads_scene_frame, inputs.obstacles | inputs.targets | inputs.forces):
        yield (
            f"A driver of '{member.name}' or its parent reads the scene's frame through a "
            "variable, so agents do not see it move. Write `frame` in its expression instead"
        )


def _unplanned_ways(scene: Scene) -> Iterator[str]:
    """Warn that those who plan their moves know nothing of ground that moves."""
    crowd, kinds = settings_of(scene), ("ESCALATOR", "WALKWAY", "LIFT")
    if any(row.kind in kinds for row in crowd.objects):
        for people in populations_of_kind(crowd, Kind.PLANNER):
            yield (
                f"Population '{people.name}' plans its moves, so it does not mind escalators, "
                "walkways or lifts. Keep it away from them, or turn its planning off"
            )


def _clamped_keys(scene: Scene) -> Iterator[str]:
    """Warn of keyframes beyond a setting's limits, which Blender clamps as it plays them."""
    curves = {curve.data_path: curve for curve in curves_of(scene) if not curve.driver}
    for people, paths in zip(settings_of(scene).populations, keyed_paths(scene), strict=True):
        for name, path in paths.items():
            if path in curves and supports(people, feature_of_keys(name)):
                low, high = KEYED[name].limits or (-np.inf, np.inf)
                values = [point.co.y for point in curves[path].keyframe_points]
                if not np.allclose(values, np.clip(values, low, high)):
                    yield (
                        f"{KEYED[name].label} of population '{people.name}' has a keyframe outside "
                        "its range, which counts as the nearest limit. Move that keyframe"
                    )


def _undecided(scene: Scene, clock: Clock) -> Iterator[str]:
    """Yield warnings about battles that are won only after the shot ends."""
    for people in settings_of(scene).populations:
        combat = people.combat
        if fights(people) and combat.wins and combat.wins_by_frame > clock.last:
            yield (
                f"Population '{people.name}' wins by frame {combat.wins_by_frame}, after the "
                f"shot's last frame, {clock.last}. To see the rout, lower By Frame"
            )


def _late(scene: Scene, clock: Clock) -> Iterator[str]:
    """Yield warnings about smart objects and rules that start after the shot ends."""
    crowd, late = settings_of(scene), f"after the shot's last frame, {clock.last}"
    for row in crowd.objects:
        if row.start_frame > clock.last and row.kind not in WAYS:
            yield (
                f"Smart object '{row.target.name}' starts at frame {row.start_frame}, {late}. "
                "Lower its Start Frame"
            )
    for people in crowd.populations:
        for name, rule in rules_of(people):
            if rule.when == "MARKER" and kind_of(people) is Kind.AUDIENCE:
                continue  # a marker past the shot is how a stadium is kept seated
            if (frame := frame_of(scene, rule)) is not None and frame > clock.last:
                yield (
                    f"Rule '{name}' of population '{people.name}' waits for frame {frame}, "
                    f"{late}. Move it earlier"
                )


def _unranked(scene: Scene) -> Iterator[str]:
    """Yield warnings about planning populations whose formation is ignored."""
    for people in populations_of_kind(settings_of(scene), Kind.PLANNER):
        if people.formation.enabled and not supports(people, Feature.FORMATION):
            yield (
                f"Population '{people.name}' plans its moves, so it starts scattered and keeps no "
                "formation. Place it in another way, or turn Behavior Planning off"
            )


def _path_moves(scene: Scene, curve: Object, clock: Clock) -> bool:
    frames = np.linspace(clock.first, clock.last, 6).round().astype(int).tolist()
    first, *later = (path_of(scene, curve, frame) for frame in frames)
    return any(path.shape != first.shape or np.abs(path - first).max() > _STILL for path in later)


def _unseen(inputs: Inputs, shapes: dict[Object, ObjectShape]) -> Iterator[str]:
    """Yield warnings about scenery that agents do not see as a render shows it.

    Blender evaluates a scene as viewports show it, which a render need not match.
    """
    scenery = inputs.ground | inputs.obstacles
    instanced = _instanced_by(scenery)
    for member in scenery | instanced:
        for modifier in member.modifiers:
            if modifier.type in _PLACING and modifier.show_render and not modifier.show_viewport:
                yield (
                    f"Modifier '{modifier.name}' of '{member.name}' is on in renders only, so "
                    "agents do not see what it makes. Turn it on in viewports while you bake"
                )
    for member in instanced:
        is_off = member.hide_viewport and "hide_viewport" not in animated_paths(member)
        if is_off and not member.hide_render and (member.type == "MESH" or member.is_instancer):
            yield (
                f"'{member.name}' is disabled in viewports, so agents do not see its instances. "
                "Enable it while you bake"
            )
    # A bare curve among obstacles is most often a guide, for a car or a row of posts.
    guides = {
        getattr(user, name, None)
        for member in scenery
        for holder in filter(None, (member, member.parent))
        for user in (*holder.modifiers, *holder.constraints)
        for name in ("object", "target", "curve")
    } | {getattr(member.data, "bevel_object", None) for member in scenery}
    for member in scenery - inputs.targets - guides:
        is_plain = member.type in {"MESH", "CURVE"} and not (member.children or member.modifiers)
        is_empty = not (len(shapes[member].triangles) or shapes[member].is_partial)
        if is_plain and is_empty and not may_change(member):
            yield (
                f"'{member.name}' has no faces, so it is no part of the set. "
                "Fill or extrude it, or take it out of Ground and Obstacles"
            )


def _instanced_by(objects: set[Object]) -> set[Object]:
    """Return the objects in the collections that these objects instance, at any depth."""
    found: set[Object] = set()
    while objects:
        collections = {m.instance_collection for m in objects if m.instance_type == "COLLECTION"}
        objects = {m for each in filter(None, collections) for m in each.all_objects} - found
        found |= objects
    return found


def _unvisited(people: CrowdPopulation, clock: Clock) -> Iterator[str]:
    """Yield warnings about a population's goals and emitter that will not work as set."""
    owner = f"of population '{people.name}'"
    late = f"after the shot's last frame, {clock.last}. Lower its Start Frame"
    emits = supports(people, Feature.EMITTER) and people.emission != "AT_START"
    if emits and people.start_frame > clock.last:
        yield f"The emitter {owner} starts at frame {people.start_frame}, {late}"
    for number, goal in enumerate(shown_goals(people), 1):
        name = goal.target.name
        if goal.start_frame > clock.last:
            yield f"Goal '{name}' {owner} starts at frame {goal.start_frame}, {late}"
        if goal.target.type == "CURVES":
            yield (
                f"Goal '{name}' {owner} is a hair curves object, so agents go to its origin. "
                "For a path, convert it to a mesh and then to a curve"
            )
        is_listed = people.goal_order in {"IN_ORDER", "LOOP"}
        if is_listed and goal.then == "LEAVE" and number < len(people.goals):
            yield (
                f"Agents {owner} leave at '{name}', so none who reach it visit the goals after it. "
                "Move it down the list, or set the order to Nearest or Weighted"
            )
