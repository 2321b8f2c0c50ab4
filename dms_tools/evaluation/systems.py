"""The systems that are scored. All stand behind our face stage."""

from __future__ import annotations

from dataclasses import replace

from dms_core.measurements import Direction, Face, Frame, Gaze
from dms_perception.face_shape import FaceShape
from dms_perception.peer import Peer

PRODUCT = "dms"
_PEER_SIGMA_DEG = 5.0  # A peer states none, and the zone stage needs one.


def with_peer_gaze(peer: Peer, frame: Frame, face: Face, ours: Gaze) -> Gaze:
    """A peer measures the gaze alone, so the head and the lids stay ours."""
    if face.landmarks is None or ours.head is None:
        return ours
    shape = FaceShape(face.landmarks, face.camera)
    vector = peer.gaze(frame.image, face.landmarks, shape, ours.head)
    return replace(ours, gaze=Direction(vector, _PEER_SIGMA_DEG))
