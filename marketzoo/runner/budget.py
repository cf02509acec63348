"""A limit on what a run may spend on models, over all its episodes and all its resumptions."""

import math
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from market_agents.llm import LLMOptions
from market_agents.llm.prices import require_prices
from market_core import UserError
from market_core.config import Settings
from market_files import Output
from marketzoo.records.journal import read_entries
from marketzoo.records.manifest import Manifest, Seating
from marketzoo.runner.stops import OverBudget

DEFAULT_LIMIT = 25.0
KEPT = ".cost_limit.json"
_KEPT_FILE = Output("a cost limit", rb"")
_CHARGING = threading.Lock()


def options_of(seating: Seating) -> LLMOptions:
    """The model's own, without those of a wrapper around it."""
    own = {name: value for name, value in seating.options.items() if name in LLMOptions.model_fields}
    return LLMOptions.checked(own)


def require_seats_prices(manifest: Manifest, needed_by: str) -> None:
    for agent, seating in manifest.seats.items():
        if seating.model:
            require_prices(seating.model, options_of(seating), needed_by, f"{seating.player} in {agent}")


class Budget:
    """It is asked before each request, so requests that are already under way can take it over.

    A limit that is given needs every cost to be known. Without one, the known costs stop at the limit that
    was last given for the same folders, or else at the default.
    """

    def __init__(self, limit: float | None = None) -> None:
        if limit is not None and not 0 <= limit < math.inf:
            raise UserError(f"The cost limit is a number of dollars from 0 up, not {limit}.")
        self.limit = DEFAULT_LIMIT if limit is None else limit
        self.is_given = self.needs_prices = limit is not None
        self.spent = 0.0

    def admit(self, model: str, options: Mapping[str, Any]) -> None:
        """Refuse a model whose price is needed and unknown."""
        if self.needs_prices:
            require_prices(model, LLMOptions.checked(options), "A cost limit")

    def open(self, episodes: Iterable[tuple[Path, Manifest]]) -> None:
        """The same for these episodes' seats. Then count what they have spent so far."""
        paying = [(folder, manifest) for folder, manifest in episodes if _may_pay(manifest)]
        self.recall(folder for folder, _ in paying)
        self.spent = 0.0
        for folder, manifest in paying:
            if self.needs_prices:
                require_seats_prices(manifest, "A cost limit")
            first_own_day = manifest.parent.day if manifest.parent else 0
            for entry in read_entries(folder):
                if entry["type"] == "note" and entry["day"] >= first_own_day:
                    self.charge(entry["data"].get("cost", 0.0))

    def recall(self, folders: Iterable[Path]) -> None:
        """Unless a limit is given, take the lowest that these folders keep."""
        if not self.is_given:
            kept = [_Kept.read(path) for folder in folders if (path := folder / KEPT).is_file()]
            self.limit = min(kept, default=self.limit)

    def keep(self, folders: Iterable[Path]) -> None:
        """Leave a given limit in these folders, for later commands that give none."""
        for folder in folders if self.is_given else ():
            with _KEPT_FILE.replacing(folder / KEPT) as file:
                file.write(_Kept(max_cost=self.limit).model_dump_json().encode())

    def charge(self, dollars: float | None) -> None:
        with _CHARGING:
            self.spent += math.nan if dollars is None and self.needs_prices else dollars or 0.0

    def check(self) -> None:
        if math.isnan(self.spent):
            raise OverBudget(
                "A reply had no usage or price, so the cost limit can't be kept. "
                "Resume without --max-cost, and only the known costs count."
            )
        if self.spent >= self.limit:
            raise OverBudget(
                f"The cost limit of ${self.limit:g} is reached. It stays until you give a higher --max-cost."
            )


class _Kept(Settings):
    format: Literal[1] = 1
    max_cost: float = Field(ge=0)

    @classmethod
    def read(cls, path: Path) -> float:
        try:
            return cls.model_validate_json(path.read_bytes()).max_cost
        except ValueError:
            raise UserError(f"{path} is damaged, or of a later release. Give --max-cost again.") from None


def _may_pay(manifest: Manifest) -> bool:
    return any(each.is_model or each.users_code or each.source for each in manifest.seats.values())
