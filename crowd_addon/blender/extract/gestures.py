"""Gathers the clips that a population's styles and gestures need, for each of its characters."""

import numpy as np
from bpy.types import Action, Scene

from ...core.actions.skills import hanging_arms, upper_body
from ...core.animation.skeleton import Clip
from ...core.animation.style import JOG, TIRED_WALK, WAITING, Gesture
from ...core.errors import CrowdError
from ...core.rigging.hands import relaxed
from ...core.rigging.poses import continuous, looped
from ...core.rigging.slump import slumped
from ...core.scenario.kinds import Feature
from ..access.units import frames_per_second
from ..characters.cast import examiner_for, studies_of
from ..characters.clips.actions import action_clip_of
from ..characters.clips.clip import aligned
from ..characters.clips.clip_player import clip_player_for
from ..characters.clips.skills import mannequins_poses
from ..characters.mannequin import mannequin_clip, mannequin_performer
from ..characters.performer import Performer
from ..looks.variety import Repertoire
from ..properties.built_in_people import PLAIN_MANNEQUIN
from ..properties.character import CrowdCharacter
from ..properties.kinds import supports
from ..properties.population import CrowdPopulation

Source = Action | str  # a user's action, or the name of one of the mannequin's clips


def repertoires_of(
    scene: Scene, people: CrowdPopulation, cast: list[Performer], warnings: list[str]
) -> list[Repertoire]:
    """Return each character's styles and gestures, and add to `warnings` what none can make."""
    weights = _weights(people)
    roles = {
        source: source if isinstance(source, str) else f"gesture {source.name_full}"
        for source in weights
    }
    repertoires = []
    for index, performer in enumerate(cast):
        if performer.length:  # it swims or flies
            clips = {}
        elif performer.source is None:
            found = {source: mannequin_clip(source) for source in roles if isinstance(source, str)}
            styles = [JOG, *([TIRED_WALK] if people.variety.tiredness else [])]
            # Its clasped hands would be inside a stout body or a coat.
            styles += [WAITING] * (people.built_in.wardrobe == PLAIN_MANNEQUIN)
            clips = {name: mannequin_clip(name) for name in (*styles, *found)}
        else:
            own = _played(scene, people.characters[index], list(roles)) if roles else {}
            clips = {roles[s]: aligned(clip, performer.clips["idle"]) for s, clip in own.items()}
            clips |= performer.styles
            anatomy = performer.anatomy
            if people.variety.tiredness and anatomy.arms and anatomy.spine:
                clips[TIRED_WALK] = slumped(performer.clips["walk"], performer.skeleton, anatomy)
        gestures = []
        for source, role in roles.items():
            if role in clips:
                if bones := _gesturing_bones(performer, source, clips[role]):
                    gestures.append(Gesture(role, weights[source], bones))
                else:
                    del clips[role]
        repertoires.append(Repertoire(clips, tuple(gestures)))

    made = {gesture.role for each in repertoires for gesture in each.gestures}
    for source in (source for source, role in roles.items() if role not in made):
        name = source.title() if isinstance(source, str) else source.name
        warnings.append(
            f"No character of population '{people.name}' can make the gesture '{name}'. "
            + _why_no_gesture(people, source)
        )
    if people.variety.tiredness and not any(TIRED_WALK in each.clips for each in repertoires):
        warnings.append(
            f"Only a humanoid can walk tired, and population '{people.name}' has none. "
            "Set Tired Walk to 0 under Variety"
        )
    return repertoires


def _why_no_gesture(people: CrowdPopulation, source: Source) -> str:
    if not supports(people, Feature.GESTURES):
        return "Swimmers and fliers make none: remove it under Variety"
    if isinstance(source, str):
        return "Built-in gestures need a humanoid: pick an action of the rig under Variety"
    if not any(action_clip_of(source, each.rig) for each in people.characters):
        return "It animates none of their bones: pick an action of their rig under Variety"
    return "No spine was found on its rig: pick Hips and Head under Bones, in Characters"


def _gesturing_bones(performer: Performer, source: Source, clip: Clip) -> tuple[int, ...]:
    """Return the bones that a gesture moves.

    A borrowed clip is judged against the idle that it was made from.
    """
    model = performer
    if isinstance(source, str):
        model, clip = mannequin_performer(), mannequin_clip(source)
    hanging = hanging_arms(model.anatomy, clip, model.clips["idle"])
    return upper_body(performer.skeleton, performer.anatomy, hanging)


def _weights(people: CrowdPopulation) -> dict[Source, float]:
    """Return the weight of each gesture that a population makes."""
    weights: dict[Source, float] = {}
    for row in people.variety.gestures if people.variety.gesture_rate else ():
        source = row.action if row.kind == "ACTION" else row.kind.lower()
        if source is None:
            raise CrowdError(
                f"A gesture of population '{people.name}' has no action. "
                "Pick one under Variety, or remove the gesture"
            )
        if row.weight:
            weights[source] = weights.get(source, 0.0) + row.weight
    return weights


def _played(scene: Scene, character: CrowdCharacter, sources: list[Source]) -> dict[Source, Clip]:
    """Return the actions that fit the rig as clips, and for a humanoid the built-in ones too."""
    fps, clips = frames_per_second(scene), dict[Source, Clip]()
    with clip_player_for(character.rig) as player:
        examiner = examiner_for(player, scene, character)
        body = examiner.body(studies_of(examiner, character).get("walk"))
        for source in sources:
            if isinstance(source, str):
                if body.layout.is_humanoid:
                    poses = looped(mannequins_poses(body, source))
                    clips[source] = Clip(seconds=mannequin_clip(source).seconds, poses=poses)
            elif action_clip := action_clip_of(source, character.rig):
                playback = player.play_bones(action_clip)
                poses = relaxed(continuous(playback.poses), body)
                clips[source] = Clip(seconds=float(np.ptp(playback.frames)) / fps, poses=poses)
    return clips
