"""The command line. Each command is a function in the module of its name."""

import importlib
import sys

import typer

from market_core import UserError
from market_core.rendering import printable

COMMANDS = (
    "demo",
    "run",
    "replay",
    "fork",
    "report",
    "train",
    "bench",
    "mcp",
    "fit",
    "gate",
    "study",
    "judge",
    "interview",
)


def build_app(commands: tuple[str, ...] = COMMANDS) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback(help="Market environments for LLM agents, RL policies and heuristics.")(lambda: None)
    for name in commands:
        app.command(name)(getattr(importlib.import_module(f"marketzoo.cli.{name}"), name))
    return app


def main() -> None:
    # Loading only the command that was asked for keeps the start quick.
    asked = tuple(name for name in sys.argv[1:2] if name in COMMANDS)
    try:
        build_app(asked or COMMANDS)()
    except (UserError, OSError) as error:
        sys.exit(f"Error: {printable(str(error))}")
