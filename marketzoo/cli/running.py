"""What the commands that play share: their options, the progress bar, and what they print at the end."""

import json
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Annotated

import typer

from market_core import Json, UserError
from marketzoo.cli.forecast_table import show_forecast
from marketzoo.cli.tables import INTERVALS, print_contest, print_findings, print_scores
from marketzoo.cli.terminal import progress_bar, say
from marketzoo.forecast import forecast
from marketzoo.records import Record
from marketzoo.records.journal import last_entry
from marketzoo.runner import Budget
from marketzoo.runner.budget import DEFAULT_LIMIT
from marketzoo.runner.concurrent_turns import AT_ONCE
from marketzoo.runner.stops import Halt
from marketzoo.stats.conduct import conduct_of
from marketzoo.stats.diagnostics import diagnose
from marketzoo.stats.leaderboards import compare
from marketzoo.workers import Job, WorkerKind, run_jobs
from marketzoo.workers.jobs import Tally, check_jobs

SECONDS_BETWEEN_UPDATES = 0.5
MOST_HALTS_LISTED = 10

SeatChoices = Annotated[
    list[str] | None,
    typer.Option("--seat", metavar="SEAT=PLAYER", help="A player to test. SEAT may hold a *. Repeatable."),
]
PlayerOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--option",
        metavar="SEAT.NAME=VALUE",
        help="A player's option; without SEAT, every model's. Repeatable.",
    ),
]
Others = Annotated[
    str | None, typer.Option(metavar="PLAYER", help="Who has the other seats.", show_default="heuristic")
]
Label = Annotated[str | None, typer.Option(help="What tables call the tested players.")]
MaxCost = Annotated[
    float | None,
    typer.Option(
        metavar="DOLLARS",
        help="Stop, resumably, when models have cost this much.",
        show_default=f"the last one given, or {DEFAULT_LIMIT:g}",
    ),
]
AtOnce = Annotated[int, typer.Option(min=1, max=1024, help="The most models asked at once in an episode.")]
Where = Annotated[WorkerKind, typer.Option(help="Where episodes are played.")]
Workers = Annotated[
    int | None, typer.Option(min=1, max=1024, help="Episodes at a time.", show_default="one for each core")
]
Address = Annotated[str | None, typer.Option(help="The Ray cluster to join.", show_default="start one here")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the scores as JSON, and nothing else.")]
Diagnostics = Annotated[bool, typer.Option("--diagnostics", help="Also show how each episode was played.")]
Check = Annotated[bool, typer.Option("--check", help="Check everything and forecast the cost; play nothing.")]


def parse_seats(choices: Sequence[str] | None, usual: Sequence[str]) -> dict[str, str]:
    """Read SEAT=PLAYER pairs. A player alone takes the usual seats."""
    seats: dict[str, str] = {}
    for choice in choices or ():
        seat, equals, player = choice.partition("=")
        names, player = ([seat.strip()], player) if equals and ":" not in seat else (list(usual), choice)
        for name in names:
            if name in seats:
                raise UserError(f"{name} is given two players. To compare players, write an experiment file.")
            seats[name] = player.strip()
    return seats


def check(jobs: Sequence[Job], budget: Budget, as_json: bool) -> None:
    """Raise any mistake, or else give the forecast."""
    budget.needs_prices = False  # the forecast lists those that are unknown
    with _players_output(as_json):
        due = check_jobs(jobs, budget)
    say(f"All is in order: {len(due)} of {len(jobs)} episodes are to be played.", stderr=as_json)
    show_forecast(forecast(jobs), budget, as_json)


def play(
    jobs: Sequence[Job],
    budget: Budget,
    kept_in: Path | None,
    out: Path | None,
    kind: WorkerKind,
    workers: int | None,
    address: str | None = None,
    at_once: int = AT_ONCE,
    as_json: bool = False,
) -> dict[Path, Halt]:
    """Play what has yet to finish. Say where the records are if some have, or the user gave no `out`."""
    if address and kind != "ray":
        raise UserError("An address is that of a Ray cluster. Add --executor ray.")
    with resumable_interrupt(kept_in is not None), _players_output(as_json):
        due = check_jobs(jobs, budget)
        budget.keep(job.folder for job in jobs)
        tally = Tally(done=len(jobs) - len(due))
        if kept_in and (tally.done or not out):
            finished = f"{tally.done} of {len(jobs)} episodes have finished"
            say(f"Records are in {kept_in}, where {finished}.", stderr=True)
        with _progress(jobs, budget, tally):
            return run_jobs(due, kind, workers, address, budget, at_once, tally)


def _players_output(as_json: bool) -> AbstractContextManager[object]:
    """With JSON, what players print goes to stderr."""
    return redirect_stdout(sys.stderr if as_json else sys.stdout)


@contextmanager
def resumable_interrupt(is_kept: bool = True) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        say("Interrupted." + (" The same command resumes the run." if is_kept else ""), stderr=True)
        raise


@contextmanager
def _progress(jobs: Sequence[Job], budget: Budget, tally: Tally) -> Iterator[None]:
    """Show progress on a terminal, unless a person is playing in it."""
    over = threading.Event()
    if not sys.stderr.isatty() or any(job.manifest.needs_terminal for job in jobs):
        yield
        return
    with progress_bar() as bar:
        task = bar.add_task("Episodes", total=len(jobs))

        def follow() -> None:
            while not over.wait(SECONDS_BETWEEN_UPDATES):
                with suppress(UserError, OSError):  # the episode itself will report it
                    bar.update(task, completed=tally.done, description=_doing(tally, budget))

        follower = threading.Thread(target=follow, daemon=True)
        follower.start()
        try:
            yield
        finally:
            over.set()
            follower.join()
            bar.update(task, completed=tally.done, description="Episodes")


def _doing(tally: Tally, budget: Budget) -> str:
    days = [entry["day"] for job in tally.playing[:] if (entry := last_entry(job.folder))]
    spent = f", ${budget.spent:,.2f} spent" if budget.spent > 0 else ""
    return f"Episodes (day {min(days)}{spent})" if days else "Episodes"


def show(records: Sequence[Record], as_json: bool, diagnostics: bool, is_experiment: bool = False) -> None:
    finished = [record for record in records if record.finished]
    if as_json:
        print(json.dumps([_json_of(record, diagnostics, is_experiment) for record in finished]))
        return
    if is_experiment:
        for contest in compare(records):
            print_contest(contest)
        say(INTERVALS)
    elif finished:
        print_scores(finished)
    for record in records if diagnostics else ():
        name = " ".join(filter(None, [record.manifest.condition, record.manifest.label]))
        print_findings(f"\n{name}, seed {record.manifest.seed}", diagnose(record))


def _json_of(record: Record, diagnostics: bool, is_experiment: bool) -> Json:
    manifest, outcome = record.manifest, record.outcome
    row: Json = {"seed": manifest.seed, "scores": outcome.scores, "conduct": conduct_of(record)}
    if is_experiment:
        row |= {"label": manifest.label, "condition": manifest.condition}
    if oracles := [agent for agent in manifest.tested if manifest.seats[agent].oracle]:
        row["oracles"] = oracles
    if outcome.costs:
        row["inference"] = {
            agent: {"cost": cost, "net_score": record.net_score(agent), "usage": outcome.usage.get(agent)}
            for agent, cost in outcome.costs.items()
        }
    return row | {"diagnostics": diagnose(record)} if diagnostics else row


def raise_if_halted(jobs: Sequence[Job], halts: Mapping[Path, Halt], is_kept: bool = True) -> None:
    """One message, with each reason once."""
    if not halts:
        return
    by_reason = defaultdict(list)
    for job in jobs:
        if job.folder in halts:
            by_reason[halts[job.folder]].append(job.manifest)
    lines = [f"{len(halts)} of {len(jobs)} episodes did not finish, and are not scored."]
    for halt, (first, *more) in list(by_reason.items())[:MOST_HALTS_LISTED]:
        place = f" in {first.condition}" * bool(first.condition)
        which = f"{first.label}{place}, seed {first.seed}" + (f" and {len(more)} more" if more else "")
        lines.append(f"{which}, {halt.status}: {halt.message}")
    raise UserError(
        "\n".join([*lines, "Once the cause is gone, the same command resumes them."] if is_kept else lines)
    )
