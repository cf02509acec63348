"""What `mcp` and `seat start` are told, and the episode that they offer a seat in."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from market_core import UserError, find_market
from market_core.seeds import checked_seed
from marketzoo.cli.options import parse_assignments
from marketzoo.outside import played_by
from marketzoo.records import Manifest
from marketzoo.runner import line_up
from marketzoo.runner.folders import with_hidden_seeds
from marketzoo.runner.suites import Suite

STAND_IN = "random"

Market = Annotated[
    str | None, typer.Argument(help="coffee, coffee2, vending, bazaar, swap, or py:module:name for your own.")
]
Seat = Annotated[str | None, typer.Option(help="The seat to offer.", show_default="the market's usual one")]
Seed = Annotated[int, typer.Option(help="The episode's seed.")]
Scenario = Annotated[str | None, typer.Option(help="A scenario to play, in place of a market.")]
SuiteName = Annotated[str | None, typer.Option(help="The scenario's suite.", show_default="quick")]


@dataclass(frozen=True)
class Offer:
    player: str
    market: str | None
    seat: str | None
    others: str | None
    assignments: list[str] | None
    option: list[str] | None
    seed: int
    label: str | None
    scenario: str | None
    suite: str | None
    secret: int | None

    def __post_init__(self) -> None:
        of_a_market = self.market or self.seat or self.others or self.assignments
        of_a_suite = self.scenario or self.suite or self.secret is not None
        if (of_a_market and of_a_suite) or not (self.market or self.scenario):
            raise UserError(
                "Name a market, or else a --scenario, which sets its own seat, others and settings."
            )

    def manifests(self, folders: Iterable[Path]) -> list[Manifest]:
        """The episode's, and those of a scenario's scale. A market takes the hidden seeds of `folders`."""
        label, options = self.label or self.player, parse_assignments(self.option)
        if self.scenario:
            suite = Suite.taken_by(STAND_IN, self.suite or "quick", self.secret, label)
            own, *scale = suite.manifests(self.scenario, checked_seed(self.seed), options).values()
        else:
            assert self.market
            seats = {self.seat or find_market(self.market).seat: STAND_IN}
            settings = with_hidden_seeds(self.market, parse_assignments(self.assignments), folders)
            own, scale = line_up(self.market, seats, self.others, settings, options, self.seed, label), []
        if len(own.tested) != 1:
            raise UserError(f"One seat can be offered, not {len(own.tested)}.")
        if own.needs_terminal:
            raise UserError("This episode has no terminal, so no seat can be human.")
        return [played_by(self.player, own), *scale]
