"""Who has asked for which books. It is worked out from the public board alone, once for all its readers."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from swap_env.rules.pool.rankings import MOST_PEOPLE
from swap_env.state import Entry, Proposal

_CLAUSE_END = re.compile(r"[.!?;\n]|\bbut\b|, (?=not?\b)|(?=\bexcept\b)")
_REFUSING = re.compile(r"\b(?:not|no|never|except|dislikes?|hates?|avoid)\b|n['’]t\b")
_NOT_REFUSING = re.compile(r"\b(?:if|why) not\b|(?:n['’]t|not) (?:mind|wait)\b")
_NUMBERED = re.compile(r"#([0-9]{1,4})\b")
_IN_WORDS = re.compile(r"§([0-9]{1,4})\b")  # how a title, or "book 4", is marked once it is found
_SPELT_OUT = re.compile(r"\bbook[ _]?(?=[0-9])")
_OTHER_NUMBER = re.compile(
    r"\b(?:swap|cycle|proposal|person|lap|rank|ranked|ranks) ?#[0-9]+"
    r"|#[0-9]+ (?:pick|choice|target|priority|favou?rite)\b"
)
_OPENING = "I would take any of these, best first: "
_NUMBERS = [f"#{book + 1}" for book in range(MOST_PEOPLE)]
_PLAIN_LIST = re.compile(rf"{_OPENING}#([0-9]{{1,4}}(?:, #[0-9]{{1,4}})*)\.")


def asking_for(books: Sequence[int]) -> str:
    """A script's post."""
    return _OPENING + ", ".join(map(_NUMBERS.__getitem__, books)) + "."


class Wishes:
    def __init__(self, titles: Sequence[str]) -> None:
        self.lists: tuple[tuple[int, ...], ...] = ((),) * len(titles)
        """For each person, the books that they seem to prefer to the one that they hold, best first."""
        self.wanted_by: tuple[frozenset[int], ...] = (frozenset(),) * len(titles)
        """The same by book."""
        self.spoken: frozenset[int] = frozenset()
        """Those who have ever said what they want, or have left."""
        self.entries_read = 0
        self._numbers = {_bare(title): f"§{number}" for number, title in enumerate(titles, 1)}
        self._lists_are_plain = not any(map(_could_be_in_a_list, self._numbers))

    def named_in(self, text: str) -> list[int]:
        """The books that a post names, in order, leaving out clauses that say no."""
        if self._lists_are_plain and (listed := _plain_list(text, len(self.lists))):
            return list(listed)
        marked = self._title_pattern.sub(lambda title: self._numbers[title[0]], text.casefold())
        return _books(_numbers_asked_for(marked), len(self.lists))

    @cached_property
    def _title_pattern(self) -> re.Pattern[str]:
        """Slow to compile, so it waits for a post that is not a script's."""
        longest_first = sorted(self._numbers, key=len, reverse=True)
        return re.compile(rf"(?<![\w#])(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")

    def read(self, entry: Entry, proposals: Sequence[Proposal], holding: Sequence[int]) -> None:
        """Take in the board's next entry."""
        author, wishes = entry.author, self.lists[entry.author]
        self.entries_read += 1
        if entry.event in ("post", "left"):
            listed = () if entry.event == "left" else entry.wants
            asked = self.named_in(entry.text) if listed is None else listed
            if (named := _without(asked, holding[author])) or listed is not None:
                self._set(author, named)
                if author not in self.spoken:
                    self.spoken |= {author}
            return
        proposal = proposals[entry.proposal - 1]
        if entry.event == "rejected":
            self._set(author, _without(wishes, proposal.book_for(author)))
        elif entry.event == "done":
            for member in proposal.members:
                if holding[member] in (wishes := self.lists[member]):
                    self._set(member, wishes[: wishes.index(holding[member])])

    def _set(self, person: int, wishes: tuple[int, ...]) -> None:
        lists, wanted_by, alone = list(self.lists), list(self.wanted_by), {person}
        for book in set(lists[person]).symmetric_difference(wishes):
            wanted_by[book] ^= alone
        lists[person] = wishes
        self.lists, self.wanted_by = tuple(lists), tuple(wanted_by)


def _without(books: Sequence[int], book: int) -> tuple[int, ...]:
    return tuple(each for each in books if each != book) if book in books else tuple(books)


def _books(numbers: Sequence[str], size: int) -> list[int]:
    return [number - 1 for number in dict.fromkeys(map(int, numbers)) if 1 <= number <= size]


@lru_cache(maxsize=2048)
def _plain_list(text: str, size: int) -> tuple[int, ...]:
    """Most posts are scripts', which need no close reading."""
    return tuple(_books(plain[1].split(", #"), size)) if (plain := _PLAIN_LIST.fullmatch(text)) else ()


def _numbers_asked_for(text: str) -> list[str]:
    """A title can be an everyday word, so a clause that gives numbers with # is read by those alone."""
    text = _SPELT_OUT.sub("§", _OTHER_NUMBER.sub("", _NOT_REFUSING.sub("", text)))
    asking = [clause for clause in _CLAUSE_END.split(text) if not _REFUSING.search(clause)]
    return [number for clause in asking for number in _NUMBERED.findall(clause) or _IN_WORDS.findall(clause)]


def _could_be_in_a_list(title: str) -> bool:
    """Whether a script's post could hold this title by chance."""
    return title in _OPENING.casefold() or "#" in title or not title.islower()


def _bare(title: str) -> str:
    return title.casefold().removeprefix("the ")
