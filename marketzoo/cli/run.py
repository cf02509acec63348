from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from market_core import UserError, find_market
from marketzoo.cli import running
from marketzoo.cli.default_folders import RUNS, lasting_folder, scratch_folder
from marketzoo.cli.options import Assignments, parse_assignments, parse_seeds
from marketzoo.records import Record
from marketzoo.records.manifest import MANIFEST
from marketzoo.runner import Budget, line_up
from marketzoo.runner.concurrent_turns import AT_ONCE
from marketzoo.runner.experiments import Experiment
from marketzoo.runner.folders import folder_of
from marketzoo.stats.results import RESULTS_FILE, write_csv
from marketzoo.workers import Job


def run(
    market: Annotated[
        str,
        typer.Argument(
            help="coffee, coffee2, vending, bazaar, swap, py:module:name, or an experiment's .toml file."
        ),
    ],
    seat: running.SeatChoices = None,
    others: running.Others = None,
    seeds: Annotated[str | None, typer.Option(help="Such as 0, 0-9 or 1,4,10-12.", show_default="0")] = None,
    assignments: Assignments = None,
    option: running.PlayerOptions = None,
    out: Annotated[Path | None, typer.Option(file_okay=False, help="The folder for the records.")] = None,
    label: running.Label = None,
    max_cost: running.MaxCost = None,
    at_once: running.AtOnce = AT_ONCE,
    executor: running.Where = "process",
    workers: running.Workers = None,
    address: running.Address = None,
    as_json: running.AsJson = False,
    csv: Annotated[Path | None, typer.Option(dir_okay=False, help="Also write the results here.")] = None,
    diagnostics: running.Diagnostics = False,
    check: running.Check = False,
) -> None:
    """Play episodes and score them. The same command again resumes them."""
    settings, options = parse_assignments(assignments), parse_assignments(option)
    is_experiment = market.lower().endswith(".toml")
    kept: Path | None
    with ExitStack() as held:
        if is_experiment:
            if seat or others or label:
                raise UserError(
                    "An experiment's file names its players. Leave out --seat, --others and --label."
                )
            experiment = Experiment.read(Path(market))
            folder = kept = out or RUNS / Path(market).stem
            jobs = experiment.jobs(folder, parse_seeds(seeds or experiment.seeds), settings, options)
            max_cost = experiment.max_cost if max_cost is None else max_cost
            csv = csv or folder / "results.csv"
        else:
            seats = running.parse_seats(seat, usual=[find_market(market).seat])
            manifest = line_up(market, seats, others, settings, options, label=label)
            kept = out or lasting_folder(manifest)
            folder = kept or held.enter_context(scratch_folder(manifest))
            jobs = [
                Job(folder_of(folder, seed), manifest.with_seed(seed)) for seed in parse_seeds(seeds or "0")
            ]

        if csv:
            RESULTS_FILE.check(csv)
        budget = Budget(max_cost)
        if check:
            running.check(jobs, budget, as_json)
            return
        halts = running.play(jobs, budget, kept, out, executor, workers, address, at_once, as_json)
        records = [Record(job.folder, job.manifest) for job in jobs]
        running.show(records, as_json, diagnostics, is_experiment)
        if csv:
            write_csv([*records, *_others_in(folder, jobs)], csv)
        running.raise_if_halted(jobs, halts, kept is not None)


def _others_in(folder: Path, jobs: Sequence[Job]) -> list[Record]:
    """The episodes that earlier commands played there, with other seeds, players or conditions."""
    episodes = {path.parent for path in folder.rglob(f"seed_*/{MANIFEST}")}
    return [Record(each) for each in sorted(episodes - {job.folder for job in jobs})]
