from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from marketzoo.cli.options import OwnMarkets, load_markets
from marketzoo.cli.terminal import progress_bar, say
from marketzoo.records import Record, find_records
from marketzoo.report import write_report

USUAL_REPORT = Path("report.html")
ReportFile = Annotated[Path, typer.Option(dir_okay=False, help="The HTML file to write.")]


def report(
    runs: Annotated[list[Path], typer.Argument(help="Folders that hold runs, at any depth.")],
    out: ReportFile = USUAL_REPORT,
    market: OwnMarkets = None,
) -> None:
    """Write one HTML file that compares the players of these runs. They may still be going on."""
    load_markets(market)
    say(write_with_progress(find_records(runs), out))


def write_with_progress(records: Sequence[Record], out: Path) -> str:
    """Gives the line that says where the report is."""
    with progress_bar() as bar:
        task = bar.add_task("Report", total=len(records))
        warnings = write_report(records, out, lambda share: bar.update(task, completed=share * len(records)))
    for warning in warnings:
        say(warning, stderr=True)
    finished = sum(record.finished for record in records)
    return f"Open the report ({finished} of {len(records)} episodes finished) in a browser: {out.resolve()}"
