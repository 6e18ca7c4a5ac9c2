"""Defines the animal that a character rides."""

from dataclasses import dataclass

from .setting import setting

ROOM = 0.45  # of a mount's length: the radius of the disk that others keep out of


@dataclass(frozen=True, kw_only=True, eq=False)
class Mount:
    """Holds what the simulation needs to know of a mount. The defaults are the built-in horse's."""

    name: str = "Horse"
    length: float = setting(2.5, unit="m", limits=(0.02, 20))  # from nose to tail
    seat_height: float = setting(1.53, unit="m", limits=(0.01, 50))
    walk_speed: float = setting(1.55, limits=(0.001, 1000))
    walk_stride: float = setting(1.7, limits=(0.001, 1000))
    run_speed: float = setting(6.0, limits=(0, 1000))  # 0 without a run clip
    run_stride: float = setting(3.6, limits=(0, 1000))

    @property
    def radius(self) -> float:
        return ROOM * self.length

    @property
    def gaits(self) -> tuple[float, float, float, float]:
        """Return the speeds and strides in the order of the model's gaits."""
        return self.walk_speed, self.walk_stride, self.run_speed, self.run_stride
