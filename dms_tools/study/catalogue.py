"""What people call each measure, and how its value is written."""

from __future__ import annotations

from typing import Any

TITLES = {
    "duration_s": "Duration",
    "observed_s": "Time in glances",
    "closed_s": "Eyes closed, blinks aside",
    "lost_s": "Gaze lost",
    "lost_share": "Share lost",
    "bridged_s": "Blinks and short gaps within glances",
    "from_head_s": "Gaze taken from the head alone",
    "glances": "Glances",
    "glances_per_minute": "Glances a minute",
    "eyes_off_road_s": "Total eyes-off-road time",
    "eyes_off_road_share": "Eyes off the road",
    "off_road_glances": "Glances off the road",
    "off_road_per_minute": "Glances off the road a minute",
    "off_road_min_s": "Shortest glance off the road",
    "off_road_mean_s": "Mean glance off the road",
    "off_road_max_s": "Longest glance off the road",
    "off_road_over_2s_share": "Glances off the road over 2 s",
    "nhtsa_mean_met": "NHTSA: mean glance at most 2 s",
    "nhtsa_long_met": "NHTSA: at most 15 % over 2 s",
    "nhtsa_total_met": "NHTSA: at most 12 s in all",
    "transitions": "Transitions",
    "transitions_per_minute": "Transitions a minute",
    "transition_mean_s": "Mean transition time",
    "transition_mean_deg": "Mean transition length",
    "stationary_entropy_bits": "Stationary entropy",
    "stationary_entropy_normalised": "Stationary entropy, 0 to 1",
    "transition_entropy_bits": "Transition entropy",
    "transition_entropy_normalised": "Transition entropy, 0 to 1",
    "road_center_share": "Percent road centre",
    "gaze_eccentricity_deg": "Horizontal eccentricity of the gaze",
    "head_eccentricity_deg": "Horizontal eccentricity of the head",
    "fixations": "Fixations",
    "fixations_per_minute": "Fixations a minute",
    "fixation_mean_s": "Mean fixation",
    "saccades": "Saccades",
    "saccade_mean_deg": "Mean saccade amplitude",
    "saccade_mean_s": "Mean saccade time",
    "scanpath_deg": "Scanpath length",
    "blinks": "Blinks",
    "blinks_per_minute": "Blinks a minute",
    "blink_mean_s": "Mean blink",
    "perclos": "PERCLOS",
    "pupil_mean_mm": "Pupil diameter",
    "pupil_sd_mm": "Pupil diameter's spread",
    "speed_mean_kmh": "Mean speed",
    "ready_share": "Ready to take over",
    "alarms": "Alarms",
}
# Fixed beforehand, and not growing with a drive's length: groups are judged to differ on these.
HEADLINE = (
    *("eyes_off_road_share", "off_road_per_minute", "off_road_mean_s", "off_road_over_2s_share"),
    *("stationary_entropy_bits", "transition_entropy_bits", "road_center_share"),
    *("gaze_eccentricity_deg", "fixation_mean_s", "blinks_per_minute", "pupil_mean_mm"),
)
_UNITS = {"deg": "{:,.1f}°", "mm": "{:.2f} mm", "kmh": "{:.0f} km/h", "bits": "{:.2f} bits"}


def is_share(name: str) -> bool:
    return name.endswith(("share", "perclos", "probability"))


def duration(seconds: float) -> str:
    if abs(seconds) < 119.5:
        return f"{seconds:.{2 if abs(seconds) < 10 else 1}f} s"
    minutes, rest = divmod(round(abs(seconds)), 60)
    words = f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"
    return "-" * (seconds < 0) + words


def clock(seconds: float) -> str:
    minutes, tenths = divmod(round(max(0.0, seconds) * 10), 600)
    hours = f"{minutes // 60}:{minutes % 60:02d}" if minutes >= 60 else minutes
    return f"{hours}:{tenths / 10:04.1f}"


def shown(name: str, value: Any) -> str:
    """By the unit that ends the name. Empty for None."""
    unit = name.rpartition("_")[2]
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if is_share(name):
        return f"{100 * value:.1f} %"
    if unit == "s":
        return duration(value)
    return _UNITS.get(unit, "{:,}" if isinstance(value, int) else "{:,.2f}").format(value)
