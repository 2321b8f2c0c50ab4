"""What `dms calibrate` shows."""

from __future__ import annotations

from typing import Sequence

from rich.table import Table
from rich.text import Text

from dms_tools.calibration.guided import Outcome
from dms_tools.calibration.prompts import LEAD_IN_S, PROMPT_S, Prompt
from dms_tools.terminal import out

_RATIOS = (2.0, 10.0)


def show_instructions(prompts: Sequence[Prompt]) -> None:
    total_s = prompts[-1].at_s + PROMPT_S
    out.print(
        f"Park, and sit as you drive. At each bell, look at the zone that is named until the next. "
        f"The first is {prompts[0].zone}, in {LEAD_IN_S:g} s. It takes {total_s:.0f} s."
    )


def show_prompt(prompt: Prompt, following: Prompt | None) -> None:
    out.bell()
    out.print(f"{prompt.zone.replace('_', ' ').upper():<22}", style="bold", end="")
    out.print(
        f"{prompt.manner}; then {following.zone if following else 'you are done'}", style="dim"
    )


def show_schedule(prompts: Sequence[Prompt]) -> None:
    for prompt in prompts:
        out.print(f"{prompt.at_s:6.0f} s  {prompt.zone}, {prompt.manner}")


def _table(*columns: str) -> Table:
    table = Table(box=None, pad_edge=False, padding=(0, 1, 0, 0))
    for index, column in enumerate(columns):
        table.add_column(column, justify="right" if index else "left", overflow="fold")
    return table


def show_outcome(outcome: Outcome) -> None:
    cabin, best = outcome.cabin, outcome.trials[0]
    trials = _table("Cross-validated by glance", "Strictly right", "Loosely", "Road or not")
    for trial in outcome.trials:
        each = trial.scores(cabin)
        shares = (f"{share:.1%}" for share in (each.strict, each.loose, each.two_class))
        trials.add_row(
            f"{trial.method} on {trial.features}", *shares, style="bold" if trial is best else None
        )
    out.print(trials)

    numbers = {zone: str(n) for n, zone in enumerate(cabin.named, 1) if zone in best.zones}
    scores, matrix = best.scores(cabin), _table("", *numbers.values())
    for real, number in numbers.items():
        shares = (f"{round(100 * scores.share(real, got)) or '.'}" for got in numbers)
        matrix.add_row(Text(f"{number:>2} {real}"), *shares)
    out.print("\nOf the frames at each zone, the percentage taken for each:", style="bold")
    out.print(matrix)
    for ratio in _RATIOS:
        wary = best.scores(cabin, ratio)
        out.print(
            f"With zone.min_confidence_ratio={ratio:g} it would answer {wary.answered:.1%}, "
            f"and {wary.strict / (wary.answered or 1):.1%} of those rightly."
        )
    if outcome.to_repeat and not outcome.problem:
        out.print(f"To repeat: --zones '{','.join(outcome.to_repeat)}'", style="yellow")
