"""Reads PrefLib's ordinal files: .soc, .soi, .toc and .toi (Mattei and Walsh, 2013).

preflibtools passes in silence over what it can't read, and miscounts an order that stands on two lines.
"""

import re
import unicodedata
from collections import Counter
from pathlib import Path

from market_core.errors import UserError, brief
from market_files.notices import Skipped, counted, tell, undecodable, warn_of_skipped
from swap_env.rules.pool.books import LONGEST_TITLE, Book
from swap_env.rules.pool.rankings import MOST_PEOPLE, Ballot, Order, Rankings, fault_in, order_of, ties_of

MOST_BYTES = 50_000_000
DATA_TYPES = ("soc", "soi", "toc", "toi")

_NUMBER = r"[0-9]{1,9}"
_TIE = rf"\{{\s*(?:{_NUMBER}\s*(?:,\s*{_NUMBER}\s*)*)?\}}|{_NUMBER}"
_VOTE = re.compile(rf"({_NUMBER})\s*:\s*((?:(?:{_TIE})\s*(?:,\s*|$))*)")
_OLD_NAME = re.compile(rf"({_NUMBER})\s*,(.*)")
_ITEM_NAME = re.compile(rf"ALTERNATIVE NAME ({_NUMBER})")

Header = dict[str, str]
Votes = dict[int, tuple[int, Order]]
"""By line: how many voters, and their order."""


def read_preflib(path: Path, most_people: int | None = None) -> tuple[Rankings, tuple[Ballot, ...] | None]:
    """The first n voters' rankings of the first n items, for the largest n that there is room for.

    If there are more voters than that, all their ballots come too, to draw each episode's people from.
    """
    header, votes, skipped = _parse(path)
    names = {int(match[1]): name for key, name in header.items() if (match := _ITEM_NAME.fullmatch(key))}
    items = _items(path, header, names, votes)
    for line, (_, order) in list(votes.items()):
        if fault := fault_in(order, items):
            skipped.setdefault(f"the ranking {fault}", []).append(line)
            del votes[line]
    voters = _voters(path, header, votes, skipped)
    size = min(voters, len(items), most_people or len(items))
    if size < 2:
        raise UserError(f"{path} needs at least 2 voters and 2 items.")
    if size > MOST_PEOPLE:
        raise UserError(f"{path} makes a pool of {size}. Set people to {MOST_PEOPLE} or fewer.")
    orders: list[Order] = []
    ballots: Counter[Order] = Counter()
    for count, whole in votes.values():
        order = _within_pool(whole, items, size)
        ballots[order] += count
        orders += [order] * min(count, size - len(orders))
    tell(
        f"Read the rankings of {counted(len(items), 'item')} by {counted(voters, 'voter')} from {path.name}. "
        + (f"Each seed draws {size} of the voters, who" if voters > size else "They")
        + (f" trade the first {size} items." if len(items) > size else " trade all the items.")
    )
    warn_of_skipped(path.name, skipped)
    titles = (names.get(item) or f"Book {number}" for number, item in enumerate(items[:size], 1))
    rankings = Rankings(
        orders=tuple(orders), books=tuple(Book(title=title[:LONGEST_TITLE]) for title in titles)
    )
    by_order = sorted((+ballots).items(), key=lambda ballot: ties_of(ballot[0]))
    return rankings, tuple((count, order) for order, count in by_order) if voters > size else None


def _lines(path: Path) -> list[str]:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise UserError(f"{path} is larger than {MOST_BYTES // 10**6} MB, the most for rankings.")
        return path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise UserError(f"{undecodable(path.name, error)}.") from None
    except OSError as error:
        raise UserError(f"Can't read {path}: {error.strerror}.") from None


def _in_todays_format(lines: list[str]) -> list[str]:
    """Before 2022, a file had the number of items, their names, a line of totals, and then count,ranking."""
    filled = [place for place, text in enumerate(lines) if text]
    if not filled or not re.fullmatch(_NUMBER, first := lines[filled[0]]) or len(filled) < int(first) + 2:
        return lines
    *named, totals = filled[1 : int(first) + 2]
    new = [text.replace(",", ":", 1) for text in lines]
    new[filled[0]] = f"# NUMBER ALTERNATIVES: {first}"
    new[totals] = f"# NUMBER VOTERS: {lines[totals].partition(',')[0]}"
    for place in named:
        if not (name := _OLD_NAME.fullmatch(lines[place])):
            return lines
        new[place] = f"# ALTERNATIVE NAME {name[1]}: {name[2]}"
    return new


def _parse(path: Path) -> tuple[Header, Votes, Skipped]:
    header: Header = {}
    votes: Votes = {}
    skipped: Skipped = {}
    for line, text in enumerate(_in_todays_format([text.strip() for text in _lines(path)]), 1):
        if text.startswith("#"):
            key, _, value = text.lstrip("#").partition(":")
            header[" ".join(key.upper().split())] = unicodedata.normalize("NFC", " ".join(value.split()))
        elif vote := _VOTE.fullmatch(text):
            ties = (re.findall(_NUMBER, tie) for tie in re.findall(_TIE, vote[2]))
            votes[line] = int(vote[1]), order_of([int(number) for number in tie] for tie in ties)
        elif text:
            skipped.setdefault("the text is not a count and a ranking", []).append(line)
    if (kind := header.get("DATA TYPE", "").lower()) and kind not in DATA_TYPES:
        raise UserError(f"{path} holds {brief(kind)} data, and rankings are {', '.join(DATA_TYPES)}.")
    return header, votes, skipped


def _declared(path: Path, header: Header, key: str) -> int:
    """A count in the header, or 0 if it is left out."""
    text = header.get(key) or "0"
    if not re.fullmatch(_NUMBER, text):
        raise UserError(f"{path}: {key} must be a whole number, not {brief(text)}.")
    return int(text)


def _items(path: Path, header: Header, names: dict[int, str], votes: Votes) -> range:
    """The items' numbers, which start at 0 in a few files."""
    met = {*names, *(item for _, order in votes.values() for tie in ties_of(order) for item in tie)}
    first = 0 if 0 in (names or met) else 1
    count = _declared(path, header, "NUMBER ALTERNATIVES")
    return range(first, first + count if count else max(met, default=0) + 1)


def _voters(path: Path, header: Header, votes: Votes, skipped: Skipped) -> int:
    if sum(map(len, skipped.values())) > len(votes):
        reason, lines = max(skipped.items(), key=lambda fault: len(fault[1]))
        raise UserError(
            f"Most of {path} is not a PrefLib file of rankings. On line {lines[0]}, {reason}. "
            "Write the number of voters, a colon and their ranking, as in 1: 3,{1,4},2"
        )
    found, declared = sum(count for count, _ in votes.values()), _declared(path, header, "NUMBER VOTERS")
    if found < declared and not skipped:
        raise UserError(f"{path} has {found} voters and NUMBER VOTERS says {declared}. Is it cut short?")
    return found


def _within_pool(order: Order, items: range, size: int) -> Order:
    ties = ties_of(order)
    if ties and len(ties[-1]) > 1 and sum(map(len, ties)) == len(items):
        ties.pop()  # this is how a .toc file writes the unranked items of its .soi
    return order_of([item - items[0] + 1 for item in tie if item in items[:size]] for tie in ties)
