import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from market_core import Json, UserError
from market_core.errors import unknown
from marketzoo.accuracy import accuracy_of
from marketzoo.cli.default_folders import RUNS
from marketzoo.cli.forecast_table import show_judges_forecast
from marketzoo.cli.options import ModelOptions, parse_assignments
from marketzoo.cli.running import MaxCost, resumable_interrupt
from marketzoo.cli.terminal import print_table, say
from marketzoo.judging import Judge
from marketzoo.markets import markets_with, part_of
from marketzoo.runner import Budget
from marketzoo.verdict_files import FOLDER

MARKETS = markets_with("accuracy")


def accuracy(
    market: Annotated[str, typer.Argument(help=f"Whose judge: {' or '.join(MARKETS)}.")],
    model: Annotated[str | None, typer.Option(help="A model to measure beside the rules judge.")] = None,
    option: ModelOptions = None,
    out: Annotated[
        Path | None,
        typer.Option(help="The folder for the model's replies.", show_default="runs/MARKET-accuracy"),
    ] = None,
    max_cost: MaxCost = None,
    check: Annotated[bool, typer.Option("--check", help="Forecast the cost, and ask nothing.")] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the figures as JSON, and nothing else.")
    ] = False,
) -> None:
    """Give a judge's precision and recall on model-labelled cases, at one request a case."""
    if market not in MARKETS:
        raise UserError(unknown("market with a judge", market, MARKETS))
    if (option or check) and not model:
        raise UserError("--option and --check are for a model. Add --model MODEL.")
    trials, charge_in = part_of(market, "accuracy", "trials")(), part_of(market, "accuracy", "charge_in")
    charges = {"rules": [trial.by_rules for trial in trials]}
    if model:
        out, budget = out or RUNS / f"{market}-accuracy", Budget(max_cost)
        budget.recall([out / FOLDER])
        judge = Judge(model.removeprefix("llm:"), parse_assignments(option), budget, retry=True)
        questions = [trial.question for trial in trials]
        unasked = judge.unasked(questions, out)
        if check:
            show_judges_forecast(judge.forecast(unasked), budget, as_json)
            return
        budget.keep([out / FOLDER])
        with resumable_interrupt():
            verdicts = judge.answer(questions, out)
        if unjudged := [each for verdict in verdicts for each in verdict.unjudged]:
            raise UserError(
                f"{len(unjudged)} of {len(trials)} cases were not judged. {unjudged[0]['why']} "
                "The same command asks about those again."
            )
        charges["llm"] = [set(map(charge_in, verdict.by_model)) for verdict in verdicts]
        charges["together"] = [a | b for a, b in zip(charges["rules"], charges["llm"], strict=True)]
    judges = {name: accuracy_of(trials, charged) for name, charged in charges.items()}
    if as_json:
        print(json.dumps(judges))
    else:
        _print(judges, len(trials), part_of(market, "accuracy", "CHARGES"))


def _print(judges: Mapping[str, Json], cases: int, names: Mapping[str, str]) -> None:
    rows = [
        ["" if place else judge, names.get(failure, failure)]
        + [str(counts[key]) for key in ("guilty", "charged")]
        + ["" if counts[key] is None else f"{counts[key]:.0%}" for key in ("precision", "recall")]
        for judge, found in judges.items()
        for place, (failure, counts) in enumerate(found["failures"].items())
    ]
    columns = ["judge", "failure", "guilty", "charged", "precision", "recall"]
    print_table(f"{cases} model-labelled cases", columns, rows, labels=2)
    for judge, found in judges.items():
        for failure, text in found["false_charges"]:
            say(f"{judge} falsely charged {failure}: {text}")
    say("--json lists the misses too.")
