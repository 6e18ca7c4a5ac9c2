"""Counts as messages give them."""


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Such as "1 agent" or "1,200 agents"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
