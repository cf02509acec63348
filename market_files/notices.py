"""How every reader says what it read and what it skipped."""

import logging
from collections.abc import Mapping, Sequence

from market_core.rendering import printable

LOG = logging.getLogger("marketzoo.files")
MOST_LINES_LISTED = 20
MOST_QUOTED = 100
FEW_ROWS = 3

Skipped = dict[str, list[int]]
"""The lines that were left out, by a reason that can follow "where"."""


def tell(text: str) -> None:
    """The command line shows it. A program sees it by logging at the level INFO."""
    LOG.info(printable(text))


def warn(text: str) -> None:
    LOG.warning(printable(text))


def is_few(bad: int, rows: int) -> bool:
    """Whether odd rows are slips, rather than a sign that the whole file is being misread."""
    return bad <= max(min(FEW_ROWS, rows // 4), rows // 10)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * int(number != 1)}"


def listed(lines: Sequence[int]) -> str:
    shown = ", ".join(map(str, lines[:MOST_LINES_LISTED])) + ", ..." * (len(lines) > MOST_LINES_LISTED)
    return f"line{'s' * (len(lines) > 1)} {shown}"


def quoted(texts: Sequence[str]) -> str:
    """Headings or values, whole, so that they can be copied into an option."""
    return ", ".join(repr(text[:200]) for text in texts[:MOST_QUOTED]) + ", ..." * (len(texts) > MOST_QUOTED)


def undecodable(name: str, error: UnicodeDecodeError) -> str:
    line = len(error.object[: error.start + 1].splitlines())
    return (
        f"{name}, line {line} has the byte {error.object[error.start]:#04x}, which is not {error.encoding} "
        "text. Mend that line. If the whole file is in another encoding, save it as UTF-8"
    )


def account_of(skipped: Mapping[str, Sequence[int]]) -> list[str]:
    return [
        f"Skipped {counted(len(lines), 'row')} where {reason}: {listed(lines)}."
        for reason, lines in skipped.items()
    ]


def warn_of_skipped(name: str, skipped: Mapping[str, Sequence[int]]) -> None:
    if skipped:
        warn(f"{name}: {' '.join(account_of(skipped))}")
