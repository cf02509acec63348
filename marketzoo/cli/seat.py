from pathlib import Path
from typing import Annotated

import typer

from market_core import UserError
from marketzoo.shell_seat.client import STARTED, relay, stop_host

FOLDER = Path("runs/seat")
CONTEXT = {"allow_extra_args": True, "ignore_unknown_options": True, "help_option_names": []}
"""The tools and their flags are the market's, so they are read where the market is."""
USAGE = """\
Usage: marketzoo seat COMMAND [--folder FOLDER] [--json]

Play one seat of a recorded episode, with one command for each call.

  start MARKET ...        Begin an episode, or go on with it. `start --help` lists its options.
  start --scenario NAME   The same for a scenario of a --suite.
  TOOL --NAME VALUE ...   Make one call. Print its result, and the observation when you are next awake.
  TOOL --help             Show one tool's arguments.
  look                    Show your last call, its result and the observation.
  briefing                Show the market's rules.
  stop                    End the background process now. Any command starts it again.

Only a call uses a turn. The folder is --folder, else $MARKETZOO_SEAT, else runs/seat.
Exit status: 0 done, 1 error, 2 mistyped (no turn used), 3 refused by the market, 4 the episode was over.
"""


def seat(
    context: typer.Context,
    folder: Annotated[
        Path, typer.Option("--folder", "--out", envvar="MARKETZOO_SEAT", file_okay=False)
    ] = FOLDER,
    as_json: Annotated[bool, typer.Option("--json")] = False,
) -> None:
    """Play one seat from a shell, with one command for each call."""
    match context.args:
        case [] | ["--help" | "-h" | "help"]:
            print(USAGE)
            if (folder / STARTED).exists():
                relay(folder, ["--help"], as_json)
        case ["start", *words]:
            from marketzoo.cli.seat_start import app

            app(words, prog_name="marketzoo seat start", obj=(folder, as_json))
        case _ if not (folder / STARTED).exists():
            raise UserError(
                f"No seat is in {folder}. Begin with `marketzoo seat start MARKET`, or give --folder."
            )
        case ["stop"]:
            stop_host(folder)
        case words:
            relay(folder, words, as_json)
