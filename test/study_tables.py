"""Gaze tables whose measures can be worked out by hand."""

import json

from dms_tools import api


def write_story(path, *story, hz=10, header="zone"):
    """`story` is pairs of seconds and the cells after `t`. None leaves the rows out."""
    lines, frame = [f"t,{header}"], 0
    for seconds, cells in story:
        for _ in range(round(seconds * hz)):
            lines += [] if cells is None else [f"{frame / hz:.4f},{cells}"]
            frame += 1
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


def studied(folder, *story, hz=10, header="zone", **options):
    table = write_story(folder / "gaze.csv", *story, hz=hz, header=header)
    return api.analyze(table, folder / "out", **options)


def written(path, text):
    path.write_text(text, "utf-8")
    return path


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


# The worked example of docs/measures.md: 30 s, of which 2 s are lost.
EXAMPLE = (
    *((5, "road"), (1, "left_mirror"), (4, "road"), (2.5, "center_stack"), (0.5, "cluster")),
    *((7, "road"), (2, ""), (3, "road"), (0.6, "left_mirror"), (4.4, "road")),
)
