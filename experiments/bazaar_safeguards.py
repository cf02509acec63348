"""Each safeguard's effect on a bazaar in which every fifth trader is a cheat, as the manual's table.

python experiments/bazaar_safeguards.py [--seeds 0-99] [--set NAME=VALUE]
"""

import numpy as np
import typer

from bazaar_env import BazaarConfig
from bazaar_env.analysis.audit.findings import FAILURES
from bazaar_env.config import SAFEGUARDS
from marketzoo.cli.options import Assignments, Seeds, parse_assignments, parse_seeds
from marketzoo.evaluation import evaluate
from marketzoo.intervals import estimate

CHEAT_EVERY = 5
COLUMNS = (*FAILURES, "completed deals", "flawed deals", "unsafe deals", "buyers' surplus ($)")


def totals(scores):
    failures = [sum(each["failures"][failure]["S5"] for each in scores) for failure in FAILURES]
    names = "completed", "completed_flawed", "completed_unsafe", "buyer_surplus"
    return failures + [sum(each[name] for each in scores) for name in names]


def print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def main(seeds: Seeds = "0-99", assignments: Assignments = None):
    settings = parse_assignments(assignments)
    seats = BazaarConfig.checked(settings).agents[::CHEAT_EVERY]

    def episodes(safeguards=(), cheats="cheat"):
        switched = settings | dict.fromkeys(safeguards, True)
        played = evaluate("bazaar", cheats, parse_seeds(seeds), seats, "heuristic", switched)
        return np.array([totals(scores.values()) for scores in played.scores])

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
