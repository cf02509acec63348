"""Measure the results page, or some of its parts, and write the figures in. The same command resumes."""

import shutil
import sys
import time
import warnings
from contextlib import chdir
from functools import partial
from typing import Annotated

import typer

from market_core import UserError
from market_core.errors import unknown
from market_wrappers import SlowPathWarning
from results import bazaar, page, papers, players, suites, vending
from results.measures import kept
from results.page import ROOT, Part

MARKETS = ("coffee_env", "vending_env", "bazaar_env", "swap_env")


def parts(training_seeds: int) -> dict[str, Part]:
    """The quick ones come first."""

    def table_of(market: str) -> Part:
        return Part(partial(players.table, market, training_seeds), [f"{market.removesuffix('2')}_env"])

    return {
        "teachers": Part(partial(players.teachers), MARKETS),
        "papers": Part(partial(papers.side_by_side), MARKETS),
        "agreement": Part(partial(papers.agreement), ["swap_env"]),
        "safeguards": Part(partial(bazaar.safeguards), ["bazaar_env"]),
        "guardrails": Part(partial(vending.guardrails), ["vending_env", "experiments"]),
        "quick": Part(partial(suites.quick), MARKETS, plays_scenarios=True),
        "hard": Part(partial(suites.hard), MARKETS, plays_scenarios=True),
        "suites": Part(partial(suites.of_markets), MARKETS),
        "frontier": Part(partial(bazaar.frontier, max(1, training_seeds)), ["bazaar_env"]),
        "collusion": Part(partial(vending.collusion), ["vending_env"]),
        **{market: table_of(market) for market in players.TRIALS},
    }


def main(
    names: Annotated[list[str] | None, typer.Argument(help="Parts of the page.", show_default="all")] = None,
    training_seeds: Annotated[int, typer.Option(min=0, help="With 0, tables leave the learners out.")] = 3,
) -> None:
    every = parts(training_seeds)
    for name in set(names or ()) - set(every):
        sys.exit(unknown("part", name, every))
    warnings.simplefilter("ignore", SlowPathWarning)
    for name in names or every:
        part, began = every[name], time.perf_counter()
        folder, stamp = ROOT / "runs" / "results" / part.product(), part.stamp()
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with chdir(folder):
                figures = kept([stamp, name, part.measure.args], part.measure)
        finally:
            if part.stamp() != stamp:
                shutil.rmtree(folder)  # it may hold figures from the code before and after the change
        if not folder.exists():
            raise UserError(f"The code changed while {name} was being measured. Run it again.")
        left_out = page.write(name, figures, {other: each.stamp() for other, each in every.items()})
        print(f"Measured {name} in {(time.perf_counter() - began) / 60:.1f} minutes.", flush=True)
    if left_out:
        print(f"Left out of the page until they are measured on this code: {', '.join(left_out)}.")


if __name__ == "__main__":
    typer.run(main)
