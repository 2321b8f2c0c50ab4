"""Times the whole monitor on the sample drive, with each provider that this machine has."""

from __future__ import annotations

import time
from typing import Iterator

import numpy as np

from dms_core.configuration import changed
from dms_core.errors import InputError
from dms_core.judgements import EventType
from dms_core.measurements import Frame
from dms_core.resources import resource
from dms_core.settings import Settings
from dms_core.status import Severity
from dms_io.inputs import open_input
from dms_perception.providers import installed_providers
from dms_tools.chain import Chain
from dms_tools.doctor.finding import Finding


def _drive(settings: Settings) -> tuple[str, list[float], float, list[EventType]]:
    """The devices, each frame's seconds, the CPU's seconds in all, and the alarms."""
    chain = Chain(settings)
    devices = " and ".join(sorted(set(chain.perception.prepare().values())))
    seconds, cpu_s = [], 0.0
    alarms: dict[int, EventType] = {}
    for sample in open_input(resource("dms_sim/sample/video.mp4"), settings).samples:
        began, cpu_began = time.perf_counter(), time.thread_time()
        steps = list(chain.run([sample]))
        if isinstance(sample, Frame):
            seconds.append(time.perf_counter() - began)
            cpu_s += time.thread_time() - cpu_began
        events = (event for step in steps for event in step.decision.events)
        alarms.update((event.id, event.type) for event in events if event.level.is_alarm)
    return devices, seconds, cpu_s, list(alarms.values())


def benchmark(given: Settings) -> Iterator[Finding]:
    # The sample has a camera and a cabin of its own.
    settings = Settings(models=given.models, gaze=given.gaze, inference=given.inference)
    on_cpu, medians = None, {}
    for provider in reversed(installed_providers()):
        try:
            devices, seconds, cpu_s, alarms = _drive(
                changed(settings, "inference", provider=provider)
            )
        except InputError as error:
            yield Finding(
                provider, str(error), Severity.ERROR if provider == "cpu" else Severity.WARN
            )
            continue
        median_ms, slow_ms = np.percentile(seconds, (50, 99)) * 1000
        yield Finding(
            devices,
            f"{median_ms:.1f} ms a frame, {slow_ms:.1f} ms at the 99th percentile, "
            f"{1000 * cpu_s / len(seconds):.1f} ms of CPU; "
            f"{len(seconds) / sum(seconds):.0f} frames a second; {len(alarms)} alarms",
        )
        on_cpu = alarms if provider == "cpu" else on_cpu
        if alarms == on_cpu:
            medians[provider] = median_ms
        else:
            text = "Its alarms differ from the CPU's. Set inference.fp16=false, or use the CPU."
            yield Finding(devices, text, Severity.ERROR)
    if len(medians) > 1:
        yield Finding("Fastest", f"inference.provider={min(medians, key=medians.__getitem__)}")
