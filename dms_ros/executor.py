"""An executor that looks at rclpy's own services and events only now and then.

For each message, rclpy builds its wait set afresh, in Python. Most of that set is every node's
parameter and lifecycle services and each topic's QoS events, none of which is urgent. Nor is
an input that its node reads for itself before each frame, which it marks with `is_chore`.
"""

from __future__ import annotations

import time
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.service import Service

CHORE_PERIOD_S = 0.2
_BUILT_IN = ("rcl_interfaces.", "lifecycle_msgs.", "type_description_interfaces.")


def _is_chore(entity: Any) -> bool:
    if isinstance(entity, Service):
        return str(entity.srv_type.__module__).startswith(_BUILT_IN)
    return hasattr(entity, "event_type")


class LeanExecutor(SingleThreadedExecutor):
    """Something must wake it every `CHORE_PERIOD_S`."""

    def __init__(self) -> None:
        super().__init__()
        self._chores_due = 0.0
        self._heeds_chores = self._heeded_chores = False

    def can_execute(self, entity: Any) -> bool:
        try:
            is_chore = entity.is_chore
        except AttributeError:
            is_chore = entity.is_chore = _is_chore(entity)
        if is_chore:
            if not self._heeds_chores:
                return False
            self._heeded_chores = True
        return bool(super().can_execute(entity))

    def spin_once(self, timeout_sec: float | None = None) -> None:
        now = time.monotonic()
        self._heeds_chores, self._heeded_chores = now >= self._chores_due, False
        super().spin_once(timeout_sec)
        if self._heeded_chores:  # A turn may only work off what the last wait found.
            self._chores_due = now + CHORE_PERIOD_S
