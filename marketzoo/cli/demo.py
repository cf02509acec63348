from pathlib import Path
from typing import Annotated

import typer

from market_core import UserError
from market_core.errors import unknown
from marketzoo.cli.default_folders import RUNS
from marketzoo.cli.report import USUAL_REPORT, write_with_progress
from marketzoo.cli.showcases import all_showcases, check_folders, play_all, print_showcase
from marketzoo.cli.tables import INTERVALS
from marketzoo.cli.terminal import say
from marketzoo.records import Record
from marketzoo.report import REPORT_FILE


def demo(
    markets: Annotated[
        list[str] | None, typer.Argument(help="coffee, coffee2, vending, bazaar or swap.", show_default="all")
    ] = None,
    out: Annotated[
        Path, typer.Option(file_okay=False, help="The folder for the records and the report.")
    ] = RUNS / "demo",
) -> None:
    """Compare each market's scripted players, and write a report. It needs no key."""
    known = all_showcases()
    for market in markets or ():
        if market not in known:
            raise UserError(unknown("market", market, known))
    showcases = [known[market] for market in dict.fromkeys(markets or known)]
    REPORT_FILE.check(out / USUAL_REPORT)
    for showcase in showcases:
        check_folders(showcase, out)

    for showcase, scores in play_all(showcases, out):
        print_showcase(showcase, scores, out)
    say(f"{INTERVALS} Differences are paired by seed, and given where one seat is tested.")
    say("The report holds the first few seeds.")
    folders = [
        folder for each in showcases for player in each.players for folder in each.folders(player, out)
    ]
    say(write_with_progress(list(map(Record, folders)), out / USUAL_REPORT))
