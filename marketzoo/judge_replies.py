"""A judge's replies. Each is written down as it arrives, and never paid for twice."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from market_core import Json, Recorder, UserError
from market_files import Output
from marketzoo.records.journal import JOURNAL, as_stored, read_entries
from marketzoo.runner import Budget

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


class Replies(Recorder):
    """One item's replies: those on file, and then new ones."""

    def __init__(self, saved: Iterable[Json], write: Callable[[Json], None], budget: Budget) -> None:
        self.unread, self._write, self._budget = list(saved), write, budget
        self.costs: list[float | None] = [reply["cost"] for reply in self.unread]
        self.new = 0

    def once(self, kind: str, produce: Callable[[], Json]) -> Json:
        if self.unread:
            return self.unread.pop(0)
        self._budget.check()
        reply = as_stored(produce())
        self._write(reply)
        self._budget.charge(reply["cost"])
        self.costs.append(reply["cost"])
        self.new += 1
        return reply
