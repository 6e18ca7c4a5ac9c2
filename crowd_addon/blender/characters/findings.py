"""Keeps what the panel shows of a character in step with its rig and clips."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import degrees
from typing import Any

from ...core.data.errors import CrowdError
from ..extract.geometry import meters_per_unit
from .cast import check_rig, studies_of
from .clip import ROLES, Role
from .stage import stage_for
from .study import Examiner

AXIS_NAMES = {0: "+X", 90: "+Y", 180: "-X", 270: "-Y"}

_writing = False  # writing a clip field runs its update, which must not take that for the user


@contextmanager
def _own_writes() -> Iterator[None]:
    global _writing
    _writing = True
    try:
        yield
    finally:
        _writing = False


def find_clips(character: Any) -> None:
    """Forget the clips that were picked, and look again."""
    with _own_writes():
        character.declined = set()
        for role in ROLES:
            setattr(character, f"{role}_action", None)
        _refresh(character)


def clip_picked(character: Any, role: Role) -> None:
    if _writing:
        return
    with _own_writes():
        cleared = {role.upper()} if getattr(character, f"{role}_action") is None else set()
        character.declined = (character.declined - {role.upper()}) | cleared
        _refresh(character)


def _refresh(character: Any) -> None:
    character.walk_speed = character.run_speed = character.own_height = 0.0
    character.found_facing = character.problem = ""
    if character.rig is None:
        return
    scene = character.id_data
    unit = meters_per_unit(scene)
    try:
        check_rig(character.rig)
        with stage_for(character.rig) as stage:
            examiner = Examiner(stage, scene.render.fps / scene.render.fps_base)
            studies = studies_of(examiner, character)
    except CrowdError as error:
        character.problem = str(error)
        return
    for role, study in studies.items():
        setattr(character, f"{role}_action", study.action)
        if role != "idle":
            setattr(character, f"{role}_speed", study.gait.speed * unit)
    if walk := studies.get("walk"):
        character.own_height = examiner.height(walk) * unit
        if walk.gait.speed:
            angle = round(degrees(walk.gait.facing)) % 360
            character.found_facing = AXIS_NAMES.get(angle, f"{angle}° from +X")
