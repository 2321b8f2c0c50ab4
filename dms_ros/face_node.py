"""The face node: images in, the driver's landmarks and eye crops out."""

from __future__ import annotations

from dms_core.judgements import label
from dms_core.measurements import Frame, Sighting
from dms_core.status import Status
from dms_io.optics import Optics
from dms_io.upright import upright_frame_id
from dms_perception.face_stage import FaceStage
from dms_ros.camera_topic import CameraTopic
from dms_ros.stage_node import StageNode

_BAD_PICTURES = {
    Sighting.TOO_DARK: "the picture is black",
    Sighting.BLOCKED: "the picture is blank; is the camera covered?",
    Sighting.FROZEN: "the picture is frozen",
}


class FaceNode(StageNode):
    NAME = "face"

    def prepare(self) -> None:
        self._optics = Optics(self.settings.camera)
        self._stage = FaceStage(self.settings)
        self.report_devices(self._stage.devices)

    def connect(self) -> None:
        self._faces, self._sighting = self.publisher("face"), Sighting.NO_FACE
        self._camera = CameraTopic(self, self._optics, self._on_frame)

    def _on_frame(self, frame: Frame, frame_id: str) -> None:
        face = self._stage.step(frame)
        self._faces.publish(
            self.encoder.face(face, upright_frame_id(frame_id, self.settings.camera))
        )
        self._sighting = face.sighting
        self.note_output(frame.stamp_ns)

    def statuses(self) -> dict[str, Status]:
        camera = self._camera
        problem = camera.problem
        if self.meter.age_s > 5 * self.STARVED_S:
            self.warn_now_and_then(problem[0].upper() + problem[1:])
        status = self.health(
            problem or _BAD_PICTURES.get(self._sighting, ""),
            malformed=camera.malformed,
            unlit=camera.unlit,
            sighting=label(self._sighting),
            lens="calibrated" if self._optics.is_calibrated else "camera.fov_deg",
        )
        return {"status": status}
