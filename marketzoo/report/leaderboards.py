"""What the report shows at once: each leaderboard, its players and their episodes' figures."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, groupby
from statistics import fmean

import numpy as np

from market_core import Json
from marketzoo.records import Record
from marketzoo.report.episodes import TALLY, Episode, Path
from marketzoo.report.labels import Labels
from marketzoo.report.sharing import shareable
from marketzoo.stats.leaderboards import Contest, PlayerResults, has_conduct, score_named
from marketzoo.stats.paired import Figure
from marketzoo.stats.suites import suite_scores

MOST_COMPARED = 100
"""Any two of so many best players are compared. The rest are compared with the baseline."""


def keys_of(contests: Sequence[Contest]) -> Iterator[str]:
    """A key is a digest of the settings, so one with a hidden seed in it could be searched for that seed."""
    uses = Counter[str]()
    for contest in contests:
        manifest = contest.manifest.model_copy(update={"config": shareable(contest.manifest.config)})
        key = replace(contest, manifest=manifest).key
        uses[key] += 1
        yield key if uses[key] == 1 else f"{key}~{uses[key]}"


def contest_data(contest: Contest, episodes: Mapping[Record, Episode], folders: Mapping[Record, str]) -> Json:
    manifest, labels = contest.manifest, Labels(contest.manifest)
    shown, numbers = labels.presentation, {record: number for number, record in enumerate(episodes)}
    records = [record for standing in contest.standings for record in standing.records]
    found = dict.fromkeys(path for record in records for path in episodes[record].figures)
    topics = list(dict.fromkeys(path[:2] for path in found))
    paths = sorted(found, key=lambda path: topics.index(path[:2]))

    def entries(standing: PlayerResults) -> list[Json]:
        stopped = [record for record in standing.records if record.outcome.status == "stopped"]
        return [
            _entry(record, stopped, labels)
            | {"id": numbers[record], "folder": folders[record], "changes": episodes[record].changes}
            | {"figures": [_figure(episodes[record], path) for path in paths]}
            | {"conduct": standing.conducts.get(record)}
            for record in standing.records
        ]

    return {
        "title": contest.title,
        "market": manifest.market_name,
        "suite": contest.suite,
        "scenario": manifest.condition,
        "version": manifest.version,
        "headline": manifest.headline,
        "unit": manifest.unit,
        "day": shown.day,
        "first_day": shown.first_day,
        "tested": manifest.tested,
        "config": manifest.config,
        "baseline": contest.baseline,
        "floor": manifest.floor,
        "joint": contest.is_joint,
        "arena": {"seats": [*manifest.arena], "seat_term": contest.seat_term} if manifest.arena else None,
        "has_costs": contest.has_costs,
        "has_conduct": has_conduct(manifest),
        "audit": shown.audit,
        "parts": [labels.label(name) for name in shown.parts],
        "paths": paths,
        "players": [
            _player(each, episodes, labels) | {"episodes": entries(each)} for each in contest.standings
        ],
        "leads": {
            "mean": _leads(contest, Record.score),
            "net": _leads(contest, Record.net_score) if contest.has_costs else {},
            **{name: _leads(contest, score_named(name)) for name in shown.audit},
        },
    }


def suites_data(contests: Sequence[Contest]) -> Iterator[Json]:
    """Each suite's players, best first, and by two of their places the first one's leads."""
    for name, group in groupby(suite_scores(contests), lambda score: score.suite):
        scores = list(group)
        pairs = combinations(enumerate(scores[:MOST_COMPARED]), 2)
        yield {
            "name": name,
            "players": [
                score.as_json() | {"keys": {name: each.key for name, each in score.standings.items()}}
                for score in scores
            ],
            "leads": {f"{first} {second}": own.leads(rival) for (first, own), (second, rival) in pairs},
        }


def _leads(contest: Contest, figure: Figure) -> Json:
    """By two players' places in the leaderboard, the higher one's lead over the lower."""
    labels = [standing.label for standing in contest.standings]
    pairs = [
        (first, second)
        for first, second in combinations(range(len(labels)), 2)
        if second < MOST_COMPARED or contest.baseline in (labels[first], labels[second])
    ]
    return {
        f"{first} {second}": vars(lead.mean) | {"wins": lead.wins, "losses": lead.losses, "seeds": lead.seeds}
        for (first, second), lead in contest.leads(figure, pairs).items()
    }


def _player(standing: PlayerResults, episodes: Mapping[Record, Episode], labels: Labels) -> Json:
    figures = ("key", "label", "oracle", "finished", "rating", "mean", "iqm", "cost", "net", "conduct")
    drawn = [record for record in standing.records if record.finished or not standing.finished]
    return {name: getattr(standing, name) for name in figures} | {
        "audit": {name: standing.estimate(score_named(name)) for name in labels.presentation.audit},
        "parts": [standing.estimate(score_named(name)) for name in labels.presentation.parts],
        "curve": _spread([episodes[record].curve for record in drawn], hold=bool(standing.finished)),
    }


def _entry(record: Record, stopped: Sequence[Record], labels: Labels) -> Json:
    outcome, tested = record.outcome, record.manifest.tested
    scores = [score for agent in tested if (score := record.score(agent)) is not None]
    rivals = {seat: label for seat, label in record.manifest.arena.items() if seat not in tested}
    costs = [cost for agent, cost in outcome.costs.items() if agent not in rivals]
    return {
        "seed": str(record.manifest.seed),  # JavaScript would round a large one
        "status": outcome.status,
        "reason": "" if record.finished else _reason(record, stopped),
        "day": labels.day(outcome.day),
        "score": fmean(scores) if scores else None,
        "spent": None if None in costs else sum(filter(None, costs)),
        "tested": tested,
        "meeting": "".join(f"as {tested[0]}, against {label}" for label in rivals.values()),
    }


def _reason(record: Record, stopped: Sequence[Record]) -> str:
    """Why it is unfinished. A stop keeps a run's later seeds from starting, and so from noting it."""
    if record.outcome.message:
        return record.outcome.message
    if record.history.calls or record.notes:
        return "It is still running, or was killed."
    for other in stopped:
        if other.folder.parent == record.folder.parent:
            return f"It has not started, since seed {other.manifest.seed} stopped. {other.outcome.message}"
    return "It has not started."


def _figure(episode: Episode, path: Path) -> float | None:
    return episode.figures.get(path, 0 if TALLY in path else None)


def _spread(curves: Sequence[Sequence[float | None]], hold: bool) -> Json:
    """The mean, lowest and highest on each day. With `hold`, a short episode keeps its last score."""
    curves = [curve for curve in curves if curve]
    if not curves:
        return {"values": [], "low": [], "high": []}
    days = (max if hold else min)(map(len, curves))
    table = np.array([[*curve[:days], *[curve[-1]] * (days - len(curve))] for curve in curves], float)
    rows = {"values": table.mean(axis=0), "low": table.min(axis=0), "high": table.max(axis=0)}
    return {name: row.round(4).tolist() for name, row in rows.items()}
