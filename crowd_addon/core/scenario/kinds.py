"""Defines the kinds of population, and the one table of the features that each kind supports.

Validation, the panels, extraction and the manual all read this table.
"""

from enum import Enum

from .population import Population


class Kind(Enum):
    """Says what moves the agents of a population. The values are what messages call them."""

    WALKER = "walkers"  # who steer
    PLANNER = "motion planners"
    FLOCK = "flocks"
    AUDIENCE = "audiences"  # on seats
    MEASURED = "measured people"  # on imported trajectories


class Feature(Enum):
    """Names settings that a kind supports together. The values are the manual's words."""

    SPAWN = "A count, and a spawn area or positions"
    LAYOUT = "A painted density, a curve or clumps"
    FACE = "A point to face at the start"
    FORMATION = "A formation"
    EMITTER = "An emitter"
    SPEED = "A speed"
    NATURAL_PATHS = "Natural paths"
    BODY = "Headroom, step and slope"
    FORCES = "Force fields"
    KEYS = "Keyframes on speed and force response"
    GOALS = "Goals"
    GOAL_SHAPES = "Goals that are paths, smart objects or moving"
    GOAL_ENDS = "Goals that close"
    GOAL_NEEDS = "Goals that need facts"
    ROUTING = "Varied routes"
    MIND = "A mind"
    MIND_KEYS = "Keyframes on the mind"
    FRIENDS = "Friends and sociability"
    COMPANIONS = "Companions"
    RULES = "Rules"
    RAGDOLL = "Ragdolls"
    COMBAT = "Combat"
    CUES = "Cues, and a point to look at"
    GESTURES = "Gestures and a tired walk"


class Support(Enum):
    """Says what becomes of a feature in a scenario. Blender hides and skips all but YES."""

    YES = "yes"
    NO = "no"  # refused
    IGNORED = "ignored"  # accepted, and without effect


YES, NO, IGNORED = Support

# fmt: off
_TABLE = {
    #                     WALKER  PLANNER  FLOCK  AUDIENCE  MEASURED
    Feature.SPAWN:       (YES,    YES,     YES,   NO,       NO),
    Feature.LAYOUT:      (YES,    YES,     NO,    NO,       NO),
    Feature.FACE:        (YES,    YES,     NO,    YES,      IGNORED),
    Feature.FORMATION:   (YES,    NO,      NO,    NO,       NO),
    Feature.EMITTER:     (YES,    YES,     YES,   NO,       IGNORED),
    Feature.SPEED:       (YES,    YES,     YES,   YES,      IGNORED),
    Feature.NATURAL_PATHS: (YES,  IGNORED, IGNORED, YES,    IGNORED),
    Feature.BODY:        (YES,    YES,     NO,    YES,      IGNORED),
    Feature.FORCES:      (YES,    IGNORED, YES,   YES,      IGNORED),
    Feature.KEYS:        (YES,    NO,      YES,   YES,      IGNORED),
    Feature.GOALS:       (YES,    YES,     YES,   YES,      IGNORED),
    Feature.GOAL_SHAPES: (YES,    NO,      YES,   YES,      IGNORED),
    Feature.GOAL_ENDS:   (YES,    NO,      YES,   YES,      IGNORED),
    Feature.GOAL_NEEDS:  (YES,    NO,      NO,    YES,      IGNORED),
    Feature.ROUTING:     (YES,    NO,      NO,    NO,       IGNORED),
    Feature.MIND:        (YES,    YES,     NO,    YES,      IGNORED),
    Feature.MIND_KEYS:   (YES,    NO,      NO,    YES,      IGNORED),
    Feature.FRIENDS:     (YES,    NO,      NO,    IGNORED,  IGNORED),
    Feature.COMPANIONS:  (YES,    NO,      NO,    NO,       IGNORED),
    Feature.RULES:       (YES,    YES,     YES,   YES,      IGNORED),
    Feature.RAGDOLL:     (YES,    YES,     NO,    YES,      IGNORED),
    Feature.COMBAT:      (YES,    NO,      NO,    NO,       NO),
    Feature.CUES:        (YES,    YES,     NO,    YES,      YES),
    Feature.GESTURES:    (YES,    YES,     NO,    YES,      YES),
}
# fmt: on
SUPPORT = {feature: dict(zip(Kind, row, strict=True)) for feature, row in _TABLE.items()}

# The fields of a population that a feature has to itself.
FEATURE_FIELDS = {
    Feature.SPAWN: ("positions", "area"),
    Feature.LAYOUT: ("density", "lineup", "clumps"),
    Feature.FACE: ("face",),
    Feature.FORMATION: ("formation",),
    Feature.EMITTER: ("emitter",),
    Feature.SPEED: ("speed", "speed_spread"),
    Feature.NATURAL_PATHS: ("natural_paths",),
    Feature.BODY: ("headroom", "max_slope", "max_step"),
    Feature.FORCES: ("force_response",),
    Feature.GOALS: ("goals",),
    Feature.ROUTING: ("routing",),
    Feature.COMPANIONS: ("companions", "couples", "families"),
    Feature.RULES: ("rules", "states"),
    Feature.RAGDOLL: ("ragdoll",),
    Feature.COMBAT: ("combat",),
    Feature.CUES: ("cues", "look_at"),
}
# The field of a population that makes it each kind. One with none of them is a walker.
KIND_FIELDS = {
    Kind.PLANNER: "planning",
    Kind.FLOCK: "flock",
    Kind.AUDIENCE: "seats",
    Kind.MEASURED: "trajectories",
}


def kind_of(population: Population) -> Kind:
    """Return the kind of a population."""
    given = (kind for kind, name in KIND_FIELDS.items() if getattr(population, name) is not None)
    return next(given, Kind.WALKER)


def supports(population: Population, feature: Feature) -> bool:
    """Return whether a feature has an effect on a population of this kind."""
    return SUPPORT[feature][kind_of(population)] is YES


def feature_of_keys(setting: str) -> Feature:
    """Return the feature that keyframes on a setting belong to."""
    return Feature.KEYS if hasattr(Population, setting) else Feature.MIND_KEYS


def feature_of_mind(setting: str) -> Feature:
    """Return the feature that a setting of the mind belongs to."""
    return Feature.FRIENDS if setting in ("friends", "sociability") else Feature.MIND
