"""The results of `dms analyze` as a bag, on the topics that the nodes publish."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

from dms_core.errors import InputError
from dms_core.judgements import Decision
from dms_core.stamps import NS_PER_S
from dms_io.bags.mcap_writer import McapWriter
from dms_io.bags.types import make_message, typestore
from dms_io.to_messages import Encoder, Outputs

_LAST_NS = 2**31 * NS_PER_S


class ResultsBag:
    def __init__(self, folder: Path) -> None:
        self._writer, self._encoder = McapWriter(folder), Encoder(make_message, "")
        self._outputs = Outputs(self._encoder)

    def add(self, decision: Decision, is_frame: bool) -> None:
        if not 0 <= decision.stamp_ns < _LAST_NS:
            raise InputError("--bag needs times from 0 to 2,147,483,647 s, as ROS does")
        messages: list[tuple[str, Any]] = self._outputs.messages(decision)
        if is_frame:
            messages.append(("zone", self._encoder.zone(decision.driver.attention)))
            messages.append(("vehicle_state", self._encoder.vehicle_state(decision.driver.vehicle)))
        for topic, message in messages:
            kind = message.__msgtype__
            content = bytes(typestore().serialize_cdr(message, kind))
            self._writer.write(f"/dms/{topic}", kind, decision.stamp_ns, content)

    def close(self, last: Decision) -> None:
        """`last` ends the events that are still on."""
        with suppress(InputError):  # It has been reported for an earlier one.
            self.add(last, is_frame=False)
        self._writer.close()
