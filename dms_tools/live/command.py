"""Joins the camera, the monitor and the page, until Ctrl-C."""

from __future__ import annotations

import os
import signal
import sys
import threading
import webbrowser
from collections import deque
from contextlib import suppress
from time import monotonic_ns

from dms_core.errors import InputError
from dms_core.geometry import Array
from dms_core.settings import CameraSettings, Settings
from dms_core.stamps import to_seconds
from dms_decision.monitor_stage import TICK_NS
from dms_io import live
from dms_io.strobe import Strobe
from dms_tools.live.server import serving
from dms_tools.live.watcher import Watcher
from dms_tools.terminal import out

_STOP_WAIT_S = 5.0


class _Camera:
    """Reads on a thread of its own, and keeps only the newest picture."""

    def __init__(self, settings: CameraSettings) -> None:
        self._newest: deque[tuple[int, Array]] = deque(maxlen=1)
        self._news, self._stop, self._strobe = threading.Event(), threading.Event(), Strobe()
        self.has_worked = False
        self.problem = ""
        work = (settings, self._stop, self._keep, self._note)
        self._reader = threading.Thread(target=live.keep_watching, args=work, daemon=True)
        self._reader.start()

    def _keep(self, image: Array) -> None:
        stamp_ns, self.has_worked, self.problem = monotonic_ns(), True, ""
        if not self._strobe.is_unlit(stamp_ns, image):
            self._newest.append((stamp_ns, image))
            self._news.set()

    def _note(self, error: InputError) -> None:
        self.problem = str(error)

    def take(self) -> tuple[int, Array] | None:
        self._news.wait(to_seconds(TICK_NS))
        self._news.clear()
        return self._newest.pop() if self._newest else None

    def close(self) -> None:
        self._stop.set()
        self._reader.join(_STOP_WAIT_S)


def _has_screen() -> bool:
    """Without one, a browser would take over the terminal."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def run_live(settings: Settings, port: int, browser: bool) -> None:
    source, watcher = live.as_live(settings.camera), Watcher(settings)
    former = signal.signal(signal.SIGTERM, signal.default_int_handler)
    camera = _Camera(source)
    try:
        while not (first := camera.take()):
            if camera.problem and not camera.has_worked:
                raise InputError(camera.problem)
        watcher.see(*first)
        with serving(watcher, port) as address, suppress(KeyboardInterrupt):
            out.print(f"Open {address}\nLook straight ahead for 3 s. Ctrl-C stops it.")
            if browser and _has_screen():
                threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
            while True:
                if picture := camera.take():
                    watcher.see(*picture)
                else:
                    watcher.tick(monotonic_ns(), camera.problem)
    finally:
        signal.signal(signal.SIGTERM, former)
        camera.close()
