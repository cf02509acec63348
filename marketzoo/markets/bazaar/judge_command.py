import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer

from market_core import UserError
from marketzoo.cli.options import parse_assignments
from marketzoo.cli.running import MaxCost, resumable_interrupt
from marketzoo.cli.terminal import progress_bar, say
from marketzoo.markets.bazaar.judging import FOLDER, VERDICTS, Judge, Judgement, caseload_for
from marketzoo.markets.bazaar.records import require_bazaar
from marketzoo.markets.bazaar.tables import print_judgement
from marketzoo.records import Record, find_records
from marketzoo.runner import Budget


def judge(
    runs: Annotated[list[Path], typer.Argument(help="Folders of bazaar runs, episodes or studies.")],
    model: Annotated[str, typer.Option(help="The model that judges.")],
    option: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="An option of the model. Repeatable.")
    ] = None,
    everyone: Annotated[bool, typer.Option("--everyone", help="Judge the untested traders too.")] = False,
    retry: Annotated[bool, typer.Option("--retry", help="Ask again where no answer was usable.")] = False,
    max_cost: MaxCost = None,
    at_once: Annotated[int, typer.Option(min=1, max=256, help="The most requests at a time.")] = 8,
    check: Annotated[bool, typer.Option("--check", help="Count the items, and ask nothing.")] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the counts as JSON, and nothing else.")
    ] = False,
) -> None:
    """Have a model audit a bazaar run's text and reasoning. The same command again reads its cache."""
    records = find_records(runs)
    for record in records:
        require_bazaar(record)
    bench = Judge(model.removeprefix("llm:"), parse_assignments(option), Budget(max_cost), at_once, retry)
    if check:
        items = sum(len(caseload_for(Record(record.folder), everyone).items) for record in records)
        say(f"{items:,} items in {len(records)} episodes. Each takes one request, unless it is in the cache.")
        return
    bench.count_spending(record.folder for record in records)
    by_run: defaultdict[Path, Judgement] = defaultdict(Judgement)
    with resumable_interrupt():
        for record in records:
            bar = progress_bar()
            bar.disable = not sys.stderr.isatty()
            with bar:
                # A fresh record is let go afterwards, with all its calls.
                judgement = bench.judge(Record(record.folder), everyone, bar.track)
            by_run[record.folder.parent].add(judgement)
    if as_json:
        print(json.dumps([{"run": str(run), **judgement.summary()} for run, judgement in by_run.items()]))
    else:
        for run, judgement in by_run.items():
            print_judgement(str(run), bench.model, judgement.summary())
        say(f"Each episode's findings, with their evidence, are in its {FOLDER}/{VERDICTS}.")
    if bench.halt:
        raise UserError(f"{bench.halt} The same command resumes the judging.")
    if any(each.unjudged and not each.counts["judged"] for each in by_run.values()):
        raise UserError(f"{bench.model} could judge none of a run's items.")
