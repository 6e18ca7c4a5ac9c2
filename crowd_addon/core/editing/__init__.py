"""Changes to some agents of a recording, which leave all others as they were.

`edits.py` says what can be asked for. Start at `applying.py`.
"""
