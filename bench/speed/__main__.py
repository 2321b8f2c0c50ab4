"""Times dms: python bench/speed [DATA] [frames | nodes | commands | studies]...

DATA holds clips/ and dreyeve/. With none, the sample drive stands in. docs/performance.md has the
method. The default is every part but `studies`, which takes ten minutes and needs Chromium.
"""

import importlib
import sys
import tempfile
from pathlib import Path

import inputs

from dms_core.resources import resource

PARTS = ("frames", "nodes", "commands", "studies")

chosen = [name for name in sys.argv[1:] if name in PARTS] or PARTS[:-1]
data = [Path(name) for name in sys.argv[1:] if name not in PARTS]
clips = [
    path
    for folder in data
    for path in sorted(folder.glob("clips/*"))
    if path.suffix in (".mp4", ".avi")
]
if data and not clips:
    sys.exit(f"{data[0]} has no clips/ with .mp4 or .avi files")
clips = clips or [resource("dms_sim/sample/video.mp4")]
# The longer recordings are made from one that is wider than it is high, as a cabin camera's is.
wide = next(
    (c for c in clips if (f := next(inputs.frames_of(c)).camera).width > f.height), clips[0]
)
drives = [path for folder in data for path in sorted(folder.glob("dreyeve/*.csv"))]
given = {"frames": (clips, wide), "studies": (wide, drives)}
with tempfile.TemporaryDirectory() as scratch:
    for part in chosen:  # Each imports what only it needs, such as ROS.
        importlib.import_module(part).run(*given.get(part, (wide,)), Path(scratch))
