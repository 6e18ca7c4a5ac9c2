"""The export behind a click: a second Blender works on a copy of the file."""

import tempfile

import bpy
import pytest
from blender.crowd_scenes import census
from blender.exported_scenes import assert_same_bodies, bake, bodies_at, export, open_anew, skins
from blender.test_job import run

from crowd_addon.api import CrowdError
from crowd_addon.blender.background import job
from crowd_addon.blender.compat import node_tree_of
from crowd_addon.blender.exporting import second_blender
from crowd_addon.blender.exporting.second_blender import ExportJob


@pytest.fixture(autouse=True)
def folder(scene, tmp_path, monkeypatch):
    """Gives a folder to export to, and checks that no temporary file is left."""
    bake()
    for name in ("out", "temporary"):
        (tmp_path / name).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    yield tmp_path / "out"
    job.cancel()
    assert not any((tmp_path / "temporary").iterdir())


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_it_exports_the_scene_as_it_was_at_the_click_with_progress(scene, folder):
    expected, blocks = list(skins(20).values()), census()
    export_job, fractions = ExportJob(scene, folder / "crowd.usdc"), set()
    export_job.advance()
    assert census() == blocks and not bpy.data.filepath
    for handler in bpy.app.handlers.undo_pre:
        handler(scene)
    bpy.data.batch_remove(list(scene.objects))
    done = run(export_job, until=lambda: fractions.add(export_job.fraction))
    assert done == ("Exported 3 rigs as USD", []) and max(fractions) > 0
    assert list(contents(folder)) == ["crowd.usdc"]
    open_anew(folder / "crowd.usdc")
    assert_same_bodies(bodies_at(20), expected)


def test_it_writes_the_paths_that_a_script_writes(scene, folder):
    expected = export(folder / "paths.csv", agent_id=1).read_bytes()
    (folder / "paths.csv").write_text("earlier")
    run(ExportJob(scene, folder / "paths.csv", agent_ids=[1]))
    assert contents(folder) == {"paths.csv": expected}


def test_a_cancelled_export_leaves_the_file_as_it_was(scene, folder):
    (folder / "crowd.glb").write_text("earlier")
    export_job = ExportJob(scene, folder / "crowd.glb")
    run(export_job, until=lambda: export_job.fraction > 0)
    bpy.ops.crowd.cancel_bake()
    assert contents(folder) == {"crowd.glb": b"earlier"}


def test_a_refusal_comes_back_and_leaves_the_file_as_it_was(scene, folder):
    (folder / "crowd.bvh").write_text("earlier")
    with pytest.raises(CrowdError, match="holds one agent"):
        run(ExportJob(scene, folder / "crowd.bvh"))
    assert contents(folder) == {"crowd.bvh": b"earlier"}


def test_textures_are_moved_out_with_their_file(folder, tmp_path):
    drafts = tmp_path / "drafts"
    (drafts / "crowd_textures").mkdir(parents=True)
    (drafts / "crowd_textures/skin.png").write_text("skin")
    (drafts / "crowd.usdc").write_text("stage")
    second_blender._move_out(drafts, folder / "crowd.usdc")
    assert (folder / "crowd_textures/skin.png").read_text() == "skin"
    assert (folder / "crowd.usdc").read_text() == "stage"


def test_unsaved_paint_is_exported(scene, folder, tmp_path):
    image = bpy.data.images.new("Paint", 4, 4)
    image.pixels[:] = [1, 0, 0, 1] * 16
    body = next(x for x in scene.objects if x.type == "MESH" and x.parent)
    body.data.uv_layers.new()
    tree = node_tree_of(body.material_slots[0].material)
    (node := tree.nodes.new("ShaderNodeTexImage")).image = image
    tree.links.new(node.outputs[0], tree.nodes["Principled BSDF"].inputs[0])
    run(ExportJob(scene, folder / "crowd.glb"))
    data = (folder / "crowd.glb").read_bytes()
    (tmp_path / "found.png").write_bytes(data[data.index(b"\x89PNG") :])
    assert bpy.data.images.load(str(tmp_path / "found.png")).pixels[:4] == (1, 0, 0, 1)
