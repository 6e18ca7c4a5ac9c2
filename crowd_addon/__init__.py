"""Autonomous Crowds. Programs use `crowd_addon.api`; Blender calls the two functions here."""


def register() -> None:
    from .blender import registration

    registration.register()


def unregister() -> None:
    from .blender import registration

    registration.unregister()
