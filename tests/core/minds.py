"""Reading what minds did out of a recording."""

import numpy as np


def events(recording, kind, subject=None):
    return [e for e in recording.report.events if e.kind == kind and subject in (None, e.subject)]


def acts(recording, kind):
    return [act for act in recording.acts if act.kind == kind]


def at(recording, time):
    return recording.position[round(time * recording.fps)].astype(float)


def messages(recording, kind):
    return [warning.message for warning in recording.report.warnings if warning.kind == kind]


def pair_gaps(points):
    return np.linalg.norm(points[:, None] - points, axis=2)[np.triu_indices(len(points), 1)]
