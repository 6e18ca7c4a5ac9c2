"""Defines the result of a simulation, and saves and loads it."""

import tokenize
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path

import numpy as np

from ..errors import CrowdError
from ..io.files import opened_arrays, written_whole
from ..io.frame_arrays import Layout
from ..io.npz import read_frames, write_archive
from .acts import Act, acts_from_json, acts_to_json
from .falls import Fall, falls_from_arrays, falls_to_arrays
from .report import Report
from .rides import Ride, arrays_of_rides, rides_in
from .throws import Throw, throws_from_arrays, throws_to_arrays

FORMAT_VERSION = 1
IDS_PER_POPULATION = 1_000_000  # an id is the population's key times this, plus the agent's index
ALONE, COUPLE, FAMILY, FRIENDS = range(4)  # kinds of group
_NEAR_ORIGIN = 1000.0  # m within which float32 holds a tenth of a millimetre


def layout_of(frames: int, agents: int, farthest: float, has_flocks: bool = False) -> Layout:
    """Return the shape and type of each of a recording's per-frame arrays."""
    numbers = ["heading", "gait_phase", "move_weight", "run_weight"]
    numbers += ["pitch", "bank"] * has_flocks
    return {
        "position": ((frames, agents, 3), "f4" if farthest < _NEAR_ORIGIN else "f8"),
        "active": ((frames, agents), bool),
        **dict.fromkeys(numbers, ((frames, agents), "f4")),
    }


@dataclass(frozen=True, kw_only=True, eq=False)
class Recording:
    """Holds the motion of every agent in every frame, and the run's report.

    Sample `i` is at `i / fps` seconds. Agents are ordered by population.

    An agent's pose is `lerp(idle, lerp(walk, run, run_weight), move_weight)`. While it is not
    active, its other values rest where it will enter or where it left. The frames of a large
    recording are mapped from temporary files.
    """

    fps: float
    first_frame: int = 1  # the shot's number for sample 0
    agent_id: np.ndarray  # (agents,) stable across runs
    population: np.ndarray  # (agents,) index into the scenario's populations
    character: np.ndarray  # (agents,) index into that population's characters
    variation: np.ndarray  # (agents, 4) stable draws in [0, 1): idle phase, then three for looks
    position: np.ndarray  # (frames, agents, 3) between the feet; float64 far from the origin
    heading: np.ndarray  # (frames, agents) radians from +X, never wrapped
    active: np.ndarray  # (frames, agents)
    gait_phase: np.ndarray  # (frames, agents) cycles, never falling; whole at a left strike
    move_weight: np.ndarray  # (frames, agents) 0 to 1
    run_weight: np.ndarray  # (frames, agents) 0 to 1
    # (frames, agents) radians: the nose up, and the left side down. Zero for walkers.
    pitch: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.float32))
    bank: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.float32))
    # (agents,) it swims or flies, and its position is the middle of its body.
    in_flock: np.ndarray = field(default_factory=lambda: np.empty(0, bool))
    # What looks are dealt by, as neither changes when a count is raised: (agents, 3) where each was
    # placed, before any pre-roll, and (agents,) a number that is higher for those who are added.
    start_place: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    seniority: np.ndarray = field(default_factory=lambda: np.empty(0))
    # (agents,) the id of the leader of its companions, who may be itself, or -1 without any. A
    # rule, a flight, an edit or freezing may part a group, or leave some of it out.
    group: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    # (agents,) 0 alone, 1 in a couple, 2 in a family, 3 among friends
    group_kind: np.ndarray = field(default_factory=lambda: np.empty(0, np.int8))
    report: Report
    population_name: np.ndarray = field(default_factory=lambda: np.empty(0, str))  # (populations,)
    # (segments, 2, 3) the walls and ledges of the set, as the first population meets them
    outline: np.ndarray = field(default_factory=lambda: np.empty((0, 2, 3)))
    acts: list[Act] = field(default_factory=list)  # in order of their starts
    rides: list[Ride] = field(default_factory=list)  # of each vehicle
    falls: list[Fall] = field(default_factory=list)  # in order of their starts
    throws: list[Throw] = field(default_factory=list)  # likewise

    def __post_init__(self) -> None:
        if len(self.start_place) != len(self.agent_id):
            vars(self).update(start_place=np.array(self.position[0], float))
        if len(self.seniority) != len(self.agent_id):
            vars(self).update(seniority=(self.agent_id % IDS_PER_POPULATION).astype(float))
        if len(self.group) != (agents := len(self.agent_id)):
            vars(self).update(group=np.full(agents, -1), group_kind=np.full(agents, ALONE, np.int8))
        if not self.in_flock.any():  # views of one zero, which take no memory
            level = np.broadcast_to(np.float32(0), self.heading.shape)
            vars(self).update(pitch=level, bank=level, in_flock=np.zeros(len(self.agent_id), bool))

    def save(self, path: str | Path) -> None:
        names = _ARRAYS + _OF_FLOCKS if self.in_flock.any() else _ARRAYS
        arrays = {name: getattr(self, name) for name in names} | arrays_of_rides(self.rides)
        arrays |= falls_to_arrays(self.falls) | throws_to_arrays(self.throws)
        for name, text in (("report", self.report.to_json()), ("acts", acts_to_json(self.acts))):
            arrays[name] = np.frombuffer(text.encode(), np.uint8)
        head = {"version": FORMAT_VERSION, "fps": self.fps, "first_frame": self.first_frame}
        with written_whole(path) as draft:
            write_archive(draft, head | arrays)

    @classmethod
    def load(cls, path: str | Path) -> "Recording":
        try:
            with opened_arrays(path) as stored:
                version = int(stored["version"].item())
                recording = _read(path, stored) if version <= FORMAT_VERSION else None
        except OSError as error:
            if not error.filename:  # such as a seek to a place that the file lacks
                raise _damaged_file_error(path) from error
            raise CrowdError(f"Cannot read '{path}': {error.strerror}. Check the path") from error
        except _DAMAGE as error:
            raise _damaged_file_error(path) from error
        if recording is None:
            raise CrowdError(
                f"'{path}' was recorded by a newer Autonomous Crowds. Update to open it"
            )
        return recording


def _read(path: str | Path, stored: Mapping[str, np.ndarray]) -> Recording:
    """Build a recording from an open file's arrays. Raise ValueError if they do not fit."""
    names = _ARRAYS + _OF_FLOCKS if "in_flock" in stored else _ARRAYS
    names = [name for name in names if name in stored or name not in _OPTIONAL]
    frames = read_frames(path, list(layout_of(0, 0, 0, "in_flock" in stored)))
    try:
        report = Report.from_json(stored["report"].tobytes().decode())
        acts = acts_from_json(stored["acts"].tobytes().decode())
    except CrowdError as error:
        raise ValueError(error) from error
    recording = Recording(
        fps=float(stored["fps"].item()),
        first_frame=int(stored["first_frame"].item()) if "first_frame" in stored else 1,
        report=report,
        acts=acts,
        rides=rides_in(stored),
        falls=falls_from_arrays(stored),
        throws=throws_from_arrays(stored),
        **{name: frames[name] if name in frames else stored[name] for name in names},
    )
    if not is_whole(recording):
        raise ValueError("its arrays do not fit each other")
    return recording


def is_whole(recording: Recording) -> bool:
    """Tell whether a loaded recording's arrays all have the right types and shapes."""
    if len(shape := recording.active.shape) != 2:
        return False
    agents, names = shape[1:], recording.population_name
    frames = layout_of(shape[0], shape[1], 0, has_flocks=True)
    wanted = {name: (size, "b" if kind is bool else "f") for name, (size, kind) in frames.items()}
    wanted |= dict.fromkeys(("agent_id", "population", "character"), (agents, "iu"))
    wanted |= dict.fromkeys(("group", "group_kind"), (agents, "i"))
    wanted |= {"variation": ((*agents, 4), "f"), "start_place": ((*agents, 3), "f")}
    wanted |= {"in_flock": (agents, "b"), "seniority": (agents, "f")}
    wanted |= {"population_name": ((names.size,), "U")}
    wanted |= {"outline": ((recording.outline.size // 6, 2, 3), "f")}
    arrays = ((getattr(recording, name), *each) for name, each in wanted.items())
    return (
        all(array.shape == size and array.dtype.kind in kinds for array, size, kinds in arrays)
        and shape[0] > 0
        and 0 < recording.fps < np.inf
        and all(0 <= each < (names.size or np.inf) for each in np.unique(recording.population))
    )


def _damaged_file_error(path: str | Path) -> CrowdError:
    return CrowdError(
        f"'{path}' is damaged or is no recording. Make it again with `crowd simulate`"
    )


# What zipfile, numpy and json raise. The last three: a password, a bad header and a huge one.
_DAMAGE = (
    *(LookupError, ValueError, TypeError, EOFError, OverflowError, zipfile.BadZipFile, zlib.error),
    *(RuntimeError, tokenize.TokenError, MemoryError),
)
_OPTIONAL = ["start_place", "seniority", "group", "group_kind"]
_OF_FLOCKS = ["pitch", "bank", "in_flock"]
_ARRAYS = [
    item.name
    for item in fields(Recording)
    if item.type is np.ndarray and item.name not in _OF_FLOCKS
]
