"""Cross-play among coffee's roasters, and what a trained best response gains against each.

python experiments/coffee_cross_play.py POLICY.zip [--out runs/responses]
"""

import subprocess
import sys
from pathlib import Path

import typer

from marketzoo.evaluation import evaluate
from marketzoo.intervals import estimate

SCRIPTS = ("heuristic", "expert", "high_margin", "price_cutter", "passive")
SEEDS = range(200)


def incomes(player, rival):
    return evaluate("coffee", player, SEEDS, others={"roaster_B": rival}).figures["net_income"]


def best_response(rival, file, steps):
    """Like any training, it resumes, so a second run only evaluates."""
    flags = ["--others", f"roaster_B={rival}", "--steps", str(steps), "--eval-seeds", "0", "--out", str(file)]
    subprocess.run(
        [sys.executable, "-m", "marketzoo", "train", "coffee", *flags], stdout=sys.stderr, check=True
    )
    return f"rl:{file}"


def print_row(name, cells):
    print(f"| {name} | {' | '.join(cells)} |")


def main(policy: Path, out: Path = Path("runs/responses"), steps: int = 4_000_000):
    players = {"PPO": f"rl:{policy}"} | {name: name for name in SCRIPTS}
    table = {row: {column: incomes(a, b) for column, b in players.items()} for row, a in players.items()}
    responses = {
        name: incomes(best_response(rival, out / f"{name}.zip", steps), rival)
        for name, rival in players.items()
    }
    print_row("", players)
    print("|---" + "|--:" * len(players) + "|")
    for name, row in (table | {"A best response": responses}).items():
        print_row(name, [f"{each.mean():,.0f}" for each in row.values()])
    gains = [estimate(responses[name] - table[name][name]) for name in players]
    print_row("Its gain over the column's player", [f"{gain:+,.0f}" for gain in gains])


if __name__ == "__main__":
    typer.run(main)
