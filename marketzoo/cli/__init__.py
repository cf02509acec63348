"""The command line. Each command is a function in the module of its name, or in a market's folder."""

import importlib
import sys
from collections.abc import Iterable
from typing import Annotated

import typer

from market_core import UserError
from market_core.rendering import printable
from marketzoo import __version__
from marketzoo.cli.terminal import set_up_terminal
from marketzoo.markets import command_modules

COMMANDS = {
    name: f"marketzoo.cli.{name}"
    for name in (
        "demo",
        "run",
        "eval",
        "arena",
        "doctor",
        "replay",
        "fork",
        "report",
        "export",
        "judge",
        "accuracy",
        "train",
        "bench",
        "mcp",
        "seat",
    )
} | command_modules()


def _print_version(asked: bool) -> None:
    if asked:
        print(f"marketzoo {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Market environments for LLM agents, RL policies and heuristics."""


def build_app(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_options)
    for name in commands:
        module = importlib.import_module(COMMANDS[name])
        app.command(name, context_settings=getattr(module, "CONTEXT", None))(getattr(module, name))
    return app


def main() -> None:
    # Loading only the command that was asked for keeps the start quick.
    asked = [name for name in sys.argv[1:2] if name in COMMANDS]
    set_up_terminal()
    try:
        build_app(asked or COMMANDS)()
    except (UserError, OSError) as error:
        sys.exit(f"Error: {printable(str(error))}")
