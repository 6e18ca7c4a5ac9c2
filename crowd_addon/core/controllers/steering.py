"""Moves the agents who walk by themselves: all that no other controller has taken."""

from ..decision import behavior
from ..motion import body
from ..runtime.controller import Controller
from ..runtime.model import Model
from ..runtime.state import State
from .streets.crossings import Crossings


class Steering(Controller):
    """Follows routes, avoids what is near, and resolves contacts."""

    def __init__(self, crossings: Crossings | None = None) -> None:
        self._crossings = crossings

    def move(self, model: Model, state: State) -> None:
        body.move(model, state)

    def decide(self, model: Model, state: State) -> None:
        behavior.act(model, state)
        if self._crossings:
            self._crossings.hold(model, state)
        body.steer(model, state)
        if self._crossings:
            self._crossings.face_the_road(state)
