"""Runs live pictures through the monitor, and keeps what the page shows."""

from __future__ import annotations

from typing import Any

import cv2

from dms_core.configuration import changed
from dms_core.geometry import Array, yaw_pitch
from dms_core.judgements import Decision, label
from dms_core.measurements import Face, Frame, Gaze
from dms_core.settings import Settings
from dms_core.vehicle import KMH, VehicleState
from dms_decision.profile import Profile
from dms_decision.profile_store import chosen_profile
from dms_io.drawing import with_face
from dms_io.optics import Optics
from dms_tools.aiming import Aim
from dms_tools.chain import Chain
from dms_tools.live.first_look import FirstLook

_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 80)
_SHOWN_WIDTH = 960


class Watcher:
    """One thread calls `see` and `tick`. Any may call the rest."""

    def __init__(self, settings: Settings) -> None:
        # Nobody at a desk has usual checks, and what they look at must not move the zones.
        self._settings = changed(settings, "zone", learn_places=False, glance_patterns=False)
        profile, self._optics = chosen_profile(settings), Optics(settings.camera)
        self._chain, self._aim = Chain(self._settings, profile=profile), Aim()
        self._chain.perception.prepare()
        is_known = (profile and profile.cameras) or settings.mounting.yaw_deg is not None
        self._look = None if is_known else FirstLook()
        given_kmh = settings.replay.speed_kmh
        self._speed_kmh = settings.vehicle.assumed_speed_kmh if given_kmh is None else given_kmh
        self._seen: tuple[Frame, Face, Gaze] | None = None
        self.state: dict[str, Any] = {}

    def zones(self) -> list[dict[str, Any]]:
        shown = {"name", "kind", "yaw_deg", "pitch_deg"}
        return [zone.model_dump(include=shown) for zone in self._chain.zone.cabin.zones]

    def look_again(self) -> None:
        self._look = FirstLook()

    def see(self, stamp_ns: int, image: Array) -> None:
        chain, look = self._chain, self._look
        # While it waits for the look the car stands, so that nothing is learned and nothing warns.
        car = VehicleState(stamp_ns, 0.0 if look else self._speed_kmh * KMH)
        for step in chain.run([car, self._optics.frame(stamp_ns, image)]):
            if step.seen:
                self._seen = step.seen
                self._aim.add(*step.seen, chain.perception.faces[0].choice.why_not)
                if look and (camera := look.step(step.seen[2])):
                    zones, side = list(chain.zone.cabin.named), self._settings.driver.side
                    chain.zone.use(Profile(side=side, zones=zones, cameras=[camera]))
                    self._look = None
            self._show(step.decision, self._aim.advice())

    def tick(self, stamp_ns: int, camera_problem: str) -> None:
        if decision := self._chain.tick(stamp_ns):
            self._seen = None
            self._show(decision, [camera_problem or "The camera gives no pictures."])

    def _show(self, decision: Decision, advice: list[str]) -> None:
        attention, warning, look = decision.driver.attention, decision.warning, self._look
        gaze = attention.gaze if attention.calibrated and not look else None
        self.state = {
            "readiness": "unknown" if look else label(decision.readiness.state),
            "reasons": ["not_calibrated"] if look else list(map(label, decision.readiness.reasons)),
            "look_progress": look.progress if look else None,
            "zone": "unknown" if look else attention.zone,
            "gaze_deg": [round(angle, 1) for angle in yaw_pitch(gaze.vector)] if gaze else None,
            "eye_openness": float(attention.eye_openness.value) if attention.eye_openness else None,
            "speed_kmh": round(decision.driver.speed_mps / KMH),
            "warning": label(warning.type) if warning.level else "",
            "level": label(warning.level),
            "detail": warning.detail,
            "advice": advice,
            "fps": round(self._aim.fps) if self._seen else 0,
        }

    def picture(self) -> bytes:
        """A JPEG, drawn only when it is asked for. Empty while the camera is silent."""
        if (seen := self._seen) is None:
            return b""
        image = with_face(seen[0].image, *seen[1:])
        if (scale := _SHOWN_WIDTH / image.shape[1]) < 1:
            image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        return cv2.imencode(".jpg", image, _JPEG)[1].tobytes()
