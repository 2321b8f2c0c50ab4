"""Checks the models, and each provider that could run them."""

from __future__ import annotations

from pathlib import Path
from typing import Iterator

from dms_core.configuration import changed
from dms_core.errors import InputError
from dms_core.settings import Settings
from dms_core.status import Severity
from dms_perception.model_store import load_models, model_folder
from dms_perception.providers import installed_providers
from dms_tools.chain import Perception
from dms_tools.doctor.finding import Finding

_JETSON = Path("/etc/nv_tegra_release")


def check_models(settings: Settings) -> Iterator[Finding]:
    folder = model_folder(settings.models)
    try:
        load_models(folder)
    except (InputError, OSError) as error:
        yield Finding("Models", f"{error}.", Severity.ERROR)
    else:
        yield Finding("Models", f"intact, in {folder}")


def _check_provider(settings: Settings, provider: str) -> Finding:
    is_needed = settings.inference.provider == provider or provider == "cpu"
    try:
        devices = Perception(changed(settings, "inference", provider=provider)).prepare()
    except InputError as error:
        remedy = "Delete the models' folder and run 'dms models'."
        if provider != "cpu":
            remedy = "Install the ONNX Runtime made for this JetPack or CUDA, or use the CPU."
        return Finding(
            "Provider", f"{error}. {remedy}", Severity.ERROR if is_needed else Severity.WARN
        )
    return Finding(
        "Provider", f"{' and '.join(sorted(set(devices.values())))} gives the right answers"
    )


def check_providers(settings: Settings) -> Iterator[Finding]:
    installed, wanted = installed_providers(), settings.inference.provider
    for provider in installed if wanted in ("auto", *installed) else [wanted]:
        yield _check_provider(settings, provider)
    if _JETSON.exists() and installed == ["cpu"]:
        text = "This ONNX Runtime cannot use the Jetson's GPU. docs/jetson.md has one that can."
        yield Finding("Provider", text, Severity.WARN)
