"""What one check has found."""

from __future__ import annotations

from dataclasses import dataclass

from dms_core.status import Severity


@dataclass(frozen=True)
class Finding:
    subject: str
    text: str  # Unless all is well, with the remedy.
    severity: Severity = Severity.OK
