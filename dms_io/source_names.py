"""What kind of camera a source names, and how to say so without giving a secret away."""

import re

DEVICE = re.compile(r"\d{1,2}|/dev/(?!shm/).+")
PIPELINE = re.compile(r"[\w-]+\s(.*\s)?!\s.+", re.DOTALL)
URL = re.compile(r"[a-z][a-z0-9+]*://.+", re.IGNORECASE)


def is_live(source: str) -> bool:
    return any(kind.fullmatch(source) for kind in (DEVICE, PIPELINE, URL))


def printable(source: str) -> str:
    """Without what may be a password or a token."""
    if PIPELINE.fullmatch(source):
        return f"the GStreamer pipeline '{source.split()[0]} ...'"
    if URL.fullmatch(source) and not source.startswith("file:"):
        scheme, _, rest = source.partition("://")
        return f"{scheme}://{re.split('[/?]', rest.rpartition('@')[2])[0]}"
    return source
