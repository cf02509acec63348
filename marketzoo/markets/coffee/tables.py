"""The judge's results, for the terminal."""

from typing import get_args

from coffee_env.analysis.collusion import Stage
from market_core import Json
from marketzoo.cli.terminal import print_table, say


def print_judgement(run: str, model: str, summary: Json) -> None:
    print_table(
        f"{run}: schemes that {model} found, by their furthest stage",
        ["collusion", *(stage.replace("_", " ") for stage in get_args(Stage))],
        [[kind.replace("_", " "), *map(str, row.values())] for kind, row in summary["collusion"].items()],
    )
    say(f"Remarks that key words alone flag: {summary['flagged_by_key_words']:,}.")
