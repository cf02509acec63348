"""What the report shows at once: each leaderboard, with the means over its players' episodes."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from statistics import fmean

import numpy as np

from market_core import Json
from marketzoo.records import Record
from marketzoo.report.episodes import TALLY, Episode, Path
from marketzoo.stats.leaderboards import Contest, Standing

ESTIMATES = ("mean", "iqm", "difference", "net", "net_difference")


def contest_data(contest: Contest, episodes: Mapping[Record, Episode]) -> Json:
    manifest, numbers = contest.manifest, {record: number for number, record in enumerate(episodes)}
    finished = [[episodes[r] for r in standing.records if r.finished] for standing in contest.standings]
    paths = dict.fromkeys(path for group in finished for episode in group for path in episode.figures)
    topics = list(dict.fromkeys(path[:2] for path in paths))
    baseline = {seed for each in contest.standings if each.label == contest.baseline for seed in _seeds(each)}
    return {
        "title": contest.title,
        "market": manifest.market_name,
        "version": manifest.version,
        "headline": manifest.headline,
        "unit": manifest.unit,
        "tested": manifest.tested,
        "config": manifest.config,
        "baseline": contest.baseline,
        "has_costs": contest.has_costs,
        "players": [
            _player(standing, episodes, numbers) | {"pairs": len(_seeds(standing) & baseline)}
            for standing in contest.standings
        ],
        "figures": [
            {"path": path, "means": [_mean(path, group) for group in finished]}
            for path in sorted(paths, key=lambda path: topics.index(path[:2]))
        ],
    }


def _seeds(standing: Standing) -> set[int]:
    return {record.manifest.seed for record in standing.records if record.finished}


def _player(standing: Standing, episodes: Mapping[Record, Episode], numbers: Mapping[Record, int]) -> Json:
    drawn = [record for record in standing.records if record.finished or not standing.finished]
    return {
        "label": standing.label,
        "finished": standing.finished,
        "cost": standing.cost,
        **{name: (found := getattr(standing, name)) and asdict(found) for name in ESTIMATES},
        "curve": _spread([episodes[record].curve for record in drawn], hold=bool(standing.finished)),
        "episodes": [_entry(record, numbers[record]) for record in standing.records],
    }


def _entry(record: Record, number: int) -> Json:
    scores = [score for agent in record.manifest.tested if (score := record.score(agent)) is not None]
    return {
        "id": number,
        "seed": str(record.manifest.seed),  # JavaScript would round a large one
        "status": record.outcome.status,
        "message": record.outcome.message,
        "day": record.outcome.day,
        "score": fmean(scores) if scores else None,
    }


def _spread(curves: Sequence[Sequence[float | None]], hold: bool) -> Json:
    """The mean, lowest and highest on each day. With `hold`, a short episode keeps its last score."""
    curves = [curve for curve in curves if curve]
    if not curves:
        return {"values": [], "low": [], "high": []}
    days = (max if hold else min)(map(len, curves))
    table = np.array([[*curve[:days], *[curve[-1]] * (days - len(curve))] for curve in curves], float)
    rows = {"values": table.mean(axis=0), "low": table.min(axis=0), "high": table.max(axis=0)}
    return {name: row.round(4).tolist() for name, row in rows.items()}


def _mean(path: Path, episodes: Sequence[Episode]) -> Json | None:
    found = [episode.figures[path] for episode in episodes if path in episode.figures]
    if TALLY in path:
        found += [0.0] * (len(episodes) - len(found))
    return {"value": fmean(found), "episodes": len(found)} if found else None
