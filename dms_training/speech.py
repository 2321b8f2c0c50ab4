"""Whisper, which hears the spoken labels."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Sequence

import torch
import transformers

from dms_core.errors import InputError
from dms_core.geometry import Array
from dms_io.audio import RATE_HZ

_MOST_TOKENS = 160  # In noise it may repeat itself without end.
_HOPELESS = 6.0  # A phrase whose first token is this much less likely than the best is not scored.


@dataclass(frozen=True)
class Word:
    text: str  # with the space before it
    start_s: float
    end_s: float


class Recogniser:
    """Each call takes up to 30 s of sound, in English."""

    def __init__(self, model: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = Path(model).expanduser()
        name = str(folder) if folder.is_dir() else model
        try:
            self._processor = transformers.WhisperProcessor.from_pretrained(name)
            self._model = transformers.WhisperForConditionalGeneration.from_pretrained(
                name, attn_implementation="eager", use_safetensors=True
            )
        except (OSError, ValueError) as error:
            raise InputError(f"models.speech: cannot load '{model}': {error}") from error
        self._model.eval().requires_grad_(False)
        tokenizer = self._processor.tokenizer
        self._language = {}
        if self._model.generation_config.is_multilingual:
            self._language = {"language": "en", "task": "transcribe"}
        tokenizer.set_prefix_tokens(**self._language, predict_timestamps=False)
        self._tokenizer = tokenizer

    def _features(self, sound: Array) -> transformers.BatchFeature:
        extract = self._processor.feature_extractor
        return extract(
            sound, sampling_rate=RATE_HZ, return_tensors="pt", return_attention_mask=True
        )

    def words(self, sound: Array) -> list[Word]:
        heard = self._model.generate(
            **self._features(sound),
            **self._language,
            return_token_timestamps=True,
            max_new_tokens=_MOST_TOKENS,
            num_beams=1,
        )
        tokens, ends = heard["sequences"][0].tolist(), heard["token_timestamps"][0].tolist()
        words: list[Word] = []
        for token, start_s, end_s in zip(tokens, [0.0, *ends], ends):
            text = self._tokenizer.decode([token], skip_special_tokens=True)
            if text.startswith(" ") or (text and not words):
                words.append(Word(text, start_s, end_s))
            elif text.isalnum():  # Punctuation would stretch a word over the pause after it.
                words.append(Word(words[-1].text + text, words.pop().start_s, end_s))
        return words

    def log_chances(self, sound: Array, phrases: Sequence[str]) -> list[float]:
        """That each phrase is all that is said, however it is capitalised and ended."""
        encoded = self._model.model.encoder(self._features(sound)["input_features"])
        prefix, encode = self._tokenizer.prefix_tokens, self._tokenizer.encode
        endings = [
            self._tokenizer.eos_token_id,
            *(encode(c, add_special_tokens=False)[0] for c in ".!?"),
        ]

        def log_odds(tokens: list[int]) -> Any:
            ids = torch.tensor([prefix + tokens])
            logits = self._model(
                encoder_outputs=encoded, decoder_input_ids=ids, use_cache=False
            ).logits
            return logits[0, len(prefix) - 1 :].log_softmax(1)

        first, chances = log_odds([])[0], []
        for phrase in phrases:
            ways = []
            for written in sorted({phrase, phrase.capitalize(), phrase.title()}):
                tokens = encode(f" {written}", add_special_tokens=False)
                if first[tokens[0]] < first.max() - _HOPELESS:
                    ways.append(first[tokens[0]] - _HOPELESS)
                else:
                    odds = log_odds(tokens)
                    ways.append(
                        odds[range(len(tokens)), tokens].sum() + odds[-1, endings].logsumexp(0)
                    )
            chances.append(float(torch.stack(ways).logsumexp(0)))
        return chances
