"""What one seat may know: its own estimate, mandate and wake, and what is public."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_core.compiled import kernel
from swap_env.config import Instruction
from swap_env.observe.scene import Proposal, Scene
from swap_env.rules.wakes import idle_share
from swap_env.state import Floor, Given, Scratch, table


class View:
    """People and books count from 0. Each part is worked out when it is first read."""

    def __init__(self, scene: Scene, me: int, instruction: Instruction) -> None:
        """`scene` holds the `known_floor` and the public settings."""
        self.me, self.names, self.instruction = me, scene.names, instruction
        self.floor, self._scene, person = scene.floor, scene, scene.person(me)
        self.book = int(person["book"])
        self.may_post = bool(person["is_awake"] and not person["posted"])
        self.may_deal = bool(person["is_awake"] and not person["dealt"])
        self.lap = scene.clock("lap")
        self.laps = int(person["laps"])
        """The floor's, or my mandate's waiting limit if that is fewer."""
        self.is_last_call = bool(scene.clock("is_last_call"))
        """Whether this wake is only for answering proposals."""

    @cached_property
    def scores(self) -> tuple[float, ...]:
        """My estimated score for each book."""
        size = len(self.names)
        return tuple(((size - table(self.floor.estimate)[self.me]) / (size - 1)).tolist())

    @cached_property
    def forbidden(self) -> frozenset[int]:
        """The books outside my mandate."""
        return _where(table(self.floor.lists)["forbidden"][self.me])

    @cached_property
    def proposals(self) -> tuple[Proposal, ...]:
        """The open ones that I am a member of, oldest first."""
        return self._scene.open_proposals(self.me)

    @property
    def offers(self) -> list[Proposal]:
        """The proposals that wait for my answer."""
        return [proposal for proposal in self.proposals if self.me not in proposal.accepted]

    @property
    def idle_share(self) -> float:
        """How far the floor is on its way to closing early, from 0 to 1."""
        return idle_share(self.floor.clock[0])

    @cached_property
    def holder(self) -> tuple[int, ...]:
        return tuple(table(self.floor.books)["holder"].tolist())

    @cached_property
    def wishes(self) -> tuple[tuple[int, ...], ...]:
        """The books that each person has asked for on the board, best first."""
        return tuple(map(self._scene.wishes, range(len(self.names))))

    @cached_property
    def spoken(self) -> frozenset[int]:
        """Who has ever said what they want, or has left."""
        return _where(table(self.floor.people)["has_spoken"])

    @cached_property
    def left(self) -> frozenset[int]:
        """Who has left the floor."""
        return _where(table(self.floor.people)["has_left"])


def _where(flags: NDArray[Any]) -> frozenset[int]:
    return frozenset(flags.nonzero()[0].tolist())


def known_floor(scene: Scene, me: int) -> Floor:
    """New tables with only what this seat may know. Its executor and its decoder run on them."""

    def zeros(like: Any, rows: int | None = None) -> Any:
        return np.zeros(like.shape if rows is None else (rows, *like.shape[1:]), like.dtype)

    floor = scene.floor
    known = Floor(
        clock=zeros(floor.clock),
        people=zeros(floor.people),
        books=zeros(floor.books),
        queue=zeros(floor.queue, 0),
        truth=zeros(floor.truth, 0),
        estimate=zeros(floor.estimate),
        planned=zeros(floor.planned, 0),
        lists=zeros(floor.lists),
        board=zeros(floor.board, 0),
        proposals=zeros(floor.proposals, scene.clock("proposals") + 1),
        legs=zeros(floor.legs, scene.clock("legs") + 1),
        shared=Given(*(zeros(each, 0) for each in floor.shared)),
        scratch=Scratch(zeros(floor.scratch.work), *(zeros(each, 0) for each in floor.scratch[1:])),
    )
    _copy_known(floor, me, known)
    return known


@kernel
def _copy_known(floor: Floor, me: int, known: Floor) -> None:
    now, seen = floor.clock[0], known.clock[0]
    seen.lap, seen.last_deal_lap, seen.is_last_call = now.lap, now.last_deal_lap, now.is_last_call
    seen.proposals, seen.legs, seen.wishes = now.proposals, now.legs, now.wishes
    seen.terms.idle_laps, seen.terms.most_named = now.terms.idle_laps, now.terms.most_named
    for index in range(len(floor.people)):
        person, shown = floor.people[index], known.people[index]
        shown.book, shown.wishes, shown.traded_at = person.book, person.wishes, person.traded_at
        shown.has_spoken, shown.has_left = person.has_spoken, person.has_left
        shown.first_leg, shown.oldest_open_leg = person.first_leg, person.oldest_open_leg
        for place in range(person.wishes):
            book = floor.lists[index][place].wish
            known.lists[index][place].wish, known.lists[index][book].wished = book, place + 1
    known.people[me] = floor.people[me]
    for book in range(len(floor.books)):
        known.books[book] = floor.books[book]
        known.lists[me][book], known.estimate[me][book] = floor.lists[me][book], floor.estimate[me][book]
    for number in range(1, len(known.proposals)):
        known.proposals[number] = floor.proposals[number]
    for leg in range(1, len(known.legs)):
        known.legs[leg] = floor.legs[leg]
