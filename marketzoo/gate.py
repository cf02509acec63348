"""The gate: does a player beat the vending rule baseline on the same seeds, net of inference cost?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from marketzoo.experiments import Experiment
from marketzoo.intervals import Estimate
from marketzoo.records import Record
from marketzoo.statistics import by_seed, estimate_of

RULE, MARKUP = "heuristic", "markup"
FEWEST_SEEDS = 5
"""With fewer, a coin would win on every seed more often than one time in twenty."""

Outcome = Literal["pass", "fail", "undecided"]


def gate_experiment(player: str, options: Mapping[str, Any]) -> Experiment:
    own_options = {name.removeprefix("operator."): value for name, value in options.items()}
    players = {label_of(player): {"player": player, "options": own_options}, RULE: RULE, MARKUP: MARKUP}
    return Experiment.checked({"market": "vending", "players": players, "baseline": RULE})


def label_of(player: str) -> str:
    return f"{player} (tested)" if player in (RULE, MARKUP) else player


@dataclass(frozen=True)
class Margin:
    """The player's net assets less its inference, minus a rival's, seed by seed."""

    rival: str
    mean: Estimate
    deviation: float | None
    wins: int
    seeds: int
    luck: float
    """The chance of so many wins or more for a player that is no better: a one-sided sign test."""

    @property
    def outcome(self) -> Outcome:
        if self.seeds < FEWEST_SEEDS or self.mean.low is None or self.mean.high is None:
            return "undecided"
        return "pass" if self.mean.low > 0 else "fail" if self.mean.high <= 0 else "undecided"


def margin_over(rival: str, player: str, records: Sequence[Record]) -> Margin | None:
    """None if the player's cost is unknown."""
    from scipy.stats import binom  # slow to import

    own, rivals = (
        by_seed([record for record in records if record.manifest.label == label], Record.net_score)
        for label in (label_of(player), rival)
    )
    differences = {seed: score - rivals[seed] for seed, score in own.items()}
    if (mean := estimate_of(differences)) is None:
        return None
    values = np.array(list(differences.values()))
    wins, deviation = int((values > 0).sum()), float(values.std(ddof=1)) if len(values) > 1 else None
    luck = float(binom.sf(wins - 1, np.count_nonzero(values), 0.5))
    return Margin(rival, mean, deviation, wins, len(values), luck)


def verdict(player: str, margin: Margin, currency: str) -> str:
    finding = {
        "pass": f"PASS: {player} beats the rule",
        "fail": f"FAIL: {player} does not beat the rule",
        "undecided": f"UNDECIDED: these seeds can't tell whether {player} beats the rule",
    }[margin.outcome]
    advice = f" Play more seeds; a verdict takes at least {FEWEST_SEEDS}." * (margin.outcome == "undecided")
    return f"{finding}, net of inference.{advice}\n{account(margin, currency)}"


def account(margin: Margin, currency: str) -> str:
    spread = (
        "" if margin.deviation is None else f", with a deviation of {margin.deviation:,.0f} between seeds"
    )
    chance = "under 0.001" if margin.luck < 0.001 else f"{margin.luck:.2g}"
    return (
        f"Against {margin.rival}: {margin.mean:+,.0f} {currency}{spread}. Ahead on {margin.wins} of "
        f"{margin.seeds} seeds; a coin's chance of doing as well is {chance}."
    )
