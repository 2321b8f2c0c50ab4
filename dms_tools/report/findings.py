"""What the figures come to, in words."""

from __future__ import annotations

from collections import Counter
from typing import Any, Iterator, Mapping, Sequence

from dms_core.judgements import ZoneKind
from dms_tools.fleet.comparison import MOST_GROUPS, Comparison
from dms_tools.study.catalogue import TITLES, clock, duration, is_share, shown
from dms_tools.study.objects import SIGN_CLASS
from dms_tools.study.study import Study

_MUCH_LOST, _SIGNIFICANT = 0.15, 0.05
_LEAST_SEGMENT_S, _MOST_LISTED = 10.0, 5


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _spoken(name: str) -> str:
    return name.replace("_", " ")


def _listed(phrases: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(phrases[:-1]), phrases[-1])))


def _share(value: float) -> str:
    return shown("share", value)


def of_drive(study: Study, summary: Mapping[str, Any]) -> Iterator[str]:
    figures = study.whole["measures"]
    if summary["problem"]:
        yield f"These results are incomplete: {summary['problem']}."
    if not figures["observed_s"]:
        yield "The gaze was never placed in a zone, so there are no glances to measure."
    else:
        yield from _glances(study)
    yield _alarms(study)
    yield from _objects(study.whole["objects"])
    yield from _segments(study)
    if figures["blinks_per_minute"] is not None:
        rate, perclos = figures["blinks_per_minute"], _share(figures["perclos"])
        yield f"The driver blinked {rate:.0f} times a minute; PERCLOS was {perclos}."
    if figures["ready_share"] is not None:
        ready = _share(figures["ready_share"])
        yield f"The driver was judged ready to take over for {ready} of the drive."
    if figures["observed_s"] and figures["lost_s"] >= 0.05:
        doubt = " That is enough to bias these figures." * (figures["lost_share"] > _MUCH_LOST)
        lost = f"{duration(figures['lost_s'])}, or {_share(figures['lost_share'])} of the drive"
        yield f"The gaze was not known for {lost}, which is left out and not filled in.{doubt}"
    was_live = not summary.get("provenance", {}).get("options", {}).get("hindsight")
    learning_s = study.track.unseen_s()["not_calibrated"]
    if was_live and summary.get("has_images") and study.track.calibrated[-1] and learning_s >= 1:
        yield f"Calibrating took {duration(learning_s)} of that; --hindsight would recover it."


def _glances(study: Study) -> Iterator[str]:
    figures, kinds = study.whole["measures"], study.cabin.kinds
    on_road = _share(1 - figures["eyes_off_road_share"])
    yield f"The eyes were on the road for {on_road} of the {duration(figures['observed_s'])} seen."
    if not figures["off_road_glances"]:
        return
    spans = study.glances.off_road
    start_s = spans[(spans[:, 1] - spans[:, 0]).argmax(), 0]
    long = round(figures["off_road_over_2s_share"] * figures["off_road_glances"])
    mean, longest = (duration(figures[f"off_road_{name}_s"]) for name in ("mean", "max"))
    yield (
        f"They left it {counted(figures['off_road_glances'], 'time')}, for {mean} on average and "
        f"{longest} at most (at {clock(start_s)}). {counted(long, 'glance')} lasted over 2 s."
    )
    away = {n: z for n, z in study.whole["zones"].items() if kinds[n] is not ZoneKind.ROAD}
    most = sorted((n for n in away if away[n]["glances"]), key=lambda n: -away[n]["total_s"])[:3]
    places = [
        f"{_spoken(n)} ({duration(away[n]['total_s'])} in {counted(away[n]['glances'], 'glance')})"
        for n in most
    ]
    yield f"Most of that time went to {_listed(places)}."


def _alarms(study: Study) -> str:
    alarms = Counter(event.type for event in study.events if event.level.is_alarm)
    if not alarms:
        return "No alarm was raised."
    kinds = _listed([f"{_spoken(kind)} ({count})" for kind, count in alarms.most_common()])
    return f"The monitor raised {counted(sum(alarms.values()), 'alarm')}: {kinds}."


def _objects(classes: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
    for name in sorted(classes, key=lambda name: name != SIGN_CLASS):
        own = classes[name]
        words = f"Of {counted(own['count'], name)}, {own['looked_at']} drew a look"
        if own["first_fixation_mean_s"] is not None:
            words += (
                f", on average {duration(own['first_fixation_mean_s'])} after coming into sight"
            )
        unsure = own["count"] - own["looked_at"] - own["not_looked_at"]
        yield words + (f"; for {unsure} the gaze cannot tell." if unsure else ".")


def _segments(study: Study) -> Iterator[str]:
    shares = {
        label: own["measures"]["eyes_off_road_share"]
        for label, own in study.by_label.items()
        if own["measures"]["observed_s"] >= _LEAST_SEGMENT_S
    }
    if len(set(shares.values())) > 1:
        most, least = (pick(shares, key=shares.__getitem__) for pick in (max, min))
        yield (
            f"The eyes were off the road most in “{most}” ({_share(shares[most])}), "
            f"and least in “{least}” ({_share(shares[least])})."
        )


def of_fleet(comparison: Comparison) -> Iterator[str]:
    drives, failed = comparison.counted, len(comparison.members) - len(comparison.counted)
    if failed:
        yield f"{counted(failed, 'drive')} could not be analysed in full, and will not count."
    if not drives:
        return

    def total(name: str) -> Any:
        return sum(drive.summary["measures"][name] or 0 for drive in drives)

    people = len({drive.participant for drive in drives if drive.participant})
    by = f" by {counted(people, 'participant')}" if people else ""
    yield f"This covers {duration(total('duration_s'))} in {counted(len(drives), 'drive')}{by}."
    shares = {d.name: d.summary["measures"]["eyes_off_road_share"] for d in drives}
    if seen := {name: share for name, share in shares.items() if share is not None}:
        least, most = (pick(seen, key=seen.__getitem__) for pick in (min, max))
        overall = _share(total("eyes_off_road_s") / total("observed_s"))
        yield (
            f"The eyes were off the road for {overall} of the time seen: from "
            f"{_share(seen[least])} in “{least}” to {_share(seen[most])} in “{most}”."
        )
    alarms, hours = total("alarms"), total("duration_s") / 3600
    rate = f", or {alarms / hours:.1f} an hour" if alarms and hours >= 1 else ""
    yield f"The monitor raised {counted(alarms, 'alarm')}{rate}."
    yield from _groups(comparison)
    poor = [d for d in drives if (d.summary["measures"]["lost_share"] or 0) > _MUCH_LOST]
    doubt = f"; in {counted(len(poor), 'drive')}, for over {_MUCH_LOST * 100:.0f} %" if poor else ""
    lost = _share(total("lost_s") / (total("duration_s") or 1))
    yield f"The gaze was not known for {lost} of the time{doubt}. That time is left out."
    yield from _unlike(comparison)


def difference(name: str, value: float) -> str:
    return f"{100 * value:.1f} points" if is_share(name) else shown(name, value)


def _groups(comparison: Comparison) -> Iterator[str]:
    if len(comparison.groups) > MOST_GROUPS:
        yield f"There are over {MOST_GROUPS} groups, so they are not tested against each other."
        return
    tested = [each for each in comparison.differences if not each["label"] and "p_holm" in each]
    clear = sorted((e for e in tested if e["p_holm"] < _SIGNIFICANT), key=lambda e: e["p_holm"])
    for each in clear[:_MOST_LISTED]:
        name, side = each["measure"], "higher" if each["difference"] > 0 else "lower"
        low, high = (difference(name, v) for v in sorted(abs(each[end]) for end in ("low", "high")))
        yield (
            f"{TITLES[name]}: {difference(name, abs(each['difference']))} {side} in "
            f"“{each['first']}” than in “{each['second']}” (95 % interval {low} to {high})."
        )
    if tested and not clear:
        tests = counted(len(tested), "test")
        yield f"No difference between the groups stands out from chance, in {tests}."
    elif len(comparison.groups) > 1 and not tested:
        yield "The groups have too few participants, or too little spread, to be tested."


def _unlike(comparison: Comparison) -> Iterator[str]:
    """Drives that were measured in different ways may differ for that reason alone."""
    records = [drive.summary.get("provenance") for drive in comparison.counted]
    ways = [
        {
            "the version": each["version"],
            "--hindsight": each["options"]["hindsight"],
            "the cabin": [zone["name"] for zone in each["cabin"]],
            **{n: v for n, v in each["settings"].items() if n.startswith(("study.", "gaze."))},
        }
        if each
        else {"the version": None}
        for each in records
    ]
    names = dict.fromkeys(name for way in ways for name in way)
    unlike = [n for n in names if len({str(way[n]) for way in ways if n in way}) > 1]
    if unlike:
        yield f"The drives were not all analysed alike: they differ in {_listed(unlike)}."
