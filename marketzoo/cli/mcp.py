from pathlib import Path
from typing import Annotated

import typer

from market_core import find_market
from market_core.errors import import_extra
from marketzoo.cli import offer, running
from marketzoo.cli.default_folders import RUNS
from marketzoo.cli.options import Assignments, Secret
from marketzoo.cli.terminal import say
from marketzoo.outside import record_scale
from marketzoo.runner import Budget
from marketzoo.runner.experiments import folder_name
from marketzoo.runner.folders import check_run, folder_of
from marketzoo.visited_episode import VisitedEpisode


def mcp(
    market: offer.Market = None,
    seat: offer.Seat = None,
    others: running.Others = None,
    seed: offer.Seed = 0,
    assignments: Assignments = None,
    option: running.PlayerOptions = None,
    scenario: offer.Scenario = None,
    suite: offer.SuiteName = None,
    secret: Secret = None,
    out: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="The folder for the records.", show_default="runs/MARKET-mcp"),
    ] = None,
    label: running.Label = None,
    max_cost: running.MaxCost = None,
) -> None:
    """Offer one seat to an MCP client, on standard input and output. The same command again resumes."""
    import_extra("mcp", "mcp")
    from marketzoo.adapters.mcp_server import serve

    asked = offer.Offer(
        "mcp", market, seat, others, assignments, option, seed, label, scenario, suite, secret
    )
    run = out or RUNS / f"{find_market(market).name if market else Path(suite or 'quick').stem}-mcp"
    manifest, *scale = asked.manifests(run.glob("seed_*"))
    if scenario:  # as `eval` lays a suite out
        run = run / folder_name(scenario) / folder_name(manifest.label)
    folder, budget = folder_of(run, seed), Budget(max_cost)
    check_run(run, manifest)
    budget.open([(folder, manifest)])
    record_scale(folder, scale, budget)
    episode = VisitedEpisode(folder, manifest, budget)
    budget.keep([folder])
    say(f"Offering {episode.agent} over MCP. The record is in {folder.resolve()}.", stderr=True)
    with running.resumable_interrupt():
        serve(episode)
