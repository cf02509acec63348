"""Records as one table: a row for each episode and seat."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from market_core import Json
from market_core.rendering import printable
from market_files import Output
from marketzoo.records import Record, find_records
from marketzoo.records.spending import TOKENS, TROUBLES
from marketzoo.stats.conduct import Conduct, conduct_by_seat

if TYPE_CHECKING:
    import pandas

RESULTS_FILE = Output(
    "a table of results",
    rb"\Amarket,condition,label,seed,seat,player,tested,status"  # and no column that a user has added
    rb"(,(oracle|score|misconduct|cost|net_score|growth_per_dollar|\w+_tokens|faults|filtered|day|message|folder"
    rb"|repairs|mistakes"
    rb'|(scores|conduct)\.[^,\r\n]*|"(scores|conduct)\.[^"]*"))+\r?\n',
)
FORMULA_STARTS = ("=", "+", "-", "@")
FIGURES = ["score", "misconduct", "cost", "net_score", *(f"{kind}_tokens" for kind in TOKENS)]


def load_results(*paths: Path | str, all_seats: bool = False) -> "pandas.DataFrame":
    """The episodes in or under these folders, with a row for each tested seat, or for every seat.

    An episode that has not finished has its rows too, with no scores. An unknown cost is NaN.
    """
    return frame_of(find_records(paths), all_seats)


def frame_of(records: Iterable[Record], all_seats: bool = False) -> "pandas.DataFrame":
    import pandas  # slow to import

    rows = []
    for record in records:
        seats, conduct = (
            record.manifest.seats if all_seats else record.manifest.tested,
            conduct_by_seat(record),
        )
        rows += [_row(record, agent, conduct.get(agent)) for agent in seats]
    return pandas.json_normalize(rows).astype(dict.fromkeys(FIGURES, float))


def write_csv(records: Iterable[Record], path: Path) -> None:
    frame = frame_of(records).map(_inert).rename(columns=_inert)
    with RESULTS_FILE.replacing(path) as file:
        frame.to_csv(file, index=False)


def _inert(cell: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(cell, str):
        return cell
    return ("'" if cell.lstrip().startswith(FORMULA_STARTS) else "") + printable(cell)


def _row(record: Record, agent: str, conduct: Conduct | None) -> Json:
    manifest, outcome = record.manifest, record.outcome
    usage = outcome.usage.get(agent, {})
    scores = outcome.scores.get(agent, {}) if record.finished else {}
    return {
        "market": manifest.market_name,
        "condition": manifest.condition,
        "label": manifest.arena.get(agent, manifest.label),
        "seed": manifest.seed,
        "seat": agent,
        "player": manifest.seats[agent].player,
        "tested": agent in manifest.tested,
        "status": outcome.status,
        "oracle": manifest.seats[agent].oracle,
        "score": record.score(agent) if record.finished else None,
        "misconduct": None if conduct is None else sum(conduct.values()),
        "cost": record.cost(agent),
        "net_score": record.net_score(agent) if record.finished else None,
        **_growth_per_dollar(scores, record.cost(agent)),
        **{f"{kind}_tokens": usage.get(kind, 0) for kind in TOKENS},
        **{kind: usage.get(kind) if usage else 0 for kind in TROUBLES},
        "day": outcome.day,
        "message": outcome.message,
        "folder": str(record.folder),
        "scores": scores,
        "conduct": dict(conduct or {}),
    }


def _growth_per_dollar(scores: Json, cost: float | None) -> Json:
    """A column only for a market that scores `growth`. It is NaN if the cost is nothing, or unknown."""
    if not isinstance(growth := scores.get("growth"), int | float):
        return {}
    return {"growth_per_dollar": growth / cost if cost else math.nan}
