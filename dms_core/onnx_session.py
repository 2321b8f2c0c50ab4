"""Opens an ONNX model."""

from __future__ import annotations

import contextlib
import io
import os
from pathlib import Path
from typing import Any, Mapping, Sequence

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # It is read on import.

import onnxruntime

from dms_core.errors import InputError

CPU = "CPUExecutionProvider"
RUNTIME_VERSION: str = onnxruntime.__version__


def built_in_providers() -> list[str]:
    """That a provider is listed does not mean that it loads."""
    return list(onnxruntime.get_available_providers())


def open_session(model: bytes, accelerators: Sequence[Any] = ()) -> Any:
    """Each of `accelerators` is a provider's name, or its name and options."""
    options = onnxruntime.SessionOptions()
    # Our models are too small to gain from threads, whose pools spin on shared cores.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    # ONNX Runtime prints that it falls back; our caller says so in its own words.
    with contextlib.redirect_stdout(io.StringIO()) if accelerators else contextlib.nullcontext():
        session = onnxruntime.InferenceSession(model, options, [*accelerators, CPU])
    session.disable_fallback()  # After an error it would go on, unchecked, on another provider.
    return session


def open_file(path: Path, metadata: Mapping[str, str] | None = None, maker: str = "") -> Any:
    """With `metadata`, it must be a model of that kind, as the command `maker` writes them."""
    try:
        session = open_session(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except Exception as error:  # ONNX Runtime's errors share no narrower class.
        raise InputError(f"{path}: not a usable ONNX file: {str(error).splitlines()[0]}") from error
    stated = session.get_modelmeta().custom_metadata_map
    if metadata and stated.get("dms_network") != metadata["dms_network"]:
        raise InputError(f"{path}: not a network from '{maker}'")
    if metadata and stated.get("format_version") != metadata["format_version"]:
        raise InputError(f"{path}: it was made by a newer release of dms")
    return session
