"""The journal of the judges' replies."""

from collections import defaultdict
from pathlib import Path

from market_core import Json, UserError
from market_files import Output
from marketzoo.records.journal import JOURNAL, read_entries

FORMAT = 2
"""Format 1 does not name the judge, whose address it never knew."""
REPLIES = Output("a judge's journal", rb'\A\{"type":"note","format":\d')

Saved = dict[str, dict[str | None, list[Json]]]
"""By the question's key, and then by the judge."""


def saved_in(folder: Path) -> Saved:
    REPLIES.check(folder / JOURNAL)
    saved: Saved = defaultdict(dict)
    for entry in read_entries(folder):
        if entry.get("format", FORMAT) > FORMAT:
            raise UserError(f"{folder} is in a newer format than this marketzoo reads. Upgrade it.")
        saved[entry["kind"]].setdefault(entry.get("judge"), []).append(entry["data"])
    return saved


def unclaimed(by_judge: dict[str | None, list[Json]]) -> list[Json]:
    """Replies of format 1 go to the first judge with their model and options that asks their question."""
    return by_judge[None] if by_judge.keys() == {None} else []
