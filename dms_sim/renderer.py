"""Draws posed people as a cabin camera sees them."""

from __future__ import annotations

from typing import Any, Iterable

import cv2
import numpy as np

from dms_core.geometry import Array
from dms_sim import accessories, eyeball, lids
from dms_sim.lighting import Light
from dms_sim.opengl import Program, open_context
from dms_sim.person import Figure, PosedEye
from dms_sim.surfaces import normals, strand_segments
from dms_sim.view import View

_OVERSAMPLING = 2
_RELIEF_SIZE, _RELIEF_SPAN_MM = 192, 220.0
_NOISE_SIZE = 256
_NOISE_BLURS = (0.8, 1.2, 2.0, 7.0)  # One texture holds four sizes of grain.
_TEXTURES = {"noise": 0, "relief": 1, "behind": 2}
_MASK_COLOUR = (0.4, 0.55, 0.65, 0.6)
_NO_MASK_MM = -1e4
_SKIN_LEVEL = 0.36  # Automatic exposure brings pale skin to this share of white.


def _noise() -> Array:
    white = np.random.default_rng(0).standard_normal((len(_NOISE_BLURS), _NOISE_SIZE, _NOISE_SIZE))
    waves = np.fft.fftfreq(_NOISE_SIZE) ** 2
    filters = np.exp(
        -2 * (np.pi * np.array(_NOISE_BLURS))[:, None, None] ** 2 * (waves + waves[:, None])
    )
    smooth = np.fft.ifft2(np.fft.fft2(white) * filters).real.T
    return np.ascontiguousarray((128 + 42 * smooth / smooth.std((0, 1))).clip(0, 255), np.uint8)


def _clearance(eye: PosedEye, points: Array) -> Array:
    """How far each point lies under the upper margin, and over the lower."""
    margin = eye.lids[lids.MARGIN]
    upper, lower = (lid[lid[:, 1].argsort()] for lid in (margin[: lids.HALF], margin[lids.HALF :]))
    top, bottom = (np.interp(points[:, 1], lid[:, 1], lid[:, 2]) for lid in (upper, lower))
    return np.column_stack([top - points[:, 2], points[:, 2] - bottom])


def _light_uniforms(light: Light, figure: Figure, exposure: float) -> dict[str, Any]:
    tint = exposure * (np.ones(3) if light.infrared else light.tint)
    return {
        "infrared": light.infrared,
        "key_direction": light.key_direction @ figure.axes,
        "key_colour": tint * light.key_share,
        "key_size": light.key_size,
        "ambient_colour": tint * (1 - light.key_share),
        "sky_slope": light.sky_slope @ figure.axes,
        "shadow_depth": light.shadow_depth,
        "window_directions": light.window_directions @ figure.axes,
        "window_shapes": light.window_shapes,
        "shade": light.shade,
        "pupil_mm": light.pupil_mm,
        "pupil_glow": light.pupil_glow,
    }


def _exposure(light: Light, figure: Figure) -> float:
    """Cameras make up for dark skin, but only in part."""
    skin = figure.person.complexion.skin[3 if light.infrared else 1]
    falling = 1 - light.key_share * (1 - max(0.45, float(light.key_direction @ figure.axes[:, 0])))
    return float(_SKIN_LEVEL / 0.45 * (0.45 / skin) ** 0.6 / falling)


class Renderer:
    """Draws pictures of any size up to this one."""

    def __init__(self, width: int, height: int) -> None:
        self._context = context = open_context()
        self._in_relief: Figure | None = None
        drawn = (width * _OVERSAMPLING, height * _OVERSAMPLING)
        self._screen = context.framebuffer(
            context.texture(drawn, 4), context.depth_renderbuffer(drawn)
        )
        self._behind = context.framebuffer(context.texture(drawn, 4))
        square = (_RELIEF_SIZE, _RELIEF_SIZE)
        relief = context.texture(square, 1, dtype="f4")
        relief.repeat_x = relief.repeat_y = False
        self._relief = context.framebuffer(relief, context.depth_renderbuffer(square))
        context.texture((_NOISE_SIZE, _NOISE_SIZE), 4, _noise()).use(_TEXTURES["noise"])
        relief.use(_TEXTURES["relief"])
        self._behind.color_attachments[0].use(_TEXTURES["behind"])
        names = ("relief", "skin", "eye", "hair", "glasses")
        self._programs = {name: Program(context, name) for name in names}
        self._set({**_TEXTURES, "relief_span": _RELIEF_SPAN_MM, "mask_colour": _MASK_COLOUR})

    def render(
        self, view: View, light: Light, figures: Iterable[Figure], smooth: bool = True
    ) -> tuple[Array, Array]:
        """A BGR picture, or a grey one in infrared; and how clearly, 0 to 255, an eye shows."""
        width, height = view.camera.width, view.camera.height
        fine = _OVERSAMPLING if smooth else 1
        self._screen.viewport = drawn = (0, 0, width * fine, height * fine)
        self._screen.clear(*[light.backdrop**0.5] * 3, 0.0)
        self._set({"drawn_share": np.divide(drawn[2:], self._screen.size)})
        # Glasses show what was drawn before them, so the nearest person comes last.
        for figure in sorted(figures, key=lambda f: -np.linalg.norm(view.position_from(f))):
            self._draw(view, light, figure, fine)
        pixels = np.frombuffer(self._screen.read(drawn, components=4), np.uint8)
        pixels = pixels.reshape(height * fine, width * fine, 4)
        image = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
        conversion = cv2.COLOR_RGBA2GRAY if light.infrared else cv2.COLOR_RGBA2BGR
        return cv2.cvtColor(image, conversion), image[..., 3]

    def close(self) -> None:
        self._context.release()

    def _set(self, uniforms: dict[str, Any]) -> None:
        for program in self._programs.values():
            program.set(uniforms)

    def _draw(self, view: View, light: Light, figure: Figure, fine: int) -> None:
        person, context = figure.person, self._context
        camera_position = view.position_from(figure)
        self._set(
            {
                "projection": view.projection(figure).T,
                "camera_position": camera_position,
                "pixels_per_mm": fine * view.camera.fx / np.linalg.norm(camera_position),
                "bending": person.bending,
                "eye_plane": accessories.EYE_PLANE_MM,
                "has_glasses": person.glasses is not None,
                "mask_top": _NO_MASK_MM if person.mask_top is None else person.mask_top,
                **_light_uniforms(light, figure, _exposure(light, figure)),
                **person.complexion.uniforms,
            }
        )
        if person.glasses:
            self._set({**person.glasses.uniforms, "lens_centre": person.glasses.centres[1]})
        ball = person.ball.points()
        balls = [eye.centre + ball @ eye.axes.T for eye in figure.eyes]
        if figure is not self._in_relief:
            self._draw_relief(figure, balls)

        self._screen.use()
        context.enable_only(context.DEPTH_TEST | context.CULL_FACE)
        context.front_face = "cw"  # The picture is drawn upside down.
        self._draw_skin(
            figure.skin, figure.normals, person.head.triangles, person.rest, person.paint
        )
        self._draw_eyes(figure, balls)
        context.enable_only(context.DEPTH_TEST | context.BLEND)
        self._screen.depth_mask = False
        self._draw_hair(np.vstack([eye.lashes for eye in figure.eyes]), person.complexion.lashes)
        if person.fringe is not None:
            self._draw_hair(person.fringe, person.complexion.hair, hides=True)
        self._screen.depth_mask = True
        context.enable_only(context.DEPTH_TEST)
        if person.glasses:
            self._draw_glasses(person.glasses)
        if figure.hand is not None:
            bare, triangles = accessories.hand()
            paint = np.tile([*person.complexion.skin, 0.05, 0, 0, 0, 0], (len(bare), 1))
            # Painted as if it were a chest, which has no brows, hair or mask.
            self._draw_skin(
                figure.hand, normals(figure.hand, triangles), triangles, bare - (0, 0, 400), paint
            )

    def _draw_relief(self, figure: Figure, balls: list[Array]) -> None:
        self._relief.use()
        self._relief.clear(-400.0)
        self._context.enable_only(self._context.DEPTH_TEST | self._context.CULL_FACE)
        self._context.front_face = "ccw"
        program = self._programs["relief"]
        program.draw({"in_position": figure.skin}, figure.person.head.triangles)
        for points in balls:
            program.draw({"in_position": points}, eyeball.TRIANGLES)
        self._in_relief = figure

    def _draw_skin(
        self, vertices: Array, facing: Array, triangles: Array, rest: Array, paint: Array
    ) -> None:
        attributes = {
            "in_position": vertices,
            "in_normal": facing,
            "in_rest": rest,
            "in_colour": paint[:, :4],
            "in_gloss": paint[:, 4:5],
            "in_grain": paint[:, 5:],
        }
        self._programs["skin"].draw(attributes, triangles)

    def _draw_eyes(self, figure: Figure, balls: list[Array]) -> None:
        program, ball = self._programs["eye"], figure.person.ball
        program.set({"ball": (ball.cornea_centre, ball.iris_depth, ball.iris_radius)})
        for eye, points in zip(figure.eyes, balls):
            program.set({"eye_centre": eye.centre, "eye_axes": eye.axes.T})
            attributes = {"in_position": points, "in_clearance": _clearance(eye, points)}
            program.draw(attributes, eyeball.TRIANGLES)

    def _draw_hair(self, strands: Array, colour: Array, hides: bool = False) -> None:
        """Hair that `hides` an eye takes from the alpha under it. The eye's own lashes do not."""
        context = self._context
        over = context.ONE_MINUS_SRC_ALPHA
        context.blend_func = (context.SRC_ALPHA, over, context.ZERO, over if hides else context.ONE)
        self._programs["hair"].set({"strand_colour": colour})
        self._programs["hair"].draw({"in_strand": strand_segments(strands)}, lines=True)

    def _draw_glasses(self, glasses: accessories.Glasses) -> None:
        self._context.copy_framebuffer(self._behind, self._screen)
        program = self._programs["glasses"]
        for side in range(2):
            program.set({"lens_centre": glasses.centres[side], "lens_axes": glasses.axes[side].T})
            panels = glasses.panels(side)
            program.draw({"in_position": panels[:, :3], "in_lens": panels[:, 3:]})
