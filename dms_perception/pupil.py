"""The pupil's size, wherever the picture resolves it. A wrong number is worse than none."""

from __future__ import annotations

import math
from collections import deque

import cv2
import numpy as np

from dms_core.geometry import Array
from dms_core.measurements import Face, Frame, Gaze
from dms_core.stamps import to_ns
from dms_perception import landmarks as points
from dms_perception.face_shape import FaceShape
from dms_perception.patches import to_grey

_IRIS_MM, _IRIS_RANGE_MM, _PUPIL_RANGE_MM = 11.7, (10.0, 13.5), (1.8, 8.5)
_IRIS_IN_SPANS = 0.14  # of the span between the eyes' outer corners
_MIN_IRIS_PX, _MIN_LID_GAP_M, _MAX_OBLIQUE_DEG, _MAX_GAZE_SIGMA_DEG = 17.0, 0.005, 40.0, 8.0
_MIN_CONTRAST, _MIN_CONTRAST_TO_NOISE, _MIN_IRIS_CONTRAST = 10.0, 12.0, 3.0  # grey levels
_MAX_BLUR_MM, _MIN_DIAMETER_IN_BLURS = 1.3, 3.0
_MIN_ROUND_SHARE, _MAX_OFF_CENTRE_MM, _MAX_EYES_DIFFER_MM = 0.75, 0.5, 0.8
_MAX_FLECK_MM = 2.8  # A smaller dark spot in one eye alone may be a fleck of the iris.
_LEAST_WITNESSES, _MOST_WITNESSES, _WITNESS_NS, _MAX_JUMP_MM = 2, 5, to_ns(1.0), 0.7
_RETRY_NS = to_ns(0.19)

# Each eye is resampled to a patch in which the iris is round. Bare lengths count its samples.
_SAMPLE_MM, _MIDDLE, _SIDE = 0.2, 56, 113
_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_RAYS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_SPOKES = _RAYS[:, None] * np.arange(40)[:, None]
_CIRCLE_TERMS = np.column_stack([np.ones(len(_RAYS)), _RAYS])  # a radius, and a small shift
_LID_FREE_RAYS = np.array([[31, 0, 1, 2, 3], [17, 16, 15, 14, 13]])  # sideways and a little down
_CENTRES = _MIDDLE + np.array([(x, y) for x in range(-16, 17, 2) for y in range(-12, 13, 2)])
_RADII = np.arange(3, 26, 2)
_RINGS = np.rint(_CENTRES + _RADII[:, None, None, None] * _RAYS[::2, None]).astype(int) @ (1, _SIDE)
_GRAIN = np.s_[36:77:4, 36:77:4]  # Samples of the iris, whose finest detail is noise.
_GLINT = np.ones((7, 7), np.uint8)


class PupilWatch:
    """A pupil changes slowly, so a size counts only if the frames just before it bear it out."""

    def __init__(self) -> None:
        self._lately: deque[tuple[int, float]] = deque(maxlen=_MOST_WITNESSES)
        self._first_ns: int | None = None
        self._tried_ns = 0

    def step(self, frame: Frame, face: Face, gaze: Gaze) -> float | None:
        hoped_ns = self._lately[-1][0] if self._lately else self._first_ns
        if hoped_ns is None:
            self._first_ns = frame.stamp_ns
        elif (
            frame.stamp_ns - hoped_ns > _WITNESS_NS and frame.stamp_ns - self._tried_ns < _RETRY_NS
        ):
            return None  # Most cameras never show it.
        self._tried_ns = frame.stamp_ns
        return self.confirmed(frame.stamp_ns, pupil_diameter_mm(frame, face, gaze))

    def confirmed(self, stamp_ns: int, size_mm: float | None) -> float | None:
        if size_mm is None:
            return None
        before = [mm for at_ns, mm in self._lately if 0 < stamp_ns - at_ns <= _WITNESS_NS]
        self._lately.append((stamp_ns, size_mm))
        agreeing = sum(abs(size_mm - mm) <= _MAX_JUMP_MM for mm in before)
        return size_mm if agreeing >= max(_LEAST_WITNESSES, len(before) / 2) else None


def pupil_diameter_mm(frame: Frame, face: Face, gaze: Gaze) -> float | None:
    """The apparent diameter, which the cornea enlarges by about 12%: the mean of the clear eyes.

    The scale is the geometric mean of two: an iris 11.7 mm wide, and a face of average size.
    """
    if face.landmarks is None or gaze.gaze is None or gaze.lid_gap_m is None:
        return None
    iris_px = _IRIS_IN_SPANS * math.dist(*face.landmarks[points.OUTER_CORNERS])
    if not iris_px >= _MIN_IRIS_PX:
        return None
    if gaze.lid_gap_m.value < _MIN_LID_GAP_M or gaze.gaze.sigma_deg > _MAX_GAZE_SIGMA_DEG:
        return None
    shape = FaceShape(face.landmarks, face.camera)
    sight = gaze.gaze.vector @ shape.view
    if -sight[2] < math.cos(math.radians(_MAX_OBLIQUE_DEG)):
        return None
    patches = _iris_patches(frame.image, face.landmarks, shape, sight)
    pixel_mm = _IRIS_MM / iris_px
    eyes = [(_without_glints(grey), grey) for grey in map(to_grey, patches)]
    sizes = [size for eye in eyes if (size := _measure(*eye, pixel_mm, polarity=1))]
    if len(sizes) == 1 and sizes[0] < _MAX_FLECK_MM:
        sizes = []
    # Only infrared, which is grey, makes a pupil bright. A reflection can pass for one, so
    # both eyes must show it.
    if not sizes and all(map(_is_grey, patches)):
        sizes = [size for eye in eyes if (size := _measure(*eye, pixel_mm, polarity=-1))]
        sizes = sizes if len(sizes) == 2 else []
    if not sizes or max(sizes) - min(sizes) > _MAX_EYES_DIFFER_MM:
        return None
    return sum(sizes) / len(sizes)


def _iris_patches(image: Array, landmarks: Array, shape: FaceShape, sight: Array) -> list[Array]:
    """`sight` is the gaze in the axes of the shape's view."""
    depths = 1 + shape.points[:, 2] / math.hypot(*shape.position)
    flat_mm = 1000 * shape.points[points.RIGID, :2] / depths[points.RIGID, None]
    # Fitted, so that it holds whatever the lens does to this part of the picture.
    to_pixels = np.linalg.lstsq(flat_mm - flat_mm.mean(0), landmarks[points.RIGID, :2], None)[0].T
    # Refraction undoes a little of the foreshortening.
    foreshortened = np.eye(2) - 0.85 * np.outer(sight[:2], sight[:2]) / (1 - sight[2])
    patches = []
    for left, outer, inner in zip((-1, 1), points.OUTER_CORNERS, points.INNER_CORNERS):
        scale = to_pixels / depths[[outer, inner]].mean()
        # From between the mesh's corners to the pupil, as fitted to renders.
        offset_mm = 6.3 * sight[:2] + shape.axes[:2] @ (-3.0, 1.5 * left, 1.8)
        centre = landmarks[[outer, inner], :2].mean(0) + scale @ offset_mm
        linear = _SAMPLE_MM * scale @ foreshortened
        mapping = np.column_stack([linear, centre - linear @ (_MIDDLE, _MIDDLE)])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        patches.append(cv2.warpAffine(image, mapping, (_SIDE, _SIDE), flags=flags))
    return patches


def _is_grey(patch: Array) -> bool:
    return patch.ndim == 2 or cv2.absdiff(patch[..., 0], patch[..., 2]).max() < 8


def _without_glints(grey: Array) -> Array:
    opened = cv2.morphologyEx(grey, cv2.MORPH_OPEN, _GLINT)
    return cv2.blur(opened.astype(np.float32), (3, 3))


def _median(values: Array) -> float:
    return sorted(values.tolist())[len(values) // 2]  # Far quicker than NumPy's on so few.


def _along_rays(patch: Array, centre: Array) -> Array:
    places = (centre + _SPOKES).astype(np.float32)
    return cv2.remap(patch, places[..., 0], places[..., 1], cv2.INTER_LINEAR)


def _steepest(profiles: Array, first: int, last: int, half_step: int) -> tuple[Array, Array]:
    """Where each profile rises most, to a fraction of a sample, and by how much in the step."""
    rises = profiles[:, 2 * half_step :] - profiles[:, : -2 * half_step]
    first = max(1, first - half_step)
    peaks = first + rises[:, first : last - half_step + 1].argmax(1)
    before, peak, after = (rises[np.arange(len(rises)), peaks + i] for i in (-1, 0, 1))
    fraction = (after - before) / np.maximum(4 * peak - 2 * (before + after), 1e-3)
    return peaks + half_step + fraction.clip(-0.5, 0.5), peak


def _likeliest_disc(calm: Array, polarity: int) -> tuple[Array, float]:
    rises = polarity * np.diff(calm.ravel().take(_RINGS), axis=0)
    # Votes saturate, so that a faint edge all round beats a strong one on one side.
    votes = (rises / (abs(rises) + 3)).sum(1)
    if polarity < 0:
        votes[:3] = -np.inf  # So small a bright disc is a reflection.
    ring, centre = np.unravel_index(votes.argmax(), votes.shape)
    return _CENTRES[centre], float(_RADII[ring] + 1)


def _measure(calm: Array, grey: Array, pixel_mm: float, polarity: int) -> float | None:
    """One pupil's diameter. `polarity` is 1 for a dark pupil and -1 for a bright one."""
    centre, radius = _likeliest_disc(calm, polarity)
    patch = polarity * cv2.GaussianBlur(grey.astype(np.float32), (5, 5), 0.8)
    margin, rays = max(2, round(1.2 * pixel_mm / _SAMPLE_MM)), np.arange(len(_RAYS))
    for reach in (4, 3):
        profiles = _along_rays(patch, centre)
        edges, rises = _steepest(profiles, round(radius) - reach, round(radius) + reach, 1)
        at = np.rint(edges).astype(int)
        pupil, iris = profiles[rays, np.maximum(at - margin, 0)], profiles[rays, at + margin]
        level = _median(pupil)
        contrast = _median(iris) - level
        # Rays that meet a glint, a lash or a lid do not go from the pupil's grey to the iris's.
        clear = (abs(pupil - level) < 0.6 * contrast) & (iris > level + 0.4 * contrast)
        clear &= iris < level + 2.2 * contrast
        if clear.mean() < 0.4:
            return None
        weights = clear.astype(float)
        for _ in range(3):
            weighted = _CIRCLE_TERMS.T * weights
            circle = np.linalg.solve(weighted @ _CIRCLE_TERMS, weighted @ edges)
            misses = edges - _CIRCLE_TERMS @ circle
            weights = clear / (1 + (misses / 0.7) ** 2) ** 2
        radius, centre = circle[0], centre + circle[1:]
        diameter_mm = 2 * _SAMPLE_MM * radius
        if not _PUPIL_RANGE_MM[0] < diameter_mm < _PUPIL_RANGE_MM[1]:
            return None
    noise = _median(abs(polarity * grey[_GRAIN].astype(np.float32) - patch[_GRAIN]).ravel())
    on_circle = clear & (abs(misses) < 1.25)
    least_contrast = max(_MIN_CONTRAST, _MIN_CONTRAST_TO_NOISE * noise)
    if on_circle.mean() < _MIN_ROUND_SHARE or contrast < least_contrast:
        return None
    most_blur_mm = min(_MAX_BLUR_MM, diameter_mm / _MIN_DIAMETER_IN_BLURS)
    if 2 * _SAMPLE_MM * contrast > most_blur_mm * _median(rises[on_circle]):
        return None
    iris_mm = _iris_width_mm(calm, centre)
    return float(diameter_mm * math.sqrt(_IRIS_MM / iris_mm)) if iris_mm else None


def _iris_width_mm(calm: Array, centre: Array) -> float | None:
    """None unless an iris lies evenly about the disc, which shows that the disc is a pupil."""
    sides = np.sort(_along_rays(calm, centre)[_LID_FREE_RAYS], 1)[:, 1:-1].mean(1)
    edges, rises = _steepest(sides, 22, 35, 2)
    right_mm, left_mm = (_SAMPLE_MM * edges).tolist()
    if rises.min() < _MIN_IRIS_CONTRAST or abs(right_mm - left_mm) > 2 * _MAX_OFF_CENTRE_MM:
        return None
    width_mm = right_mm + left_mm
    return width_mm if _IRIS_RANGE_MM[0] < width_mm < _IRIS_RANGE_MM[1] else None
