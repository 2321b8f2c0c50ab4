"""Keeps a running zone stage and its profile's file in step."""

from __future__ import annotations

import logging
from concurrent.futures import Future, ThreadPoolExecutor

from dms_core.documents import validated
from dms_core.errors import InputError
from dms_core.settings import ProfileSettings, Settings
from dms_decision.profile import Profile
from dms_decision.profile_store import DamagedProfileError, ProfileFile
from dms_decision.zone_stage import ZoneStage

_log = logging.getLogger("dms")


class ProfileKeeper:
    def __init__(self, stage: ZoneStage, settings: Settings) -> None:
        self._stage, self._settings = stage, settings
        self._file: ProfileFile | None = None
        self._saved: Profile | None = None
        # A flush to a memory card can take longer than several frames.
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None

    def select(self, name: str) -> str:
        """Says what was done. After an InputError, the profile in use is as it was."""
        chosen = validated(
            ProfileSettings, {**dict(self._settings.profile), "name": name}, "profile"
        )
        self.save(wait=True)
        if not name:
            self._file = None
            self._stage.use(None)
            return "No profile is in use, so nothing is kept"
        return self._open(ProfileFile(self._settings.model_copy(update={"profile": chosen})))

    def save(self, wait: bool = False) -> None:
        if self._writing and (wait or self._writing.done()):
            self._writing.result()
            self._writing = None
        if self._writing or not self._file:
            return
        if self._file.was_replaced:  # by `dms calibrate`, whose work is worth more than a minute's
            try:
                _log.info(self._open(self._file))
            except (InputError, OSError) as error:
                self._file = None
                _log.warning("The profile is no longer saved: %s", error)
            return
        profile = self._stage.learned()
        if profile and profile.cameras and profile != self._saved:
            self._writing = self._writer.submit(self._write, self._file, profile)
            if wait:
                self._writing.result()

    def _open(self, file: ProfileFile) -> str:
        try:
            profile = file.load()
        except DamagedProfileError as error:
            _log.warning("%s", error)
            profile, news = None, f"{error}. A new one is begun"
        else:
            news = f"{'Using' if profile else 'Beginning'} the profile {file.path}"
        self._file, self._saved = file, profile
        self._stage.use(profile)
        return news

    def _write(self, file: ProfileFile, profile: Profile) -> None:
        try:
            file.save(profile)
            self._saved = profile
        except OSError as error:  # A full disk must not stop the monitor.
            _log.warning("The profile was not saved: %s: %s", file.path, error.strerror)
