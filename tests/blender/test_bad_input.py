"""Bad input names the object and the cure, and leaves the scene and the last bake alone."""

import bpy
import pytest
from blender.crowd_scenes import add, assert_same_poses, census, poses, reload, square


def no_ground(crowd, people):
    crowd.ground = None
    return "no ground.*pick it as Ground"


def empty_ground(crowd, people):
    bpy.data.objects.remove(bpy.data.objects["Floor"])
    return "'Ground' has no faces.*Put a mesh"


def no_population(crowd, people):
    bpy.ops.crowd.remove_population()
    return "no population. Add one"


def goal_removed_from_the_file(crowd, people):
    bpy.data.objects.remove(people.goals[0].target)
    return "Goal 'Exit' of population 'People' was deleted.*Pick another"


def goal_deleted_in_the_viewport(crowd, people):
    people.goals[0].target.select_set(True)
    bpy.ops.object.delete()
    return "Goal 'Exit' of population 'People' was deleted.*Pick another"


def goal_without_a_target(crowd, people):
    people.goals.add()
    return "Goal 2 of population 'People' has no target. Pick"


def goal_off_the_ground(crowd, people):
    people.goals[0].target.location.x = 100
    return "'Exit'.*ground"


def spawn_area_deleted(crowd, people):
    bpy.data.objects.remove(people.spawn_area)
    return "Spawn area 'Start' of population 'People' was deleted.*Pick another"


def spawn_area_without_faces(crowd, people):
    people.spawn_area = add("Spot", None)
    return "'Spot'.*no faces. Pick a mesh"


def spawn_area_off_the_ground(crowd, people):
    people.spawn_area.location.x = 100
    return "'Start'.*ground"


def spawn_area_too_small(crowd, people):
    people.count = 500
    return "'Start'.*500|500.*'Start'"


def character_is_no_armature(crowd, people):
    people.characters.add().rig = bpy.data.objects["Floor"]
    return "'Floor' is not an armature. Pick"


def vertex_is_no_number(crowd, people):
    bpy.data.meshes["Floor"].vertices.foreach_set("co", [float("nan")] * 12)
    return "'Floor' has coordinates that are not numbers"


def one_frame(crowd, people):
    crowd.id_data.frame_end = 1
    return "one frame long. Set"


def newer_format(crowd, people):
    crowd.version += 1
    return "newer Autonomous Crowds. Update"


@pytest.mark.parametrize(
    "spoil",
    [
        no_ground,
        empty_ground,
        no_population,
        goal_removed_from_the_file,
        goal_deleted_in_the_viewport,
        goal_without_a_target,
        goal_off_the_ground,
        spawn_area_deleted,
        spawn_area_without_faces,
        spawn_area_off_the_ground,
        spawn_area_too_small,
        character_is_no_armature,
        vertex_is_no_number,
        one_frame,
        newer_format,
    ],
)
def test_it_is_refused(scene, spoil):
    people = square(count=2, frames=12)
    bpy.ops.crowd.bake()
    message = spoil(scene.crowd, people)
    played, blocks = poses(10), census()
    with pytest.raises(RuntimeError, match=message) as refusal:
        bpy.ops.crowd.bake()
    assert "Traceback" not in str(refusal.value)
    assert census() == blocks
    assert_same_poses(poses(10), played)


def test_a_missing_library_is_named(scene, tmp_path):
    square()
    library = tmp_path / "set.blend"
    bpy.data.libraries.write(str(library), {scene.crowd.ground})
    with bpy.data.libraries.load(str(library), link=True) as (_stored, linked):
        linked.collections = ["Ground"]
    scene.crowd.obstacles = linked.collections[0]
    library.unlink()
    reload(tmp_path / "shot.blend")
    with pytest.raises(RuntimeError, match=r"'Ground' is linked from .*set\.blend.*Put that file"):
        bpy.ops.crowd.bake()
