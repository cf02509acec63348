"""Tables on standard output, progress on standard error. Text is never read as markup."""

import io
import logging
import sys
import warnings
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from market_core.rendering import printable
from market_files.notices import LOG

WIDTH_WHEN_PIPED = 160


def set_up_terminal() -> None:
    """Warnings and what the readers say come as plain lines, and no character can crash the output."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.formatwarning = lambda message, *_: f"Warning: {printable(str(message))}\n"
    LOG.setLevel(logging.INFO)
    LOG.addHandler(_Notices())


class _Notices(logging.Handler):
    """Each once, although an experiment reads its files for every player."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        text = "Warning: " * (record.levelno >= logging.WARNING) + record.getMessage()
        if text not in self._said:
            self._said.add(text)
            say(text, stderr=True)


def _console(stderr: bool = False) -> Console:
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = WIDTH_WHEN_PIPED
    return console


def say(text: str, stderr: bool = False) -> None:
    _console(stderr).print(printable(text), soft_wrap=True)


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> None:
    """The first `labels` columns are words, and the rest figures."""
    table = Table(box=box.SIMPLE_HEAD)
    for index, column in enumerate(columns):
        table.add_column(
            Text(printable(column)), justify="left" if index < labels else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    say(title)
    _console().print(table)


def progress_bar() -> Progress:
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    return Progress(*columns, console=_console(stderr=True), redirect_stdout=False)


def cost_in_words(cost: float | None) -> str:
    return "unknown, with no prices given" if cost is None else f"${cost:,.4f}" if cost else "$0"
