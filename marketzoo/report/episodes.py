"""One episode's part of a report. Its journal is read once, and let go before the next one's."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, TypeVar

from market_core import Chart, Json, Link, Table
from market_core.errors import NotRecorded
from market_core.presentation import Evidence, Names
from marketzoo.records import Manifest, Record
from marketzoo.report.labels import Labels
from marketzoo.report.packing import packed, strict_json
from marketzoo.report.sharing import shareable
from marketzoo.report.transcripts import change_in_words, transcript_of
from marketzoo.report.verdicts import verdicts_of
from marketzoo.runner.trust import spec_of
from marketzoo.stats.diagnostics import diagnose

MOST_LINES = 8
MOST_ROWS = 100_000
TALLY = "calls_by_tool"
"""A tool that is missing here was called no times. Any other missing figure is unknown."""

Path = tuple[str, ...]
T = TypeVar("T")


@dataclass(frozen=True)
class Episode:
    curve: Sequence[float | None]
    """The tested seats' mean headline, day by day."""
    figures: dict[Path, float]
    """Every number in their scores and in the diagnostics."""
    changes: Sequence[str]
    warnings: Sequence[str]
    details: str
    transcript: str
    """These two are packed. The page unpacks them when they are looked at."""


@dataclass(frozen=True)
class _Analysis:
    """What the market's own code makes of a record, and a warning for each part that is missing."""

    charts: Sequence[Chart] = ()
    tables: Sequence[Table] = ()
    findings: Json = field(default_factory=dict)
    evidence: Evidence = field(default_factory=dict)
    names: Names = field(default_factory=dict)
    warnings: Sequence[str] = ()

    def usable(self, links: Mapping[str, Link]) -> dict[str, Link]:
        """An old record may lack the table that one leads to."""
        titles = {"", *(table.title for table in self.tables)}
        return {name: link for name, link in links.items() if link.table in titles}


def read_episode(record: Record, room: int) -> Episode:
    if record.finished:  # the caller's would keep the journal in memory; an unfinished one has it already
        record = Record(record.folder, record.manifest)
    manifest, labels = record.manifest, Labels(record.manifest)
    own = _analysis(record, labels)
    charts = own.charts
    if len(manifest.seats) > 1 or not charts:  # a lone seat's score is on the leaderboard's page
        charts = [replace(_score_chart(record, labels), marks=charts[0].marks if charts else ()), *charts]
    seats = [_seat(record, agent, labels, own) for agent in manifest.seats]
    details = {
        "seats": seats,
        "charts": [_drawable(chart, record, labels, own) for chart in charts],
        "tables": [*map(_listable, own.tables)],
        "findings": own.findings,
        "warnings": own.warnings,
    }
    scores = {seat["agent"]: seat["scores"] for seat in seats}
    return Episode(
        _mean_headline(record, manifest.tested),
        _figures({"scores": scores, **own.findings}, manifest),
        [change_in_words(change, labels) for change in record.changes],
        own.warnings,
        packed(strict_json(details)),
        packed(transcript_of(record, room, labels, own.evidence, own.names)),
    )


def _analysis(record: Record, labels: Labels) -> _Analysis:
    manifest, history, shown = record.manifest, record.history, labels.presentation
    if not (spec := spec_of(manifest)):
        advice = f"For the pictures and diagnostics of {manifest.market_name}, add --market {manifest.market}"
        return _Analysis(warnings=[shareable(advice)])
    warnings: list[str] = []

    def part(name: str, read: Callable[[], T]) -> T | None:
        subject = f"The {name} of {manifest.market_name}"
        try:
            return read()
        except NotRecorded as error:
            warnings.append(f"{subject} can't be had from a record of marketzoo {manifest.release}. {error}")
        except Exception as error:  # the other parts are still worth having
            warnings.append(f"{subject} failed: {error!r}")
        return None

    found = part("diagnostics", lambda: diagnose(record)) or {}
    judges_tables, judges_evidence = part("LLM judge's verdicts", lambda: verdicts_of(record)) or ((), {})
    return _Analysis(
        part("pictures", lambda: spec.charts(history) if spec.charts else ()) or (),
        [*(part("tables", lambda: shown.tables(history)) or ()), *judges_tables],
        _by_topic(labels.labelled({name: each for name, each in found.items() if name not in shown.omitted})),
        {**(part("links to calls", lambda: shown.evidence(history)) or {}), **judges_evidence},
        part("names for ids", lambda: shown.names(history)) or {},
        shareable(warnings),
    )


def _by_topic(findings: Json) -> Json:
    topics = {name: found for name, found in findings.items() if isinstance(found, dict | list)}
    loose = {name: found for name, found in findings.items() if name not in topics}
    return {"the market as a whole": loose, **topics} if loose else topics


def _seat(record: Record, agent: str, labels: Labels, own: _Analysis) -> Json:
    seating, outcome = record.manifest.seats[agent], record.outcome
    scores = {record.manifest.headline: None, **outcome.scores.get(agent, {})}
    return {
        "agent": agent,
        "player": shareable(seating.player),
        "oracle": seating.oracle,
        "options": shareable(seating.playing_options()),
        "scores": labels.labelled(scores),
        "causes": labels.labelled(own.usable(labels.presentation.causes(agent))),
        "cost": record.cost(agent),
        "usage": outcome.usage.get(agent),
    }


def _mean_headline(record: Record, seats: Sequence[str]) -> list[float | None]:
    """On every day. One on which nobody was awake keeps the score of the day before."""
    curve: list[float | None] = []
    for day, *scores in zip(record.history.day_numbers, *(record.headlines[a] for a in seats), strict=False):
        known = [score for score in scores if score is not None]
        curve += (curve[-1:] or [None]) * (day - len(curve)) + [fmean(known) if known else None]
    return curve


def _score_chart(record: Record, labels: Labels) -> Chart:
    """A line for each seat, or in a crowd for the tested ones and for the rest."""
    manifest = record.manifest
    others = [agent for agent in manifest.seats if agent not in manifest.tested]
    series: dict[str, Sequence[float | None]] = {}
    for kind, seats in ("tested", manifest.tested), ("other", others):
        if len(series) + len(seats) <= MOST_LINES:
            series |= {agent: _mean_headline(record, [agent]) for agent in seats}
        elif seats:
            series[f"{len(seats)} {kind} seats, mean"] = _mean_headline(record, seats)
    days = range(labels.day(0), labels.day(max(map(len, series.values()))))
    title = f"{manifest.headline.replace('_', ' ').capitalize()} by seat"
    return Chart(title, "line", days, series, labels.presentation.day, labels.unit(manifest.headline))


def _days_of(chart: Chart, record: Record, labels: Labels) -> Sequence[object] | None:
    """The day that each entry of a chart over time opens. A user's market may count otherwise."""
    if chart.x_label != labels.presentation.day:
        return None
    days = [labels.day(day) for day in record.history.day_numbers]
    return days if len(days) == len(chart.x) else list(chart.x)


def _drawable(chart: Chart, record: Record, labels: Labels, own: _Analysis) -> Json:
    """A level is drawn as a dashed series. What is named after a seat leads to its calls."""
    seats = {agent: Link(agent=agent) for agent in record.manifest.seats}
    links = seats | own.usable(chart.series_links)
    series: list[Json] = [
        {"name": str(name), "values": list(values), "link": links.get(name)}
        for name, values in chart.series.items()
    ]
    for name, level in chart.levels.items():
        series.append({"name": name, "values": [level] * len(chart.x), "dashed": True})
    return {
        **{name: getattr(chart, name) for name in ("title", "kind", "x_label", "y_label", "zero", "marks")},
        "x": list(chart.x),
        "series": series,
        "links": chart.links if chart.links else [seats.get(str(entry)) for entry in chart.x],
        "days": _days_of(chart, record, labels),
    }


def _listable(table: Table) -> Table:
    cut = f" Only the first {MOST_ROWS:,} of {len(table.rows):,} rows are here."
    note = shareable(table.note) + cut * (len(table.rows) > MOST_ROWS)
    return replace(table, rows=table.rows[:MOST_ROWS], note=note)


def _figures(found: Json, manifest: Manifest) -> dict[Path, float]:
    """Means over the tested seats."""
    numbers = defaultdict(list)
    for path, number in _numbers(found, (), manifest.seats.keys() - manifest.tested):
        numbers[tuple(part for part in path if part not in manifest.tested)].append(number)
    return {
        path: sum(each) / len(manifest.tested if TALLY in path else each) for path, each in numbers.items()
    }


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
