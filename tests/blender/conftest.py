"""Every test here runs on the real bpy, in an empty file, with the add-on registered."""

import bpy
import pytest

import crowd_addon
from crowd_addon.core.animation.flipbook.catalog import Catalog


@pytest.fixture(scope="session", autouse=True)
def registered():
    crowd_addon.register()
    yield
    crowd_addon.unregister()  # bpy 4.5 hangs at exit otherwise


@pytest.fixture(autouse=True)
def scene(registered):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


@pytest.fixture
def unplanted(monkeypatch):
    """Instances keep to the recorded path and tempo, so that plain rigs can be their reference."""
    monkeypatch.setattr(Catalog, "footing", lambda *_: None)
