"""The one error that users see."""


class CrowdError(Exception):
    """Bad input. The message names the cause and the cure, and is shown as it is."""
