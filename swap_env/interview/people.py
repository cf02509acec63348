"""Who is interviewed: a simulated person, or a real one at the terminal."""

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Protocol

import numpy as np

from market_core import Recorder, UserError
from market_core.calls import clean_text
from market_core.rendering import printable
from swap_env.interview.pool import Pool
from swap_env.rules.pool.books import GENRES, SUBJECTS, Book, listing
from swap_env.rules.pool.interviews import QUESTIONS
from swap_env.rules.pool.rankings import Order, fault_in

LONGEST_ANSWER = 4000
TOPICS_VOLUNTEERED = 2

CUES = {
    "brought": r"br(?:ing|ought)|suit|recommend",
    "favourites": r"favou?rite|\blove|\bbest\b|enjoy",
    "dislike": r"dislik|\bhate|avoid|n['’]t (?:like|enjoy|finish|stand|work)|not like|abandon|least",
    "mood": r"mood|right now|lately|these days|at the moment",
    "adventure": r"\bsafe|adventur|surpris|comfort|familiar|risk",
    "else": r"anything else|something else|\badd\b",
}
"""For each of the interview's topics, how a simulated person can tell that a question is about it."""


class Interviewee(Protocol):
    def answer(self, question: str) -> str: ...


class SimulatedPerson:
    """Answers from its hidden tastes. If it can't tell what is asked, it takes the next topics.

    In an interview that is longer than the study's, each further answer tells a little more.
    """

    def __init__(self, pool: Pool, person: int) -> None:
        self._answers = _answers(pool, person)
        self._untold = list(CUES)
        self._afterthoughts = chain([""] * QUESTIONS, _afterthoughts(pool, person))

    def answer(self, question: str) -> str:
        asked = [topic for topic, cue in CUES.items() if re.search(cue, question, re.IGNORECASE)]
        topics = [topic for topic in asked if topic in self._untold] or self._untold[:TOPICS_VOLUNTEERED]
        self._untold = [topic for topic in self._untold if topic not in topics]
        said = [*(self._answers[topic] for topic in topics), next(self._afterthoughts, "")]
        return " ".join(said).strip() or "That is all I can think of."


def _answers(pool: Pool, person: int) -> dict[str, str]:
    book = pool.books[person]
    suits = f" It would suit anyone who reads {book.genre}." if book.genre else ""
    safe, bold = "Play it safe: I tend to like what most people like.", "Be adventurous: my taste is my own."
    return {
        "brought": f"I brought {book.title}.{suits}",
        "adventure": safe if pool.is_mainstream[person] else bold,
        **(_by_title(pool, person) if pool.tastes is None else _by_subject(pool.tastes[person].tolist())),
    }


def _subjects_best_first(tastes: Sequence[float]) -> tuple[list[str], list[str], list[str]]:
    """All of them, the genres and the themes."""
    best_first = [subject for _, subject in sorted(zip(tastes, SUBJECTS, strict=True), reverse=True)]
    genres = [subject for subject in best_first if subject in GENRES]
    return best_first, genres, [subject for subject in best_first if subject not in GENRES]


def _others_best_first(pool: Pool, person: int) -> list[int]:
    return [book for book in np.argsort(pool.places[person], kind="stable").tolist() if book != person]


def _by_subject(tastes: Sequence[float]) -> dict[str, str]:
    _, genres, themes = _subjects_best_first(tastes)
    return {
        "favourites": f"My favourites are mostly {genres[0]}, and I love stories about {themes[0]}.",
        "dislike": f"I can't get on with {genres[-1]}.",
        "mood": f"I am in the mood for something about {themes[1]}.",
        "else": f"I would rather not read about {themes[-1]}.",
    }


def _by_title(pool: Pool, person: int) -> dict[str, str]:
    """Given rankings come with no tastes, so all that the person can tell is the two ends of theirs."""
    places, others = pool.places[person], _others_best_first(pool, person)
    best, worst = (pool.books[book].title for book in (others[0], others[-1]))
    cares = places[others[0]] < places[others[-1]]
    return {
        "favourites": f"I love {best}." if cares else "I have no favourite here.",
        "dislike": f"I can't get on with {worst}." if cares else "Nothing puts me off.",
        "mood": "I am in no special mood.",
        "else": "There is nothing to add.",
    }


def _afterthoughts(pool: Pool, person: int) -> Iterator[str]:
    """A liking and a dislike that the six topics left out, from the two ends inwards."""
    if pool.tastes is None:
        places = pool.places[person]
        inner = _others_best_first(pool, person)[1:-1]
        for liked, disliked in zip(inner[: len(inner) // 2], reversed(inner), strict=False):
            if places[liked] < places[disliked]:
                yield f"I also like {pool.books[liked].title}, but not {pool.books[disliked].title}."
    else:
        best_first, genres, themes = _subjects_best_first(pool.tastes[person].tolist())
        rest = [each for each in best_first if each in (*genres[1:-1], *themes[2:-1])]
        for subject, shunned in zip(rest[: len(rest) // 2], reversed(rest), strict=False):
            yield f"My other favourites are about {subject}. I would rather not read about {shunned}."


class RealPerson:
    """Answers at the terminal. Each answer is recorded, so none is asked for again."""

    def __init__(self, name: str, book: Book, recorder: Recorder) -> None:
        self._name, self._recorder = name, recorder
        _show(f"\nYou are {name}, and you bring {book}. Answer each question on one line.")

    def answer(self, question: str) -> str:
        return str(self._recorder.once("answer", lambda: {"text": self._ask(question)})["text"])

    def true_order(self, books: Sequence[Book]) -> Order:
        """What the model's estimate is scored against. The model never sees it."""
        return tuple(self._recorder.once("ranking", lambda: {"order": self._ask_for_order(books)})["order"])

    def _ask_for_order(self, books: Sequence[Book]) -> list[int]:
        question = (
            f"{listing(books)}\n\nLast, for the scores alone: type the numbers of these books, best first. "
            "Any that you leave out tie for last."
        )
        while True:
            words = re.findall(r"[^\s,;>#]+", self._ask(question).removesuffix("."))
            if not words or not all(re.fullmatch("[0-9]{1,9}", word) for word in words):
                question = "Type only the books' numbers, as in 3, 1, 4."
            elif fault := fault_in(tuple(map(int, words)), range(1, len(books) + 1)):
                question = f"That {fault}. Type the ranking again."
            else:
                return list(map(int, words))

    def _ask(self, question: str) -> str:
        _show(f"\n{question}")
        while not 0 < len(answer := self._read()) <= LONGEST_ANSWER:
            _show(f"Type an answer of 1 to {LONGEST_ANSWER} characters.")
        return answer

    def _read(self) -> str:
        _show(f"{self._name}> ", end="")
        try:
            return clean_text(input()).strip()
        except EOFError:
            raise UserError("The input ended before the interview did.") from None
        except UnicodeDecodeError:
            raise UserError(f"The input is not {sys.stdin.encoding} text.") from None


def _show(text: str, end: str = "\n") -> None:
    print(printable(clean_text(text)), end=end, file=sys.stderr, flush=True)
