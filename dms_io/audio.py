"""Sound from a video or an audio file."""

from __future__ import annotations

from pathlib import Path

import av
import numpy as np

from dms_core.errors import InputError
from dms_core.geometry import Array
from dms_io.video import LENIENT

RATE_HZ = 16_000
_MAX_S = 3600


def read_audio(path: Path, from_first_frame: bool) -> Array:
    """One channel, from -1 to 1. It can be moved to start with the file's first picture."""
    resampler, parts, count = av.AudioResampler("flt", "mono", RATE_HZ), [], 0
    try:
        with av.open(str(path.absolute()), **LENIENT) as container:
            if not container.streams.audio:
                raise InputError(f"{path}: there is no sound in it; give a file with --audio")
            video = container.streams.video[:1] if from_first_frame else ()
            video_s = [float((v.start_time or 0) * (v.time_base or 0)) for v in video]
            late_s = None
            for frame in container.decode(audio=0):
                if late_s is None:
                    late_s = (frame.time or 0.0) - video_s[0] if video_s else 0.0
                parts += [part.to_ndarray()[0] for part in resampler.resample(frame)]
                count += frame.samples
                if count > _MAX_S * frame.sample_rate or abs(late_s) > _MAX_S:
                    raise InputError(f"{path}: longer than the limit of {_MAX_S} s")
    except av.FFmpegError as error:
        raise InputError(f"{path}: cannot read its sound: {error.strerror}") from error
    late = round((late_s or 0.0) * RATE_HZ)
    return np.concatenate([np.zeros(max(0, late), np.float32), *parts])[max(0, -late) :]
