"""Rigid bodies, stepped by MuJoCo inside the tick. Only a shot that has some loads it."""

from ..build import Built
from ..data.dynamics import Dynamics


def attach(built: Built) -> Built:
    """With the parts that the shot needs, in the order in which they step."""
    parts: list[Dynamics] = []
    return built._replace(physics=tuple(parts))
