"""Lays out the features of a manner's clips as the tables that the search reads."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from ..maths.bundle import Bundle
from ..maths.signals import smoothed, upper_envelope
from .clips import RATE, Cut, LibraryClip, Tag
from .features import CONTACTS, STEPPING, path_features, pose_features
from .tagging import TAGS, running

MARGIN = 5  # samples at either end of a clip, which only a fade plays
SHORTEST, LONGEST, OVERLAP = RATE, 16 * RATE, 2 * RATE  # samples of a clip that agents play
MOST_ENTRIES = 3072  # so that a large library takes no longer to search
FAVOR = 0.3  # the cost that a weight of e takes off each step
CROUCHING = 0.02  # m by which hips are lower than usual, for a cost of 1


class Index(Bundle, fixed_rows=True):
    """Holds a row for each sample of some clips, and the samples at which they can be entered."""

    pose: np.ndarray  # (samples, POSE_FEATURES)
    path: np.ndarray  # (samples, PATH_FEATURES)
    gait: np.ndarray  # (samples, 4) m/s, running and stepping from 0 to 1, and a cost of its own
    clip: np.ndarray  # (samples,)
    bounds: np.ndarray  # (clips, 3) the first and the last sample that play, and whether it loops
    entries: np.ndarray  # (entries,) samples, in groups of like poses
    groups: np.ndarray  # (groups + 1,) where each starts among the entries
    of_entries: np.ndarray  # the columns of `path` and `gait` at the entries, one after another


def index_of(cuts: Sequence[Cut]) -> tuple[list[LibraryClip], Index] | None:
    """Return the clips that agents can play of these cuts with their index, or None if none."""
    if not (playable := list(_playable(cuts))):
        return None
    clips = [clip for clip, _, _ in playable]
    pose, path, gait = (
        np.concatenate(each).astype(np.float32)
        for each in zip(*(_rows(*each) for each in playable), strict=True)
    )
    counts = np.array([len(clip.poses) for clip in clips])
    loops, owner = np.array([x.is_loop for x in clips]), np.repeat(np.arange(len(clips)), counts)
    ends = np.cumsum(counts)
    bounds = np.column_stack([ends - counts + MARGIN * ~loops, ends - 1 - MARGIN * ~loops, loops])
    samples = np.arange(len(owner))
    is_open = (samples >= bounds[owner, 0]) & (
        samples < bounds[owner, 1] - RATE // 2 * ~loops[owner]
    )
    tags = np.concatenate([tags for _, tags, _ in playable])
    entries = _thinned(samples[is_open], tags[is_open])
    group = _group_of(pose[entries], owner[entries])
    order = group.argsort(kind="stable")
    groups = np.r_[0, np.flatnonzero(np.diff(group[order])) + 1, len(order)]
    of_entries = np.hstack([path, gait])[entries[order]].T.ravel()
    return clips, Index(pose, path, gait, owner, bounds, entries[order], groups, of_entries)


def _playable(cuts: Sequence[Cut]) -> Iterator[tuple[LibraryClip, np.ndarray, np.ndarray]]:
    """Yield each run of adjoining cuts as one clip, with its samples' tags and weights.

    A long run is split, so that no bake holds much motion that nobody plays.
    """
    for clip, own in groupby(cuts, lambda cut: cut.clip):
        tags, weights = np.zeros(len(clip.poses), int), np.zeros(len(clip.poses))
        for _, first, end, tag, weight in own:
            tags[first:end], weights[first:end] = TAGS.index(tag), weight
        edges = np.flatnonzero(np.diff(np.r_[0, weights > 0, 0])).reshape(-1, 2)
        for start, stop in edges[np.diff(edges)[:, 0] >= SHORTEST].tolist():
            for first in range(start, max(stop - OVERLAP, start + 1), LONGEST - OVERLAP):
                end = min(first + LONGEST, stop)
                is_whole = end - first == len(weights)
                part = clip if is_whole else clip.part(first, end, f"{clip.name} {first + 1}")
                yield part, tags[first:end], weights[first:end]


def _rows(clip: LibraryClip, tags: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return a clip's rows of the pose, path and gait tables."""
    pose = pose_features(clip.joints, clip.contact, RATE)
    # An idle may move its feet, and still counts as staying where it is.
    travels = smoothed(np.pad(tags != TAGS.index(Tag.IDLE), RATE, "edge"), 0.2 * RATE)[RATE:-RATE]
    path = path_features(clip.place, clip.heading, RATE) * travels[:, None]
    stepping = upper_envelope(1.0 * (clip.contact < 0).any(axis=1), STEPPING * RATE)
    speed = np.abs(clip.velocity) * travels
    is_running = smoothed(running(clip) | (tags == TAGS.index(Tag.RUN)), 0.15 * RATE)
    # A walk into a crouch is lower well before it is one.
    hips = smoothed(clip.figure().head(clip.body.anatomy.hips or 0)[:, 2], 0.25 * RATE)
    low = np.maximum(np.median(hips) - hips - 0.01 - 0.02 * speed, 0) * (1 - is_running)
    cost = (low / CROUCHING) ** 2 - FAVOR * np.log(weights)
    return pose, path, np.column_stack([speed, is_running, stepping, cost])


def _thinned(samples: np.ndarray, tags: np.ndarray) -> np.ndarray:
    """Return every few samples. Each tag has its own allowance, so that rare moves keep theirs."""
    kept, left = [], MOST_ENTRIES
    kinds, counts = np.unique(tags, return_counts=True)
    for done, kind in enumerate(kinds[counts.argsort(kind="stable")]):
        own = samples[tags == kind]
        kept.append(own[:: max(2, -(-len(own) * (len(kinds) - done) // left))])
        left -= len(kept[-1])
    return np.sort(np.concatenate(kept))


def _group_of(pose: np.ndarray, clip: np.ndarray) -> np.ndarray:
    """Number the entries by which feet are down and how far apart, in two lots of clips."""
    apart = np.clip(np.rint((pose[:, 0] - pose[:, 3]) / 1.1), -5, 5).astype(int) + 5
    down = (pose[:, CONTACTS] > 0) @ (1, 2)
    return (apart * 4 + down) * 2 + clip % 2
