"""The rendered calibrations and drives that the zone benchmarks share."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from dms_core.configuration import settings_from
from dms_core.settings import Settings
from dms_decision.cabin import load_cabin
from dms_sim.script import Script
from dms_tools.calibration.prompts import LEAD_IN_S, MANNERS, PROMPT_S, schedule
from dms_tools.simulation import render_once

CAMERAS = ("column", "dashboard", "mirror", "a_pillar")
ROUNDS, GLANCE_S = 3, 1.2
_FIRST_SEED = 2000  # Neither training nor the Euro NCAP matrix uses these people.
_HEAD_SHARES = dict(zip(MANNERS, (0.55, 0.8, 0.3)))
_EYES_REACH_DEG = 40.0


def script_of(driver: int, steps: list[dict[str, Any]], **changes: Any) -> Script:
    script = {
        "fps": 10,
        "camera": CAMERAS[driver % len(CAMERAS)],
        "driver": _FIRST_SEED + driver,
        "infrared": (driver + driver // 4) % 2 == 1,
        "light": ("day", "side", "dusk")[driver // 2 % 3],
        "glasses": "clear" if driver % 3 == 1 else "none",
        "steps": steps,
    }
    return Script.model_validate({**script, **changes})


def render_guided(folder: Path, layout: str, driver: int) -> tuple[Path, Path, Settings]:
    """A driver who follows the prompts, and later glances at each zone in other ways."""
    settings = settings_from({"zone.cabin_file": layout})
    cabin, random = load_cabin(settings), np.random.default_rng(driver)

    def look(zone: str, for_s: float, head_share: float) -> dict[str, Any]:
        least = 1 - _EYES_REACH_DEG / max(1.0, float(np.hypot(*cabin.centres[zone])))
        return {"for_s": for_s, "look": zone, "head_share": round(max(head_share, least), 2)}

    # Each prompt is followed after a reaction time.
    parked = [{"for_s": LEAD_IN_S + 0.6}]
    for prompt in schedule(list(cabin.named), ROUNDS):
        parked.append(look(prompt.zone, PROMPT_S, _HEAD_SHARES[prompt.manner]))
    later = []
    for zone in random.permutation(list(cabin.named) * 3).tolist():
        lean = {"lean_m": random.normal(0, 0.012, 3).round(3).tolist()}
        later.append({**look(zone, GLANCE_S, random.uniform(0.2, 0.85)), **lean})
    folders = (folder / f"{layout}_{driver}_parked", folder / f"{layout}_{driver}_later")
    for steps, place in zip((parked, later), folders):
        render_once(script_of(driver, steps, speed_kmh=0), place, settings)
    return (*folders, settings)
