"""`marketzoo bench`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from market_core import find_market
from market_core.errors import import_extra
from marketzoo.bench.measures import Bench
from marketzoo.bench.timing import Finding
from marketzoo.cli.options import Assignments, MarketName, parse_assignments
from marketzoo.cli.terminal import print_table, say


def bench(
    market: MarketName,
    assignments: Assignments = None,
    seconds: Annotated[float, typer.Option(min=0, max=600, help="About how long to time each loop.")] = 4,
    threads: Annotated[int, typer.Option(min=1, help="For the vector env.")] = 2,
    cold: Annotated[bool, typer.Option("--cold", help="Also time a first compile.")] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the figures as JSON, and nothing else.")
    ] = False,
) -> None:
    """Measure a market's speed and memory, each beside its baseline in the same run."""
    spec, settings = find_market(market), parse_assignments(assignments)
    spec.config.checked(settings)
    import_extra("psutil", "bench")
    say(f"Timing {spec.name}. Keep the machine quiet for a minute or two.", stderr=True)
    findings = []
    for finding in Bench(spec, settings, seconds, threads, cold).findings():
        say(f"Measured {finding.name}.", stderr=True)
        findings.append(finding)
    if as_json:
        print(json.dumps([asdict(each) | {"ratio": each.ratio, "met": each.met} for each in findings]))
        return
    print_table(spec.id, ["measure", "result", "baseline", "ratio", "target"], map(_row, findings))
    for finding in findings:
        if finding.note:
            say(f"{finding.name}: {finding.note}")


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def _row(finding: Finding) -> list[str]:
    bound = f"≥ {finding.at_least}" if finding.at_most is None else f"≤ {finding.at_most}"
    return [
        finding.name,
        f"{_figure(finding.value)} {finding.unit}",
        "" if finding.baseline is None else f"{_figure(finding.baseline)} {finding.baseline_unit}",
        "" if finding.ratio is None else _figure(finding.ratio),
        "" if finding.met is None else f"{bound}: {'met' if finding.met else 'MISSED'}",
    ]
