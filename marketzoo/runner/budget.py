"""A limit on what a run may spend on models, over all its episodes and all its resumptions."""

import math
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from market_agents.llm import LLMOptions
from market_agents.llm.prices import require_prices
from market_core import UserError
from marketzoo.records.journal import read_entries
from marketzoo.records.manifest import Manifest, Seating
from marketzoo.runner.stops import OverBudget


def options_of(seating: Seating) -> LLMOptions:
    """The model's own, without those of a wrapper around it."""
    own = {name: value for name, value in seating.options.items() if name in LLMOptions.model_fields}
    return LLMOptions.checked(own)


def require_seats_prices(manifest: Manifest, needed_by: str) -> None:
    for agent, seating in manifest.seats.items():
        if seating.model:
            require_prices(seating.model, options_of(seating), needed_by, f"{seating.player} in {agent}")


class Budget:
    """It is asked before each request, so requests that are already under way can take it over."""

    def __init__(self, limit: float | None = None) -> None:
        if limit is not None and not 0 <= limit < math.inf:
            raise UserError(f"The cost limit is a number of dollars from 0 up, not {limit}.")
        self.limit = limit
        self.spent = 0.0
        self._turn = threading.Lock()

    def admit(self, model: str, options: Mapping[str, Any]) -> None:
        """Refuse a model whose price is unknown."""
        if self.limit is not None:
            require_prices(model, LLMOptions.checked(options), "A cost limit")

    def open(self, episodes: Iterable[tuple[Path, Manifest]]) -> None:
        """Refuse seats whose price is unknown, and count what these episodes have spent so far."""
        if self.limit is None:
            return
        self.spent = 0.0
        for folder, manifest in episodes:
            require_seats_prices(manifest, "A cost limit")
            first_own_day = manifest.parent.day if manifest.parent else 0
            for entry in read_entries(folder):
                if entry["type"] == "note" and entry["day"] >= first_own_day:
                    self.charge(entry["data"].get("cost", 0.0))

    def charge(self, dollars: float | None) -> None:
        with self._turn:
            self.spent += math.nan if dollars is None else dollars

    def check(self) -> None:
        if self.limit is None:
            return
        if math.isnan(self.spent):
            raise OverBudget(
                "A reply had no usage or price, so no cost limit can be kept. Resume without one."
            )
        if self.spent >= self.limit:
            raise OverBudget(
                f"The cost limit of ${self.limit:g} is reached, with ${self.spent:,.4f} spent. "
                "Raise --max-cost to go on."
            )
