"""Hashes all that a bake reads, to tell when the bake is out of date."""

from collections.abc import Container, Iterator
from typing import Any

from bpy.types import Action, Object, PropertyGroup, Scene

from ..access.tag import is_baked
from ..access.units import meters_per_unit
from ..characters.cast import fingerprint_of
from ..characters.clips.actions import candidates_for
from ..characters.clips.clip import ROLES
from ..characters.clips.skills import actions_named
from ..last_bake.ownership import protected_rigs
from ..properties.edit import CrowdEdit, shown_ids
from ..properties.settings import CrowdSettings, population_keys, settings_of
from ..properties.vehicle import KEYED
from .built_in_people import people_facts
from .cameras import cameras_of
from .combat import fight_clip_names
from .cost import cost_facts, prices_of
from .digest import Digests, hash_of, hashed_properties, setting_facts
from .flocks import flock_facts
from .inputs import inputs_of, is_unseen, parts_of, present_objects
from .keys import keyed_paths
from .libraries import library_facts
from .minds import frame_of, takes_clip
from .motion_planning import planned_actions
from .placement import placement_facts
from .references import rules_of, subjects_of
from .spans import spans_of
from .surfaces import surface_facts
from .vehicle_parts import parts_by_role
from .vehicles import control_path, keyed_controls

HIDDEN = "hidden"  # the signature of a hidden agent, whatever its other edits
ANYONE = -1  # the id under which edits are signed that choose their own agents
_OF_ALL = {"GOALS", "PATH", "PIN", "DUPLICATE", "THIN"}  # one's result depends on who else has it
_UNASKED = {"talk", "wave"}  # clips that friends and companions play of themselves
_BOOKKEEPING = {
    *("key", "bake_key", "next_key", "version", "population_key", "population_name"),
    *("target_name", "spawn_area_name", "object_name", "area_name", "reached_name", "found"),
}


def scene_fingerprint(scene: Scene) -> str:
    """Return a hash of all that a bake reads from a scene.

    It has up to three parts with colons between: settings, frozen and protected agents, and edits.
    """
    held = list(_held_facts(scene))
    return with_edits(
        f"{hash_of(_facts(scene))}:{hash_of(held) * bool(held)}", edit_signatures(scene)
    )


def parts_in(fingerprint: str) -> list[str]:
    """Split a fingerprint into its three parts, of which missing ones are empty."""
    return [*fingerprint.split(":"), "", ""][:3]


def with_edits(fingerprint: str, signatures: dict[int, str]) -> str:
    """Return a fingerprint with its edits part replaced by a hash of these signatures."""
    edits = hash_of([sorted(signatures.items())]) * bool(signatures)
    return ":".join([*parts_in(fingerprint)[:2], edits]).rstrip(":")


def edit_signatures(scene: Scene) -> dict[int, str]:
    """Return a hash of each edited agent's edits, by agent id."""
    signatures: dict[int, str] = {}
    digests, protected = Digests(), protected_rigs(scene)
    for row in (each for each in settings_of(scene).edits if each.enabled):
        own = hash_of(_edit_facts(row, digests, protected))[:12]
        for agent in [ANYONE] if row.kind == "THIN" else shown_ids(row):
            before = signatures.get(agent, "")
            signatures[agent] = HIDDEN if row.kind == "HIDE" or before == HIDDEN else before + own
    return {agent: own for agent, own in signatures.items() if agent not in protected}


def _edit_facts(row: CrowdEdit, digests: Digests, protected: dict[int, Any]) -> Iterator[Any]:
    """Yield all that one edit depends on, for hashing."""
    skipped = ["name", "problem", "offset", *["agents"] * (row.kind not in _OF_ALL)]
    yield _values(row, skipped), row.offset[:], row.character and row.character.name_full
    yield [(x.part, x.color[:], x.material and x.material.name_full) for x in row.colors]
    yield [(each.worn, each.object and each.object.name) for each in row.parts]
    yield sorted(map(digests.of, actions_named(row.clip))) if row.kind in ("CLIP", "PIN") else ()
    looked_at = protected.get(row.target_agent) if row.target_agent >= 0 else row.target
    for target in (looked_at, *(goal.target for goal in row.goals)):
        yield digests.of(target), bool(target and target.users_collection)
    yield list(map(_values, row.goals))


def _held_facts(scene: Scene) -> Iterator[Any]:
    """Yield the state of the frozen agents and protected rigs, for hashing."""
    yield from ((row.agents, row.frame_start, bool(row.data)) for row in settings_of(scene).frozen)
    yield from ((agent, Digests().of(rig)) for agent, rig in protected_rigs(scene).items())


def _facts(scene: Scene) -> Iterator[Any]:
    """Yield the settings and objects that a bake reads, for hashing."""
    crowd = settings_of(scene)
    inputs = inputs_of(scene)
    present = present_objects(scene, inputs)
    digests, prices = Digests(), prices_of(crowd, inputs.ground)
    yield _values(crowd), *(frame for span in spans_of(scene) for frame in span)
    yield _values(crowd.instances), _values(crowd.physics)
    yield scene.render.fps, scene.render.fps_base, meters_per_unit(scene)
    yield sorted((digests.of(part), hash_of(cost_facts(part, prices))) for part in inputs.ground)
    yield sorted(cost for cost in prices.materials.values() if cost != 1)  # nodes may assign them
    if prices.uses:
        yield sorted(
            (digests.of(x), hash_of(surface_facts(prices.uses, x, x))) for x in inputs.ground
        )
        yield sorted(x.name_full for (_, x), is_off in prices.uses.items() if x and is_off)
    yield sorted(map(digests.of, inputs.obstacles))
    yield sorted(map(digests.of, inputs.forces))
    # Hidden from renders, these are only markers, and no part of the set.
    in_set = (inputs.ground | inputs.obstacles) & (inputs.spawn_areas | inputs.targets)
    yield from sorted(map(digests.of, filter(is_unseen, in_set)))
    if crowd.keep_out.enabled:
        subject = crowd.keep_out.subject
        yield _values(crowd.keep_out), digests.of(subject), subject in present
        yield [(cut.frame, digests.of(cut.camera)) for cut in scene.timeline_markers if cut.camera]
    if crowd.pose_pass == "NEAR_CAMERA" or crowd.keep_out.enabled:
        yield sorted(map(digests.of, cameras_of(scene)))
    for row in crowd.objects:
        yield _values(row), _body(row.target, digests), row.target in present
    yield [(row.kind, _body(row.target, digests)) for row in crowd.passages]
    yield from ((_values(x), digests.of(x.target), x.target in present) for x in crowd.lanes)
    yield from _vehicle_facts(scene, digests, present)
    paths = keyed_paths(scene)
    yield any(paths) and digests.of(scene)
    for people, key, keyed in zip(crowd.populations, population_keys(crowd), paths, strict=True):
        yield key, _values(people, keyed), _values(people.mind, keyed), _values(people.formation)
        yield digests.of(people.spawn_area), people.spawn_area in present
        yield _values(people.planning), list(map(_values, people.planning.moves))
        yield people.routing.enabled and _values(people.routing)
        yield _values(people.ragdoll)
        yield from [list(setting_facts(people.combat))] * people.combat.enabled
        yield from placement_facts(people, digests, present)
        yield from flock_facts(people, digests, present)
        for _, rule in rules_of(people):
            yield _values(rule), _values(rule.goal), frame_of(scene, rule)
            yield from map(_values, rule.clips)
            for member in (rule.area, rule.reached, rule.goal.target):
                yield digests.of(member), member in present
            for subject in subjects_of(rule):
                yield _values(subject), _body(subject.object, digests), subject.object in present
        yield from (_values(state, ["library"]) for state in people.states)
        for goal in people.goals:
            yield _values(goal), digests.of(goal.target), goal.target in present
        yield [fingerprint_of(character) for character in people.characters]
        yield list(setting_facts(people.variety))
        yield from library_facts(people)
        yield from people_facts(people)
        yield from (digests.of(row.object) for row in people.props if row.object)
    yield sorted(map(digests.of, _actions(crowd)))


def _vehicle_facts(scene: Scene, digests: Digests, present: Container[Any]) -> Iterator[Any]:
    """Yield the vehicles' settings and objects, for hashing."""
    keyed = set(keyed_controls(scene))
    for index, row in enumerate(settings_of(scene).vehicles):
        own = [name for name in KEYED if control_path(index, name) in keyed]
        yield _values(row, [*own, "color"]), tuple(row.color), own and digests.of(scene)
        yield [(digests.of(each), each in present) for each in (row.target, row.path, row.goal)]
        yield [(_values(wheel), wheel.target in present) for wheel in row.wheels]
        yield [sorted(map(digests.of, parts)) for parts in parts_by_role(row)]


def _actions(crowd: CrowdSettings) -> set[Action]:
    """Return all actions that agents may play. A bake's copies of them do not follow an edit."""
    names, picked = {row.clip or "use" * (row.kind == "USE") for row in crowd.objects}, set()
    names |= {"eat", "read"} if any(row.kind == "TABLE" for row in crowd.objects) else set()
    for people in crowd.populations:
        playing = [rule for _, rule in rules_of(people) if takes_clip(rule)]
        names |= {each.clip for rule in playing for each in (rule, *rule.clips)}
        names |= {cue.clip or cue.kind.rpartition("_")[2] for cue in people.audience.cues}
        picked |= {getattr(each, f"{role}_action") for each in people.characters for role in ROLES}
        riders = [each for each in people.characters if each.mount and each.mount.pose]
        picked |= {x.action for each in riders for x in candidates_for(each.mount)}
        names |= {row.clip for row in people.props}
        picked |= {row.action for row in people.variety.gestures}
        picked |= set(planned_actions(people))
        names |= fight_clip_names(people)
    named = {action for name in (names | _UNASKED) - {""} for action in actions_named(name)}
    return {action for action in picked | named if action and not is_baked(action)}


def _body(member: Object | None, digests: Digests) -> list[str]:
    """Return the sorted hashes of an object and its parts."""
    return sorted(map(digests.of, parts_of(member))) if member else []


def _values(settings: PropertyGroup, keyed: Container[str] = ()) -> list[Any]:
    """Return the values of a group's plain settings for hashing, except those in `keyed`."""
    return [
        getattr(settings, setting.identifier)
        for setting in hashed_properties(settings)
        if setting.type not in {"POINTER", "COLLECTION"}
        and setting.identifier not in _BOOKKEEPING
        and setting.identifier not in keyed
        and not setting.identifier.startswith("active_")
    ]
