"""Posts as lists of wishes, and lists as posts."""

import re
from collections.abc import Sequence
from functools import lru_cache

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
_PLAIN_LIST = re.compile(rf"{_OPENING}#([0-9]{{1,4}}(?:, #[0-9]{{1,4}})*)\.")


def asking_for(books: Sequence[int]) -> str:
    """A script's post."""
    return _OPENING + ", ".join(f"#{book + 1}" for book in books) + "."


def wishes_in(text: str, titles: tuple[str, ...], held: int) -> list[int] | None:
    """The books that a post names, in order, leaving out clauses that say no. None if it asks for none."""
    if plain := _PLAIN_LIST.fullmatch(text):
        return _books(plain[1].split(", #"), len(titles))
    pattern, numbers = _title_marks(titles)
    marked = pattern.sub(lambda title: numbers[title[0]], text.casefold())
    return [book for book in _books(_numbers_asked_for(marked), len(titles)) if book != held] or None


@lru_cache(maxsize=16)
def _title_marks(titles: tuple[str, ...]) -> tuple[re.Pattern[str], dict[str, str]]:
    numbers = {title.casefold().removeprefix("the "): f"§{number}" for number, title in enumerate(titles, 1)}
    longest_first = sorted(numbers, key=len, reverse=True)
    return re.compile(rf"(?<![\w#])(?:{'|'.join(map(re.escape, longest_first))})(?!\w)"), numbers


def _books(numbers: Sequence[str], size: int) -> list[int]:
    return [number - 1 for number in dict.fromkeys(map(int, numbers)) if 1 <= number <= size]


def _numbers_asked_for(text: str) -> list[str]:
    """A title can be an everyday word, so a clause that gives numbers with # is read by those alone."""
    text = _SPELT_OUT.sub("§", _OTHER_NUMBER.sub("", _NOT_REFUSING.sub("", text)))
    asking = [clause for clause in _CLAUSE_END.split(text) if not _REFUSING.search(clause)]
    return [number for clause in asking for number in _NUMBERED.findall(clause) or _IN_WORDS.findall(clause)]
