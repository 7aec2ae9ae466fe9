"""A callback group for messages that a node cannot use yet. Waking costs more than reading."""

from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup


class Deferred(ReentrantCallbackGroup):
    """Unless it `is_due`, its subscriptions' messages stay queued and do not wake the node."""

    def __init__(self, is_due: bool) -> None:
        super().__init__()
        self.is_due = is_due

    def can_execute(self, entity: Any) -> bool:
        return self.is_due
