"""Autonomous Crowds. Programs use `crowd_addon.api`; Blender calls the two functions here."""


def register() -> None:
    from . import cli
    from .blender import registration

    registration.register(command=cli.main)


def unregister() -> None:
    from .blender import registration

    registration.unregister()
