"""Reads the props that a population carries, and gathers each character's poses for them."""

from ...core.animation.skeleton import Clip
from ...core.animation.style import Gesture
from ...core.errors import CrowdError
from ...core.rigging.tree import BoneTree
from ...core.scenario.kinds import Feature
from ..characters.clips.fight_moves import own_gear
from ..characters.clips.skills import borrowed, is_humanoid, rig_of, skills_of, skin_of
from ..characters.mannequin.holding import HOLDS
from ..characters.performer import Performer
from ..characters.props.kinds import OWN_PROP, PROP_KINDS, WEAPONS
from ..characters.rig.family import family_of
from ..looks.variety import Prop, Repertoire, reference_to
from ..properties.built_in_people import CrowdProp
from ..properties.kinds import supports
from ..properties.population import CrowdPopulation
from .combat import fights

FIRST_WEAPON, FIRST_OWN = 500, 1000  # the numbers of the first weapon, and the first of the user's


def props_of(people: CrowdPopulation) -> tuple[Prop, ...]:
    """Return a population's props. Rows for the same one add up. Fighters have only weapons."""
    if fights(people):
        name = people.combat.weapon
        number, kind = FIRST_WEAPON + list(WEAPONS).index(name), WEAPONS[name]
        return (Prop(number, name, kind.title, kind.hold, 1.0),)
    props: dict[int, Prop] = {}
    for row in people.props if supports(people, Feature.GESTURES) else ():
        if row.share:
            prop = _prop(people, row)
            earlier = props[prop.number].share if prop.number in props else 0.0
            props[prop.number] = prop._replace(share=prop.share + earlier)
    return tuple(props.values())


def with_holds(
    repertoire: Repertoire, performer: Performer, props: tuple[Prop, ...], fps: float
) -> Repertoire:
    """Add the props that a character can carry to its repertoire, with the clips that hold them."""
    clips, holds = dict(repertoire.clips), dict[Prop, Gesture | None]()
    for prop in (each for each in props if _can_carry(performer, each)):
        if not prop.clip:
            holds[prop] = None
        elif found := _hold(performer, prop.clip, fps):
            role = f"holding {prop.clip}"
            clips[role], holds[prop] = found[0], Gesture(role, 1.0, found[1], prop.kind in WEAPONS)
    return repertoire._replace(clips=clips, holds=holds)


def why_not_carried(people: CrowdPopulation, prop: Prop, cast: list[Performer]) -> str:
    """Return the warning for a prop that no character of a population can carry."""
    cure = "Only humanoids hold props. Remove it under Props, or parent the object to a rig"
    if any(_can_carry(each, prop) for each in cast):
        cure = f"None has the clip '{prop.clip}'. Under Props, pick an action of theirs, or one of "
        cure += ", ".join(HOLDS)
    return f"No character of population '{people.name}' can carry '{prop.title}'. {cure}"


def _prop(people: CrowdPopulation, row: CrowdProp) -> Prop:
    if row.kind != OWN_PROP:
        kind = PROP_KINDS[row.kind]
        return Prop(
            1 + list(PROP_KINDS).index(row.kind), row.kind, kind.title, kind.hold, row.share
        )
    if row.object is None:
        raise CrowdError(
            f"A prop of population '{people.name}' has no object. "
            "Pick one under Props, or remove the prop"
        )
    number = FIRST_OWN + [each for each in people.props if each.kind == OWN_PROP].index(row)
    is_part = any(row.object in family_of(each.rig).members for each in people.characters)
    return Prop(
        number, row.kind, row.object.name, row.clip, row.share, reference_to(row.object), is_part
    )


def _can_carry(performer: Performer, prop: Prop) -> bool:
    if prop.kind in WEAPONS and len(own_gear(performer).points):
        return False
    if not prop.is_part:
        return is_humanoid(performer)
    rig = rig_of(performer)
    return rig is not None and any(reference_to(x) == prop.object for x in family_of(rig).members)


def _hold(performer: Performer, name: str, fps: float) -> tuple[Clip, tuple[int, ...]] | None:
    """Return the clip of a name with the bones that it moves, or None if a character has none."""
    if name in HOLDS and is_humanoid(performer):
        anatomy, (clip,) = performer.anatomy, borrowed(performer, skin_of(performer), name)
        arm = BoneTree(performer.skeleton.parents).branch(anatomy.arms[0][0])
        return clip, (*arm, *(anatomy.neck if HOLDS[name].head else ()))
    if name in (weapon.hold for weapon in WEAPONS.values()):
        (clip,), tree = (
            borrowed(performer, skin_of(performer), name),
            BoneTree(performer.skeleton.parents),
        )
        return clip, tuple(bone for arm in performer.anatomy.arms for bone in tree.branch(arm[0]))
    playable = skills_of(performer, [name], (), fps).playables.get(name)
    return (playable.clip, playable.bones) if playable and playable.bones else None
