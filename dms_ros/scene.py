"""The RViz markers: the cabin's zones, the head, the gaze, the signs and the state."""

from __future__ import annotations

from typing import Any, Iterator, Sequence

import numpy as np
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

from dms_core.geometry import Array, direction
from dms_core.judgements import Attention, ReadinessState, label
from dms_core.vehicle import KMH, RoadSign
from dms_decision.cabin import Cabin, Zone
from dms_io.to_messages import Encoder

_RADIUS_M = 1.0  # What lies outside the car is drawn on a sphere about the eyes,
_SIGN_RADIUS_M = 1.5  # and signs on a larger one, in their true direction.
_CELL_DEG = 8.0
_KIND_COLOURS = {"road": (0.3, 0.8, 0.4), "driving": (0.3, 0.6, 1.0), "away": (1.0, 0.5, 0.2)}
_STATE_COLOURS = {
    ReadinessState.READY: (0.3, 0.9, 0.4),
    ReadinessState.NOT_READY: (1.0, 0.25, 0.25),
    ReadinessState.UNKNOWN: (0.7, 0.7, 0.7),
}
_WHITE, _SKIN, _YELLOW, _RED = (1, 1, 1), (0.9, 0.75, 0.65), (1, 0.9, 0.2), (0.9, 0.1, 0.1)
_ORIGIN, _UNTURNED = np.zeros(3), np.eye(3)


def _radius_m(zone: Zone) -> float:
    return zone.distance_m or _RADIUS_M


def _patch(zone: Zone, radius_m: float) -> list[Array]:
    """The corners of the triangles that cover a zone."""
    yaws, pitches = (
        np.linspace(low, high, 2 + int((high - low) / _CELL_DEG))
        for low, high in (zone.yaw_deg, zone.pitch_deg)
    )
    corners = ((0, 0), (0, 1), (1, 0), (1, 0), (0, 1), (1, 1))
    return [
        radius_m * direction(yaws[i + across], pitches[j + up])
        for i, j in np.ndindex(len(yaws) - 1, len(pitches) - 1)
        for across, up in corners
    ]


class Scene:
    """Markers carry no stamp, which RViz takes to mean now, and expire unless they are renewed."""

    def __init__(self, cabin: Cabin, encoder: Encoder) -> None:
        self._encoder = encoder
        self._cabin = cabin
        self._patches = {
            # Earlier zones lie in front of later ones, as they do for the gaze.
            zone.name: [
                encoder.xyz(point) for point in _patch(zone, _radius_m(zone) + 0.004 * index)
            ]
            for index, zone in enumerate(cabin.zones)
        }

    def _marker(
        self,
        group: str,
        shape: int,
        size: Sequence[float],
        colour: Sequence[float],
        position: Array = _ORIGIN,
        axes: Array = _UNTURNED,
        lifetime_ns: int = 400_000_000,
        **fields: Any,
    ) -> Any:
        red, green, blue, alpha = map(float, (*colour, 1)[:4])
        return Marker(
            header=self._encoder.header(0),
            ns=group,
            type=shape,
            pose=self._encoder.pose(position, axes),
            scale=self._encoder.xyz(size, "Vector3"),
            color=ColorRGBA(r=red, g=green, b=blue, a=alpha),
            lifetime=self._encoder.time(lifetime_ns, "Duration"),
            **fields,
        )

    def _text(
        self,
        group: str,
        text: str,
        height_m: float,
        colour: Sequence[float],
        at: Array,
        **more: Any,
    ) -> Any:
        size = (0, 0, height_m)
        return self._marker(group, Marker.TEXT_VIEW_FACING, size, colour, at, text=text, **more)

    def _zone(self, group: str, zone: Zone, alpha: float, **more: Any) -> Any:
        colour, points = (*_KIND_COLOURS[zone.kind], alpha), self._patches[zone.name]
        return self._marker(group, Marker.TRIANGLE_LIST, (1, 1, 1), colour, points=points, **more)

    def cabin(self) -> Iterator[Any]:
        for index, zone in enumerate(self._cabin.zones):
            yield self._zone("zones", zone, 0.2, id=index, lifetime_ns=0)
            centre = 0.95 * _radius_m(zone) * direction(*zone.centre_deg)
            yield self._text(
                "zone_names", zone.name, 0.035, _WHITE, centre, id=index, lifetime_ns=0
            )

    def driver(self, attention: Attention) -> Iterator[Any]:
        for zone in self._cabin.zones:
            if zone.name == attention.zone:
                yield self._zone("current_zone", zone, 0.6)
        head, gaze = attention.head, attention.gaze
        if head is None:
            return
        centre = head.position - head.axes @ (0.08, 0, 0.01)
        yield self._marker("head", Marker.SPHERE, (0.19, 0.15, 0.22), _SKIN, centre, head.axes)
        nose = (0.12, 0.02, 0.02)
        yield self._marker("head", Marker.ARROW, nose, _SKIN, head.position, head.axes, id=1)
        if gaze:
            ends = (head.position, head.position + _RADIUS_M * gaze.vector)
            points = [self._encoder.xyz(end) for end in ends]
            colour = (*_YELLOW, 1.0 if attention.calibrated else 0.3)
            yield self._marker("gaze", Marker.ARROW, (0.008, 0.025, 0.04), colour, points=points)

    def signs(self, signs: Sequence[RoadSign]) -> Iterator[Any]:
        for index, sign in enumerate(signs):
            distance_m = float(np.linalg.norm(sign.position))
            if not 0 < distance_m < np.inf:
                continue
            at = np.array(sign.position) * (_SIGN_RADIUS_M / distance_m)
            name = f"{sign.speed_limit_mps / KMH:.0f}" if sign.speed_limit_mps else label(sign.type)
            yield self._marker("signs", Marker.SPHERE, (0.02, 0.1, 0.1), _RED, at, id=index)
            text, above = f"{name}\n{distance_m:.0f}m", at + (0, 0, 0.12)
            yield self._text("sign_names", text, 0.05, _WHITE, above, id=index)

    def state(self, state: ReadinessState, lines: Sequence[str]) -> Any:
        text = "\n".join((label(state).upper(), *lines))
        return self._text("state", text, 0.06, _STATE_COLOURS[state], np.array([0.6, 0, 0.6]))
