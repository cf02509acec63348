from pathlib import Path
from typing import Annotated

import typer

from market_core import UserError, find_market
from market_core.errors import import_extra
from marketzoo.cli import running
from marketzoo.cli.default_folders import RUNS
from marketzoo.cli.options import Assignments, MarketName, parse_assignments
from marketzoo.cli.terminal import say
from marketzoo.mcp_seat.episode import PLAYER, VisitedEpisode
from marketzoo.runner import Budget, line_up
from marketzoo.runner.folders import check_run, folder_of
from marketzoo.workers import Job


def mcp(
    market: MarketName,
    seat: Annotated[
        str | None, typer.Option(help="The seat to offer.", show_default="the market's usual one")
    ] = None,
    others: running.Others = None,
    seed: Annotated[int, typer.Option(help="The episode's seed.")] = 0,
    assignments: Assignments = None,
    option: running.PlayerOptions = None,
    out: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="The folder for the records.", show_default="runs/MARKET-mcp"),
    ] = None,
    label: running.Label = None,
    max_cost: running.MaxCost = None,
) -> None:
    """Offer one seat to an MCP client, on standard input and output. The same command again resumes."""
    import_extra("mcp", "mcp")
    from marketzoo.mcp_seat.server import serve

    settings, options = parse_assignments(assignments), parse_assignments(option)
    seats = {seat or find_market(market).seat: PLAYER}
    manifest = line_up(market, seats, others, settings, options, seed, label)
    run = out or RUNS / f"{manifest.market_name}-mcp"
    job, budget = Job(folder_of(run, seed), manifest), Budget(max_cost)
    if job.needs_terminal:
        raise UserError("MCP takes standard input, so no seat can be human.")
    check_run(run, manifest)
    budget.open([(job.folder, manifest)])
    episode = VisitedEpisode(job.folder, manifest, budget)
    say(f"Offering {episode.agent} over MCP. The record is in {job.folder.resolve()}.", stderr=True)
    with running.resumable_interrupt():
        serve(episode)
