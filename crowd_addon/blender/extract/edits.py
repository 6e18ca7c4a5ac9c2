"""Reads a scene's edits as plain data."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.editing import edits as core
from ...core.errors import CrowdError
from ...core.scenario.geometry import Mesh, Track
from ...core.scenario.goals import Goal
from ..access.animation import may_change
from ..access.arrays import transformed
from ..characters.mannequin.mesh_builder import BodyPart
from ..last_bake.ownership import protected_rigs
from ..looks.variety import LookEdit, reference_to
from ..properties.edit import CrowdEdit, copies_of, ids_of
from ..properties.goal import CrowdGoal
from ..properties.rows import crowd_of
from ..properties.settings import settings_of
from .areas import sheet_of
from .clock import Clock, clock_of
from .fingerprint import edit_signatures
from .geometry import shapes_of
from .goals import Place, bodies_of, goal_of, paths_in, places_of, used_objects
from .inputs import inputs_of
from .movers import motions_of
from .paths import path_of
from .transforms import RATE, placements_of

BEYOND = 5.0  # s outside the shot at which an edit without a first or last frame begins or ends
GESTURE = 3.0  # s of a pin's clip, if its agents do not stop for it
FACE = 0.85  # of an object's height, at which it is looked at


@dataclass(frozen=True, eq=False)
class Edits:
    """Holds a scene's edits of motion and of looks, with their problems and signatures."""

    motion: list[core.Edit]
    look_edits: list[LookEdit]
    rows: list[tuple[str, list[int], str]]  # of each in the list: name, ids if it is on, problem
    signatures: dict[int, str]  # by id; it changes when an agent's edits do


def edits_of(scene: Scene) -> Edits:
    """Read a scene's edits. An incomplete one is left out with its problem, and stops no bake."""
    edits = Edits([], [], [], edit_signatures(scene))
    protected, clock = protected_rigs(scene), clock_of(scene)
    for row in settings_of(scene).edits:
        ids, problem = ids_of(row) if row.enabled else [], ""
        if spared := sorted(protected.keys() & ids):
            problem = (
                f"Edit '{row.name}' leaves out agent {spared[0]}, whose rig is protected. "
                "Change the rig by hand, or unprotect it"
            )
        try:
            free = [agent for agent in ids if agent not in protected]
            if free or (row.enabled and row.kind == "THIN"):
                who = {"name": row.name, "agents": free, "react": row.react}
                edits.motion.append(_edit(scene, row, clock, who))
                edits.look_edits.extend([_look_edit(row, free)] if row.kind == "LOOK" else [])
                _pass_on_looks(edits.look_edits, copies_of(row))
        except CrowdError as error:
            problem = str(error)
        edits.rows.append((row.name, ids, problem))
    return edits


def _pass_on_looks(look_edits: list[LookEdit], copies: dict[int, int]) -> None:
    """Give copies the look edits that their originals have so far."""
    for each in look_edits:
        each.agents.extend([copies[agent] for agent in each.agents if agent in copies])


def _edit(scene: Scene, row: CrowdEdit, clock: Clock, who: dict[str, Any]) -> core.Edit:
    """Convert a row of the edit list to the core's edit of that kind."""
    if row.kind == "HIDE":
        return core.Hide(**who)
    if row.kind == "MOVE":
        return core.Move(offset=row.offset[:], **who)
    if row.kind == "TURN":
        return core.Turn(angle=row.angle, time=float(clock.seconds(row.frame)), **who)
    if row.kind == "RETIME":
        return core.Retime(delay=row.delay / clock.fps, speed=row.speed, **who)
    if row.kind == "LOOK":
        return core.Recast(characters=dict(_characters(scene, row)), **who)
    if row.kind == "PIN":
        return _pin(scene, row, clock, who)
    if row.kind == "DUPLICATE":
        return _duplicate(row, clock, who)
    if row.kind == "THIN":
        return _thin(scene, row, clock, who)
    start = float(clock.seconds(row.start_frame)) if row.start_frame else -BEYOND
    if row.kind == "PATH":
        return core.Follow(path=_path(scene, row, clock), start=max(start, 0.0), **who)
    if row.kind == "GOALS":
        return core.Reroute(goals=_goals(scene, row, clock), start=max(start, 0.0), **who)
    end = float(clock.seconds(row.end_frame or clock.last)) + BEYOND * (not row.end_frame)
    if end <= start:
        raise CrowdError(f"Edit '{row.name}' ends before it starts. Raise its End Frame")
    who = who | {"start": start, "end": end, "stagger": row.stagger / clock.fps}
    if row.kind == "CLIP":
        if not row.clip:
            raise CrowdError(f"Edit '{row.name}' has no clip. Pick one")
        return core.Play(clip=row.clip, whole_body=row.body == "WHOLE", **who)
    if row.target_agent >= 0 and row.target_agent not in protected_rigs(scene):
        return core.LookAt(other=row.target_agent, **who)
    target = protected_rigs(scene).get(row.target_agent) or _present(scene, row, row)
    return core.LookAt(track=_track(scene, target, clock), **who)


def _path(scene: Scene, row: CrowdEdit, clock: Clock) -> np.ndarray:
    if (curve := _present(scene, row, row)).type != "CURVE":
        raise CrowdError(f"Target '{curve.name}' of edit '{row.name}' is no curve. Pick a curve")
    if row.start_frame >= clock.last:
        raise CrowdError(f"Edit '{row.name}' starts after the shot. Lower its Start Frame")
    return path_of(scene, curve, clock.first)


def _pin(scene: Scene, row: CrowdEdit, clock: Clock, who: dict[str, Any]) -> core.Pin:
    target = _present(scene, row, row)
    if not clock.first <= row.frame <= clock.last:
        raise CrowdError(
            f"Edit '{row.name}' is for frame {row.frame}, which is outside the shot. "
            f"Give it a frame from {clock.first} to {clock.last}"
        )
    (matrix,) = placements_of(scene, [target], np.array([row.frame]))[target].matrices
    time, stop, play = float(clock.seconds(row.frame)), row.stop / clock.fps, None
    if row.clip and row.is_property_set("clip"):  # the default is that of Play Clip
        end = time + (stop or GESTURE)
        play = core.Play(clip=row.clip, start=time, end=end, whole_body=bool(stop), **who)
    heading, place = float(np.arctan2(matrix[1, 0], matrix[0, 0])), tuple(matrix[:3, 3].tolist())
    return core.Pin(place=place, heading=heading, time=time, stop=stop, play=play, **who)


def _duplicate(row: CrowdEdit, clock: Clock, who: dict[str, Any]) -> core.Duplicate:
    copies = copies_of(row)
    if not copies.keys() >= set(who["agents"]):
        raise CrowdError(
            f"Edit '{row.name}' has no ids for its copies. Select its agents, and click Assign"
        )
    ids = [copies[agent] for agent in who["agents"]]
    return core.Duplicate(copies=ids, offset=row.offset[:], delay=row.delay / clock.fps, **who)


def _thin(scene: Scene, row: CrowdEdit, clock: Clock, who: dict[str, Any]) -> core.Thin:
    area = None
    if row.target or not row.agents:
        if (target := _present(scene, row, row)).type != "MESH":
            raise CrowdError(f"Area '{target.name}' of edit '{row.name}' is no mesh. Pick a mesh")
        area = shapes_of(scene, {target}, clock.first)[target].triangles
    time = float(clock.seconds(row.frame))
    return core.Thin(share=row.share, area=area, time=time, variant=row.variant, **who)


def _look_edit(row: CrowdEdit, ids: list[int]) -> LookEdit:
    dyed = [each for each in row.colors if each.part == "MATERIAL" and each.material]
    return LookEdit(
        list(ids),
        row.variant,
        row.height and max(row.height, 0.01),
        {BodyPart[each.part]: each.color[:] for each in row.colors if each.part != "MATERIAL"},
        {reference_to(each.material): each.color[:] for each in dyed},
        {each.object.name: each.worn for each in row.parts if each.object},
    )


def _characters(scene: Scene, row: CrowdEdit) -> Iterator[tuple[int, int]]:
    """Yield the population and character indices of the character that an edit asks for."""
    if row.character is None:
        return
    casts = [[each.rig for each in people.characters] for people in settings_of(scene).populations]
    if not any(row.character in rigs for rigs in casts):
        raise CrowdError(
            f"Edit '{row.name}' asks for '{row.character.name}', which is no character. "
            "Add it to the agents' population, with a share of 0 if nobody else is to play it"
        )
    for population, rigs in enumerate(casts):
        if row.character in rigs:
            yield population, rigs.index(row.character)


def _present(scene: Scene, edit: CrowdEdit, row: CrowdEdit | CrowdGoal) -> Object:
    """Return the target of an edit or of one of its goals, and refuse one that is missing."""
    name = row.target.name if row.target else row.target_name
    if not name:
        raise CrowdError(f"Edit '{edit.name}' has no target yet. Pick an object")
    if row.target not in set(scene.objects):
        raise CrowdError(
            f"Target '{name}' of edit '{edit.name}' was deleted or is not in this scene. "
            "Pick another"
        )
    return row.target


def _goals(scene: Scene, row: CrowdEdit, clock: Clock) -> list[Goal]:
    """Return the goals of an Own Goals edit, as the core takes them."""
    targets, inputs = {_present(scene, row, goal) for goal in row.goals}, inputs_of(scene)
    shapes = shapes_of(scene, targets, clock.first)
    areas = {
        each: Mesh(
            name=each.name, triangles=sheet_of(shapes[each].triangles, each in inputs.ground)
        )
        for each in targets
        if each.type == "MESH"
    }
    motions = motions_of(scene, set().union(*map(bodies_of, targets)), clock)
    paths = paths_in(row.goals)
    places = places_of(scene, targets, paths, shapes, areas, motions, inputs.obstacles, clock)
    places |= {each: Place({"object": each.name_full}) for each in used_objects(crowd_of(row))}
    return [goal_of(goal, places[goal.target], clock) for goal in row.goals]


def _track(scene: Scene, target: Object, clock: Clock) -> Track:
    """Return the path of the point near an object's top that agents look at."""
    is_animated = may_change(target) or target.type == "ARMATURE"
    frames = clock.frames(RATE) if is_animated else np.array([clock.first])
    matrices, _, points = placements_of(scene, [target], frames, _outline)[target]
    places = []
    for matrix, own in zip(matrices, points, strict=True):
        own = transformed(own, matrix)
        low, high = own.min(axis=0), own.max(axis=0)
        places.append(low + (high - low) * (0.5, 0.5, FACE))
    return Track(times=clock.seconds(frames), positions=np.array(places))


def _outline(evaluated: Any) -> np.ndarray:
    """Return points that span an object, in its own space.

    A rig's are its joints, as it can walk off and leave its origin behind.
    """
    if evaluated.type == "ARMATURE" and evaluated.pose.bones:
        return np.array([end[:] for bone in evaluated.pose.bones for end in (bone.head, bone.tail)])
    return np.array(evaluated.bound_box) if evaluated.type == "MESH" else np.zeros((1, 3))
