"""Reads a drive from a bag."""

from __future__ import annotations

import heapq
import logging
from contextlib import closing
from pathlib import Path
from typing import Iterator, Sequence

from dms_core.errors import InputError
from dms_core.measurements import Frame
from dms_core.settings import Settings
from dms_core.vehicle import VehicleState
from dms_io import from_messages
from dms_io.bags import choice
from dms_io.bags.bag import Bag
from dms_io.car.frames import TF_TOPIC, TF_TYPE, CarFrames
from dms_io.car.sign_sources import CAMERA_INFO_TYPE, SignSources
from dms_io.car.vehicle_reports import VEHICLE_TYPES, VehicleReports
from dms_io.image_messages import ImageDecoder, camera_info_topic
from dms_io.optics import Optics
from dms_io.recording import Recording, Sample, Sources, stamp_order

_log = logging.getLogger("dms")


def _reports(bag: Bag, topics: Sequence[str], settings: Settings) -> list[VehicleState]:
    reports = VehicleReports(settings.vehicle)
    return [reports.read(topic, message, at_ns) for topic, at_ns, message in bag.messages(topics)]


def _vehicle(bag: Bag, settings: Settings) -> tuple[list[str], list[VehicleState]]:
    if settings.replay.vehicle_csv:
        return [], []
    if wanted := settings.vehicle.topics:
        topics = choice.named(bag.topics, "vehicle.topics", wanted, VEHICLE_TYPES)
        return topics, _reports(bag, topics, settings)
    topics = choice.report_topics(bag.topics)
    states = _reports(bag, topics, settings)
    has_speed = settings.replay.speed_kmh is not None or any(
        s.speed_mps is not None for s in states
    )
    if not has_speed and (more := choice.speed_topics(bag.topics)):
        return topics + more, _reports(bag, topics + more, settings)
    return topics, states


def _signs(
    bag: Bag, settings: Settings, frames: CarFrames, cabin_info: str
) -> tuple[list[str], list[Sample], str]:
    if settings.replay.signs_csv:
        return [], [], ""
    topics, problem = choice.sign_topics(bag.topics, settings.sign_source)
    if not topics:
        return [], [], problem
    sources, kinds = SignSources(settings, frames), [CAMERA_INFO_TYPE]
    cameras = [name for name in choice.of_type(bag.topics, *kinds) if name != cabin_info]
    if sources.camera_topic:
        cameras = choice.named(bag.topics, "sign_source.camera_info", [sources.camera_topic], kinds)
    for message in bag.firsts(cameras).values():
        sources.add_camera(message)
    read = (sources.read(topic, message, at_ns) for topic, at_ns, message in bag.messages(topics))
    return topics, [signs for signs in read if signs], problem or sources.problem


def _frames(
    path: Path, bag: Bag, topic: str, settings: Settings, optics: Optics
) -> Iterator[Frame]:
    decoder, problems, problem = ImageDecoder(settings.camera), 0, ""
    with closing(bag):
        for _, stamp_ns, message in bag.messages([topic]):
            try:
                pictures = decoder.decode(message, stamp_ns)
            except InputError as error:
                problems, problem = problems + 1, str(error)
                continue
            yield from (optics.frame(*picture) for picture in pictures)
        yield from (optics.frame(*picture) for picture in decoder.finish())
    if bag.damage:
        raise InputError(f"{path}: {bag.damage}")
    if problems:
        raise InputError(f"{path}: {problems} images were skipped: {problem}")


def _recording(path: Path, bag: Bag, wanted: str, settings: Settings, alone: bool) -> Recording:
    topic, optics = choice.image_topic(bag.topics, wanted), Optics(settings.camera)
    info, count = camera_info_topic(topic), bag.topics[topic].count
    firsts = bag.firsts({topic, *set(choice.of_type(bag.topics, CAMERA_INFO_TYPE)) & {info}})
    if info in firsts:
        optics.reported = from_messages.camera_info(firsts[info])
        if optics.reported is None:
            _log.warning("%s is no calibration; using camera.fov_deg", info)
    images = _frames(path, bag, topic, settings, optics)
    if alone:
        return Recording(images, count)

    frames = CarFrames(settings)
    static = [name for name in choice.of_type(bag.topics, TF_TYPE) if name.endswith(TF_TOPIC[1:])]
    for _, _, message in bag.messages(static):
        frames.add(message)
    placed = frames.cabin_from(from_messages.frame_id(firsts[topic])) if topic in firsts else None
    vehicle_topics, states = _vehicle(bag, settings)
    sign_topics, signs, problem = _signs(bag, settings, frames, info)
    # These are read ahead, since a bag is in order of arrival and frames go by the order of stamps.
    samples = heapq.merge(sorted([*states, *signs], key=stamp_order), images, key=stamp_order)
    sources = Sources(topic, ", ".join(vehicle_topics), ", ".join(sign_topics), problem)
    return Recording(iter(samples), count, sources=sources, cabin_from_optical=placed)


def open_bag(path: Path, image_topic: str, settings: Settings, alone: bool = False) -> Recording:
    """`alone` asks for nothing but the images."""
    bag = Bag(path)
    try:
        return _recording(path, bag, image_topic, settings, alone)
    except InputError as error:
        bag.close()
        problem = bag.damage if bag.damage and not bag.topics else error
        raise InputError(f"{path}: {problem}") from error
