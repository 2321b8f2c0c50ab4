"""Opens an ONNX model."""

from __future__ import annotations

import os
from typing import Any

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # It is read on import.

import onnxruntime


def open_session(model: bytes) -> Any:
    options = onnxruntime.SessionOptions()
    # Our models are too small to gain from threads, whose pools spin on shared cores.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
