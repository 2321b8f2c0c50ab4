"""Which of a bag's topics hold the drive."""

from __future__ import annotations

import re
from typing import Collection, Mapping, Sequence

from dms_core.errors import InputError
from dms_core.settings import SignSourceSettings
from dms_io.bags.storage import Topic
from dms_io.car import sign_sources, vehicle_reports
from dms_io.image_messages import IMAGE_TYPES, raw_topic

# A type does not tell a measurement from a wish, or a sign from a pedestrian. A name often does.
_WISH = re.compile(r"cmd|command|target|desired|setpoint", re.IGNORECASE)
_SIGN = re.compile(r"sign(?!al)|tsr", re.IGNORECASE)
_NO_SIGN = re.compile(
    r"object|obstacle|person|people|pedestrian|vehicle|light|signal|face|lane", re.IGNORECASE
)
_LISTED = 12
Topics = Mapping[str, Topic]


def of_type(topics: Topics, *kinds: str) -> list[str]:
    return sorted(name for name, topic in topics.items() if topic.type in kinds)


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more


def named(topics: Topics, setting: str, wanted: Sequence[str], kinds: Collection[str]) -> list[str]:
    usable = of_type(topics, *kinds)
    by_name = {name.lstrip("/"): name for name in usable}
    for name in wanted:
        if name.lstrip("/") not in by_name:
            choices = f"set it to one of {_listed(usable)}" if usable else "it has no such topics"
            raise InputError(f"{setting} names {name}, which the bag cannot give; {choices}")
    return [by_name[name.lstrip("/")] for name in wanted]


def image_topic(topics: Topics, wanted: str) -> str:
    images = of_type(topics, *IMAGE_TYPES)
    if not images:
        raise InputError("the bag has no Image, CompressedImage or video messages")
    if wanted:
        return named(topics, "replay.image_topic", [wanted], IMAGE_TYPES)[0]
    # A camera's compressed copies are the same camera, and come after it in this order.
    cameras = {raw_topic(name): name for name in reversed(images)}
    choices = [n for n in cameras.values() if not n.endswith(("/overlay", "/compressedDepth"))]
    choices = choices or images
    if len(choices) != 1:
        raise InputError(f"set replay.image_topic to one of {_listed(images)}")
    return choices[0]


def _vehicle_topic(topics: Topics, kind: str, usual: str) -> list[str]:
    choices = [name for name in of_type(topics, kind) if not _WISH.search(name)]
    if usual in choices:
        return [usual]
    if len(choices) > 1:
        raise InputError(f"set vehicle.topics to one of {_listed(choices)}, or give --speed")
    return choices


def report_topics(topics: Topics) -> list[str]:
    """Those made for a vehicle's state."""
    autoware = vehicle_reports.AUTOWARE_TOPICS.items()
    theirs = [name for kind, usual in autoware for name in _vehicle_topic(topics, kind, usual)]
    return of_type(topics, vehicle_reports.OWN_TYPE) + theirs


def speed_topics(topics: Topics) -> list[str]:
    """For a bag whose reports hold no speed."""
    for kind in vehicle_reports.SPEED_TYPES:
        if found := _vehicle_topic(topics, kind, vehicle_reports.AUTOWARE_ODOMETRY):
            return found
    return []


def sign_topics(topics: Topics, settings: SignSourceSettings) -> tuple[list[str], str]:
    """With the reason, if there are detections but no telling which are of signs."""
    chosen, problem = of_type(topics, sign_sources.OWN_TYPE), ""
    detectors = of_type(topics, *sign_sources.DETECTION_TYPES)
    if settings.topics:
        chosen = named(topics, "sign_source.topics", settings.topics, sign_sources.SIGN_TYPES)
    elif detectors and not chosen:
        chosen = [name for name in detectors if _SIGN.search(name)]
        chosen = chosen or [name for name in detectors if not _NO_SIGN.search(name)]
        if len(chosen) != 1:
            chosen, problem = (
                [],
                f"for signs, set sign_source.topics to one of {_listed(detectors)}",
            )
    odometry = of_type(topics, vehicle_reports.ODOMETRY_TYPE)
    if settings.map_file and set(odometry).isdisjoint(chosen):
        # Any other odometry may count from where the car started.
        if vehicle_reports.AUTOWARE_ODOMETRY not in odometry:
            choices = _listed(odometry) or "the bag has none"
            raise InputError(
                f"add the Odometry in the map's frame to sign_source.topics: {choices}"
            )
        chosen.append(vehicle_reports.AUTOWARE_ODOMETRY)
    return chosen, problem
