"""From a frame to its decision, against the peers, which take turns on the same pictures."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Sequence

import numpy as np
from inputs import frames_of

HERE = Path(__file__).parent
PEERS = {"mediapipe": "MediaPipe FaceMesh, refined", "mtcnn": "MTCNN and a ResNet-18"}
_TURN_FRAMES, _TILE = 30, 16


def peer_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def peer_python(name: str) -> Path:
    """Installs the peer into an environment of its own, the first time."""
    home, wanted = HERE.parents[1] / ".build" / "peers" / name, HERE / "peers" / f"{name}.txt"
    python, installed = home / "bin" / "python", home / "installed.txt"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        install = [python, "-m", "pip", "install", "--quiet", "--requirement", wanted]
        subprocess.run(install, check=True, env=peer_environment(), stderr=subprocess.DEVNULL)
        installed.write_text(wanted.read_text())
    return python


def scrambled(image: np.ndarray) -> np.ndarray:
    """As much detail, and no face."""
    rows, columns = (size // _TILE for size in image.shape[:2])
    tiles = image[: rows * _TILE, : columns * _TILE].reshape(rows, _TILE, columns, _TILE, 3)
    random, result = np.random.default_rng(0), image.copy()
    tiles = tiles[random.permutation(rows)][:, :, random.permutation(columns)]
    result[: rows * _TILE, : columns * _TILE] = tiles.reshape(rows * _TILE, -1, 3)
    return result


def race(contenders: dict[str, Any], clip: Path, scratch: Path, losing: bool) -> dict[str, Any]:
    """Each contender's rows of CPU seconds, wall seconds and whether it saw a face."""
    frames, file = list(frames_of(clip)), scratch / "pictures.npy"
    is_lost = [losing and frame.stamp_ns % 6e9 >= 2e9 for frame in frames]
    np.save(file, [scrambled(f.image) if lost else f.image for f, lost in zip(frames, is_lost)])
    results: dict[str, list[Any]] = {name: [] for name in contenders}
    for first in range(0, len(frames), _TURN_FRAMES):
        stamps_ns = [frame.stamp_ns for frame in frames[first : first + _TURN_FRAMES]]
        for name, process in contenders.items():
            print(json.dumps([str(file), stamps_ns, first]), file=process.stdin, flush=True)
            results[name] += json.loads(process.stdout.readline())
    return {name: np.array(rows)[1:] for name, rows in results.items()}  # The first warms up.


def show(title: str, results: dict[str, np.ndarray]) -> None:
    columns = "Faces | CPU: mean, median, p99 | Wall: mean, median, p99 | Ours, as a ratio"
    print(f"\n| {title} | {columns} |\n" + "|---" * 5 + "|")
    figures = {
        name: [(1000 * np.array([t.mean(), *np.percentile(t, (50, 99))])) for t in rows.T[:2]]
        for name, rows in results.items()
    }
    for name, (cpu, wall) in figures.items():
        ratios = figures["dms"][0] / cpu
        said = {"dms": "", "mediapipe": ", ".join(f"{ratio:.2f}x" for ratio in ratios)}.get(
            name, ", ".join(f"{1 / ratio:.0f}x" for ratio in ratios) + " faster"
        )
        times = (", ".join(f"{ms:.1f}" for ms in each) + " ms" for each in (cpu, wall))
        faces = f"{results[name][:, 2].mean():.0%}"
        print(f"| {PEERS.get(name, name)} | {faces} | {' | '.join(times)} | {said} |", flush=True)


def run(clips: Sequence[Path], to_lose: Path, scratch: Path) -> None:
    with ExitStack() as stack:
        contenders = {
            name: stack.enter_context(
                subprocess.Popen(
                    [
                        peer_python(name) if name in PEERS else sys.executable,
                        HERE / "contender.py",
                        name,
                    ],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL if name in PEERS else None,
                    env=peer_environment() if name in PEERS else None,
                    text=True,
                )
            )
            for name in ("dms", *PEERS)
        }
        races = [race(contenders, clip, scratch, losing=False) for clip in clips]
        show(
            "All clips",
            {name: np.concatenate([each[name] for each in races]) for name in contenders},
        )
        shares = (each["dms"][:, 0].sum() / each["mediapipe"][:, 0].sum() for each in races)
        print(
            "\nAgainst MediaPipe's CPU time:",
            ", ".join(f"{c.stem} {s:.2f}x" for c, s in zip(clips, shares)),
        )
        show("The face lost for 4 s in 6", race(contenders, to_lose, scratch, losing=True))
