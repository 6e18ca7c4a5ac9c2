"""Defines a run's report: its events and its warnings."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ..io.files import written_whole
from ..io.typed_values import typed


@dataclass(frozen=True)
class Notice:
    """Holds a warning. The run went on, but not as the artist may expect."""

    kind: str
    message: str
    agents: list[int] = field(default_factory=list)  # ids
    time: float = 0.0  # seconds from the first frame
    blocker: str = ""  # the name of the obstacle that is in the way

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}"


@dataclass(frozen=True)
class Event:
    kind: str
    agents: list[int]
    time: float
    subject: str = ""  # the smart object concerned


@dataclass(frozen=True)
class Report:
    agents: int
    warnings: list[Notice] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)

    def to_json(self) -> str:
        return json.dumps(
            {
                "agents": self.agents,
                "warnings": [
                    {key: value for key, value in asdict(warning).items() if value != ""}
                    for warning in self.warnings
                ],
                "events": [
                    {key: value for key, value in vars(event).items() if value != ""}
                    for event in self.events
                ],
            }
        )

    @classmethod
    def from_json(cls, text: str) -> "Report":
        return typed(cls, json.loads(text), "The report")

    def save(self, path: str | Path) -> None:
        with written_whole(path) as draft:
            draft.write_text(self.to_json() + "\n", encoding="utf-8")
