"""Profiles on the disk: one file each, which is whole at every moment."""

from __future__ import annotations

import itertools
import json
import os
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from dms_core.errors import InputError
from dms_core.resources import written_atomically
from dms_core.settings import Settings
from dms_decision.cabin import load_cabin
from dms_decision.profile import FORMAT_VERSION, Profile
from dms_decision.zone_classifier import ZoneClassifier

_MAX_BYTES = 50_000_000


class DamagedProfileError(InputError):
    """The file has been set aside."""


class ProfileFile:
    def __init__(self, settings: Settings, read_only: bool = False) -> None:
        self._read_only = read_only
        chosen = settings.profile
        data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
        self.folder = Path(chosen.folder or data / "dms" / "profiles").expanduser()
        self.path = self.folder / chosen.car / f"{chosen.name}.json"
        self._settings = settings
        self._seen = self._version()

    @property
    def was_replaced(self) -> bool:
        """Whether another program has written it since this one read or wrote it."""
        return self._version() != self._seen

    def _version(self) -> tuple[int, int] | None:
        with suppress(FileNotFoundError):
            status = self.path.stat()
            return status.st_ino, status.st_mtime_ns
        return None

    def load(self, for_any_cabin: bool = False) -> Profile | None:
        """None if there is no such profile."""
        self._seen = self._version()
        if self._seen is None:
            return None
        if self.path.stat().st_size > _MAX_BYTES:
            raise InputError(f"{self.path}: larger than the limit of {_MAX_BYTES:,} bytes")
        content = self.path.read_bytes()
        try:
            document = json.loads(content)
            version = document.get("format_version") if isinstance(document, dict) else None
            if isinstance(version, int) and version > FORMAT_VERSION:
                raise InputError(f"{self.path}: it was made by a newer release of dms")
            profile = Profile.model_validate_json(json.dumps(document))
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "as a whole"
            raise self._set_aside(f"{place}: {first['msg']}") from error
        except (ValueError, RecursionError) as error:
            raise self._set_aside("it is not JSON") from error
        if profile.guided:
            try:
                ZoneClassifier(profile.guided, tuple(profile.zones))
            except Exception as error:  # ONNX Runtime's errors share no narrower class.
                raise self._set_aside("its classifier does not run") from error
        if not (for_any_cabin or self.fits(profile)):
            raise InputError(
                f"{self.path}: it is of a driver on the {profile.side}, with the zones "
                f"{', '.join(profile.zones)}; check driver.side, zone.cabin_file and profile.car"
            )
        return profile

    def fits(self, profile: Profile) -> bool:
        zones = load_cabin(self._settings).named
        return profile.side == self._settings.driver.side and set(profile.zones) == set(zones)

    def save(self, profile: Profile) -> None:
        with written_atomically(self.path, durable=True) as partial:
            partial.touch(0o600)  # It describes a person.
            partial.write_text(profile.model_dump_json() + "\n", "utf-8")
        self._seen = self._version()

    def keep_as(self, suffix: str) -> Path:
        """Moves the file to a name that is not taken."""
        names = (self.path.with_name(f"{self.path.name}.{suffix}-{n}") for n in itertools.count(1))
        aside = self.path.rename(next(name for name in names if not name.exists()))
        self._seen = None
        return aside

    def _set_aside(self, problem: str) -> InputError:
        if self._read_only:
            return InputError(f"{self.path} is damaged ({problem})")
        aside = self.keep_as("damaged")
        return DamagedProfileError(
            f"{self.path} is damaged ({problem}); it is kept as {aside.name}"
        )


def chosen_profile(settings: Settings) -> Profile | None:
    """For a program that only reads it. None if the settings name none."""
    if not settings.profile.name:
        return None
    file = ProfileFile(settings, read_only=True)
    profile = file.load()
    if profile is None:
        others = ", ".join(sorted(path.stem for path in file.path.parent.glob("*.json")))
        hint = f"there are {others}" if others else "make one with 'dms calibrate'"
        raise InputError(f"no profile '{settings.profile.name}' in {file.path.parent}; {hint}")
    return profile
