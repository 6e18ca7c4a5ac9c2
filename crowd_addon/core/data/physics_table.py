"""The physics table of a scenario file."""

from dataclasses import fields

from .physics import Physics
from .table import Table


def read_physics(top: Table) -> Physics:
    keys = [field.name for field in fields(Physics)]
    table = top.table("physics", keys)
    return Physics(**table.numbers(*keys)) if table else Physics()
