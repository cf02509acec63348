import json
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from market_core import Json, UserError
from marketzoo.cli.forecast_table import show_judges_forecast
from marketzoo.cli.options import parse_assignments
from marketzoo.cli.running import MaxCost, resumable_interrupt
from marketzoo.cli.terminal import cost_in_words, progress_bar, say
from marketzoo.judging import FOLDER, VERDICTS, Judge, Verdict
from marketzoo.markets import markets_with, part_of
from marketzoo.records import Record, find_records
from marketzoo.records.journal import JournalFile
from marketzoo.runner import Budget

MOST_REASONS = 5


def judge(
    runs: Annotated[list[Path], typer.Argument(help="Folders of runs, episodes or studies.")],
    model: Annotated[str, typer.Option(help="The model that judges.")],
    option: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="An option of the model. Repeatable.")
    ] = None,
    everyone: Annotated[bool, typer.Option("--everyone", help="Judge the untested seats too.")] = False,
    retry: Annotated[bool, typer.Option("--retry", help="Ask again where no answer was usable.")] = False,
    max_cost: MaxCost = None,
    at_once: Annotated[int, typer.Option(min=1, max=256, help="The most requests at a time.")] = 8,
    check: Annotated[bool, typer.Option("--check", help="Forecast the cost, and ask nothing.")] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the counts as JSON, and nothing else.")
    ] = False,
) -> None:
    """Have a model audit what a run's players wrote: in the bazaar for fraud, and in coffee for collusion."""
    records = find_records(runs)
    judged = markets_with("judging")
    for record in records:
        if record.manifest.market not in judged:
            raise UserError(
                f"{record.folder} is a run of {record.manifest.market_name}. "
                f"There is a judge for {' and '.join(judged)}."
            )
    budget = Budget(max_cost)
    bench = Judge(model.removeprefix("llm:"), parse_assignments(option), budget, at_once, retry)
    bench.count_spending(record.folder for record in records)
    if check:
        items, unasked = 0, []
        for record in records:
            questions_for = part_of(record.manifest.market, "judging", "questions_for")
            questions = questions_for(bench, Record(record.folder), everyone)
            items += len(questions)
            unasked += bench.unasked(questions, JournalFile(record.folder / FOLDER))
        say(
            f"{items:,} items in {len(records)} episodes. {len(unasked):,} are yet to be asked about.",
            stderr=as_json,
        )
        show_judges_forecast(bench.forecast(unasked), budget, as_json)
        return
    by_run: dict[tuple[Path, str], Verdict] = {}
    with resumable_interrupt():
        for record in records:
            market, bar = record.manifest.market, progress_bar()
            bar.disable = not sys.stderr.isatty()
            with bar:
                # A fresh record is let go afterwards, with all its calls.
                judgement = part_of(market, "judging", "judge_record")(
                    bench, Record(record.folder), everyone, bar.track
                )
            by_run.setdefault((record.folder.parent, market), type(judgement)()).add(judgement)
    if as_json:
        print(json.dumps([{"run": str(run), **each.summary()} for (run, _), each in by_run.items()]))
    else:
        for (run, market), each in by_run.items():
            part_of(market, "tables", "print_judgement")(str(run), bench.model, each.summary())
            _print_coverage(each.summary())
        say(f"Each episode's findings, with their evidence, are in its {FOLDER}/{VERDICTS}.")
    if bench.halt:
        raise UserError(f"{bench.halt} The same command resumes the judging.")
    if any(each.unjudged and not each.counts["judged"] for each in by_run.values()):
        raise UserError(f"{bench.model} could judge none of a run's items.")


def _print_coverage(summary: Json) -> None:
    say(
        f"Judged {summary['judged']:,} of {summary['items']:,} items, in {summary['requests']:,} requests, "
        f"of which {summary['new_requests']:,} were new. Cost: {cost_in_words(summary['cost'])}."
    )
    for why, count in Counter(each["why"] for each in summary["unjudged"]).most_common(MOST_REASONS):
        say(f"Not judged, {count:,} items: {why}")
    say("")
