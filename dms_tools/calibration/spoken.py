"""Labels from the driver's voice, after Speak2Label: they name each zone as they look at it."""

from __future__ import annotations

import difflib
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Iterator, Sequence

from dms_core.geometry import Array
from dms_io.audio import RATE_HZ
from dms_tools.calibration.prompts import Label
from dms_tools.calibration.voice import Span, voice_spans
from dms_tools.progress import Progress, unwatched

if TYPE_CHECKING:
    from dms_training.speech import Recogniser, Word

_NUMBERS = (
    *("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    *("nineteen", "twenty"),
)
_LONGEST_S, _PASSAGE_S = 3.0, 25.0  # of one name, and of what the model hears at once
_PAD_S = 0.3  # The eyes reach a zone before its name is said, and stay after.
_LIKENESS = 0.9
# A second hearing must find a name at least this likely, and this much likelier than any other.
_LEAST_LOG_CHANCE, _LEAST_LEAD = -5.0, 1.5


@dataclass(frozen=True)
class Spoken:
    label: Label
    recovered: bool  # The transcript missed it, and the voice's energy showed where it was.


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower().replace("centre", "center")))


def phrases_for(zones: Sequence[str]) -> dict[str, str]:
    """Each way to name a zone: by its place in the cabin file, or by its own name."""
    phrases = {str(number): zone for number, zone in enumerate(zones, 1)}
    phrases.update(zip(_NUMBERS, zones))
    phrases.update({_plain(zone): zone for zone in zones})
    return phrases


def _named(text: str, phrases: dict[str, str]) -> str | None:
    said = re.sub(r"^(zone|number|the) ", "", _plain(text))
    nearest = difflib.get_close_matches(said, phrases, 1, _LIKENESS)
    return phrases[nearest[0]] if nearest else None


def _passages(spans: Sequence[Span]) -> Iterator[list[Span]]:
    passage: list[Span] = []
    for span in spans:
        if passage and span[1] - passage[0][0] > _PASSAGE_S:
            yield passage
            passage = []
        passage.append(span)
    if passage:
        yield passage


def _cut(audio: Array, start_s: float, end_s: float) -> tuple[Array, float]:
    start_s = max(0.0, start_s - _PAD_S)
    return audio[round(start_s * RATE_HZ) : round((end_s + _PAD_S) * RATE_HZ)], start_s


def _texts(words: Sequence[Word], offset_s: float, spans: Sequence[Span]) -> list[str]:
    """What was said in each span. A word may be stretched over the pause before it, not after."""
    texts = [""] * len(spans)
    for word in words:
        at_s = offset_s + max(word.start_s, word.end_s - 0.2)
        gaps = [max(start - at_s, at_s - end, 0.0) for start, end in spans]
        if min(gaps) < 2 * _PAD_S:
            texts[gaps.index(min(gaps))] += word.text
    return texts


def _heard_again(sound: Array, phrases: dict[str, str], recogniser: Recogniser) -> str | None:
    best: dict[str, float] = {}
    for zone, score in zip(phrases.values(), recogniser.log_chances(sound, list(phrases))):
        best[zone] = max(score, best.get(zone, score))
    first, second = sorted(best, key=best.__getitem__, reverse=True)[:2]
    is_clear = best[first] >= _LEAST_LOG_CHANCE and best[first] - best[second] >= _LEAST_LEAD
    return first if is_clear else None


def spoken_labels(
    audio: Array, zones: Sequence[str], recogniser: Recogniser, progress: Progress = unwatched
) -> list[Spoken]:
    phrases, found, done = phrases_for(zones), [], 0
    spans = [span for span in voice_spans(audio) if span[1] - span[0] <= _LONGEST_S]
    for passage in _passages(spans):
        sound, offset_s = _cut(audio, passage[0][0], passage[-1][1])
        for span, text in zip(passage, _texts(recogniser.words(sound), offset_s, passage)):
            heard = _named(text, phrases)
            zone = heard or _heard_again(_cut(audio, *span)[0], phrases, recogniser)
            if zone:
                found.append(Spoken(Label(span[0] - _PAD_S, span[1] + _PAD_S, zone), not heard))
            done += 1
            progress(done, len(spans))
    return found
