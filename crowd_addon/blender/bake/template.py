"""Prepares one copy of each character, from which its agents are copied."""

from collections.abc import Generator, Iterator, Mapping
from copy import copy
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Action, Armature, Collection, Object, Scene

from ...core.animation.skeleton import LOCATION, ROTATION, SCALE, Clip
from ...core.animation.style import Gesture
from ...core.errors import CrowdError
from ...core.library.segments import title_of
from ...core.rigging.skin import Skin
from ..access.units import meters_per_unit
from ..characters.clips.clip import Role, moving, split_path
from ..characters.clips.skills import checked_rig_of, skin_of
from ..characters.creatures import create_creature
from ..characters.mannequin import Wardrobe, create_mannequin
from ..characters.mannequin.body import create_body
from ..characters.mannequin.holding import GRIPS
from ..characters.people.person import MANNEQUIN, person_of
from ..characters.people.surface import skin_of_person, surface_of
from ..characters.performer import Performer
from ..characters.props.fitting import built_in_prop, held_object
from ..characters.props.kinds import WEAPONS
from ..characters.rig.armatures import add_plain_bones
from ..characters.rig.driven import (
    blocks_of,
    copy_properties,
    read_deform_bones,
    read_eulers_as_transforms,
)
from ..characters.rig.family import Wiring, copy_family, family_of, pose_bones
from ..last_bake.ownership import HIDDEN_COLLECTION, SHAPES
from ..looks.variety import Prop
from ..plan.bake_plan import Part
from ..plan.shot import Shot
from ..session.signatures import Signer
from .curves import keep_bones, new_clip_action
from .draft import Draft, new_hidden_collection
from .reuse import Reuse
from .rigs.pose_layer import held_channels, key_held_channels

# The root keys and the visibility keys own these.
OWN_CHANNELS = ("location", "rotation_", "scale", "delta_", "hide_")
JOINT_SIZE = 0.004  # of the body's height; less than a finger is thick


class Template:
    """Holds a prepared copy of a character's objects and actions, for agents to copy."""

    def __init__(
        self,
        draft: Draft,
        performer: Performer,
        partial: dict[Any, tuple[int, ...]],
        scene: Scene,
        joint: Object,
    ) -> None:
        """Make or copy a character's objects, and stand them on the origin in the idle pose.

        `partial` has the bones of those clips that move only some, by role.

        `joint` is an empty, which stands for each bone of a user's rig in the viewport.
        """
        self.performer, self.partial, self._draft = performer, partial, draft
        self.actions: dict[Role, Action] = {}
        self.wardrobe, self._scene = Wardrobe(draft.add), scene
        self.person, self.colored = MANNEQUIN, set[str]()  # the parts that the wardrobe dresses
        self.props: dict[str, set[int]] = {}  # the numbers of the props that each part is
        self._people: dict[int, Template] = {}
        if performer.creature:
            self.members = list(create_creature(performer.creature, draft.add))
            self.names = [performer.creature, "Body"]
        elif performer.source is None:
            self.colored = {"Body"}
            self.members = list(create_mannequin(self.wardrobe))
            self.names = ["Mannequin", "Body"]
            for obj, name in zip(self.members, ("Mannequin", "Mannequin Body"), strict=True):
                assert obj.data is not None
                draft.add(obj.data, f"Crowd {name}")
        else:
            family = family_of(checked_rig_of(performer))
            self.names = [obj.name for obj in family.members]
            keyed = {path for clip in performer.clips.values() for path, _ in clip.extras}
            self.members = copy_family(
                family, lambda data, part: draft.add(data, f"Crowd {self.names[part][:40]}"), keyed
            )
            read_eulers_as_transforms(self._own_blocks(), self.members[0])
        for obj in self.members:
            draft.add_scaffolding(obj)
        if performer.bone_lengths is not None:
            armature = bpy.data.armatures.new("Crowd Draft")
            draft.add(armature, f"Crowd {self.names[0][:40]}")
            add_plain_bones(armature, performer.bones, performer.skeleton, performer.bone_lengths)
            _strip_controls(self.members[0], armature, family.members[0].data)
            read_deform_bones(self._own_blocks(), self.members[0])
        self.wiring = Wiring(self.members)
        _stand(self.members[0], performer, meters_per_unit(scene))
        _pose(self.members[0], performer)
        if performer.source is not None:
            _show_joints(self.members[0], performer, joint)
        for follower in (obj for obj in self.members[1:] if obj.type == "ARMATURE"):
            follower.hide_viewport = True  # Blender still poses it for the skin that it moves
            follower.animation_data_create()  # or the USD exporter takes it for still

    def add_wearer(self, person: int, props: Mapping[Prop, Gesture | None]) -> None:
        """Prepare a built-in person or else the character's own body, with the props of its agents.

        A person gets a template of their own, which shares this one's rig and actions.
        """
        own, rig, skin = copy(self), self.members[0], skin_of(self.performer)
        own.members, own.names, own.person = list(self.members), list(self.names), person
        clips: Mapping[Any, Clip] = self.performer.clips
        own.colored, own.props = set(self.colored), {}
        if person != MANNEQUIN:
            fists = "L" * any(prop.clip in GRIPS for prop in props)
            fists = "LR" if any(prop.kind in WEAPONS for prop in props) else fists
            own.members[1] = create_body(rig, surface_of(person, fists), self.wardrobe)
            skin = skin_of_person(person, fists)
            own.names[0] = person_of(person).who.title
            self._adopt(own.members[1], f"{own.names[0]} {len(self._people) + 1}")
        for prop, hold in props.items():
            name = prop.title if prop.is_part else f"Prop {prop.title}"
            own.props.setdefault(name, set()).add(prop.number)
            if name not in own.names and prop.kind != "FISTS":
                held = clips[hold.role if hold else "idle"]
                own.members.append(self._prop_object(prop, skin, held))
                own.names.append(name)
                own.colored |= set() if prop.object else {name}
                self._adopt(own.members[-1], f"{own.names[0][:20]} {len(self._people) + 1} {name}")
        own.wiring = Wiring(own.members)
        self._people[person] = own

    def playing(self, performer: Performer) -> "Template":
        """Return a template with the same objects and other clips, which is only for posing."""
        own = copy(self)
        own.performer = performer
        return own

    def worn_by(self, person: int) -> "Template":
        """Return the template of an agent who is this person, if its body is a built-in one."""
        return self._people.get(person) or self._people[MANNEQUIN]

    def _adopt(self, part: Any, name: str) -> None:
        self._draft.add_scaffolding(part)
        self._draft.add(part.data, f"Crowd {name}")

    def _prop_object(self, prop: Prop, skin: Skin, held: Clip) -> Object:
        if prop.object is None:
            made: Any = built_in_prop(prop.kind, self.performer, skin, held, self.members[0])
            finishes = self.wardrobe.finishes() if prop.kind in WEAPONS else []
            for slot, material in enumerate(self.wardrobe.outfit((0, 0, 0)) + finishes):
                made.data.materials[slot] = material
            return made
        if (source := bpy.data.objects.get(prop.object)) is None:
            raise CrowdError(f"'{prop.title}' was renamed or removed during the bake. Bake again")
        return held_object(self._scene, source, self.performer, held, self.members[0])

    def _own_blocks(self) -> list[ID]:
        """Return the objects and their data. What is the user's never refers to these objects."""
        return [block for obj in self.members for block in blocks_of(obj)]

    def write_clips(
        self, reuse: Reuse, fps: float, namesakes: int, is_posed: bool
    ) -> Iterator[None]:
        """Write each clip's action, and yield. `namesakes` counts the rig's earlier templates."""
        performer, sign = self.performer, Signer()
        keyed = moving(list(performer.clips.values()))
        held = held_channels(performer) if is_posed else []
        for role, clip in performer.clips.items():
            name = f"Crowd {self.names[0][:40]} {title_of(role)}"
            name += f" {namesakes + 1}" if namesakes else ""
            only = self.partial.get(role)
            signature = sign(name, clip, performer.bones, keyed, fps, held, only)
            if (action := reuse.find(signature)) is None:
                action = new_clip_action("Crowd Draft", clip, performer.bones, keyed, fps)
                key_held_channels(action, held)
                if only is not None:
                    keep_bones(action, {performer.bones[bone] for bone in only})
                reuse.note(signature, self._draft.add(action, name))
            self.actions[role] = action
            yield


class PreparedPart(NamedTuple):
    """Holds a part of a plan with the templates and collections that its agents need."""

    part: Part
    templates: dict[Performer, Template]
    frame_start: int
    unit: float  # meters
    names: list[str]  # by population
    collections: list[Collection]  # by population
    shot: Shot


def templates_of(
    draft: Draft, part: Part, scene: Scene
) -> Generator[None, None, dict[Performer, Template]]:
    """Make a template for each character that has an agent to write. Yields between steps."""
    joint = draft.add(bpy.data.objects.new("Crowd Draft", None), "Crowd Joint")
    shapes, written = new_hidden_collection(draft, SHAPES, [joint]), part.rigged | part.instanced
    templates: dict[Performer, Template] = {}
    wearers: dict[tuple[Performer, int], dict[Prop, Gesture | None]] = {}
    for group in part.character_groups:
        agents = group.agents[written[group.agents]]
        if (performer := group.performer) not in templates and len(agents):
            templates[performer] = Template(draft, performer, group.partial, scene, joint)
            if performer.source is not None:
                templates[performer].members[0][HIDDEN_COLLECTION] = shapes
            yield
        for person, own in group.by_person(part.looks, agents).items():
            carried = np.unique(part.looks.prop[own])
            holds = {x: hold for x, hold in group.holds.items() if x.is_part or x.number in carried}
            wearers.setdefault((performer, person), {}).update(holds)
    for (performer, person), props in wearers.items():
        templates[performer].add_wearer(person, props)
        yield
    return templates


def _strip_controls(rig: Object, plain: Armature, users_data: Any) -> None:
    """Remove a control rig's constraints and drivers, whose work the clips already hold."""
    drivers = rig.animation_data_create().drivers
    for curve in list(drivers):
        name, channel = split_path(curve.data_path)
        if name is not None and not (name in plain.bones and channel.startswith("[")):
            drivers.remove(curve)
    for bone in pose_bones(rig):
        for constraint in list(bone.constraints):
            bone.constraints.remove(constraint)
        if bone.name in plain.bones:
            plain.bones[bone.name].use_deform = bone.bone.use_deform
            plain.bones[bone.name].use_relative_parent = bone.bone.use_relative_parent
            for size in ("envelope_distance", "envelope_weight", "head_radius", "tail_radius"):
                setattr(plain.bones[bone.name], size, getattr(bone.bone, size))
    controls: Any = rig.data
    rig.data = plain
    copy_properties(controls, plain)
    if controls != users_data:
        controls.user_remap(plain)


def _stand(rig: Object, performer: Performer, unit: float) -> None:
    """Set a rig's transform and display so that it stands on the origin, facing +X."""
    rig.rotation_mode = "XYZ"
    rig.rotation_euler = performer.rotation
    rig.scale = np.divide(performer.scale, unit).tolist()
    rig.delta_location = (0, 0, performer.lift / unit)
    rig.delta_rotation_euler, rig.delta_scale = (0, 0, 0), (1, 1, 1)
    # Thin lines that the body covers: a crowd's bones would otherwise hide the crowd.
    rig.show_in_front = rig.show_name = rig.show_axis = False
    rig.display_type = "WIRE"
    animation = rig.animation_data_create()
    for curve in list(animation.drivers):
        if curve.data_path.startswith(OWN_CHANNELS):
            animation.drivers.remove(curve)


def _pose(rig: Object, performer: Performer) -> None:
    """Put the rig in its idle pose, since bones that no clip moves get no curves."""
    for name, row in zip(performer.bones, performer.clips["idle"].poses[0], strict=True):
        bone = pose_bones(rig)[name]
        bone.rotation_mode = "QUATERNION"
        bone.location, bone.scale = row[LOCATION], row[SCALE]
        bone.rotation_quaternion = row[ROTATION]


def _show_joints(rig: Object, performer: Performer, joint: Object) -> None:
    """Draw the joints as small crosses that the body covers.

    Bones would poke out: importers only guess their tails.

    The way bones are drawn is otherwise a setting of the armature data, which is the user's.
    """
    size = JOINT_SIZE * performer.height / max(map(abs, performer.scale))
    for bone in pose_bones(rig):
        bone.custom_shape, bone.custom_shape_transform = joint, None
        bone.use_custom_shape_bone_size = False
        bone.custom_shape_scale_xyz = (size, size, size)
        bone.custom_shape_translation = (0, 0, 0)
