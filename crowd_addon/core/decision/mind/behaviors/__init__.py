"""The ready behaviors. They are registered as a plug-in would be."""

from ....data.behaviors import register_behavior
from . import company, errands, fleeing, gathering, talking, using

for _behavior in (
    *(errands.go_to, errands.wander, errands.wait, errands.follow, errands.pursue),
    *(errands.look_at, errands.play, fleeing.flee, gathering.gather, talking.chat),
    *(using.queue, using.sit, using.use, company.disband),
):
    register_behavior(_behavior.__name__, _behavior)
