import json
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from market_core import UserError
from marketzoo.cli import running
from marketzoo.cli.default_folders import lasting_folder, scratch_folder
from marketzoo.cli.options import Assignments, Seeds, parse_assignments, parse_seeds
from marketzoo.cli.terminal import say
from marketzoo.markets.vending.gate import (
    MARKUP,
    RULE,
    account,
    gate_experiment,
    margin_over,
    outcome_of,
    verdict,
)
from marketzoo.records import Record
from marketzoo.runner import Budget
from marketzoo.runner.budget import require_seats_prices
from marketzoo.runner.folders import with_hidden_seeds


def gate(
    player: Annotated[str, typer.Argument(help="Such as llm:MODEL, guarded:llm:MODEL or rl:FILE.")],
    seeds: Seeds = "0-19",
    assignments: Assignments = None,
    option: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="An option of the player. Repeatable.")
    ] = None,
    out: Annotated[Path | None, typer.Option(file_okay=False, help="The folder for the records.")] = None,
    max_cost: running.MaxCost = None,
    workers: running.Workers = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the verdict as JSON, and nothing else.")
    ] = False,
) -> None:
    """Say whether a player beats the vending rule baseline, net of inference cost."""
    settings, options = parse_assignments(assignments), parse_assignments(option)
    experiment, budget = gate_experiment(player, options), Budget(max_cost)
    tested = experiment.jobs(Path(), [0], settings, {})[0].manifest
    if any(seating.oracle for seating in tested.seats.values()):
        raise UserError(f"{player} reads the market's secrets, and the gate takes no oracle.")
    require_seats_prices(tested, "The gate counts inference, so it")
    if tested.per_dollar is None:
        raise UserError("The gate counts inference, so it needs the exchange rate: --set per_dollar=...")
    with ExitStack() as held:
        kept = out or lasting_folder(tested, "gate-vending")
        folder = kept or held.enter_context(scratch_folder(tested))
        settings = with_hidden_seeds("vending", settings, folder.glob("*/seed_*"))
        jobs = experiment.jobs(folder, parse_seeds(seeds), settings, {})
        halts = running.play(jobs, budget, kept, out, "process", workers, as_json=as_json)
        running.raise_if_halted(jobs, halts, bool(kept))
        _show(player, [Record(job.folder, job.manifest) for job in jobs], as_json)


def _show(player: str, records: Sequence[Record], as_json: bool) -> None:
    rule, markup = (margin_over(rival, player, records) for rival in (RULE, MARKUP))
    if rule is None or markup is None:
        raise UserError(f"There is no verdict: {player} did not report what its inference cost.")
    currency, rate = records[0].manifest.config["currency"], records[0].manifest.per_dollar
    if as_json:
        margins = [{"rival": rival, **asdict(lead)} for rival, lead in ((RULE, rule), (MARKUP, markup))]
        print(
            json.dumps(
                {"verdict": outcome_of(rule), "currency": currency, "per_dollar": rate, "margins": margins}
            )
        )
        return
    running.show(records, as_json=False, diagnostics=False, is_experiment=True)
    say(f"Inference is booked at {rate:g} {currency} to the dollar.\n")
    say(f"{verdict(player, rule, currency)}\n{account(MARKUP, markup, currency)}")
