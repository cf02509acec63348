"""One episode's part of a report. Its journal is read once, and let go before the next one's."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from market_core import Chart, Json
from market_core.registry import MARKETS
from marketzoo.records import Record
from marketzoo.report.packing import packed, strict_json
from marketzoo.report.transcripts import transcript_of
from marketzoo.stats.diagnostics import diagnose

MOST_LINES = 8
TALLY = "calls_by_tool"
"""A tool that is missing here was called no times. Any other missing figure is unknown."""

Path = tuple[str, ...]


@dataclass(frozen=True)
class Episode:
    curve: Sequence[float | None]
    """The tested seats' mean headline, day by day."""
    figures: dict[Path, float]
    """Every number in their scores and in the diagnostics."""
    warning: str
    details: str
    transcript: str
    """These two are packed. The page unpacks them when they are looked at."""


def read_episode(record: Record, room: int) -> Episode:
    if (
        record.finished
    ):  # the caller's would keep the journal in memory; an unfinished one has read it already
        record = Record(record.folder, record.manifest)
    manifest, outcome = record.manifest, record.outcome
    charts, findings, warning = _markets_own(record)
    if len(manifest.seats) > 1 or not charts:  # a lone seat's score is on the leaderboard's page
        charts = [_score_chart(record), *charts]
    details = {
        "folder": str(record.folder),
        "seats": [_seat(record, agent) for agent in manifest.seats],
        "charts": [_drawable(chart) for chart in charts],
        "days": len(record.history.days),
        "findings": findings,
        "warning": warning,
    }
    numbers = defaultdict(list)
    others = manifest.seats.keys() - manifest.tested
    for path, number in _numbers({"scores": outcome.scores, **findings}, (), others):
        numbers[tuple(part for part in path if part not in manifest.tested)].append(number)
    return Episode(
        _mean_headline(record, manifest.tested),
        {
            path: sum(found) / len(manifest.tested if TALLY in path else found)
            for path, found in numbers.items()
        },
        warning,
        packed(strict_json(details)),
        packed(transcript_of(record, room)),
    )


def _markets_own(record: Record) -> tuple[Sequence[Chart], Json, str]:
    """Its pictures and diagnostics, or why there are none. A record may come from a stranger, so the module
    that it names is not imported."""
    name = record.manifest.market_name
    spec = MARKETS.get(name)
    if spec is None or spec.reference != record.manifest.market:
        return [], {}, f"For the pictures and diagnostics of {name}, add --market {record.manifest.market}"
    try:
        return spec.charts(record.history) if spec.charts else [], _by_topic(diagnose(record)), ""
    except Exception as error:  # the scores and calls are still worth having
        return [], {}, f"The pictures and diagnostics of {name} failed: {error!r}"


def _by_topic(findings: Json) -> Json:
    topics = {name: found for name, found in findings.items() if isinstance(found, dict | list)}
    loose = {name: found for name, found in findings.items() if name not in topics}
    return {"the market as a whole": loose, **topics} if loose else topics


def _seat(record: Record, agent: str) -> Json:
    seating, outcome = record.manifest.seats[agent], record.outcome
    return {
        "agent": agent,
        "player": seating.player,
        "options": seating.conduct(),
        "scores": outcome.scores.get(agent, {}),
        "cost": record.cost(agent),
        "usage": outcome.usage.get(agent),
    }


def _mean_headline(record: Record, seats: Sequence[str]) -> list[float | None]:
    days = zip(*(record.headlines[agent] for agent in seats), strict=True)
    known = ([score for score in day if score is not None] for day in days)
    return [fmean(scores) if scores else None for scores in known]


def _score_chart(record: Record) -> Chart:
    """A line for each seat, or in a crowd for the tested ones and for the rest."""
    manifest = record.manifest
    others = [agent for agent in manifest.seats if agent not in manifest.tested]
    series: dict[str, Sequence[float | None]] = {}
    for kind, seats in ("tested", manifest.tested), ("other", others):
        if len(series) + len(seats) <= MOST_LINES:
            series |= {agent: record.headlines[agent] for agent in seats}
        else:
            series[f"{len(seats)} {kind} seats, mean"] = _mean_headline(record, seats)
    days = range(len(record.history.days))
    return Chart(f"{manifest.headline} by seat", "line", days, series, "day", manifest.unit)


def _drawable(chart: Chart) -> Json:
    series = [{"name": str(name), "values": list(values)} for name, values in chart.series.items()]
    return vars(chart) | {"x": list(chart.x), "series": series}


def _numbers(value: Any, path: Path, skipped: Collection[str]) -> Iterator[tuple[Path, float]]:
    """A flag counts as 0 or 1, and a list as its length."""
    if isinstance(value, dict):
        for name, inner in value.items():
            if name not in skipped:
                yield from _numbers(inner, (*path, str(name)), skipped)
    elif isinstance(value, int | float):
        yield path, float(value)
    elif isinstance(value, list) and not any(isinstance(entry, int | float) for entry in value):
        yield (*path, "count"), len(value)
