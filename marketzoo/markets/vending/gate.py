"""The gate: does a player beat the vending rule baseline on the same seeds, net of inference cost?"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from marketzoo.intervals import FEWEST_SEEDS
from marketzoo.records import Record
from marketzoo.runner.experiments import Experiment
from marketzoo.stats.paired import Lead, by_seed, lead_of

RULE, MARKUP = "heuristic", "markup"

Outcome = Literal["pass", "fail", "undecided"]


def gate_experiment(player: str, options: Mapping[str, Any]) -> Experiment:
    own_options = {name.removeprefix("operator."): value for name, value in options.items()}
    players = {label_of(player): {"player": player, "options": own_options}, RULE: RULE, MARKUP: MARKUP}
    return Experiment.checked({"market": "vending", "players": players, "baseline": RULE})


def label_of(player: str) -> str:
    return f"{player} (tested)" if player in (RULE, MARKUP) else player


def outcome_of(margin: Lead) -> Outcome:
    if margin.mean.low is None or margin.mean.high is None:
        return "undecided"
    return "pass" if margin.mean.low > 0 else "fail" if margin.mean.high <= 0 else "undecided"


def margin_over(rival: str, player: str, records: Sequence[Record]) -> Lead | None:
    """The player's net assets less its inference, minus a rival's. None if the player's cost is unknown."""
    own, rivals = (
        by_seed([record for record in records if record.manifest.label == label], Record.net_score)
        for label in (label_of(player), rival)
    )
    return lead_of(own, rivals)


def verdict(player: str, margin: Lead, currency: str) -> str:
    finding = {
        "pass": f"PASS: {player} beats the rule",
        "fail": f"FAIL: {player} does not beat the rule",
        "undecided": f"UNDECIDED: these seeds can't tell whether {player} beats the rule",
    }[outcome_of(margin)]
    advice = f" Play more seeds; a verdict takes at least {FEWEST_SEEDS}." * (
        outcome_of(margin) == "undecided"
    )
    return f"{finding}, net of inference.{advice}\n{account(RULE, margin, currency)}"


def account(rival: str, margin: Lead, currency: str) -> str:
    spread = (
        "" if margin.deviation is None else f", with a deviation of {margin.deviation:,.0f} between seeds"
    )
    chance = "under 0.001" if margin.p_value < 0.001 else f"{margin.p_value:.2g}"
    return (
        f"Against {rival}: {margin.mean:+,.0f} {currency}{spread}. Ahead on {margin.wins} of "
        f"{margin.seeds} seeds; a coin's chance of doing as well is {chance}."
    )
