"""Times the eye network beside other ONNX networks, interleaved on one thread.

Run as `python bench/eye_cost.py [PEER.onnx]...`. Each run is of one frame: both eyes.
"""

from __future__ import annotations

import sys
import time
from pathlib import Path

import numpy as np

from dms_core.onnx_session import open_file
from dms_perception.eye_network import SHIPPED

ROUNDS, RUNS = 30, 100

if __name__ == "__main__":
    random = np.random.default_rng(0)
    sessions = {path: open_file(path) for path in (SHIPPED, *map(Path, sys.argv[1:]))}
    times_ms: dict[Path, list[float]] = {path: [] for path in sessions}
    for _ in range(ROUNDS):
        for path, session in sessions.items():
            inputs = {x.name: random.random(x.shape, np.float32) for x in session.get_inputs()}
            started = time.process_time()
            for _ in range(RUNS):
                session.run(None, inputs)
            times_ms[path].append(1000 * (time.process_time() - started) / RUNS)
    for path, times in times_ms.items():
        print(f"{path.name}: {np.median(times):.3f} ms, {path.stat().st_size / 1e6:.2f} MB")
