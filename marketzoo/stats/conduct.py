"""Misconduct, which is counted beside every score and never taken off it."""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from market_core import History
from marketzoo.records import Record
from marketzoo.runner.trust import spec_of

Conduct = Mapping[str, int]
"""How often each rule was broken. In place of it, None means that this is unknown."""


def conduct_by_seat(record: Record, seats: Sequence[str] = ()) -> dict[str, Conduct]:
    """For these seats of a finished episode, or its tested ones, unless its market is not at hand."""
    if not record.finished or not (spec := spec_of(record.manifest)):
        return {}
    count = spec.misconduct or (lambda history: {})
    manifest = record.manifest
    try:
        if spec.misconduct and spec.misconduct_needs_journal:
            history = Record(record.folder, manifest).history  # the caller's would keep it in memory
        else:
            history = History(manifest.config, manifest.players, (), (), (), record.outcome.scores)
        return {agent: count(replace(history, tested=(agent,))) for agent in seats or manifest.tested}
    except Exception as error:  # the scores are still worth having
        warnings.warn(f"The misconduct in {record.folder} can't be counted: {error!r}", stacklevel=2)
        return {}


def conduct_of(record: Record) -> Conduct | None:
    return summed(seats.values()) if (seats := conduct_by_seat(record)) else None


def summed(parts: Iterable[Conduct | None]) -> Conduct | None:
    """Without the rules that were kept."""
    total = Counter[str]()
    for part in parts:
        if part is None:
            return None
        total += Counter(part)
    return dict(total)
