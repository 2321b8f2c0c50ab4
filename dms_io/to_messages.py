"""Our types as ROS messages, for nodes and bags alike.

Every number is cast here: unchecked, rclpy sends an int or a NumPy float as garbage.
"""

from __future__ import annotations

import math
from typing import Any, Callable

import numpy as np

from dms_core.geometry import to_quaternion
from dms_core.judgements import (
    Attention,
    Decision,
    DriverWarning,
    Drowsiness,
    Event,
    GlanceKind,
    GlanceVerdict,
)
from dms_core.measurements import Direction, Estimate, Face, Frame, Gaze, HeadPose
from dms_core.stamps import NS_PER_S, to_ns
from dms_core.vehicle import FLAGS, RoadSigns, VehicleState

CABIN_FRAME = "dms_cabin"
TRISTATE = (None, False, True)

# Takes a type such as "std_msgs/Header", then its fields. An array of free length comes as an
# ndarray, and one of fixed length as a tuple.
MessageFactory = Callable[..., Any]


class Encoder:
    def __init__(self, make: MessageFactory, camera_frame: str) -> None:
        self._make, self._camera_frame = make, camera_frame

    def time(self, stamp_ns: int, kind: str = "Time") -> Any:
        sec, nanosec = divmod(int(stamp_ns), NS_PER_S)
        return self._make(f"builtin_interfaces/{kind}", sec=sec, nanosec=nanosec)

    def header(self, stamp_ns: int, frame: str = CABIN_FRAME) -> Any:
        return self._make("std_msgs/Header", stamp=self.time(stamp_ns), frame_id=frame)

    def xyz(self, values: Any, kind: str = "Point") -> Any:
        x, y, z = map(float, values)
        return self._make(f"geometry_msgs/{kind}", x=x, y=y, z=z)

    def pose(self, position: Any, axes: Any) -> Any:
        x, y, z, w = to_quaternion(axes).tolist()
        turn = self._make("geometry_msgs/Quaternion", x=x, y=y, z=z, w=w)
        return self._make("geometry_msgs/Pose", position=self.xyz(position), orientation=turn)

    def _constant(self, kind: str, value: int) -> Any:
        return self._make(f"dms_msgs/{kind}", value=int(value))

    def _estimate(self, estimate: Estimate | None) -> Any:
        known = estimate or Estimate(0, 0)
        value, sigma = float(known.value), float(known.sigma)
        return self._make("dms_msgs/Estimate", valid=bool(estimate), value=value, sigma=sigma)

    def _direction(self, direction: Direction | None) -> Any:
        known = direction or Direction(np.zeros(3), 0)
        vector, sigma = self.xyz(known.vector, "Vector3"), math.radians(known.sigma_deg)
        return self._make("dms_msgs/Direction", valid=bool(direction), vector=vector, sigma=sigma)

    def _head(self, head: HeadPose | None) -> Any:
        known = head or HeadPose(np.eye(3), np.zeros(3), 0, 0)
        return self._make(
            "dms_msgs/HeadPose",
            valid=bool(head),
            pose=self.pose(known.position, known.axes),
            orientation_sigma=math.radians(known.sigma_deg),
            position_sigma=float(known.sigma_m),
        )

    def inputs(self, sample: Frame | VehicleState | RoadSigns) -> list[tuple[str, Any]]:
        """A sample's messages, each with the input topic that carries it."""
        if isinstance(sample, Frame):
            return [("camera_info", self.camera_info(sample)), ("image_raw", self.image(sample))]
        if isinstance(sample, VehicleState):
            return [("vehicle_state", self.vehicle_state(sample))]
        return [("road_signs", self.road_signs(sample))]

    def image(self, frame: Frame) -> Any:
        height, width = frame.image.shape[:2]
        return self._make(
            "sensor_msgs/Image",
            header=self.header(frame.stamp_ns, self._camera_frame),
            height=height,
            width=width,
            encoding="bgr8" if frame.image.ndim == 3 else "mono8",
            is_bigendian=0,
            step=frame.image.size // height,
            data=frame.image.ravel(),
        )

    def camera_info(self, frame: Frame) -> Any:
        camera = frame.camera
        model = "rational_polynomial" if len(camera.distortion) > 5 else "plumb_bob"
        whole = dict.fromkeys(("x_offset", "y_offset", "height", "width"), 0)
        return self._make(
            "sensor_msgs/CameraInfo",
            header=self.header(frame.stamp_ns, self._camera_frame),
            height=camera.height,
            width=camera.width,
            distortion_model="equidistant" if camera.fisheye else model,
            d=np.array(camera.distortion or (0,) * 5, np.float64),
            k=tuple(map(float, camera.matrix)),
            r=(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0),
            p=tuple(map(float, camera.projection)),
            binning_x=0,
            binning_y=0,
            roi=self._make("sensor_msgs/RegionOfInterest", do_rectify=False, **whole),
        )

    def mounting(self, cabin_from_optical: Any) -> Any:
        turn = self.pose(cabin_from_optical[:3, 3], cabin_from_optical[:3, :3])
        shift = self.xyz(cabin_from_optical[:3, 3], "Vector3")
        return self._make(
            "geometry_msgs/TransformStamped",
            header=self.header(0),
            child_frame_id=self._camera_frame,
            transform=self._make(
                "geometry_msgs/Transform", translation=shift, rotation=turn.orientation
            ),
        )

    def vehicle_state(self, state: VehicleState) -> Any:
        return self._make(
            "dms_msgs/VehicleState",
            header=self.header(state.stamp_ns),
            speed_valid=state.speed_mps is not None,
            speed=float(state.speed_mps or 0),
            steering_valid=state.steering_rad is not None,
            steering=float(state.steering_rad or 0),
            yaw_rate_valid=state.yaw_rate_rps is not None,
            yaw_rate=float(state.yaw_rate_rps or 0),
            turn_signal=int(state.turn_signal),
            gear=int(state.gear),
            **{name: TRISTATE.index(getattr(state, name)) for name in FLAGS},
        )

    def road_signs(self, sample: RoadSigns) -> Any:
        signs = [
            self._make(
                "dms_msgs/RoadSign",
                id=sign.id,
                type=int(sign.type),
                speed_limit=float(sign.speed_limit_mps or 0),
                position=self.xyz(sign.position),
            )
            for sign in sample.signs
        ]
        return self._make("dms_msgs/RoadSigns", header=self.header(sample.stamp_ns), signs=signs)

    def face(self, face: Face, frame_id: str) -> Any:
        camera = face.camera
        landmarks = np.empty(0) if face.landmarks is None else face.landmarks
        crops = np.empty((0, 0, 0), np.uint8) if face.eye_crops is None else face.eye_crops
        return self._make(
            "dms_msgs/Face",
            header=self.header(face.stamp_ns, frame_id),
            sighting=self._constant("Sighting", face.sighting),
            driver_id=face.driver_id,
            confidence=float(face.confidence),
            image_width=camera.width,
            image_height=camera.height,
            intrinsics=tuple(map(float, (camera.fx, camera.fy, camera.cx, camera.cy))),
            distortion=np.array(camera.distortion, np.float64),
            fisheye=camera.fisheye,
            landmarks=landmarks.astype(np.float32).ravel(),
            crop_width=crops.shape[2],
            crop_height=crops.shape[1],
            eye_crops=crops.ravel(),
            trail=self._head(face.trail),
        )

    def gaze(self, gaze: Gaze, frame_id: str) -> Any:
        return self._make(
            "dms_msgs/Gaze",
            header=self.header(gaze.stamp_ns, frame_id),
            sighting=self._constant("Sighting", gaze.sighting),
            driver_id=gaze.driver_id,
            head=self._head(gaze.head),
            gaze=self._direction(gaze.gaze),
            lid_gap=self._estimate(gaze.lid_gap_m),
            mouth_opening=self._estimate(gaze.mouth_opening),
        )

    def zone(self, attention: Attention) -> Any:
        glance = attention.glance or GlanceVerdict(GlanceKind.NONE)
        return self._make(
            "dms_msgs/Zone",
            header=self.header(attention.stamp_ns),
            sighting=self._constant("Sighting", attention.sighting),
            calibrated=attention.calibrated,
            zone=attention.zone,
            kind=int(attention.zone_kind),
            eyes=int(attention.eyes),
            head=self._head(attention.head),
            gaze=self._direction(attention.gaze),
            eye_openness=self._estimate(attention.eye_openness),
            mouth_opening=self._estimate(attention.mouth_opening),
            calibration=int(attention.calibration),
            calibration_progress=float(attention.calibration_progress),
            zones=[zone for zone, _ in attention.chances],
            probabilities=np.array([chance for _, chance in attention.chances], np.float32),
            glance=int(glance.kind),
            glance_pattern=glance.pattern,
            excused_time=float(glance.excused_s),
        )

    def driver_state(self, decision: Decision) -> Any:
        driver = decision.driver
        return self._make(
            "dms_msgs/DriverState",
            header=self.header(decision.stamp_ns),
            attention=self.zone(driver.attention),
            speed=float(driver.speed_mps),
            speed_assumed=driver.speed_assumed,
            off_road_time=float(driver.off_road_s),
            eyes_closed_time=float(driver.eyes_closed_s),
            blinks=int(driver.blinks),
            drowsiness=self._drowsiness(driver.drowsiness),
            attend_buffer=float(driver.attend_buffer_s),
            road_center_valid=driver.road_center_share is not None,
            road_center_share=float(driver.road_center_share or 0),
            speed_limit=float(driver.speed_limit_mps or 0),
            impossible_speeds=driver.impossible_speeds,
            policy=driver.policy,
            lane_change=int(driver.intent.change),
            lane_change_left=float(driver.intent.left),
            lane_change_right=float(driver.intent.right),
        )

    def _drowsiness(self, drowsiness: Drowsiness) -> Any:
        return self._make(
            "dms_msgs/Drowsiness",
            sleepiness=int(drowsiness.sleepiness),
            perclos=float(drowsiness.perclos or 0),
            blink_rate=float(drowsiness.blinks_per_minute or 0) / 60,
            blink_duration=float(drowsiness.blink_s or 0),
            yawns=drowsiness.yawns,
        )

    def warning(self, decision: Decision) -> Any:
        return self._make(
            "dms_msgs/Warning",
            header=self.header(decision.stamp_ns),
            type=self._constant("EventType", decision.warning.type),
            level=self._constant("Level", decision.warning.level),
            detail=decision.warning.detail,
            stage=decision.warning.stage,
        )

    def readiness(self, decision: Decision) -> Any:
        readiness = decision.readiness
        return self._make(
            "dms_msgs/Readiness",
            header=self.header(decision.stamp_ns),
            state=int(readiness.state),
            reasons=np.array(readiness.reasons, np.uint8),
            takeover_time_valid=readiness.takeover_time_s is not None,
            takeover_time=float(readiness.takeover_time_s or 0),
            valid_for=self.time(to_ns(readiness.valid_for_s), "Duration"),
            takeover_time_bound=float(readiness.takeover_bound_s),
            score=float(readiness.score),
            available=readiness.available,
        )

    def event(self, event: Event, stamp_ns: int) -> Any:
        return self._make(
            "dms_msgs/Event",
            header=self.header(stamp_ns),
            id=event.id,
            type=self._constant("EventType", event.type),
            level=self._constant("Level", event.level),
            onset=self.time(event.onset_ns),
            start=self.time(event.start_ns),
            ended=event.end_ns is not None,
            end=self.time(event.end_ns or 0),
            detail=event.detail,
        )


class Outputs:
    """The monitor's messages for each decision in turn, with their topics."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._warning: DriverWarning | None = None

    def messages(self, decision: Decision) -> list[tuple[str, Any]]:
        encoder = self._encoder
        messages = [("readiness", encoder.readiness(decision))]
        if decision.warning != self._warning:
            self._warning = decision.warning
            messages.append(("warning", encoder.warning(decision)))
        messages += [("events", encoder.event(each, decision.stamp_ns)) for each in decision.events]
        return [*messages, ("driver_state", encoder.driver_state(decision))]
