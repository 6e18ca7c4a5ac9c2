"""Measures the mounts that characters ride, and gives each rider its own."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np

from ...core.actions.saddles import saddle_of
from ...core.animation.forward_kinematics import Figure
from ...core.errors import CrowdError
from ...core.rigging.anatomy import PARTS, Layout, with_soles
from ...core.rigging.skin import Skin
from ...core.scenario.mounts import Mount
from ...core.scenario.population import Character
from .clips.clip import ROLES
from .clips.fades import fade_lifts
from .clips.skills import checked_rig_of, is_humanoid, rises_of, skin_of
from .creatures.horse import COATS, LEGS, SEAT, SIDES, horse_hull, horse_rig
from .creatures.horse_gaits import horse_clips
from .performer import Mounting, Performer

SEAT_BONES = "saddle", "seat"
LOWEST_SEAT = 0.35  # of the rider's height


def has_mount(character: Any) -> bool:
    """Tell whether a character's settings name a mount. Those of a mount have no such field."""
    return getattr(character, "mount", None) is not None


def mount_settings(character: Any) -> Any:
    """Return a character's mount as the settings of a character, which is how it is measured."""
    return SimpleNamespace(
        rig=character.mount,
        rider=character,
        height=character.mount_height,
        share=1.0,
        age="ADULT",
        facing="AUTO",
        declined=set(),
        leg_count=None,  # until its rig and clips have been examined
        walk_speed_override=0.0,
        run_speed_override=0.0,
        **{f"{role}_action": getattr(character, f"mount_{role}_action") for role in ROLES},
        **{f"{role}_slot": "" for role in ROLES},
        **{f"{part}_bone": "" for part in PARTS},
    )


def mounting_of(character: Any, measure: Callable[[Any], Performer]) -> Mounting:
    """Measure a character's own mount, and refuse one that cannot be ridden."""
    owner = f"Mount '{character.mount.name}' of '{character.rig.name}'"
    settings = mount_settings(character)
    try:
        animal = measure(settings)
    except CrowdError as error:
        if settings.leg_count is not None and settings.walk_action is None:
            raise CrowdError(
                f"{owner} has no walk. Import a walk cycle for it, or pick one in Walk below Mount"
            ) from error
        raise CrowdError(f"{owner} cannot be used. {error}") from error
    skeleton, skin = animal.skeleton, skin_of(animal)
    saddle = saddle_of(skeleton, animal.anatomy, animal.clips, skin, _marked_seat(animal))
    if saddle is None:
        raise CrowdError(
            f"{owner} has no place to sit, as it has no back between four legs. "
            "Add a bone named 'Saddle' whose head is where the rider sits, or pick another mount"
        )
    length = np.ptp(Figure(skeleton, animal.clips["idle"].poses[:1]).skin(*skin)[0, :, 0])
    gaits = ("walk_speed", "walk_stride", "run_speed", "run_stride")
    mount = Mount(
        name=character.mount.name,
        length=round(float(length), 3),
        seat_height=round(float(saddle.point[2]), 3),
        **{name: getattr(animal.motion, name) for name in gaits},
    )
    return Mounting(mount, saddle, (animal,), (1.0,))


def mounted(rider: Performer, mounting: Mounting) -> Performer:
    """Return a performer on a mount, and refuse a pair that does not fit."""
    name, mount = rider.motion.name, mounting.mount
    if not is_humanoid(rider):
        raise CrowdError(
            f"'{name}' cannot ride '{mount.name}' without two arms, two legs and a spine. "
            "If it has them, pick their bones under Characters. Or else take its mount away"
        )
    if mount.seat_height < LOWEST_SEAT * rider.height:
        raise CrowdError(
            f"Mount '{mount.name}' has no place to sit for '{name}': its seat is "
            f"{mount.seat_height:.2f} m high, and the rider {rider.height:.2f} m tall. "
            "Raise the mount's Height under Characters, or make the rider smaller"
        )
    return replace(
        rider,
        motion=replace(rider.motion, mount=mount),
        mounting=mounting,
        rises=rises_of(rider),
        warnings=[*rider.warnings, *mounting.animals[0].warnings],
    )


def _marked_seat(animal: Performer) -> tuple[int, np.ndarray] | None:
    """Return the bone that carries a bone named as a seat, and that one's head at rest."""
    bones: Any = checked_rig_of(animal).data
    for bone in (each for each in bones.bones if each.name.lower() in SEAT_BONES):
        carriers = (x.name for x in (bone, *bone.parent_recursive) if x.name in animal.bones)
        carrier = next(carriers, None)
        index = animal.bones.index(carrier) if carrier else animal.anatomy.hips or 0
        return index, np.array(bone.head_local)
    return None


@cache
def built_in_horses() -> Mounting:
    """Return the built-in horse, with a performer for each of its coats."""
    rig, hull = horse_rig(), horse_hull(next(iter(COATS.values())), has_tack=False)
    skeleton, clips, index = rig.skeleton(1.0), horse_clips(rig), rig.names.index
    shares = np.array([[own.get(name, 0.0) for name in rig.names] for own in hull.weights])
    bones = np.argsort(-shares, axis=1)[:, :4]
    skin = Skin(np.array(hull.points), bones, np.take_along_axis(shares, bones, axis=1))
    layout = Layout(
        hips=index("body"),
        spine=(index("chest"),),
        neck=tuple(map(index, ("neck", "crest", "head"))),
        legs=tuple(tuple(index(f"{x}.{side}") for x in names) for names in LEGS for side in SIDES),
    )
    played = np.concatenate([clip.poses[::2] for clip in clips.values()])
    anatomy, mount = with_soles(layout, skeleton, played, skin), Mount()

    def lowest(poses: np.ndarray) -> np.ndarray:
        figure = Figure(skeleton, poses)
        soles = [figure.skin(x.sole, x.sole_bones, x.sole_weights) for x in anatomy.legs]
        return np.hstack(soles)[..., 2].min(axis=1)

    walk_speed, walk_stride, run_speed, run_stride = mount.gaits
    motion = Character(
        walk_speed=walk_speed, walk_stride=walk_stride, run_speed=run_speed, run_stride=run_stride
    )
    horse = Performer(
        source=None,
        motion=motion,
        height=float(skin.points[:, 2].max()),
        bones=rig.names,
        skeleton=skeleton,
        anatomy=anatomy,
        clips=clips,
        rotation=(0, 0, 0),
        scale=(1, 1, 1),
        fade_lifts=fade_lifts(clips, lowest),
    )
    saddle = saddle_of(skeleton, anatomy, clips, skin, (0, np.array(SEAT)))
    assert saddle
    return Mounting(
        mount,
        replace(saddle, half_width=saddle.half_width + 0.01),  # for the flaps
        tuple(replace(horse, creature=x, motion=replace(motion, name=x)) for x in COATS),
        tuple(coat.share for coat in COATS.values()),
    )
