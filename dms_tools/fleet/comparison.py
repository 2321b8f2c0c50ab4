"""Compares groups of drives. The participant is the unit, so more drives add no false certainty."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Dict, Iterator, Sequence

import numpy as np

from dms_io.segments import Spellings
from dms_tools.study.car_spans import PREFIX
from dms_tools.study.catalogue import HEADLINE
from dms_tools.study.study import flat

MOST_GROUPS = 20  # Pairs of more would be too many to read, or to correct for.
ALL = "(all)"
Record = Dict[str, Any]
_Values = Dict[str, float]  # by participant


@dataclass(frozen=True)
class Member:
    """A drive of a fleet."""

    name: str
    folder: Path
    problem: str | None
    participant: str | None = None
    group: str | None = None
    summary: dict[str, Any] = field(default_factory=dict)  # Empty if it has no results.
    skipped: bool = False
    crashed: bool = False

    @property
    def counts(self) -> bool:
        """A drive that broke off would pass for a short one."""
        return bool(self.summary) and not self.problem


def _t_test(difference: float, error: float, freedom: float) -> Record:
    from scipy.special import stdtr, stdtrit  # Slow to import.

    if not error > 1e-9 * abs(difference):
        return {"difference": difference}  # With no spread, there is nothing to test against.
    reach = float(stdtrit(freedom, 0.975)) * error
    p = float(2 * stdtr(freedom, -abs(difference) / error))
    return {"difference": difference, "low": difference - reach, "high": difference + reach, "p": p}


def compare(first: _Values, second: _Values) -> Record:
    """The first less the second, with its 95 % interval."""
    shared = sorted(first.keys() & second.keys())
    if len(shared) >= 2:
        changes = np.array([first[name] - second[name] for name in shared])
        error = float(changes.std(ddof=1)) / math.sqrt(len(shared))
        result = _t_test(float(changes.mean()), error, len(shared) - 1)
        return {"test": "paired", "n_first": len(shared), "n_second": len(shared), **result}
    own = [
        np.array([v for name, v in each.items() if name not in shared]) for each in (first, second)
    ]
    sizes = {"n_first": len(own[0]), "n_second": len(own[1])}
    if min(sizes.values()) < 2:
        means = [float(np.mean(list(each.values()))) for each in (first, second)]
        return {"n_first": len(first), "n_second": len(second), "difference": means[0] - means[1]}
    variances = [float(values.var(ddof=1)) / len(values) for values in own]
    spread = sum(variance**2 / (len(values) - 1) for variance, values in zip(variances, own))
    difference, freedom = float(own[0].mean() - own[1].mean()), sum(variances) ** 2 / (spread or 1)
    return {"test": "welch", **sizes, **_t_test(difference, math.sqrt(sum(variances)), freedom)}


def holm(chances: Sequence[float]) -> list[float]:
    order, adjusted = np.argsort(chances), np.empty(len(chances))
    raised = np.asarray(chances, float)[order] * np.arange(len(chances), 0, -1)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(raised))
    return adjusted.tolist()


class Comparison:
    def __init__(self, members: Sequence[Member]) -> None:
        self.members = members
        self.counted = [member for member in members if member.counts]
        groups, people, labels = Spellings(), Spellings(), Spellings()
        unnamed = "(no group)" if any(member.group for member in self.counted) else ALL
        self.group_of = {m.name: groups(m.group) if m.group else unnamed for m in self.counted}
        self.groups = list(dict.fromkeys(self.group_of.values()))
        # By label, measure, group and participant.
        found: dict[str, dict[str, dict[str, dict[str, list[float]]]]] = {}
        for member in self.counted:
            # No name holds a NUL, so a drive with no participant is a person of its own.
            who = people(member.participant) if member.participant else f"\0{member.name}"
            for label, measures in {"": member.summary, **member.summary["segments"]}.items():
                for name, value in flat(measures).items():
                    if value is not None and measures["measures"]["duration_s"]:
                        own = found.setdefault(labels(label), {}).setdefault(name, {})
                        own.setdefault(self.group_of[member.name], {}).setdefault(who, []).append(
                            value
                        )
        self.labels = sorted(found, key=lambda label: (label.startswith(PREFIX), label.lower()))
        self.values = {
            (label, name): {
                group: {who: sum(each) / len(each) for who, each in people_of.items()}
                for group, people_of in by_group.items()
            }
            for label in self.labels
            for name, by_group in found[label].items()
        }

    def drive_records(self) -> list[Record]:
        return [
            {
                **{"drive": m.name, "participant": m.participant, "group": m.group},
                **{"problem": m.problem, "frames": m.summary.get("frames")},
                **(flat(m.summary) if m.summary else {}),
            }
            for m in self.members
        ]

    def segment_records(self) -> list[Record]:
        return [
            {
                **{"drive": m.name, "participant": m.participant, "group": m.group},
                **{"label": label, "spans": measures["spans"], **flat(measures)},
            }
            for m in self.counted
            for label, measures in m.summary["segments"].items()
        ]

    @cached_property
    def group_records(self) -> list[Record]:
        records = []
        for (label, name), by_group in self.values.items():
            for group, people in by_group.items():
                count, mean = len(people), sum(people.values()) / len(people)
                squares = sum((value - mean) ** 2 for value in people.values())
                spread = math.sqrt(squares / (count - 1)) if count > 1 else None
                about = {"label": label, "measure": name, "group": group}
                records.append({**about, "participants": count, "mean": mean, "sd": spread})
        return records

    @cached_property
    def differences(self) -> list[Record]:
        records = list(self._differences()) if len(self.groups) <= MOST_GROUPS else []
        families: dict[str, list[Record]] = {}
        for record in records:
            if record["measure"] in HEADLINE and "p" in record:
                families.setdefault(record["label"], []).append(record)
        for family in families.values():
            for record, adjusted in zip(family, holm([each["p"] for each in family])):
                record["p_holm"] = adjusted
        return records

    def _differences(self) -> Iterator[Record]:
        for (label, name), by_group in self.values.items():
            present = (group for group in self.groups if group in by_group)
            for first, second in itertools.combinations(present, 2):
                about = {"label": label, "measure": name, "first": first, "second": second}
                yield {**about, **compare(by_group[first], by_group[second])}
