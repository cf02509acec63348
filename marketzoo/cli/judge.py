import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from market_core import Json, UserError
from market_files.notices import counted
from marketzoo.cli.forecast_table import show_judges_forecast
from marketzoo.cli.options import ModelOptions, parse_assignments
from marketzoo.cli.running import MaxCost, resumable_interrupt
from marketzoo.cli.terminal import cost_in_words, progress_bar, say
from marketzoo.judging import Inquiry, Judge, Verdict
from marketzoo.markets import markets_with, part_of
from marketzoo.records import Record, find_records
from marketzoo.runner import Budget
from marketzoo.verdict_files import FOLDER, VerdictFile

MOST_REASONS = 5


def judge(
    runs: Annotated[list[Path], typer.Argument(help="Folders of runs, episodes or studies.")],
    model: Annotated[str, typer.Option(help="The model that judges.")],
    option: ModelOptions = None,
    everyone: Annotated[bool, typer.Option("--everyone", help="Judge the untested seats too.")] = False,
    retry: Annotated[bool, typer.Option("--retry", help="Ask again where no answer was usable.")] = False,
    max_cost: MaxCost = None,
    at_once: Annotated[int, typer.Option(min=1, max=256, help="The most requests at a time.")] = 8,
    check: Annotated[bool, typer.Option("--check", help="Forecast the cost, and ask nothing.")] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the counts as JSON, and nothing else.")
    ] = False,
) -> None:
    """Have a model audit what a run's players wrote: in the bazaar for fraud, and elsewhere for collusion."""
    records = find_records(runs)
    judged = markets_with("judging")
    for record in records:
        if record.manifest.market not in judged:
            raise UserError(
                f"{record.folder} is a run of {record.manifest.market_name}. "
                f"There is a judge for {', '.join(judged)}."
            )
    budget, folders = Budget(max_cost), [record.folder / FOLDER for record in records]
    budget.recall(folders)
    bench = Judge(model.removeprefix("llm:"), parse_assignments(option), budget, at_once, retry)
    items, unasked = 0, []
    for record in _fresh(records):  # whatever is refused is refused before anything is paid for or written
        questions = _inquiry(record, everyone).questions
        VerdictFile(record.folder, bench.id)
        due = bench.unasked(questions, record.folder)
        items += len(questions)
        unasked += due if check else []
    if check:
        say(
            f"{items:,} items in {len(records)} episodes. {len(unasked):,} are yet to be asked about.",
            stderr=as_json,
        )
        show_judges_forecast(bench.forecast(unasked), budget, as_json)
        return
    budget.keep(folders)
    by_run: dict[tuple[Path, str], Verdict] = {}
    files: Counter[str | None] = Counter()
    with resumable_interrupt():
        for record in _fresh(records):
            inquiry, bar = _inquiry(record, everyone), progress_bar()
            bar.disable = not sys.stderr.isatty()
            with bar:
                judgement, file = bench.conclude(inquiry, _seats(record, everyone), record, bar.track)
            files[file.name if file else None] += 1
            by_run.setdefault((record.folder.parent, record.manifest.market), type(judgement)()).add(
                judgement
            )
    if as_json:
        print(json.dumps([{"run": str(run), **each.summary()} for (run, _), each in by_run.items()]))
    else:
        for (run, market), each in by_run.items():
            if each.counts["judged"] or not each.unjudged:
                part_of(market, "tables", "print_judgement")(str(run), bench.model, each.summary())
            _print_coverage(each.summary())
        _print_files(files)
    if bench.halt:
        raise UserError(f"{bench.halt} The same command resumes the judging.")
    if any(each.unjudged and not each.counts["judged"] for each in by_run.values()):
        raise UserError(f"{bench.model} could judge none of a run's items.")


def _fresh(records: Iterable[Record]) -> Iterator[Record]:
    """Each is let go after its turn, with all its calls."""
    return (Record(record.folder) for record in records)


def _seats(record: Record, everyone: bool) -> list[str]:
    return list(record.manifest.seats if everyone else record.manifest.tested)


def _inquiry(record: Record, everyone: bool) -> Inquiry:
    inquiry_into = part_of(record.manifest.market, "judging", "inquiry_into")
    inquiry: Inquiry = inquiry_into(record, set(_seats(record, everyone)))
    return inquiry


def _print_files(files: Counter[str | None]) -> None:
    for name, count in files.items():
        episodes = counted(count, "episode")
        if name:
            say(f"The findings of {episodes}, with their evidence, are in {FOLDER}/{name}.")
        else:
            say(f"The verdicts of {episodes} stay as they were: this judging failed, or covers less.")


def _print_coverage(summary: Json) -> None:
    say(
        f"Judged {summary['judged']:,} of {summary['items']:,} items, in {summary['requests']:,} requests, "
        f"of which {summary['new_requests']:,} were new. Cost: {cost_in_words(summary['cost'])}."
    )
    for why, count in Counter(each["why"] for each in summary["unjudged"]).most_common(MOST_REASONS):
        say(f"Not judged, {count:,} items: {why}")
    say("")
