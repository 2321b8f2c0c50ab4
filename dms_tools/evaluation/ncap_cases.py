"""The cases of the Euro NCAP matrix, and the drive that acts them out. Left-hand drive."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Iterator, Sequence

from dms_core.geometry import angle_deg, direction
from dms_sim.script import Script

CAMERAS = ("column", "a_pillar", "mirror")
FORWARD_VIEW = ("phone before the windscreen", "phone mounted ahead")

# Yaw and pitch in a mid-size saloon: geometric estimates.
_TARGETS = {
    "driver's window": (70, 0),
    "passenger's window": (-75, 0),
    "passenger's footwell": (-53, -40),
    "passenger's face": (-82, 4),
    "rear passenger": (-115, 0),
    "infotainment": (-33, -20),
    "interior mirror": (-29, 16),
    "driver's mirror": (39, -12),
    "passenger's mirror": (-46, -6),
    "glovebox": (-53, -23),
    "cluster": (-4, -25),
    "lap": (-13, -50),
    "phone on the outer knee": (14, -45),
    "phone on the inner knee": (-18, -45),
    "phone in the lap": (-5, -52),
    "phone in the dock": (-36, -43),
    "phone on the outer dash": (30, -27),
    "phone at the wheel's rim": (18, -22),
    "phone at the wheel's centre": (0, -35),
    "phone before the cluster": (-4, -21),
    FORWARD_VIEW[0]: (-8, -3),
    FORWARD_VIEW[1]: (-23, -8),
}
_LEANS_M = {"passenger's footwell": (0.1, -0.22, -0.12), "rear passenger": (0.0, -0.2, 0.0)}
_HELD_LOW = [name for name in _TARGETS if name.startswith("phone")][:5]
_GLANCES: dict[str, dict[str, Sequence[str]]] = {
    "long_distraction": {
        "owl": (
            *("driver's window", "passenger's window", "passenger's footwell", "passenger's face"),
            *("infotainment", "interior mirror", "driver's mirror", "passenger's mirror"),
        ),
        "lizard": (
            *("infotainment", "glovebox", "interior mirror"),
            *("driver's mirror", "driver's window", "cluster"),
        ),
        "lean": tuple(_LEANS_M),
    },
    # Some phones lie where the instruments or the road do, and can be no more than a distraction.
    "short_distraction": {
        "owl": ("infotainment", "interior mirror"),
        "lizard": (
            *("infotainment", "cluster", "phone at the wheel's rim", "phone before the cluster"),
            *FORWARD_VIEW,
        ),
    },
    "phone_use": {"owl": _HELD_LOW, "lizard": (*_HELD_LOW, "phone at the wheel's centre")},
}
_HEAD_SHARES = {"owl": 0.85, "lean": 0.7, "lizard": 0.1}
_EYES_REACH_DEG = 40.0  # The head makes up the rest, even for a lizard.
_LEAD_IN_S, _RETURN_S, _REST_S = 15.0, 1.0, 3.0
# Five glances, with the tenth second off the road in the middle of the last.
_SHARED_GLANCE_S, _SHARED_COUNT = 2.25, 5


@dataclass(frozen=True)
class Case:
    type: str
    name: str
    due_s: float  # from its start
    steps: tuple[dict[str, Any], ...]


def _look(movement: str, target: str, for_s: float) -> dict[str, Any]:
    turn_deg = angle_deg(direction(*_TARGETS[target]), direction(0, 0))
    head_share = round(max(_HEAD_SHARES[movement], 1 - _EYES_REACH_DEG / turn_deg), 2)
    lean = {"lean_m": _LEANS_M[target]} if movement == "lean" else {}
    return {"for_s": for_s, "look": _TARGETS[target], "head_share": head_share, **lean}


def _glance_cases() -> Iterator[Case]:
    for kind, movements in _GLANCES.items():
        for movement, targets in movements.items():
            for target in targets:
                name = f"{movement}, {target}"
                if kind == "long_distraction":
                    yield Case(kind, name, 3.0, (_look(movement, target, 4.5),))
                    continue
                cycle = (_look(movement, target, _SHARED_GLANCE_S), {"for_s": _RETURN_S})
                due_s = 10.0 + (_SHARED_COUNT - 1) * _RETURN_S
                yield Case(kind, name, due_s, (cycle * _SHARED_COUNT)[:-1])


CASES = (
    *_glance_cases(),
    Case("microsleep", "eyes closed", 1.0, ({"for_s": 2.0, "eyes": "closed"},)),
    Case("sleep", "eyes closed", 3.0, ({"for_s": 4.0, "eyes": "closed"},)),
    Case("unresponsive", "eyes closed", 6.0, ({"for_s": 7.0, "eyes": "closed"},)),
    Case("unresponsive", "owl, lap", 6.0, (_look("owl", "lap", 7.0),)),
)


def drive_of(driver: int, camera: str) -> tuple[Script, list[tuple[float, Case]]]:
    """The script, and when each case starts in it. Drivers differ in light and glasses too."""
    steps: list[dict[str, Any]] = [{"for_s": _LEAD_IN_S}]
    starts = []
    for case in CASES:
        starts.append((sum(step["for_s"] for step in steps), case))
        steps += [*case.steps, {"for_s": _RETURN_S}, {"for_s": _REST_S}]
    script = {
        "fps": 10,
        "camera": camera,
        "driver": 1000 + driver,
        "infrared": driver % 2 == 1,
        "light": ("day", "side", "dusk")[driver // 2 % 3],
        "glasses": "clear" if driver % 3 == 2 else "none",
        "speed_kmh": 50,
        "reuse_frames": True,
        "steps": steps,
    }
    return Script.model_validate(script), starts
