"""`marketzoo bench`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from market_core import UserError, find_market
from market_core.errors import import_extra, unknown
from marketzoo.bench.measures import Bench
from marketzoo.bench.table import TABLE, measures_of
from marketzoo.bench.timing import Finding
from marketzoo.cli.options import Assignments, parse_assignments
from marketzoo.cli.terminal import say

USUAL_PEER = Path(".venv-peer/bin/python")
NO_PEER = (
    "JaxMARL's coin_game is left out. Run `make peer` in a checkout, "
    "or install jaxmarl in a virtual environment of its own and give its Python as --peer."
)


def bench(
    markets: Annotated[
        list[str] | None, typer.Argument(help="Names, or py:module:name.", show_default="all five")
    ] = None,
    assignments: Assignments = None,
    only: Annotated[
        list[str] | None, typer.Option(help="A measure, such as plans, discrete or copy. Repeatable.")
    ] = None,
    seconds: Annotated[float, typer.Option(min=0, max=600, help="About how long to time each loop.")] = 1,
    threads: Annotated[int, typer.Option(min=1, max=1024, help="For the vector env and the peer.")] = 2,
    cold: Annotated[bool, typer.Option("--cold", help="Also time a first compile.")] = False,
    peer: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, help="A Python with JaxMARL.", show_default=str(USUAL_PEER)
        ),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the figures as JSON, and nothing else.")
    ] = False,
) -> None:
    """Measure speed and memory, each beside its baseline in the same run, and print a Markdown table."""
    import_extra("psutil", "bench")
    specs, settings = [find_market(market) for market in markets or TABLE], parse_assignments(assignments)
    for spec in specs:
        spec.config.checked(settings)
    measures = [(spec, measure) for spec in specs for measure in measures_of(spec)]
    names = dict.fromkeys(measure.func.__name__ for _, measure in measures)
    if strays := [name for name in only or () if name not in names]:
        raise UserError(unknown("measure", strays[0], names))
    peer = peer or (USUAL_PEER if USUAL_PEER.is_file() else None)
    chosen = [(spec, measure) for spec, measure in measures if measure.func.__name__ in (only or names)]
    say("Keep the machine quiet. A market takes about a minute.", stderr=True)
    if not peer and any("times_coin_game" in measure.keywords for _, measure in chosen):
        say(NO_PEER, stderr=True)
    found = (
        (spec.name, finding)
        for spec, measure in chosen
        for finding in measure(Bench(spec, settings, seconds, threads, cold, peer))
    )
    if as_json:
        rows = [
            {"market": name, **asdict(each), "ratio": each.ratio, "met": each.met} for name, each in found
        ]
        print(json.dumps(rows))
        return
    say("| market | measure | result | baseline | ratio | target |\n|---|---|--:|--:|--:|---|")
    for name, finding in found:
        say(f"| {' | '.join([name, *_cells(finding)])} |")


def _figure(value: float) -> str:
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:#.3g}"


def _cells(finding: Finding) -> list[str]:
    bound = f"≥ {finding.at_least}" if finding.at_most is None else f"≤ {finding.at_most}"
    return [
        finding.name,
        f"{_figure(finding.value)} {finding.unit}",
        "" if finding.baseline is None else f"{_figure(finding.baseline)} {finding.baseline_unit}",
        "" if finding.ratio is None else _figure(finding.ratio),
        "" if finding.met is None else f"{bound}: {'met' if finding.met else 'MISSED'}",
    ]
