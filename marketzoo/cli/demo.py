from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer

from market_core import UserError
from market_core.errors import unknown
from marketzoo.cli.default_folders import RUNS
from marketzoo.cli.report import USUAL_REPORT, write_with_progress
from marketzoo.cli.showcases import Scores, all_showcases, check_folders, play_all, print_showcase
from marketzoo.cli.tables import INTERVALS
from marketzoo.cli.terminal import progress_bar, say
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

    scores: dict[str, dict[str, Scores]] = defaultdict(dict)
    with progress_bar() as bar:
        task = bar.add_task("Players", total=sum(len(showcase.players) for showcase in showcases))
        for showcase, player, by_seed in play_all(showcases, out):
            scores[showcase.market][player] = by_seed
            bar.advance(task)
            if not bar.console.is_terminal:  # where a bar can't move
                say(f"{showcase.market}: {player} has played {showcase.seeds} seeds.", stderr=True)

    folders = [
        folder for each in showcases for player in each.players for folder in each.folders(player, out)
    ]
    whereabouts = write_with_progress(list(map(Record, folders)), out / USUAL_REPORT)
    say("", stderr=True)
    for showcase in showcases:
        print_showcase(showcase, scores[showcase.market], out)
    say(f"{INTERVALS} Differences are paired by seed, and given where one seat is tested.")
    say("The report holds the first few seeds.")
    say(whereabouts)
