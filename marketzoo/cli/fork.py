from pathlib import Path
from typing import Annotated

import typer

from market_core import UserError
from marketzoo.cli import running
from marketzoo.cli.options import OwnMarkets, load_markets, parse_assignments
from marketzoo.records import Record, find_records
from marketzoo.runner import Budget
from marketzoo.runner.concurrent_turns import AT_ONCE
from marketzoo.runner.folders import folder_of
from marketzoo.runner.fork import forked
from marketzoo.workers import Job


def fork(
    run: Annotated[Path, typer.Argument(help="A run's folder, or one episode's.")],
    day: Annotated[int, typer.Option(help="The first day to play anew, from 0. Earlier ones are kept.")],
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder for the fork's records.")],
    seat: running.SeatChoices = None,
    option: running.PlayerOptions = None,
    label: running.Label = None,
    max_cost: running.MaxCost = None,
    at_once: running.AtOnce = AT_ONCE,
    executor: running.Where = "process",
    workers: running.Workers = None,
    address: running.Address = None,
    as_json: running.AsJson = False,
    diagnostics: running.Diagnostics = False,
    check: running.Check = False,
    market: OwnMarkets = None,
    trust: Annotated[
        list[str] | None,
        typer.Option(metavar="py:MODULE:NAME", help="A recorded player whose code may run. Repeatable."),
    ] = None,
) -> None:
    """Play a run again from some day, with other players or instructions."""
    load_markets(market)
    parents, options = find_records([run]), parse_assignments(option)
    if len({parent.folder.parent for parent in parents}) > 1:
        raise UserError(f"{run} holds several runs. Fork one of them, such as {parents[0].folder.parent}.")
    seats = running.parse_seats(seat, usual=parents[0].manifest.tested)
    jobs = [
        Job(
            folder_of(out, parent.manifest.seed),
            forked(parent, day, seats, options, label, trust or ()),
            parent.folder,
        )
        for parent in parents
    ]
    budget = Budget(max_cost)
    if check:
        running.check(jobs, budget, as_json)
        return
    halts = running.play(jobs, budget, out, out, executor, workers, address, at_once, as_json)
    running.show([Record(job.folder) for job in jobs], as_json, diagnostics)
    running.raise_if_halted(jobs, halts)
