"""Writes a flipbook for each character, and one instancer for each character group."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, field

import bpy
import numpy as np
from bpy.types import Mesh, Object, Scene

from ....core.animation.flipbook.catalog import Catalog
from ....core.animation.flipbook.thinning import Selection
from ....core.animation.flipbook.usage import Usage
from ....core.animation.skeleton import Clip
from ....core.animation.traits import RandomTraits
from ....core.errors import CrowdError
from ....core.library.segments import ROLE
from ....core.scenario.numbering import frame_count
from ...access.slices import at
from ...access.tag import TAG
from ...characters.people.person import MANNEQUIN
from ...last_bake.ownership import (
    AGENT_ID,
    EDITED,
    HIDDEN_COLLECTION,
    INSTANCE_COUNT,
    MOUNTS,
    POPULATION,
    POSES,
)
from ...last_bake.roster import HEIGHT, HIDDEN, SELECTED, SIZE
from ...plan.character_groups import CharacterGroup
from ..draft import Draft, new_hidden_collection
from ..template import PreparedPart, Template
from .coloring import Colorist
from .flipbook import FEWEST_POSES, MOST_POSES, Placers, outfit_bytes, pose_bytes, write_flipbook
from .frame_tables import FrameTables
from .joining import joined
from .level_of_detail import levels_of
from .pieces import Attire, Bundle, attire_of
from .player import OUTFIT, WEARS, Batch, Setup, new_player
from .puppet import Puppet
from .quality import new_quality_group
from .solid_colors import MOST_OUTFITS, OutfitPicker, Outfits
from .tables import add_nodes, new_table

CHOOSING, POSING, WRITING = 0.4, 0.35, 0.25  # shares of the time, for the progress
POSES_OF_A_WALK = 100  # with its share of the fades; a smaller flipbook holds fewer walks
# Of the memory for poses, what Solid view's outfits may take on top. They slow each frame down, so
# random colors get little.
FOR_RANDOM_COLORS, FOR_CHOSEN_COLORS = 0.2, 0.8
MARK_COLOR = (1.0, 0.75, 0.0, 1.0)


@dataclass
class _Character:
    """Holds the meshes, poses and agent groups of one character that is being instanced."""

    template: Template
    puppet: Puppet
    levels: list[list[Mesh]]
    catalog: Catalog
    groups: list[tuple[CharacterGroup, FrameTables, Attire]] = field(default_factory=list)
    bundles: dict[Bundle, list[Mesh]] = field(default_factory=dict)  # by level


def write_instances(
    draft: Draft, scene: Scene, prepared: PreparedPart, flipbook_bytes: int
) -> Iterator[float]:
    """Write the instances of one part of a plan, and yield the progress from 0 to 1."""
    earlier, instancers, recording = draft.objects(), [], prepared.part.recording
    characters = yield from at(0.0, _prepare(draft, scene, prepared))
    costs = [pose_bytes(each.puppet.vertices, each.bundles.values()) for each in characters]
    _check_budget(characters, costs, flipbook_bytes)
    points, done = int(prepared.part.instanced.sum()) * len(recording.position), 0.0
    traits = RandomTraits(recording.agent_id, recording.variation)
    walks = (
        _room([0] * len(costs), [MOST_POSES] * len(costs), costs, flipbook_bytes) // POSES_OF_A_WALK
    )
    for character in characters:
        for _, frame_tables, _ in character.groups:
            for count in frame_tables.choose_poses(character.catalog, traits, max(walks, 1)):
                done = min(done + CHOOSING * count / points, CHOOSING)
                yield done
    lengths = [frame_count(each.scenario) for each in prepared.shot.chain]
    selections = yield from at(done, _selections(characters, lengths, costs, flipbook_bytes))
    quality, outfit_picker = new_quality_group(draft, scene), OutfitPicker(draft)
    first_kept = np.array([each.first_kept for each in selections])
    most_outfits = _room_for_outfits(characters, first_kept, flipbook_bytes)
    mark = draft.add(bpy.data.materials.new("Crowd Draft"), "Crowd Selection")
    mark.diffuse_color = MARK_COLOR
    for number, (character, selection) in enumerate(zip(characters, selections, strict=True), 1):
        poses = character.catalog.poses(selection.kept)
        skins = yield from at(done, character.puppet.posed(poses))
        footing = character.catalog.footing(poses.poses, selection.first_kept)
        done += POSING / len(characters)
        name = f"Crowd {character.template.names[0][:32]} {number}"
        outfits = _outfits(outfit_picker, character, most_outfits)
        materials = {bundle: own.materials for bundle, own in outfits.items()}
        placers = yield from at(
            done, write_flipbook(draft, name, skins, character.bundles, materials)
        )
        reach = float(max(skins.max(), -skins.min()))
        setup = Setup(prepared.frame_start, scene.render.motion_blur_position, reach, quality, mark)
        for group, frame_tables, attire in character.groups:
            choices = {bundle: outfits[bundle].choices.pop(0) for bundle in attire.bundles}
            population = prepared.names[group.population]
            name = f"{population[:24]} {character.template.names[0][:20]}"
            name += f" {number}" * (character.template.person != MANNEQUIN)
            name += " Edited" * prepared.part.is_edited
            for count in frame_tables.write(draft, name, selection.stand_ins, footing):
                done = min(done + WRITING * count / points, 1.0)
                yield done
            made = _add_instancer(
                draft, prepared, name, group, frame_tables, attire, choices, placers, setup
            )
            instancers.append(made)
    hidden = new_hidden_collection(
        draft, POSES, set(draft.objects()).difference(earlier, instancers)
    )
    for instancer in instancers:
        instancer[HIDDEN_COLLECTION] = hidden


def _prepare(
    draft: Draft, scene: Scene, prepared: PreparedPart
) -> Generator[None, None, list[_Character]]:
    """Prepare each instanced character's meshes, levels of detail and pose catalog."""
    characters: dict[Template, _Character] = {}
    colorist = Colorist(draft)
    part = prepared.part
    lots = [
        (group, prepared.templates[group.performer].worn_by(person), agents)
        for group in part.character_groups
        for person, agents in group.by_person(
            part.looks, group.agents[part.instanced[group.agents]]
        ).items()
    ]
    for group, template, agents in lots:
        if template not in characters:
            puppet, own = Puppet(draft, scene, template), template.performer
            if not puppet.surfaces:
                raise CrowdError(
                    f"'{template.names[0]}' has no faces to instance. "
                    "Give its meshes some, or set Mode to Rigs"
                )
            levels = yield from levels_of(draft, scene, [each.mesh for each in puppet.surfaces])
            clips: dict[str, Clip] = {
                role: x for role, x in own.clips.items() if not role.startswith(ROLE)
            }
            size, fps = own.length or own.height, prepared.part.recording.fps
            catalog = Catalog(own.skeleton, own.anatomy, clips, template.partial, size, fps)
            characters[template] = _Character(template, puppet, levels, catalog)
        character = characters[template]
        attire = attire_of(
            template, agents, character.puppet.surfaces, prepared.part.looks, colorist
        )
        character.groups.append((group, FrameTables(prepared, group, agents), attire))
        for bundle in attire.bundles:
            yield
            if bundle not in character.bundles:
                by_level = zip(*character.levels, strict=True)
                character.bundles[bundle] = [joined(draft, scene, bundle, own) for own in by_level]
    return list(characters.values())


def _check_budget(characters: list[_Character], costs: list[int], budget: int) -> None:
    """Refuse a pose memory budget that cannot hold the fewest poses of every character."""
    if (least := FEWEST_POSES * sum(costs)) > budget:
        heaviest = characters[costs.index(max(costs))].template.names[0]
        raise CrowdError(
            f"The instances' poses need at least {least // 2**20 + 1} MB, and Poses is set to "
            f"{budget // 2**20} MB. Raise it under Instances, or give '{heaviest}' fewer vertices"
        )


def _selections(
    characters: list[_Character], lengths: list[int], costs: list[int], budget: int
) -> Generator[None, None, list[Selection]]:
    """Pick each character's poses. `lengths` are the frames of the shot's spans."""
    selections = []
    for character in characters:
        usage = Usage(len(character.catalog), len(lengths) + 1)
        for group, (_, frame_tables, _) in enumerate(character.groups):
            yield from frame_tables.count_poses(usage, group)
        selections.append(Selection(character.catalog, usage))
    # Kept frames keep their poses, so a span's new frames get their share of memory on top.
    shares = np.cumsum([*(np.diff(lengths, prepend=0) / lengths), 0])
    for span, share in enumerate(shares):
        kept, wanted = [len(x.kept) for x in selections], [x.wanted(span) for x in selections]
        room = _room(kept, wanted, costs, budget * share, round(MOST_POSES * share))
        for selection in selections:
            yield from selection.extend(span, room)
    return selections


def _room(
    kept: list[int], wanted: list[int], costs: list[int], budget: float, most: int = MOST_POSES
) -> int:
    """Return the most poses that a character may have. One that needs fewer leaves more over."""
    rooms = np.arange(FEWEST_POSES, most + 1)
    return int(rooms[rooms[:, None].clip(kept, wanted) @ costs <= budget].max(initial=FEWEST_POSES))


def _room_for_outfits(characters: list[_Character], poses: np.ndarray, budget: int) -> int:
    """Return the most outfits that a mesh may have in Solid view. `poses` is by character."""
    cost = outfit_bytes(int(poses @ [len(each.bundles) for each in characters]))
    is_chosen = any(x.solid_colors.chosen for each in characters for _, _, x in each.groups)
    share = FOR_CHOSEN_COLORS if is_chosen else FOR_RANDOM_COLORS
    return min(1 + int(share * budget / max(cost, 1)), MOST_OUTFITS)


def _outfits(picker: OutfitPicker, character: _Character, most: int) -> dict[Bundle, Outfits]:
    """Pick each bundle's outfits for Solid view, with choices for the groups that wear it."""
    outfits, attires = {}, [attire for _, _, attire in character.groups]
    for bundle, meshes in character.bundles.items():
        groups = [(x.solid_colors, x.bundles[bundle]) for x in attires if bundle in x.bundles]
        outfits[bundle] = picker.outfits(meshes[0], groups, most)
    return outfits


def _add_instancer(
    draft: Draft,
    prepared: PreparedPart,
    name: str,
    group: CharacterGroup,
    frame_tables: FrameTables,
    attire: Attire,
    outfits: dict[Bundle, np.ndarray],
    placers: dict[Bundle, Placers],
    setup: Setup,
) -> Object:
    agents, nobody = frame_tables.agents, np.zeros(len(frame_tables.agents), bool)
    columns = {"position": frame_tables.positions(slice(1))[0], HIDDEN: nobody, SELECTED: nobody}
    columns |= {
        AGENT_ID: prepared.part.recording.agent_id[agents],
        SIZE: prepared.part.looks.size[agents],
    }
    batches = []
    for number, (bundle, wearers) in enumerate(attire.bundles.items(), 1):
        flag = "" if wearers.all() else WEARS.format(number)
        outfit = OUTFIT.format(number) if outfits[bundle].any() else ""
        batches.append(Batch(flag, outfit, placers[bundle]))
        columns |= {key: own for key, own in ((flag, wearers), (outfit, outfits[bundle])) if key}
    collection = prepared.collections[group.population]
    instancer = new_table(draft, f"{name} Instances", columns | attire.colors)
    instancer[TAG] = f"Instances {group.character} of {collection[TAG]}"
    if group.is_mannequin and (person := prepared.part.looks.person[agents[0]]) != MANNEQUIN:
        instancer[TAG] = f"Person {person} {instancer[TAG]}"
    if prepared.part.is_mounts:
        instancer[TAG], instancer[MOUNTS] = f"Mount {instancer[TAG]}", True
    if prepared.part.is_edited:  # a group may be split by its looks
        instancer[TAG] = f"Edited {columns[AGENT_ID][0]} {instancer[TAG]}"
        instancer[EDITED] = True
    instancer.location = frame_tables.origin.tolist()
    instancer[POPULATION], instancer[INSTANCE_COUNT] = (
        prepared.names[group.population],
        len(agents),
    )
    instancer[HEIGHT] = 0.0 if frame_tables.in_flock else group.performer.height / prepared.unit
    add_nodes(instancer, new_player(draft, f"{name} Instances", frame_tables, batches, setup))
    collection.objects.link(instancer)
    return instancer
