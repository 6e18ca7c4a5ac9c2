"""Sets a scene's ground, obstacles, keep-off rows and smart objects up from its model."""

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object, Scene

from ....core.world.floor_plan import floor_plan_of
from ....core.world.roads import GUTTER
from ...extract.inputs import inputs_of, parts_of
from ...extract.surfaces import ignored_objects, is_kept_off, uses_of
from ...extract.upright_boxes import axes_along
from ...properties.settings import settings_of
from .fittings import Fitting, crossings_among, fitting_of, guessed_fittings
from .names import AVOIDED, UNKNOWN, WALKED, hint_of
from .parts import Model, read_model
from .paving import SPOT, Floors, guess_avoided, stripes_of
from .places import Place, places_of
from .smart_rows import add_rows, free_standing, is_usable, landings_of, spots_beside
from .sorting import add_keep_off, sort_set
from .view import View, window_of

_OPEN = "DOOR", "ESCALATOR"  # kinds that are not in the way
_NOTABLE = 15.0  # m² that people keep off, from which a set is more than a floor with props
_LENS_ROOM = 0.7, 2.5, 1.2  # round, ahead of and across a camera: a sidewalk stays passable
_BESIDE = 4.0  # from an escalator to the one that runs the other way


@dataclass(frozen=True, eq=False)
class Layout:
    """Holds where people go in a model."""

    floors: Floors
    places: list[Place]  # the best first


def set_up_model(scene: Scene, props: set[Object]) -> Layout | None:
    """Add the settings that a model lacks, and return where people go in it.

    `props` count unless a ground is picked. A plain floor gives None, and nothing is changed.
    """
    crowd, inputs = settings_of(scene), inputs_of(scene)
    listed = {row.target: row for row in crowd.objects if row.target}
    taken = {part for member in listed for part in parts_of(member)}
    props = props - ignored_objects(crowd) - inputs.spawn_areas
    ground = inputs.ground if crowd.ground else props - inputs.obstacles
    ways = {x for member, row in listed.items() if row.kind in _OPEN for x in parts_of(member)}
    crossings = {x for x, row in listed.items() if row.kind == "CROSSING"}
    model = read_model(scene, ground | inputs.obstacles | ways | crossings) if ground else None
    if model is None:
        return None
    # Rows that are there may be corrections, which a second guess would undo.
    is_first = not uses_of(crowd)
    known = [x for member, row in listed.items() if (x := fitting_of(model, row.kind, member))]
    guessed = guessed_fittings(model, taken) if is_first else []
    view = View(scene, model) if scene.camera and scene.camera.type == "CAMERA" else None
    hints = _hints_of(scene, model, is_first)
    for _ in range(2):  # again if something that was taken for open is in the way after all
        if (floors := _floors_of(model, ground, known + guessed, view)) is None:
            return None
        is_off = _avoided(floors, hints, known + guessed, is_first)
        is_walked = floors.is_free & ~is_off
        wrong = {x for x in guessed if not is_usable(floors, is_walked, x)}
        wrong |= free_standing(floors, guessed)
        guessed = [each for each in guessed if each not in wrong]
        if not any(each.kind in _OPEN for each in wrong):
            break
    assert floors
    if is_first:
        guessed += _unnamed_crossings(floors, is_off, known + guessed)
    is_walked |= floors.is_free & _on_crossings(floors, known + guessed)
    downs = _running_down(guessed) | {x for x in known if x.target and listed[x.target].reverse}
    rides = [
        (ends[1], ends[0]) if each in downs else ends
        for each in known + guessed
        if each.kind == "ESCALATOR" and (ends := landings_of(floors, each))
    ]
    places = places_of(floors, is_walked, view, rides)
    has_ways = any(x.is_named or x.kind != "SEAT" for x in guessed) or any(
        x.kind in _OPEN for x in known
    )
    if not places or not (has_ways or _is_varied(floors, places[0], is_off, bool(crowd.ground))):
        return None
    if crowd.ground is None:
        used = [x.spots for x in places] + [end.spots for x in places for end in x.ends]
        sort_set(scene, floors, props, np.concatenate(used))
    if is_first:
        add_keep_off(scene, floors, is_off, hints)
        add_rows(scene, floors, is_walked, guessed, downs)
    is_new = not (crowd.populations or crowd.keep_out.enabled)
    if view and is_new and _is_amid(floors, is_walked, view):
        zone = crowd.keep_out
        zone.enabled, (zone.radius, zone.distance, zone.width) = True, _LENS_ROOM
    return Layout(floors, places)


def _is_amid(floors: Floors, is_walked: np.ndarray, view: View) -> bool:
    """Tell whether the camera stands where people would walk into it, with room to pass it."""
    around = np.array([(x, y, -1.2) for x in (-2, 0, 2) for y in (-2, 0, 2)])
    spots = floors.plan.spots_at(view.eye + around, 1.2)
    return bool(((spots >= 0) & is_walked[spots]).sum() > len(around) / 2)


def _floors_of(
    model: Model, ground: set[Object], fittings: list[Fitting], view: View | None
) -> Floors | None:
    """Sample a model with its doors open and its escalators left out. With no floor, give None."""
    is_kept = np.ones(len(model.triangles), bool)
    for each in fittings:
        is_kept[each.rows] &= each.kind not in _OPEN
    rows = np.flatnonzero(is_kept)
    is_ground = np.array([member in ground for member, _ in model.parts])[model.part[rows]]
    plan = floor_plan_of(model.triangles[rows], is_ground, window_of(model, view))
    return Floors(model, plan, rows) if len(plan.cells) else None


def _hints_of(scene: Scene, model: Model, is_guessed: bool) -> np.ndarray:
    """Return a hint for each part, from its names or from the scene's rows."""
    if is_guessed:
        return np.array([hint_of(*part) for part in model.parts])
    uses, hints = uses_of(settings_of(scene)), {True: AVOIDED, False: WALKED, None: UNKNOWN}
    return np.array([hints[is_kept_off(uses, *part)] for part in model.parts])


def _avoided(
    floors: Floors, hints: np.ndarray, fittings: list[Fitting], is_guessed: bool
) -> np.ndarray:
    """Flag the spots that people keep off."""
    if not is_guessed:
        return np.asarray(hints[floors.part] == AVOIDED)
    beside = [spots_beside(floors, each)[:2] for each in fittings if each.kind == "SEAT"]
    seats = np.concatenate([np.empty(0, int), *beside])
    return guess_avoided(floors, hints[floors.part], seats[seats >= 0])


def _unnamed_crossings(floors: Floors, is_off: np.ndarray, found: list[Fitting]) -> list[Fitting]:
    """Return the rows of stripes that lead from one sidewalk to another, and are not found yet."""
    stripes = stripes_of(floors, is_off & ~_on_crossings(floors, found))
    crossings = [replace(x, is_named=False) for x in crossings_among(floors.model, stripes)]
    return [each for each in crossings if is_usable(floors, floors.is_free & ~is_off, each)]


def _on_crossings(floors: Floors, fittings: list[Fitting]) -> np.ndarray:
    found = np.zeros(len(floors.heights), bool)
    for each in (x for x in fittings if x.kind == "CROSSING"):
        offsets = np.abs((floors.plan.points - each.base) @ axes_along(each.heading).T)
        found |= (offsets < each.size / 2 + (GUTTER, 0, 0.2)).all(axis=1)
    return found


def _running_down(fittings: list[Fitting]) -> set[Fitting]:
    """Return one of each pair of escalators that stand side by side."""
    ups: list[Fitting] = []
    downs = set()
    for each in (x for x in fittings if x.kind == "ESCALATOR"):
        pair = [x for x in ups if np.linalg.norm(x.base - each.base) < _BESIDE]
        if pair:
            ups.remove(pair[0])
            downs.add(each)
        else:
            ups.append(each)
    return downs


def _is_varied(floors: Floors, place: Place, is_off: np.ndarray, is_picked: bool) -> bool:
    """Tell whether a set is more than one open floor, on which a rectangle can be laid out."""
    is_outside = floors.is_free & ~floors.is_roof & ~floors.is_inside
    avoided = floors.pieces(is_off & is_outside)
    if avoided.area.max() > _NOTABLE or (floors.plan.ceiling[place.spots] >= 0).mean() > 0.5:
        return True
    spots = np.flatnonzero(floors.rooms.of == floors.rooms.of[place.spots[0]])
    members = [member for member, _ in floors.model.parts]
    counts = np.bincount(floors.part[spots], minlength=len(members))
    widest = members[int(counts.argmax())]
    own = counts[[member == widest for member in members]].sum()
    corners = floors.model.triangles[floors.model.rows[widest]]
    is_walled = np.ptp(corners[..., 2]) > 2 and np.ptp(floors.heights[spots]) < 1  # joined
    box = np.prod(np.ptp(floors.plan.points[spots, :2], axis=0))
    is_spread = own < 0.85 * len(spots) and not is_picked
    return bool(is_spread or is_walled or len(spots) * SPOT < 0.5 * box)
