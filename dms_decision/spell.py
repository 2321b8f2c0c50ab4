"""Times one stretch of a behaviour from evidence that is noisy and has gaps."""

from __future__ import annotations

from dms_core.judgements import Attention, Eyes, ZoneKind
from dms_core.stamps import step_ns, to_ns, to_seconds

_BRIDGED_NS = to_ns(0.6)  # A gap this short, such as a blink, counts as part of the spell.
_FORGOTTEN_NS = to_ns(2.0)  # A longer one is not counted; one this long ends the spell.
_ENDS_AFTER_NS = to_ns(0.15)
_HELD_ENDS_AFTER_NS = to_ns(0.5)


def is_off_road(attention: Attention) -> bool | None:
    kind = attention.zone_kind
    return None if kind is ZoneKind.UNKNOWN else kind is not ZoneKind.ROAD


def is_closed(attention: Attention) -> bool | None:
    return None if attention.eyes is Eyes.UNKNOWN else attention.eyes is Eyes.CLOSED


class Spell:
    """Contrary evidence ends a spell once it outweighs what came in between.

    A `held` spell has raised an event. It takes more to end it, and a gap never does.
    """

    def __init__(self) -> None:
        self.onset_ns: int | None = None
        self.held = False
        self._length_ns = 0
        self._against_ns = 0
        self._confirmed_ns = 0
        self._previous_ns: int | None = None

    @property
    def seconds(self) -> float:
        return to_seconds(self._length_ns)

    def update(self, stamp_ns: int, evidence: bool | None) -> None:
        previous_ns, self._previous_ns = self._previous_ns, stamp_ns
        if self.onset_ns is not None:
            frame_ns = step_ns(previous_ns, stamp_ns)
            gap_ns = stamp_ns - self._confirmed_ns
            if gap_ns > _FORGOTTEN_NS and not self.held:
                self._end()
            elif evidence:
                self._length_ns += gap_ns if gap_ns <= _BRIDGED_NS else 0
                self._against_ns = max(0, self._against_ns - frame_ns)
            elif evidence is not None:
                self._against_ns += frame_ns
                if self._against_ns >= (_HELD_ENDS_AFTER_NS if self.held else _ENDS_AFTER_NS):
                    self._end()
        if evidence:
            self._confirmed_ns = stamp_ns
            if self.onset_ns is None:
                self.onset_ns = stamp_ns

    def _end(self) -> None:
        self.onset_ns, self.held = None, False
        self._length_ns = self._against_ns = 0
