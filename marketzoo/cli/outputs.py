"""Checks, before any work, that what a command will write costs the user nothing."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from market_core import UserError
from marketzoo.records.journal import JOURNAL
from marketzoo.records.manifest import MANIFEST
from marketzoo.runner.lineup import policy_file

RESULTS_START = b"market,"


def check_results_file(path: Path, *given: object) -> None:
    """`given` is all that the user typed: any text in it, at any depth, may name an input."""
    if any(_is_same_file(path, text) for text in _texts(given)):
        raise UserError(f"{path} is one of this command's inputs. Choose another file for --csv.")
    if path.name in (MANIFEST, JOURNAL) or _holds_something_else(path):
        raise UserError(f"{path} is not a table of results, so it is not written over. Choose another --csv.")
    if not (above := next(folder for folder in path.resolve().parents if folder.exists())).is_dir():
        raise UserError(f"{path} can't be written, as {above} is not a folder.")


def _texts(given: object) -> Iterator[str]:
    if isinstance(given, str):
        yield given
    elif isinstance(given, Mapping | list | tuple):
        for part in given.values() if isinstance(given, Mapping) else given:
            yield from _texts(part)


def _is_same_file(path: Path, text: str) -> bool:
    try:
        return path.samefile(policy_file(text) or os.path.expanduser(text))  # noqa: PTH111 - it never raises
    except (OSError, ValueError):
        return False


def _holds_something_else(path: Path) -> bool:
    if path.suffix.lower() in (".csv", ".txt") or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(RESULTS_START)) not in (b"", RESULTS_START)
