from pathlib import Path
from typing import Annotated

import typer

from market_core import find_market
from market_core.errors import import_extra
from marketzoo.cli import running
from marketzoo.cli.default_folders import RUNS
from marketzoo.cli.options import Assignments, MarketName, OfferedSeat, Seed, parse_assignments
from marketzoo.cli.terminal import say
from marketzoo.mcp_seat.episode import VisitedEpisode, offer_seat
from marketzoo.runner import Budget
from marketzoo.runner.folders import check_run, folder_of


def mcp(
    market: MarketName,
    seat: OfferedSeat = None,
    others: running.Others = None,
    seed: Seed = 0,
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
    run = out or RUNS / f"{find_market(market).name}-mcp"
    manifest = offer_seat("mcp", market, seat, others, settings, options, seed, label, run.glob("seed_*"))
    folder, budget = folder_of(run, seed), Budget(max_cost)
    check_run(run, manifest)
    budget.open([(folder, manifest)])
    episode = VisitedEpisode(folder, manifest, budget)
    budget.keep([folder])
    say(f"Offering {episode.agent} over MCP. The record is in {folder.resolve()}.", stderr=True)
    with running.resumable_interrupt():
        serve(episode)
