"""Runs the checks, and shows what they find."""

from __future__ import annotations

from typing import Iterable

from dms_core.settings import Settings
from dms_core.status import Severity
from dms_ros.installation import check_ros
from dms_tools.doctor.finding import Finding
from dms_tools.terminal import out

_MARKS = {
    Severity.OK: ("ok", "green"),
    Severity.WARN: ("note", "yellow"),
    Severity.ERROR: ("FAIL", "bold red"),
}


def _passes(findings: Iterable[Finding]) -> bool:
    passed = True
    for finding in findings:
        mark, style = _MARKS[finding.severity]
        out.print(f"{mark:<6}", style=style, end="")
        out.print(f"{finding.subject:<9} {finding.text}")
        passed &= finding.severity is not Severity.ERROR
    return passed


def run_doctor(settings: Settings, is_benchmark: bool) -> bool:
    """False if anything has failed."""
    if not is_benchmark:
        _passes(Finding("ROS", status.text, status.severity) for status in check_ros())
    try:
        from dms_tools.doctor import benchmark, camera, networks
    except ImportError as error:  # On a Jetson, pip leaves out ONNX Runtime and OpenCV.
        remedy = "Install JetPack's, as docs/jetson.md says, or the extra 'cpu'."
        return _passes([Finding("Libraries", f"{error}. {remedy}", Severity.ERROR)])
    if is_benchmark:
        return _passes(benchmark.benchmark(settings))
    # Each needs those before it.
    checks = (networks.check_models, networks.check_providers, camera.check_camera)
    return all(_passes(check(settings)) for check in checks)
