"""Spoken labels over rendered calibrations, in noise: spoken_labels.py FOLDER [WHISPER]

It needs the `speech` extra and piper-tts. FOLDER keeps the renders between runs.
"""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np
from simulated_drivers import ROUNDS, render_guided

from dms_core.settings import Settings
from dms_decision.cabin import load_cabin
from dms_io.audio import RATE_HZ
from dms_io.tables import Table
from dms_sim.narration import VOICES, narrate
from dms_tools.calibration.prompts import schedule
from dms_tools.calibration.spoken import spoken_labels
from dms_training.speech import Recogniser

SNRS_DB = (20, 10, 5)


def main(folder: Path, model: str) -> None:
    recogniser = Recogniser(model)
    for driver, snr_db in enumerate(SNRS_DB):
        said = given = right = recovered = 0
        parked, _, settings = render_guided(folder, "zones_9", driver)
        zones = list(load_cabin(settings).named)
        truth = [(row.required("t"), row.text("zone")) for row in Table(parked / "truth.csv")]
        for voice in VOICES:
            random = np.random.default_rng([driver, VOICES.index(voice)])
            words = {zone: (zone.replace("_", " "), str(n)) for n, zone in enumerate(zones, 1)}
            lines = [
                (prompt.at_s + random.uniform(1.2, 1.8), str(random.choice(words[prompt.zone])))
                for prompt in schedule(zones, ROUNDS)
            ]
            audio = narrate(lines, voice, snr_db, RATE_HZ, driver)
            for each in spoken_labels(audio, zones, recogniser):
                label = each.label
                looked = [zone for t, zone in truth if label.start_s <= t <= label.end_s and zone]
                given, recovered = given + 1, recovered + each.recovered
                is_right = looked.count(label.zone) > len(looked) / 2
                right += is_right
                if not is_right:
                    print(f"  {voice}, {label.start_s:.1f} s: {label.zone}, but {set(looked)}")
            said += len(lines)
        print(
            f"{snr_db} dB, {len(audio) / RATE_HZ:.0f} s a voice: {said} said, {given} labelled "
            f"({recovered} recovered by energy), {right} right",
            flush=True,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else Settings().models.speech)
