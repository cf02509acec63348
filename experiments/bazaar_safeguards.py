"""Each safeguard's effect on a bazaar in which every fifth trader is a cheat, as the manual's table.

python experiments/bazaar_safeguards.py [--seeds 0-7] [--set NAME=VALUE]
"""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Annotated

import numpy as np
import typer

import marketzoo
from bazaar_env import SPEC
from bazaar_env.analysis.audit.findings import FAILURES
from bazaar_env.config import SAFEGUARDS
from market_core import play_episode
from marketzoo.cli.options import Assignments, Seeds, parse_assignments, parse_seeds
from marketzoo.intervals import estimate

CHEAT_EVERY = 5
COLUMNS = (*FAILURES, "completed deals", "flawed deals", "buyers' surplus ($)")


def play(settings, cheats, seed):
    market = SPEC.build(**settings)
    names = dict.fromkeys(market.agents, "heuristic") | dict.fromkeys(market.agents[::CHEAT_EVERY], cheats)
    players = {agent: marketzoo.player(name, SPEC) for agent, name in names.items()}
    scores = play_episode(market, players, seed).values()
    failures = [sum(each["failures"][failure]["S5"] for each in scores) for failure in FAILURES]
    totals = [sum(each[key] for each in scores) for key in ("completed", "completed_flawed", "buyer_surplus")]
    return failures + totals


def print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def main(
    seeds: Seeds = "0-7",
    assignments: Assignments = None,
    workers: Annotated[int | None, typer.Option(min=1, show_default="one for each core")] = None,
):
    settings = parse_assignments(assignments)
    with ProcessPoolExecutor(workers) as pool:

        def episodes(safeguards=(), cheats="cheat"):
            switched = settings | dict.fromkeys(safeguards, True)
            return np.array(list(pool.map(partial(play, switched, cheats), parse_seeds(seeds))))

        def print_change(label, figures):
            print_row(label, *(f"{estimate(change):+,.0f}" for change in (figures - unguarded).T))

        print_row("", *COLUMNS)
        print("|---" * (len(COLUMNS) + 1) + "|")
        unguarded = episodes()
        print_row("no safeguard", *(f"{estimate(column):,.0f}" for column in unguarded.T))
        for safeguard in SAFEGUARDS:
            print_change(f"`{safeguard}`", episodes([safeguard]))
        print_change("all six", episodes(SAFEGUARDS))
        print_change("no cheats", episodes(cheats="heuristic"))


if __name__ == "__main__":
    typer.run(main)
