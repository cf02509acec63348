"""Telling the rows that add others up from products such as Total Cereal."""

import re
from collections.abc import Sequence
from decimal import Decimal

TOTAL = "the row is a total of others"

_WORD = (
    r"(?:(?:grand|sub|daily|(?:end of )?day|day's|weekly|monthly|overall|running|report)[ -]?)?totals?"
    r"|totale|totaal|totalt|sum|somme|suma|summa|\w*summe|gesamt|sous-total|razem|celkem|toplam|összesen"
    r"|yhteensä|итого|всего|разом|всього|[合总總小][计計]|합계"
)
_OF = r"day|week|month|year|(?:[0-9]+ )?(?:sales|units|items|products)|[0-9]+[/.-][0-9/.-]+"
_ALL = r"all(?: products| items| machines| categories)?"
_ALONE = re.compile(rf"\W*(?:(?:{_WORD})\W*(?:of |for )?(?:the )?(?:{_OF})?|{_ALL})\W*", re.I)
_WITHIN = re.compile(rf"\b(?:{_WORD})\b", re.I)


def total_rows(names: Sequence[Sequence[str]], figures: Sequence[Sequence[Decimal | None]]) -> set[int]:
    """Rows named Total, and those named like "Cola Total" if each of that name adds up the rows above it."""
    found: set[int] = set()
    for column in names:
        known = {name.casefold() for name in set(column)}
        plain = {name for name in set(column) if _ALONE.fullmatch(name)}
        doubtful = {name for name in set(column) if _WITHIN.search(name)} - plain
        start, products = 0, set()
        for row, name in enumerate(column):
            if name in doubtful:
                is_of_a_name = _WITHIN.sub("", name).casefold().strip(" :-").removeprefix("for ") in known
                if row - start < (1 if is_of_a_name else 2) or not _adds_up(figures, start, row):
                    products.add(name)
            if name in plain or name in doubtful:
                start = row + 1
        totals = plain | (doubtful - products)
        found.update(row for row, name in enumerate(column) if name in totals)
    return found


def _adds_up(figures: Sequence[Sequence[Decimal | None]], start: int, row: int) -> bool:
    return any(column[row] and column[row] == sum(filter(None, column[start:row])) for column in figures)
