"""The floor's data. People and books count from 0 here, and from 1 in calls, results and scores."""

from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

from market_core.entity import Entity
from swap_env.config import Instruction, SwapConfig
from swap_env.rules.pool.books import Book
from swap_env.rules.pool.ranks import Ranks

Status = Literal["open", "done", "rejected", "void", "lapsed"]


class Proposal(Entity, frozen=True):
    """A swap has two members and a cycle more. Each gives to the next, and the last to the first."""

    id: int
    lap: int
    members: tuple[int, ...]
    """The proposer is first."""
    books: tuple[int, ...]
    """What each held when it was made."""
    note: str
    accepted: frozenset[int]
    status: Status = "open"

    @property
    def kind(self) -> str:
        return "swap" if len(self.members) == 2 else "cycle"

    def book_for(self, person: int) -> int:
        return self.books[self.members.index(person) - 1]


class Entry(Entity, frozen=True):
    """A line on the public board."""

    lap: int
    author: int
    event: Literal["post", "proposed", "rejected", "done", "left"]
    text: str = ""
    proposal: int = 0
    wants: tuple[int, ...] | None = None
    """The books that a post asks for, if it lists them apart from its text."""


class Wake(Struct):
    looked: tuple[int, int]
    """The lengths of the board and of the person's `ended` when this round began."""
    looked_before: tuple[int, int]
    """The same for the round before."""
    calls: int = 0
    posted: bool = False
    dealt: bool = False
    passed: bool = False


@dataclass(slots=True)
class Person:
    ranks: tuple[int, ...]
    """The agent's estimate, by book."""
    scores: tuple[float, ...]
    """The same as scores."""
    forbidden: frozenset[int]
    """The books outside the mandate."""
    laps: int
    """How many laps it may stay for."""
    instruction: Instruction
    memory: str = ""
    wakes: int = 0
    last_lap: int = 0
    """The lap of its latest wake."""
    seen: int = 0
    """The length of the board when that began."""
    news_from: int = 0
    """The first entry on the board that it had not been shown before that wake."""
    shown: int = 0
    """The length of the board when it chose its latest call."""
    trades: int = 0
    trades_down: int = 0
    given_up: list[float] = field(default_factory=list)
    """The score of each book that it traded for a worse one, in a deal from which the others gained."""
    proposals: dict[int, Proposal] = field(default_factory=dict)
    """The open ones that it is a member of, oldest first."""
    ended: list[Proposal] = field(default_factory=list)
    """Those that have ended since its wake before the latest began."""
    endings_seen: int = 0
    """How many of them had when the latest began."""


@dataclass(slots=True)
class Floor:
    config: SwapConfig
    seed: int
    names: tuple[str, ...]
    books: tuple[Book, ...]
    truth: Ranks
    estimate: Ranks
    people: list[Person]
    holding: tuple[int, ...]
    """The book of each person."""
    holder: tuple[int, ...]
    """The person with each book."""

    board: list[Entry] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)
    """All that were ever made, by id from 1."""

    lap: int = 0
    last_deal_lap: int = -1
    orders: list[list[int]] = field(default_factory=list)
    """The order of turns in each lap, drawn a few laps ahead."""
    queue: list[int] = field(default_factory=list)
    """Those whose turn in this lap is still to come, the next one last."""
    is_last_call: bool = False
    """Whether the lap is over but for those who are about to go home with a proposal unseen."""
    awake: dict[int, Wake] = field(default_factory=dict)
    left: frozenset[int] = frozenset()
    closed: bool = False
