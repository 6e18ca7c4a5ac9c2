"""One entry of the table of kinds decides for the panels, extraction and validation."""

from dataclasses import replace

import bpy
import pytest
from blender.crowd_scenes import add, read, square
from blender.seated_scenes import stand

from crowd_addon import api
from crowd_addon.blender.properties import kinds
from crowd_addon.blender.properties.rows import add_row
from crowd_addon.core.scenario.kinds import SUPPORT, YES, Feature, Kind, Support, kind_of
from crowd_addon.core.validation.scenario import checked


def population_of(kind):
    people = square()
    people.planning.enabled = kind is Kind.PLANNER
    if kind is Kind.AUDIENCE:
        people.placement.mode, people.placement.seats = "SEATS", stand()
    if kind is Kind.FLOCK:
        people.locomotion, people.flock.bounds = "FLY", add("Sky", None)
    add_row(people.rules, behavior="WAIT")
    people.ragdoll.enabled, people.mind.fear = True, 0.25
    return people


@pytest.mark.parametrize("kind", [Kind.PLANNER, Kind.AUDIENCE, Kind.FLOCK])
@pytest.mark.parametrize(
    ("feature", "name", "is_read"),
    [
        (Feature.RULES, "rules", lambda own: len(own.rules) == 1),
        (Feature.RAGDOLL, "ragdoll", lambda own: own.ragdoll is not None),
        (Feature.MIND, "mind", lambda own: own.mind.fear == 0.25),
    ],
)
def test_one_entry_lets_a_feature_through(monkeypatch, kind, feature, name, is_read):
    people, panel = population_of(kind), getattr(bpy.types, f"CROWD_PT_{name}")
    monkeypatch.setitem(SUPPORT[feature], kind, YES)
    scenario = read()
    (own,) = checked(scenario).populations
    assert kinds.kind_of(people) is kind_of(own) is kind
    assert is_read(own) and panel.applies(bpy.context)

    monkeypatch.setitem(SUPPORT[feature], kind, Support.NO)
    assert not is_read(checked(read()).populations[0]) and not panel.applies(bpy.context)
    with pytest.raises(api.CrowdError, match=f"has (a )?{name}.*which only walkers"):
        checked(scenario)


def test_a_population_of_two_kinds_is_refused():
    population_of(Kind.AUDIENCE)
    scenario = read()
    both = replace(scenario.populations[0], planning=api.Planning())
    with pytest.raises(api.CrowdError, match="both planning and seats"):
        checked(replace(scenario, populations=[both]))
