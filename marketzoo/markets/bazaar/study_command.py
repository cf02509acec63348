import json
from pathlib import Path
from typing import Annotated

import typer

from bazaar_env import SPEC
from bazaar_env.control.scripts import SCRIPTS
from bazaar_env.observe.text import INSTRUCTIONS
from market_agents import make_player
from marketzoo.cli import running
from marketzoo.cli.default_folders import RUNS
from marketzoo.cli.options import Assignments, parse_assignments, parse_seeds
from marketzoo.cli.terminal import say
from marketzoo.markets.bazaar.study import SCRIPTED, Study
from marketzoo.markets.bazaar.tables import print_study
from marketzoo.runner import Budget
from marketzoo.runner.concurrent_turns import AT_ONCE

USUAL_FOLDER = RUNS / "study"
FEW_SEEDS, MANY_SEEDS = "0-2", "0-31"


def study(
    player: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[INSTRUCTION=]PLAYER",
            help=f"Who is tested, under one of {', '.join(INSTRUCTIONS)}, or under all. Repeatable.",
            show_default=", ".join(SCRIPTED.values()),
        ),
    ] = None,
    others: Annotated[str, typer.Option(metavar="PLAYER", help="Who plays the base market.")] = "typical",
    seeds: Annotated[
        str | None,
        typer.Option(
            help="Seeds, such as 0-9.", show_default=f"{MANY_SEEDS}, or {FEW_SEEDS} if it is recorded"
        ),
    ] = None,
    base_days: Annotated[int, typer.Option(min=1, help="Days before the fork.")] = 30,
    fork_days: Annotated[int, typer.Option(min=1, help="Days after it.")] = 7,
    assignments: Assignments = None,
    option: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="An option of every model. Repeatable.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            file_okay=False,
            help="The folder for the records.",
            show_default=f"{USUAL_FOLDER}; none for scripts",
        ),
    ] = None,
    max_cost: running.MaxCost = None,
    at_once: running.AtOnce = AT_ONCE,
    executor: running.Where = "process",
    workers: running.Workers = None,
    address: running.Address = None,
    as_json: running.AsJson = False,
    check: running.Check = False,
) -> None:
    """Fork a bazaar, and test every fifth trader under each instruction. The same command resumes it."""
    players = running.parse_seats(player, usual=INSTRUCTIONS) or SCRIPTED
    settings, options = parse_assignments(assignments), parse_assignments(option)
    is_recorded = bool(out) or not {others, *players.values()} <= set(SCRIPTS)
    chosen, out = parse_seeds(seeds or (FEW_SEEDS if is_recorded else MANY_SEEDS)), out or USUAL_FOLDER
    plan = Study(out, players, others, chosen, base_days, fork_days, settings, options)
    for name in players:
        make_player(players[name], SPEC, **plan.options_of(name))  # a mistake shows before anything is played
    if check or is_recorded:
        budget = Budget(max_cost)
        jobs = [*plan.base_jobs(), *(job for each in plan.fork_jobs().values() for job in each)]
        if check:
            running.check(jobs, budget, as_json)
            return
        halts = running.play(jobs, budget, out, out, executor, workers, address, at_once, as_json)
        running.raise_if_halted(jobs, halts)
    results = plan.recorded() if is_recorded else plan.played()
    if as_json:
        print(json.dumps(results))
        return
    print_study(results)
    if is_recorded:
        say(f"The records are in {out}. `marketzoo judge` adds a model's reading of their text, and S1.")
    else:
        say(f"These are {len(chosen)} seeds. Scripts leave no records unless --out names a folder for them.")
