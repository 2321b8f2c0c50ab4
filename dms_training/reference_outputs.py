"""Stores the answers of the start-up check: python -m dms_training.reference_outputs

Run it in a checkout after changing a shipped network, once that network has been evaluated.
"""

from __future__ import annotations

import json

from dms_core.onnx_session import open_session
from dms_core.settings import Settings
from dms_perception import reference_check as check
from dms_perception.eye_network import SHIPPED
from dms_perception.model_store import load_models, model_folder


def write_answers(settings: Settings) -> None:
    models = {
        **load_models(model_folder(settings.models), upgrade=True),
        "eye": SHIPPED.read_bytes(),
    }
    probes = {"mesh": check.probe_mesh, "eye": check.probe_eyes}
    networks = {}
    for name, model in models.items():
        answers = probes.get(name, check.probe_detector)(open_session(model))
        networks[name] = {
            key: each.astype(float).round(4).tolist() for key, each in answers.items()
        }
    check.OUTPUTS_FILE.write_text(json.dumps({"format_version": 1, "networks": networks}) + "\n")


if __name__ == "__main__":
    write_answers(Settings())
