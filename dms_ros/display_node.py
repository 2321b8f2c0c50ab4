"""A node that shows the monitor's topics. With no viewer, it subscribes to nothing."""

from __future__ import annotations

import time
from contextlib import ExitStack
from functools import partial
from typing import Any, ClassVar

from dms_core.status import Status
from dms_decision.readiness import VALID_FOR_S
from dms_ros.stage_node import StageNode

_CHECK_PERIOD_S = 0.25


class DisplayNode(StageNode):
    """It publishes on the topic of its own name."""

    SHOWN: ClassVar[tuple[str, ...]]  # The topics whose latest message it keeps.

    def begin_showing(self) -> None:
        """Makes the subscriptions and timers that last while someone is watching."""

    def connect(self) -> None:
        self.output = self.publisher(self.NAME)
        self._showing: ExitStack | None = None
        self._latest: dict[str, tuple[float, Any]] = {}
        self.while_active.callback(self._end_showing)
        self.every(_CHECK_PERIOD_S, self._follow_viewers)

    def _follow_viewers(self) -> None:
        if not self.output.get_subscription_count():
            self._end_showing()
        elif self._showing is None:
            self.scope = self._showing = ExitStack()
            for topic in self.SHOWN:
                self.subscribe(topic, partial(self.keep, topic))
            self.begin_showing()

    def _end_showing(self) -> None:
        if self._showing:
            self._showing.close()
        self._showing, self._latest, self.scope = None, {}, self.while_active

    def keep(self, topic: str, message: Any) -> None:
        self._latest[topic] = (time.monotonic(), message)

    def latest(self, topic: str) -> Any:
        return self._latest.get(topic, (0.0, None))[1]

    def fresh(self, topic: str) -> Any:
        heard, message = self._latest.get(topic, (0.0, None))
        return message if time.monotonic() - heard < VALID_FOR_S else None

    def statuses(self) -> dict[str, Status]:
        return {
            "status": Status(text="showing" if self._showing else "idle", values=self.meter.read())
        }
