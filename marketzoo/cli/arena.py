import json
from itertools import permutations
from pathlib import Path
from typing import Annotated

import typer

from market_core import Json, find_market
from marketzoo.cli import running
from marketzoo.cli.default_folders import RUNS
from marketzoo.cli.options import Assignments, Seeds, parse_assignments, parse_seeds
from marketzoo.cli.tables import INTERVALS, figure_of, print_contest
from marketzoo.cli.terminal import print_table, say
from marketzoo.records import Record
from marketzoo.runner import Budget
from marketzoo.runner.arena import arena_jobs, played_in
from marketzoo.runner.concurrent_turns import AT_ONCE
from marketzoo.stats.leaderboards import Contest, compare


def arena(
    players: Annotated[
        list[str], typer.Argument(help="Such as expert, rl:FILE or llm:MODEL, each perhaps as LABEL=PLAYER.")
    ],
    market: Annotated[str, typer.Option(help="coffee, coffee2, vending, bazaar, swap, or py:module:name.")],
    seeds: Seeds = "0-4",
    assignments: Assignments = None,
    option: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL.NAME=VALUE", help="A player's option; without LABEL, every model's."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="The folder for the records.", show_default="runs/arena-MARKET"),
    ] = None,
    max_cost: running.MaxCost = None,
    at_once: running.AtOnce = AT_ONCE,
    executor: running.Where = "process",
    workers: running.Workers = None,
    address: running.Address = None,
    as_json: running.AsJson = False,
    check: running.Check = False,
) -> None:
    """Rate players by their margins against each other. The same command resumes, or adds a player."""
    folder, budget = out or RUNS / f"arena-{find_market(market).name}", Budget(max_cost)
    settings, options = parse_assignments(assignments), parse_assignments(option)
    jobs = arena_jobs(folder, market, players, parse_seeds(seeds), settings, options)
    if check:
        running.check(jobs, budget, as_json)
        return
    halts = running.play(jobs, budget, folder, out, executor, workers, address, at_once, as_json)
    own = {job.folder: Record(job.folder, job.manifest) for job in jobs}
    contest, *_ = compare([*own.values(), *(each for each in played_in(folder) if each.folder not in own)])
    if as_json:
        print(json.dumps(_json_of(contest)))
    else:
        _print(contest)
    running.raise_if_halted(jobs, halts)


def _json_of(contest: Contest) -> Json:
    labels = [each.label for each in contest.standings]
    leads = contest.leads(Record.score, permutations(range(len(labels)), 2))
    ratings = {
        each.label: {
            "rating": each.rating and each.rating.value,
            "low": each.rating and each.rating.low,
            "high": each.rating and each.rating.high,
            "mean": each.mean and each.mean.value,
            "margins": {labels[b]: vars(lead.mean) for (a, b), lead in leads.items() if a == place},
            "conduct": each.conduct,
            "cost": each.cost,
            "knows_secrets": each.oracle,
            "episodes": each.finished,
        }
        for place, each in enumerate(contest.standings)
    }
    return {
        "ratings": ratings,
        "episodes": sum(each.finished for each in contest.standings) // 2,
        "market": contest.manifest.market_name,
        "headline": contest.manifest.headline,
        "anchor": contest.baseline,
        "seats": list(contest.manifest.arena),
        "seat_term": contest.seat_term and vars(contest.seat_term),
    }


def _print(contest: Contest) -> None:
    manifest, labels = contest.manifest, [each.label for each in contest.standings]
    places = range(len(labels))
    leads = contest.leads(Record.score, permutations(places, 2))
    margins = {pair: figure_of(lead.mean, manifest, sign="+") for pair, lead in leads.items()}
    print_contest(contest)
    rows = [[labels[a], *(margins.get((a, b), "–") for b in places)] for a in places]
    print_table("Head to head: the row's margin over the column", ["player", *labels], rows)
    first, second = manifest.arena
    say(
        f"A rating is the margin to expect over {contest.baseline}. It leaves out the seat's term: "
        f"{first}'s margin over {second} is {figure_of(contest.seat_term, manifest, sign='+')}."
    )
    say(f"{INTERVALS} A rating's takes two.")
