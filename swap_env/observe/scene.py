"""The floor as Python reads it: its tables, and beside them the words that kernels don't hold."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from swap_env.config import SwapConfig
from swap_env.rules.pool.books import Book, generated_book
from swap_env.rules.proposals import FRESH_LAPS
from swap_env.state import Floor, table

STATUSES = ("open", "done", "rejected", "void", "lapsed")


class Proposal(NamedTuple):
    """A swap has two members and a cycle more. Each gives to the next, and the last to the first."""

    id: int
    lap: int
    members: tuple[int, ...]
    """The proposer is first."""
    books: tuple[int, ...]
    """What each held when it was made."""
    note: str
    accepted: frozenset[int]
    status: str

    @property
    def kind(self) -> str:
        return "swap" if len(self.members) == 2 else "cycle"

    def book_for(self, person: int) -> int:
        return self.books[self.members.index(person) - 1]

    def is_fresh(self, lap: int) -> bool:
        return lap <= self.lap + FRESH_LAPS


@dataclass
class Scene:
    config: SwapConfig
    floor: Floor
    posts: dict[int, tuple[str, tuple[int, ...] | None]] = field(default_factory=dict)
    """The text and the `wants`, by place on the board. A batch's scripts write none."""
    notes: dict[int, str] = field(default_factory=dict)
    """By proposal."""
    memories: dict[int, str] = field(default_factory=dict)

    @property
    def names(self) -> tuple[str, ...]:
        return self.config.agents

    @cached_property
    def books(self) -> tuple[Book, ...]:
        if self.config.given:
            return self.config.given.titled_books()[: self.config.people]
        return tuple(
            generated_book(*each) for each in table(self.floor.books)[["title", "second_theme"]].tolist()
        )

    @cached_property
    def titles(self) -> tuple[str, ...]:
        return tuple(book.title for book in self.books)

    def clock(self, name: str) -> int:
        return int(table(self.floor.clock)[name][0])

    def person(self, index: int) -> Any:
        return table(self.floor.people)[index]

    def column(self, name: str) -> list[Any]:
        """One field of every person."""
        return list(table(self.floor.people)[name].tolist())

    def own_list(self, person: int, name: str) -> list[Any]:
        return list(table(self.floor.lists)[name][person].tolist())

    def wishes(self, person: int) -> tuple[int, ...]:
        return tuple(self.own_list(person, "wish")[: self.person(person)["wishes"]])

    def rank(self, person: int, book: int) -> int:
        """On the agent's estimate."""
        return int(self.floor.estimate[person][book])

    def proposal(self, number: int) -> Proposal:
        deal = table(self.floor.proposals)[number]
        legs = table(self.floor.legs)[deal["first_leg"] :][: deal["size"]]
        members, gets = legs["person"].tolist(), legs["gets"].tolist()
        return Proposal(
            number,
            int(deal["lap"]),
            tuple(members),
            (*gets[1:], gets[0]),
            self.notes.get(number, ""),
            frozenset(legs["person"][legs["accepted"]].tolist()),
            STATUSES[deal["status"]],
        )

    def open_proposals(self, person: int) -> tuple[Proposal, ...]:
        """Those that they are a member of, oldest first."""
        if not self.person(person)["oldest_open_leg"]:
            return ()
        numbers, deals = self._deals_of(person)
        return tuple(map(self.proposal, numbers[deals["status"] == STATUSES.index("open")].tolist()))

    def ended_since(self, person: int, entries: int) -> list[Proposal]:
        """Their proposals that have ended since the board had this length, in that order."""
        numbers, deals = self._deals_of(person)
        status = deals["status"]
        is_since = (deals["ended_at"] > entries) | (status == STATUSES.index("lapsed"))
        order = np.lexsort((status, deals["ended_at"]))
        order = order[(is_since & (status != STATUSES.index("open")))[order]]
        return list(map(self.proposal, numbers[order].tolist()))

    def _deals_of(self, person: int) -> tuple[Any, Any]:
        legs = table(self.floor.legs)[1 : self.clock("legs") + 1]
        numbers = legs["proposal"][legs["person"] == person]
        return numbers, table(self.floor.proposals)[numbers]
