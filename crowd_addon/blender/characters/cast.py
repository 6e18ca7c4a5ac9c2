"""Turns a population's characters into performers, which are measured and ready to bake.

Nothing in the file changes but the measurements that the panel shows.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import zip_longest
from math import pi
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene
from mathutils import Matrix

from ...core.errors import CrowdError
from ...core.recording.report import Notice
from ...core.rigging.anatomy import PARTS, with_soles
from ...core.scenario.population import Character
from ..access.libraries import check_libraries
from ..access.states import States
from ..access.tag import is_baked
from ..access.units import frames_per_second, meters_per_unit
from .clips.clip import ROLES, Role
from .clips.clip_mismatch import misfit
from .clips.clip_player import ClipPlayer, clip_player_for
from .clips.fades import fade_lifts
from .clips.flock_clips import find_strokes, population_of, swimmer_or_flier
from .clips.gait_clips import Examiner, Study
from .clips.resample import clearance, resample, resample_styles, with_relaxed_hands
from .creatures import creature_for, creature_performer
from .mannequin import mannequin_performer
from .mounts import built_in_horses, has_mount, mount_settings, mounted, mounting_of
from .people.person import Demographic
from .performer import Mounting, Performer
from .readings import record
from .rig.checks import check_rig, hidden_body_hint
from .rig.eyelids import blink_keys
from .rig.family import family_of, parent_space
from .sizing import sensible_height

FACINGS = {"POS_X": 0.0, "POS_Y": pi / 2, "NEG_X": pi, "NEG_Y": -pi / 2}
TALLEST = 1000.0  # m that the simulation takes


def casts_of(
    scene: Scene, populations: Any, measured: dict[bytes, Performer] | None = None
) -> list[list[Performer]]:
    """Return the performers of each population.

    Populations that walk with the same characters share their performers, and so their poses.
    `measured` keeps the performers of walking characters from one call to the next.
    """
    casts, known = [], dict[Any, list[Performer]]()
    measure = _Measurer(scene, {} if measured is None else measured)
    for index, people in enumerate(populations):
        is_shared = people.locomotion == "WALK" and people.characters
        key = tuple(map(fingerprint_of, people.characters)) if is_shared else index
        if key not in known:
            known[key] = cast_of(scene, people, measure)
        own = known[key][: len(people.characters)]
        built_in = known[key][len(own) :] or [mannequin_performer()]
        casts.append(own + built_in * (len(demographics_of(people)) - len(own)))
    return casts


def with_mounts(
    scene: Scene, populations: Any, casts: list[list[Performer]], may_ride: list[bool]
) -> list[list[Performer]]:
    """Return the casts with each rider on its mount. Those on one mount share its measurements."""
    mountings: dict[str, Mounting] = {}
    seated, ridden = cache(mounted), []

    def mount(performer: Performer, people: Any, character: Any) -> Performer:
        if character is not None and has_mount(character):
            if (key := fingerprint_of(mount_settings(character))) not in mountings:
                mountings[key] = mounting_of(character, partial(_performer, scene))
            return seated(performer, mountings[key])
        return seated(performer, built_in_horses()) if people.on_horseback else performer

    for people, cast, may in zip(populations, casts, may_ride, strict=True):
        members = zip_longest(cast, people.characters)
        ridden.append([mount(x, people, character) for x, character in members] if may else cast)
    return ridden


def demographics_of(people: Any) -> list[Demographic | None]:
    """Return who each member of a population's cast is, if it is one of the built-in people.

    Those follow the population's own characters, and all have the mannequin as their performer.
    """
    own: list[Demographic | None] = [None] * len(people.characters)
    if people.locomotion != "WALK":
        return own or [None]
    if own and not people.built_in.share:
        return own
    return [*own, *([None] if people.built_in.wardrobe == "MANNEQUIN" else Demographic)]


def cast_of(
    scene: Scene, population: Any, measure: Callable[[Any], Performer] | None = None
) -> list[Performer]:
    """Return one performer for each of the population's characters, or else a built-in one."""
    if not population.characters and population.locomotion != "WALK":
        return [creature_performer(creature_for(population), population.flock.length)]
    if not population.characters:
        return [mannequin_performer()]
    for number, character in enumerate(population.characters, 1):
        if character.rig is None:
            raise CrowdError(
                f"Character {number} of population '{population.name}' has no rig. "
                "Pick its armature, or remove the character"
            )
    if not any(each.share > 0 for each in (*population.characters, population.built_in)):
        raise CrowdError(
            f"Every character of population '{population.name}' has a share of 0. Raise one"
        )
    return list(map(measure or partial(_performer, scene), population.characters))


class _Measurer:
    """Measures walking characters, unless nothing that they are measured from has changed."""

    def __init__(self, scene: Scene, measured: dict[bytes, Performer]) -> None:
        self._scene, self._earlier, self._measured = scene, dict(measured), measured
        self._states = States()
        measured.clear()

    def __call__(self, character: Any) -> Performer:
        check_rig(character.rig)
        if not (key := self._state_of(character)):
            return _performer(self._scene, character)
        settings = self._states.of_settings(character)
        performer = self._earlier.get(key + settings) or _performer(self._scene, character)
        if self._states.of_settings(character) == settings:  # measuring fills in empty fields
            self._measured[key + settings] = performer
        return performer

    def _state_of(self, character: Any) -> bytes | None:
        """Return a hash of a walker's objects, and of all actions, since any may be its clip."""
        if population_of(character).locomotion != "WALK":
            return None
        rig, scene = character.rig, self._scene
        family, actions = family_of(rig), (x for x in bpy.data.actions if not is_baked(x))
        assigned = (x for x in self._states.referred_to_by(character) if x != rig)
        state = self._states.of_all([*family.members, *actions, *assigned])
        stance = np.array(parent_space(rig) @ rig.matrix_basis).tolist()
        facts = family.shown, stance, frames_per_second(scene), meters_per_unit(scene)
        return state and state + repr(([x.session_uid for x in family.members], facts)).encode()


def fingerprint_of(character: Any) -> str:
    """Return a text that changes with each of a character's settings that a bake depends on."""
    rig = character.rig
    actions = [getattr(character, f"{role}_action") for role in ROLES]
    return repr(
        [
            rig and rig.name_full,
            rig and [round(size, 4) for size in (parent_space(rig) @ rig.matrix_basis).to_scale()],
            [action and (action.name_full, action.frame_range[:]) for action in actions],
            sorted(character.declined),
            _picked_bones(character),
            (character.height, character.share, character.facing),
            (character.walk_speed_override, character.run_speed_override),
            *filter(None, (getattr(character, f"{role}_slot") for role in ROLES)),
            *[character.age] * (character.age != "ADULT"),  # so that stored fingerprints still hold
            *([fingerprint_of(mount_settings(character))] if has_mount(character) else ()),
        ]
    )


def examiner_for(player: ClipPlayer, scene: Scene, character: Any) -> Examiner:
    """Return an examiner of clips, with the character's corrections unless that is None."""
    fps = frames_per_second(scene)
    if character is None:
        return Examiner(player, fps, None, {})
    return Examiner(player, fps, FACINGS.get(character.facing), _picked_bones(character))


def _picked_bones(character: Any) -> dict[str, str]:
    """Return the names of the bones that the user picked, by body part."""
    return {part: bone for part in PARTS if (bone := getattr(character, f"{part}_bone"))}


def studies_of(examiner: Examiner, character: Any) -> dict[Role, Study]:
    """Measure the picked clips, and find clips for empty fields that the user did not clear."""
    chosen: dict[Role, Study | None] = {}
    for role in ROLES:
        action = getattr(character, f"{role}_action")
        if action is not None:
            check_libraries(action)
            chosen[role] = examiner.picked(action, getattr(character, f"{role}_slot"), role)
            if chosen[role] is None:
                raise CrowdError(
                    f"Action '{action.name}' does not animate the bones of '{character.rig.name}'. "
                    f"Pick another {role} clip"
                )
        elif role.upper() in character.declined:
            chosen[role] = None
    locomotion = population_of(character).locomotion
    is_walker = locomotion == "WALK"
    found = examiner.complete(chosen) if is_walker else find_strokes(examiner, chosen, locomotion)
    studies = {role: study for role, study in found.items() if study}
    if "walk" not in studies and examiner.flaws:  # the likeliest walk was tried first
        raise CrowdError(next(iter(examiner.flaws.values())))
    return studies


def _performer(scene: Scene, character: Any) -> Performer:
    """Measure a character's rig and clips, and return the performer that is ready to bake."""
    rig = character.rig
    check_rig(rig)
    unit = meters_per_unit(scene)
    with clip_player_for(rig) as player:
        examiner = examiner_for(player, scene, character)
        studies = studies_of(examiner, character)
        record(character, examiner, studies, unit)  # the rig or the frame rate may have changed
        if population_of(character).locomotion != "WALK":
            member = swimmer_or_flier(
                player, studies, FACINGS.get(character.facing), character, unit
            )
            flaws = [Notice("clip", message) for message in examiner.flaws.values()]
            return replace(member, warnings=flaws)
        speeds, warnings = _speeds(character, studies, unit)
        walk = studies["walk"]
        own_height = examiner.height(walk) * unit
        used = {role: study for role, study in studies.items() if role in ("idle", *speeds)}
        misfits = (misfit(study, rig, unit) for study in used.values())
        warnings += [
            Notice("clip", message) for message in (*misfits, *examiner.flaws.values()) if message
        ]
        clips = resample(player, used, examiner.stands_at_rest(walk))
        styles = resample_styles(player, examiner.styles(used), walk, clips)
        body = examiner.body(walk)
        clips, styles = with_relaxed_hands(clips, body), with_relaxed_hands(styles, body)
        lifts = fade_lifts(clips, lambda poses: clearance(player, walk, poses))

    height = character.height or sensible_height(own_height, unit, body.layout.is_humanoid)
    size = height / own_height
    # Rounded, because a simulation magnifies the noise of where the source happens to stand.
    baked = {role: round(speed * size, 4) for role, speed in speeds.items()}
    strides = {r: round(baked[r] * clips[r].seconds / clips[r].cycles, 4) for r in baked}
    motion = Character(
        name=rig.name,
        share=character.share,
        walk_speed=baked["walk"],
        walk_stride=strides["walk"],
        run_speed=baked.get("run", 0.0),
        run_stride=strides.get("run", strides["walk"]),
        age=character.age.lower(),
        height=round(min(height, TALLEST), 4) if body.layout.is_humanoid else 0.0,
    )
    stance = walk.playback.matrices[0]
    facing = FACINGS.get(character.facing, walk.gait.facing if walk.gait.speed else -pi / 2)
    _, rotation, scale = (Matrix.Rotation(-facing, 4, "Z") @ Matrix(stance)).decompose()
    lift = float(stance[2, 3] - walk.gait.floor) * size * unit
    standing = Matrix.LocRotScale((0, 0, lift), rotation, scale * size * unit)
    frame = player.frame
    skeleton = replace(frame.skeleton, stance=np.array(standing))
    played = np.concatenate([clip.poses[:: 1 + len(clip.poses) // 40] for clip in clips.values()])
    anatomy = with_soles(body.layout, skeleton, played, frame.skin)
    if not anatomy.legs:
        cure = hidden_body_hint(rig) or "if it has feet, pick their bones under Characters"
        message = (
            f"No feet were found on '{rig.name}', so they are not locked to the ground: {cure}"
        )
        warnings.append(Notice("character", message))
    return Performer(
        source=(rig.name, rig.library.filepath if rig.library else None),
        motion=motion,
        height=round(own_height * size, 4),
        bones=frame.bones,
        skeleton=skeleton,
        anatomy=anatomy,
        body=body,
        bone_lengths=frame.lengths,
        clips=clips,
        styles=styles,
        borrowed=frozenset(role for role, study in used.items() if study.action is None),
        rotation=rotation.to_euler("XYZ")[:],
        scale=(scale * size * unit)[:],
        lift=lift,
        fade_lifts={role: lift * size * unit for role, lift in lifts.items()},
        can_blink=any(map(blink_keys, family_of(rig).members)),
        warnings=warnings,
    )


def _speeds(
    character: Any, studies: dict[Role, Study], unit: float
) -> tuple[dict[Role, float], list[Notice]]:
    """Return the speeds of the gaits that can be used, in m/s at the rig's own size."""
    name = character.rig.name
    if "walk" not in studies:
        raise CrowdError(
            f"Rig '{name}' has no walk. Import a walk cycle, or pick one in Walk under Characters: "
            + _why_no_walk(character)
        )
    walk = character.walk_speed_override or studies["walk"].gait.speed * unit
    if not walk:
        raise CrowdError(
            f"The feet of '{name}' cover no ground in '{studies['walk'].name}'. "
            "Pick another clip in Walk, or type its speed in Override, under Characters"
        )
    speeds: dict[Role, float] = {"walk": walk}
    messages = []
    if "run" in studies:
        run = character.run_speed_override or studies["run"].gait.speed * unit
        if run > walk:
            speeds["run"] = run
        else:
            messages.append(
                f"Run '{studies['run'].name}' of '{name}' is no faster than its walk, "
                "so it is left out. Pick another clip, or correct the speeds"
            )
    if "idle" not in studies:
        messages.append(
            f"Rig '{name}' has no idle, so its agents stand frozen when they stop. "
            "Pick an idle clip under Characters"
        )
    return speeds, [Notice("clip", message) for message in messages]


def _why_no_walk(character: Any) -> str:
    if "WALK" in character.declined:
        return "that field was cleared"
    if hint := hidden_body_hint(character.rig):
        return hint
    if character.leg_count < 4:
        limbs, end = ("arms", "Hand") if character.leg_count else ("feet", "Foot")
        return (
            f"no {limbs} were found on it, so it cannot borrow the mannequin's. "
            f"If it has two, pick Left {end} and Right {end} under Bones"
        )
    return f"on {character.leg_count} legs, it cannot borrow the mannequin's"
