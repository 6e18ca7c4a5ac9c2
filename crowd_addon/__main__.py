"""`python -m crowd_addon` is the `crowd` command."""

from .cli import run

run()
