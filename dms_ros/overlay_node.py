"""The overlay node: the camera's picture with the face, gaze, zone and warning drawn on it."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any

from message_filters import SimpleFilter, TimeSynchronizer

from dms_core.judgements import Attention, DriverWarning, ReadinessState, Reason
from dms_core.measurements import Frame
from dms_core.stamps import Order, StampOrder
from dms_io import from_messages
from dms_io.drawing import Caption, annotate
from dms_io.optics import Optics
from dms_ros.camera_topic import CameraTopic
from dms_ros.display_node import DisplayNode

_WAITING_FRAMES = 15
_SILENT = Caption(ReadinessState.UNKNOWN, [Reason.NO_INPUT], Attention(0), 0, True, DriverWarning())


class OverlayNode(DisplayNode):
    NAME = "overlay"
    SHOWN = ("driver_state", "readiness", "warning")

    def prepare(self) -> None:
        self._optics = Optics(self.settings.camera)

    def begin_showing(self) -> None:
        self._order = StampOrder()
        self._synchronise()
        CameraTopic(self, self._optics, self._on_frame)
        for topic in ("face", "gaze"):
            self.subscribe(topic, partial(self._pass_on, topic))

    def _synchronise(self) -> None:
        self._inlets = {name: SimpleFilter() for name in ("image", "face", "gaze")}
        TimeSynchronizer(list(self._inlets.values()), _WAITING_FRAMES).registerCallback(self._draw)

    def _pass_on(self, inlet: str, message: Any) -> None:
        self._inlets[inlet].signalMessage(message)

    def _on_frame(self, frame: Frame, frame_id: str) -> None:
        # A full synchroniser throws out the earliest stamps, which after a rewind are the new ones.
        if self._order.place(frame.stamp_ns) is Order.REWIND:
            self._synchronise()
        header = self.encoder.header(frame.stamp_ns, frame_id)
        self._pass_on("image", SimpleNamespace(header=header, frame=frame))

    def _draw(self, picture: Any, face: Any, gaze: Any) -> None:
        frame, measured = picture.frame, (from_messages.face(face), from_messages.gaze(gaze))
        drawn = annotate(frame.image, *measured, self._caption())
        message = self.encoder.image(replace(frame, image=drawn))
        message.header = face.header
        self.output.publish(message)
        self.note_output(frame.stamp_ns)

    def _caption(self) -> Caption:
        """The latest, since with several cameras a decision need not have this one's stamp."""
        driver, readiness = self.fresh("driver_state"), self.fresh("readiness")
        if not (driver and readiness):
            return _SILENT
        warning = self.latest("warning")
        return Caption(
            ReadinessState(readiness.state),
            [Reason(reason) for reason in readiness.reasons],
            from_messages.zone(driver.attention),
            driver.speed,
            driver.speed_assumed,
            from_messages.warning(warning) if warning else DriverWarning(),
        )
