"""Keeps what the panel shows of a character in step with its rig and clips."""

from typing import Any

from ...core.data.errors import CrowdError
from ..extract.geometry import meters_per_unit
from .cast import check_rig, studies_of
from .clip import ROLES, Role
from .readings import erase, is_writing, own_writes, record
from .stage import stage_for
from .study import Examiner


def find_clips(character: Any) -> None:
    """Forget the clips that were picked, and look again."""
    with own_writes():
        character.declined = set()
        for role in ROLES:
            setattr(character, f"{role}_action", None)
        _refresh(character)


def clip_picked(character: Any, role: Role) -> None:
    if is_writing():
        return
    with own_writes():
        cleared = {role.upper()} if getattr(character, f"{role}_action") is None else set()
        character.declined = (character.declined - {role.upper()}) | cleared
        _refresh(character)


def _refresh(character: Any) -> None:
    erase(character)
    if character.rig is None:
        return
    scene = character.id_data
    try:
        check_rig(character.rig)
        with stage_for(character.rig) as stage:
            examiner = Examiner(stage, scene.render.fps / scene.render.fps_base)
            record(character, examiner, studies_of(examiner, character), meters_per_unit(scene))
    except CrowdError as error:
        character.problem = str(error)
