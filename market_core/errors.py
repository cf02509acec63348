"""The two kinds of mistake: a user's, which stops a program, and a player's, which uses a turn."""

import difflib
import importlib
import reprlib
from collections.abc import Iterable
from types import ModuleType

MOST_CHOICES_LISTED = 30


class UserError(ValueError):
    """A mistake in a setting, a name or a file. The CLI prints its message and no traceback."""


class UnknownSetting(UserError, TypeError):
    """A `TypeError` too, which is what a library that probes an env for a keyword expects."""

    name = ""


class HiddenSetting(UserError, AttributeError):
    """A player has read a setting that its seat is not told."""


class NotRecorded(UserError):
    """A reader needs something that a record of an earlier format did not store."""


class Refusal(Exception):
    """A call that the market turns down. Say what was wrong and what would work."""


def brief(value: object) -> str:
    """A short, printable form of a value from outside."""
    try:
        return reprlib.repr(value)
    except ValueError:  # Python refuses to print an integer of thousands of digits
        return "a huge number"


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """A message for a name that is not among the known ones."""
    choices = list(known)
    by_spelling = {choice.casefold(): choice for choice in choices}
    close = (
        difflib.get_close_matches(name[:100].casefold(), by_spelling, n=1) if isinstance(name, str) else []
    )
    if close:
        return f"Unknown {kind} {brief(name)}. Did you mean {by_spelling[close[0]]!r}?"
    listed = ", ".join(choices[:MOST_CHOICES_LISTED]) + (
        ", ..." if len(choices) > MOST_CHOICES_LISTED else ""
    )
    return f"Unknown {kind} {brief(name)}. " + (f"Choose from: {listed}." if choices else "There are none.")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a library that an optional extra brings, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise UserError(
            f'This needs the {extra} extra. In the marketzoo checkout, run: pip install ".[{extra}]"'
        ) from error
