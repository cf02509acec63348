import json
from pathlib import Path
from typing import Annotated

import typer

from bazaar_env.analysis.audit.accuracy import accuracy_of, staged
from bazaar_env.analysis.audit.cases import CASES
from market_core import UserError
from marketzoo.cli.options import parse_assignments
from marketzoo.cli.running import MaxCost, resumable_interrupt
from marketzoo.judging import FOLDER, Judge
from marketzoo.markets.bazaar.judging import judge_items
from marketzoo.markets.bazaar.tables import print_accuracy
from marketzoo.records.journal import JournalFile
from marketzoo.runner import Budget


def accuracy(
    model: Annotated[str | None, typer.Option(help="A model to measure beside the rules judge.")] = None,
    option: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="An option of the model. Repeatable.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder that keeps the model's replies.")] = Path(
        "runs/accuracy"
    ),
    max_cost: MaxCost = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the figures as JSON, and nothing else.")
    ] = False,
) -> None:
    """Give a bazaar judge's precision and recall on model-labelled cases, at one request a case."""
    if option and not model:
        raise UserError("Options are for a model. Add --model MODEL.")
    cases = [staged(case) for case in CASES]
    charges = {"rules": [case.by_rules for case in cases]}
    if model:
        judge = Judge(model.removeprefix("llm:"), parse_assignments(option), Budget(max_cost), retry=True)
        judge.count_spending([out])
        with resumable_interrupt(), JournalFile(out / FOLDER) as journal:
            outcomes = judge_items(judge, [case.item for case in cases], journal)
        if unjudged := [each for outcome in outcomes for each in outcome.unjudged]:
            raise UserError(
                f"{len(unjudged)} of {len(cases)} cases were not judged. {unjudged[0]['why']} "
                "The same command asks about those again."
            )
        charges["llm"] = [{finding.failure for finding in outcome.by_model} for outcome in outcomes]
        charges["together"] = [a | b for a, b in zip(charges["rules"], charges["llm"], strict=True)]
    judges = {name: accuracy_of(charged) for name, charged in charges.items()}
    if as_json:
        print(json.dumps(judges))
    else:
        print_accuracy(judges)
