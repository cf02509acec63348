from pathlib import Path
from typing import Annotated

import typer

from market_core import UserError
from marketzoo.cli.options import OwnMarkets, load_markets
from marketzoo.cli.terminal import say
from marketzoo.records import find_records
from marketzoo.runner import replay_episode
from marketzoo.runner.stops import Diverged


def replay(
    runs: Annotated[list[Path], typer.Argument(help="Folders of runs or episodes.")],
    market: OwnMarkets = None,
) -> None:
    """Play recorded calls again, with no model, and fail at the first difference."""
    load_markets(market)
    for record in find_records(runs):
        try:
            replay_episode(record.folder)
        except Diverged as difference:
            raise UserError(f"{record.folder} does not replay. {difference}") from None
        reach = "to the end" if record.finished else f"as far as it goes, to day {record.outcome.day}"
        say(f"{record.folder} replays {reach}.")
