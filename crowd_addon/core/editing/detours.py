"""Takes agents who go together off their recorded path, and leads them back onto it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..actions.kinds import action_of
from ..animation.ground import EASING
from ..errors import CrowdError
from ..maths.rotations import wrapped
from ..maths.signals import ease, slope, smoothed
from ..recording.acts import Act
from ..recording.excerpts import BY_FRAME, excerpt
from ..recording.falls import RISE_SECONDS
from ..recording.recording import Recording
from ..runtime.gait_rule import run_threshold
from ..runtime.ticks import TICK
from ..scenario.scenario import Scenario
from .fights import is_fight
from .gaits import gait_of, with_new_steps
from .lines import along, first_nearest, flat, marks_of, raised, setting_out, ways_of
from .ranks import placed
from .riders import Passage, on_time, passages_of
from .routing import Router
from .timing import resampled

WALKING = 0.35  # m/s
RAMP = 0.9  # s in which a walker changes its speed
TURNING = 2.4  # radians a second on the spot
LEAD = 0.8  # m that a line keeps to the direction at its end
TOGETHER = 3.0  # m from their middle, within which companions go as one
CATCHING_UP = 0.1  # of its pace, by which a walker hurries or dawdles to be on time again
FILING = 3.0  # half widths of a rank that it walks while it turns into a file
_BEYOND = 10.0  # s by which a recording is prolonged


def parties_in(own: Recording) -> Iterator[Recording]:
    """Yield each group of companions, and each agent who goes alone."""
    keys = np.where(own.group >= 0, own.group, own.agent_id)
    for key in np.unique(keys):
        party = excerpt(own, own.agent_id[keys == key])
        offsets = flat(party.position) - flat(party.position).mean(axis=1, keepdims=True)
        shown = party.active.all(axis=1)
        if shown.any() and np.median(np.abs(offsets[shown]).max(axis=1)) < TOGETHER:
            yield party
        else:
            yield from (excerpt(party, [agent]) for agent in party.agent_id)


def _holds_place(act: Act) -> bool:
    """Tell whether an act keeps its agent from walking off."""
    return action_of(act).limbs == "whole body" and act.kind != "guard"


class Party:
    """Holds the recorded motion of agents who go together, as that of their middle.

    Its arrays go on past the end of the shot, since a short cut needs more of the old path.
    """

    def __init__(self, own: Recording, scenario: Scenario, router: Router) -> None:
        self.own, self.scenario, self.router = own, scenario, router
        self.frames, self.fps = len(own.active), own.fps
        self.long = long = _prolonged(own, router, passages_of(own, scenario))
        self.center = long.position.astype(float).mean(axis=1)
        self.marks = marks_of(self.center)
        self.speed = np.abs(slope(flat(self.center))) * own.fps
        self.heading = np.unwrap(np.angle(np.exp(1j * long.heading.astype(float)).sum(axis=1)))
        self.shown = long.active.all(axis=1)
        spans = [(x.start, x.end, is_fight(x)) for x in long.acts if _holds_place(x)]
        for fall in own.falls:
            rising = RISE_SECONDS if fall.rises_from >= 0 else np.inf
            end = fall.start + len(fall.places) * TICK + (rising if fall.kind == "fall" else 0)
            spans.append((fall.start, end, False))
        spans += [(each.start, each.stands, False) for each in own.throws]
        spans += [(x.start - 0.5, x.end + 0.5, False) for x in passages_of(own, scenario)]
        seconds = np.arange(len(self.center)) / own.fps
        self.free, self._bound = self.shown.copy(), ~self.shown
        for start, end, may_skip in spans:
            self.free &= (seconds < start) | (seconds > end)
            self._bound |= (start <= seconds) & (seconds <= end) & (not may_skip)
        # In mid-start it could neither walk on nor turn on the spot.
        self.free &= (self.speed < 0.15) | (self.speed > WALKING) | (self.speed.max() < 2 * WALKING)
        body, speed = gait_of(own, 0, scenario), self.speed[: self.frames]
        usual = speed[self.free[: self.frames] & (speed > 2 * WALKING)]
        self.cruise = float(np.median(usual)) if len(usual) > own.fps else 0.9 * body.walk_speed
        brisk = 0.97 * run_threshold(body.walk_speed, body.walk_stride, body.run_speed or 1e3)
        self.fastest = max(float(min(brisk, 1.55 * body.walk_speed)), 1.15 * self.cruise)

    def offsets(self, frame: int) -> np.ndarray:
        """Return where each member is from the middle: ahead, and to the left as the imaginary."""
        turn = np.exp(-1j * self.heading[frame])
        return np.asarray(flat(self.long.position[frame] - self.center[frame]) * turn)

    def half_width(self, frame: int) -> float:
        return float(np.abs(self.offsets(frame).imag).max())

    def has_room(self, frame: int, heading: float) -> bool:
        """Tell whether companions can go one way for as long as it takes to fall into file."""
        way = FILING * self.half_width(frame) * np.exp(1j * heading)
        return all(
            self.router.clear(x.astype(float), way) > 0.99 for x in self.long.position[frame]
        )

    def seconds_to_turn(self, turn: float, frame: int) -> float:
        """Return how long a turn on the spot takes. Those abreast have to wheel."""
        return float(abs(wrapped(turn)) * (1 / TURNING + self.half_width(frame)) + 0.2)

    def way_back(self, place: np.ndarray, since: int) -> int | None:
        """Return the frame at which to join the old path from a place, or None to stay there."""
        last = len(self.shown) - 1 - int(self.shown[::-1].argmax())
        since = min(since, last)
        near = since + first_nearest(self.center[since : last + 1], place)
        ahead = max(1.5 * LEAD + 0.5, 2 * abs(flat(self.center[near] - place)))
        if self._bound[near]:  # it skips what it would have done there
            if self._bound[near:].all():
                return max(near - int(self._bound[near::-1].argmin()), since)
            near += int(self._bound[near:].argmin())
        if self._bound[near:].any():
            last = near + int(self._bound[near:].argmax()) - 1
        elif self.marks[-1] - self.marks[near] < 0.5:
            return None
        wanted = min(self.marks[near] + ahead, self.marks[last] - 0.02)
        return int(np.clip(np.searchsorted(self.marks, wanted), near, last))


def _prolonged(own: Recording, router: Router, passages: list[Passage]) -> Recording:
    """Return a recording whose walkers go straight on after its end, as far as there is room."""
    frames, length = len(own.active), (len(own.active) - 1) / own.fps
    more = frames + round(_BEYOND * own.fps)
    earlier = max(frames - 1 - round(0.3 * own.fps), 0)
    step = flat(own.position[-1] - own.position[earlier]).mean() / max(frames - 1 - earlier, 1)
    rides = any(each.end >= length for each in passages)
    walks = own.active[-1].all() and abs(step) * own.fps > WALKING and not rides
    room = walks * more * min(router.clear(x.astype(float), step * more) for x in own.position[-1])
    pace = ease((room - np.arange(more)) / (RAMP * own.fps))[:, None]
    arrays = {
        x: np.r_[getattr(own, x), getattr(own, x)[-1:].repeat(more, axis=0)] for x in BY_FRAME
    }
    if walks:
        gone = np.cumsum(pace, axis=0)
        for column, path in enumerate((own.position[-1] + raised(step * gone)).swapaxes(0, 1)):
            heights = np.r_[path[0, 2], router.draped(path.astype(float))[:, 2]]
            path[:, 2] = smoothed(heights, EASING * own.fps)[1:]
            arrays["position"][frames:, column] = path
        arrays["gait_phase"][frames:] += gone * (own.gait_phase[-1] - own.gait_phase[-2])
        arrays["move_weight"][frames:] *= np.sqrt(pace)
        arrays["run_weight"][frames:] *= pace
    acts = [replace(x, end=x.end + more / own.fps) if x.end >= length else x for x in own.acts]
    return replace(own, acts=acts, **arrays)


class Detour:
    """Collects what a party does after it leaves its path, one stretch after another."""

    def __init__(self, party: Party, first: int) -> None:
        self._party, self._first = party, first
        self._places, self._headings = party.center[[first]], party.heading[[first]]
        self.speed = float(party.speed[first]) * (party.speed[first] > WALKING)
        self._half_width = party.half_width(first)

    @property
    def frame(self) -> int:
        """Return the frame that it has come to."""
        return self._first + len(self._places) - 1

    @property
    def place(self) -> np.ndarray:
        return np.asarray(self._places[-1])

    @property
    def heading(self) -> float:
        return float(self._headings[-1])

    def line_to(self, points: np.ndarray, heading: float | None = None) -> np.ndarray:
        """Return a smooth line from here through some points, which ends in a heading if given."""
        router, ends = self._party.router, [self.place[None], points]
        lead = min(LEAD, marks_of(np.concatenate(ends))[-1] / 3)
        if self.speed:
            way = lead * np.exp(1j * self.heading)
            ends.insert(1, self.place[None] + raised(way * router.clear(self.place, way)))
        if heading is not None:
            way = -lead * np.exp(1j * heading)
            ends[-1:] = points[:-1], points[-1:] + raised(way * router.clear(points[-1], way))
            ends.append(points[-1:])
        if (line := router.through(np.concatenate(ends))) is None:
            raise CrowdError("finds no way there. Move the target onto ground that it can reach")
        line = router.rounded(line, self._half_width)
        line = setting_out(line, self.heading) if self.speed else line
        return line if heading is None else setting_out(line[::-1], heading + np.pi)[::-1]

    def _efforts(self, line: np.ndarray) -> np.ndarray:
        """Return marks along a line on which a tight turn counts as longer, so that it is slow."""
        steps, turns = np.diff(marks_of(line)), np.abs(np.diff(np.unwrap(np.angle(ways_of(line)))))
        if steps.sum() < 0.3:
            return marks_of(line)
        radius = 1.25 * self._party.cruise / TURNING + self._half_width
        extra = np.maximum(turns * radius - steps, 0)
        spread = np.convolve(extra, np.hanning(15) / 7)[7:-7]
        marks = np.cumsum(steps) - steps / 2
        spread *= ease(np.minimum(marks, steps.sum() - marks) / LEAD)  # the ends' speeds are given
        return np.r_[0, np.cumsum(steps + spread)]

    def frames_for(self, line: np.ndarray, pace: float, end_speed: float) -> int:
        """Return how many frames it takes to walk a line at a pace."""
        length = self._efforts(line)[-1]
        seconds = (length + RAMP * (pace - (self.speed + end_speed) / 2)) / pace
        if seconds < 2 * RAMP:
            seconds = 4 * length / (2 * pace + self.speed + end_speed)
        return max(int(np.ceil(seconds * self._party.fps)), 2)

    def set_out(self, line: np.ndarray) -> None:
        """Turn most of the way toward a line, if the party is standing."""
        turn = wrapped(np.angle(ways_of(line)[0]) - self.heading)
        if not self.speed and abs(turn) > 0.6 and marks_of(line)[-1] > 0.3:
            self.turn(self.heading + turn - np.copysign(0.5, turn))

    def walk(self, line: np.ndarray, frames: int, end_speed: float) -> None:
        """Walk a line in so many frames."""
        efforts = self._efforts(line)
        fps, length = self._party.fps, efforts[-1]
        times, ramp = np.arange(frames) + 0.5, min(RAMP * fps, frames / 2)
        old, new = 1 - ease(times / ramp), 1 - ease((frames - times) / ramp)
        given, rest = (self.speed * old + end_speed * new) / fps, 1 - old - new
        steps = np.maximum(given + rest * (length - given.sum()) / rest.sum(), 1e-9)
        marks = np.interp(np.cumsum(steps) * length / steps.sum(), efforts, marks_of(line))
        angles = np.interp(marks, marks_of(line), np.unwrap(np.angle(ways_of(line))))
        off = wrapped(self.heading - angles[0])
        angles += self.heading - off - angles[0] + off * (1 - ease(times / min(0.5 * fps, frames)))
        self._add(along(line, marks), angles if length > 0.3 else np.full(frames, self.heading))
        self.speed = end_speed

    def frames_to_turn(self, turn: float) -> int:
        return int(np.ceil(self._party.seconds_to_turn(turn, self._first) * self._party.fps))

    def turn(self, heading: float, frames: int = 0) -> None:
        """Turn on the spot."""
        frames = frames or self.frames_to_turn(heading - self.heading)
        share = ease(np.arange(1, frames + 1) / frames)
        headings = self.heading + wrapped(heading - self.heading) * share
        self._add(np.tile(self.place, (frames, 1)), headings)

    def stand(self, frames: int) -> None:
        if frames > 0:
            self.turn(self.heading, frames)

    def _add(self, places: np.ndarray, headings: np.ndarray) -> None:
        self._places, self._headings = np.r_[self._places, places], np.r_[self._headings, headings]

    def go_on(self, joined: int | None, via: np.ndarray | None = None) -> Recording:
        """Walk through any points and onto the old path at a frame, and return the whole motion."""
        party, points = self._party, np.empty((0, 3)) if via is None else via
        speed = 0.0 if joined is None else party.speed[joined] * (party.speed[joined] > WALKING)
        points = points if joined is None else np.r_[points, party.center[[joined]]]
        if len(points):
            line = self.line_to(points, float(party.heading[joined]) if speed else None)
            self.set_out(line)
            frames = self.frames_for(line, party.cruise, speed)
            if joined is not None:
                due = joined - self.frame
                if abs(due - frames) <= CATCHING_UP * frames:
                    frames = max(due, 2)
            self.walk(line, frames, speed)
        if joined is None:
            self.stand(party.frames + 1 - self.frame)
        elif not speed:
            self.turn(party.heading[joined])
        return self._spliced(joined)

    def _spliced(self, joined: int | None) -> Recording:
        """Return the party's recording with the detour, and then the old motion from a frame on."""
        party, first, last, fps = self._party, self._first, self.frame, self._party.fps
        until = len(party.center) if joined is None else joined
        long = _without_stops(party.long, first / fps, until / fps)
        frames = np.arange(max(party.frames, last + 1))
        source = frames / fps
        if joined is not None:
            source = np.interp(frames, [0, first, last], [0, first, max(joined, first + 0.01)])
            source = (source + np.maximum(frames - last, 0)) / fps
            source = on_time(source, party.long, party.scenario, last / fps)
        new = resampled(long, source, fps)
        arrays = {name: np.array(getattr(new, name)) for name in BY_FRAME}
        for name, values in arrays.items():
            values[: first + 1] = getattr(long, name)[: first + 1]
        places, headings = self._members(joined)
        turns = np.round((headings[-1] - arrays["heading"][last]) / (2 * np.pi))
        arrays["heading"][last:] += 2 * np.pi * turns
        during = slice(first + 1, last + 1)
        arrays["position"][during], arrays["heading"][during] = places[1:], headings[1:]
        arrays["active"][during] = True
        for name in ("move_weight", "run_weight"):  # from and to which the new steps fade
            old = getattr(long, name)
            end_weight = 0 * old[first] if joined is None else old[joined]
            arrays[name][first : last + 1] = np.linspace(old[first], end_weight, last + 1 - first)
        new = with_new_steps(replace(new, **arrays), first, last, party.scenario)  # type: ignore[arg-type]
        end = (party.frames - 1) / fps
        return replace(
            new,
            acts=[act for act in new.acts if act.start <= end],
            falls=[fall for fall in new.falls if fall.start <= end],
            throws=[throw for throw in new.throws if throw.start <= end],
            **{name: getattr(new, name)[: party.frames] for name in BY_FRAME},
        )

    def _members(self, joined: int | None) -> tuple[np.ndarray, np.ndarray]:
        """Return each member's places and headings. They keep their places beside each other."""
        party, first, count = self._party, self._first, len(self._places)
        end, fps = first if joined is None else joined, party.fps
        since, fade = np.arange(count)[:, None], min(0.7 * fps, count - 1)
        leaving, joining = 1 - ease(since / fade), 1 - ease(since[::-1] / fade)
        heading = smoothed(self._headings, 0.06 * fps)[:, None]
        if joined is not None:
            heading = heading + joining * wrapped(party.heading[end] - heading[-1])
        share = ease(since / (count - 1))
        offsets = party.offsets(first) * (1 - share) + party.offsets(end) * share
        front = smoothed(heading, 0.3 * fps)  # a rank wheels more slowly than one body turns
        front += leaving * (front[0] - front) + joining * (front[-1] - front)
        wanted = offsets * np.exp(1j * front)
        places = self._places[:, None] + raised(wanted)
        if wanted.shape[1] > 1:
            freedom = (1 - leaving) * (1 - joining * (joined is not None))
            places = placed(party.router, self._places, wanted, freedom, fps)
            old = party.long.position
            places += _coasting(places, old[first : first + 2], fade)
            if joined:
                places += _coasting(places[::-1], old[[joined, joined - 1]], fade)[::-1]
            heading = heading + freedom * _veering(places, heading, fps)
        for column, old in enumerate(party.long.position[first]):
            places[0, column, 2] = old[2]
            heights = party.router.draped(places[:, column])[:, 2]
            places[:, column, 2] = smoothed(heights, EASING * fps)
        places[..., 2] += leaving * (party.long.position[first, :, 2] - places[0, :, 2])
        own = party.long.heading.astype(float) - party.heading[:, None]
        headings = heading + own[first] - (1 - leaving) * wrapped(own[first])
        if joined is not None:
            places[..., 2] += joining * (party.long.position[end, :, 2] - places[-1, :, 2])
            headings += joining * wrapped(own[end])
        return places, headings


def _coasting(places: np.ndarray, old: np.ndarray, frames: float) -> np.ndarray:
    """Return shifts that start members' paths with their `old` step, and fade in so many frames."""
    gain = flat(old[-1] - old[0]) - flat(places[1] - places[0])
    since = np.arange(len(places))[:, None]
    return raised((gain - gain.mean()) * since * np.maximum(1 - since / frames, 0) ** 2)


def _veering(places: np.ndarray, heading: np.ndarray, fps: float) -> np.ndarray:
    """Return the angles by which members turn toward their own steps around the middle."""
    own = flat(places)
    ahead, around = (
        np.gradient(x, axis=0) * fps * np.exp(-1j * heading)
        for x in (own, own - own.mean(axis=1, keepdims=True))
    )
    return smoothed(np.arctan2(around.imag, np.maximum(ahead.real, 2 * WALKING)), 0.15 * fps)


def _without_stops(own: Recording, start: float, end: float) -> Recording:
    """Return a recording without what its agents did on the spot between two times."""

    def is_kept(time: float) -> bool:
        return not start < time < end

    events = [x for x in own.report.events if x.kind == "state" or is_kept(x.time)]
    return replace(
        own,
        acts=[act for act in own.acts if is_kept(act.start) or not _holds_place(act)],
        falls=[fall for fall in own.falls if is_kept(fall.start)],
        throws=[throw for throw in own.throws if is_kept(throw.start)],
        report=replace(own.report, events=events),
    )
