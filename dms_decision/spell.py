"""Times one stretch of a behaviour from evidence that is noisy and has gaps."""

from __future__ import annotations

from dms_core.stamps import step_ns, to_ns, to_seconds

BRIDGED_NS = to_ns(0.6)  # A gap this short, such as a blink, counts as part of the spell.
ROUNDING_NS = to_ns(0.004)  # Tables round their times, which must not tip one over a threshold.
FLICK_NS = to_ns(0.5) + ROUNDING_NS  # Contrary evidence no longer than this clears no event.
_FORGOTTEN_NS = to_ns(2.0)  # A longer gap is not counted; one this long ends the spell.


class Spell:
    """Contrary evidence ends a spell once it outweighs what came in between.

    A `held` spell has raised an event. It takes more to end it, and a gap never does.
    """

    def __init__(self, ends_after_s: float = 0.15, bridges_unseen: bool = True) -> None:
        self._bridges_unseen = bridges_unseen
        self.onset_ns: int | None = None
        self.held = False
        self.seconds = 0.0
        self._ends_after_ns = to_ns(ends_after_s) - ROUNDING_NS
        self.length_ns = 0
        self._against_ns = 0
        self._confirmed_ns = 0
        self._previous_ns: int | None = None

    def update(self, stamp_ns: int, evidence: bool | None) -> None:
        previous_ns, self._previous_ns = self._previous_ns, stamp_ns
        if self.onset_ns is not None:
            frame_ns = step_ns(previous_ns, stamp_ns)
            gap_ns = stamp_ns - self._confirmed_ns
            # A long gap that holds only glimpses of the contrary joins nothing together.
            is_broken = gap_ns > (BRIDGED_NS if self._against_ns else _FORGOTTEN_NS)
            if is_broken and not self.held:
                self._end()
            elif evidence:
                if gap_ns <= BRIDGED_NS:
                    self.length_ns += gap_ns if self._bridges_unseen else frame_ns
                    self.seconds = to_seconds(self.length_ns)
                if self._against_ns:
                    self._against_ns = max(0, self._against_ns - frame_ns)
            elif evidence is not None:
                self._against_ns += frame_ns
                if self._against_ns >= (FLICK_NS if self.held else self._ends_after_ns):
                    self._end()
        if evidence:
            self._confirmed_ns = stamp_ns
            if self.onset_ns is None:
                self.onset_ns = stamp_ns

    def _end(self) -> None:
        self.onset_ns, self.held, self.seconds = None, False, 0.0
        self.length_ns = self._against_ns = 0


class Stint:
    """A spell of good behaviour, such as watching the road. Its first frame counts too."""

    def __init__(self) -> None:
        self._spell = Spell()
        self._first_frame_ns = 0
        self._holds = False

    def update(self, stamp_ns: int, frame_ns: int, evidence: bool | None) -> None:
        self._spell.update(stamp_ns, evidence)
        if self._spell.onset_ns == stamp_ns:
            self._first_frame_ns = frame_ns
        self._holds = bool(evidence)

    def reaches(self, seconds: float) -> bool:
        """Only in a frame that shows it."""
        length_ns = self._spell.length_ns + self._first_frame_ns
        return self._holds and length_ns + ROUNDING_NS >= to_ns(seconds)
