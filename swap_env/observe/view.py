"""What a player in Python may know: its own estimate, mandate and proposals, and what is public."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swap_env.config import Instruction
from swap_env.observe.scene import Proposal, Scene
from swap_env.rules.proposals import FRESH_LAPS
from swap_env.rules.wakes import idle_share
from swap_env.state import OPEN, table


class View(NamedTuple):
    """People and books count from 0."""

    me: int
    names: tuple[str, ...]
    instruction: Instruction
    scores: tuple[float, ...]
    """My estimated score for each book."""
    forbidden: frozenset[int]
    """The books outside my mandate."""
    proposals: tuple[Proposal, ...]
    """The open ones that I am a member of, oldest first."""
    may_post: bool
    may_deal: bool

    lap: int
    laps: int
    """The floor's, or my mandate's waiting limit if that is fewer."""
    idle_share: float
    """How far the floor is on its way to closing early, from 0 to 1."""
    holding: tuple[int, ...]
    holder: tuple[int, ...]
    wishes: tuple[tuple[int, ...], ...]
    """The books that each person has asked for on the board, best first."""
    wanted_by: tuple[frozenset[int], ...]
    """Who has asked for each book."""
    spoken: frozenset[int]
    """Who has ever said what they want, or has left."""
    engaged: frozenset[int]
    """The members of open proposals that are so recent that some may not have had a wake to answer."""
    left: frozenset[int]
    """Who has left the floor."""
    is_last_call: bool
    """Whether this wake is only for answering proposals."""

    @property
    def book(self) -> int:
        return self.holding[self.me]

    @property
    def offers(self) -> list[Proposal]:
        """The proposals that wait for my answer."""
        return [proposal for proposal in self.proposals if self.me not in proposal.accepted]

    def is_fresh(self, proposal: Proposal) -> bool:
        return proposal.is_fresh(self.lap)


def view_of(scene: Scene, me: int) -> View:
    floor, person, size, lap = scene.floor, scene.person(me), len(scene.names), scene.clock("lap")
    people, lists = table(floor.people), table(floor.lists)
    wishes = tuple(
        tuple(row[:count].tolist()) for row, count in zip(lists["wish"], scene.column("wishes"), strict=True)
    )
    wanted_by: list[list[int]] = [[] for _ in wishes]
    for suitor, books in enumerate(wishes):
        for book in books:
            wanted_by[book].append(suitor)
    legs = table(floor.legs)[1 : scene.clock("legs") + 1]
    deals = table(floor.proposals)[: scene.clock("proposals") + 1]
    is_fresh = (deals["status"] == OPEN) & (deals["lap"] >= lap - FRESH_LAPS)
    return View(
        me=me,
        names=scene.names,
        instruction=scene.config.instruction_of(scene.names[me]),
        scores=tuple(((size - table(floor.estimate)[me]) / (size - 1)).tolist()),
        forbidden=_where(lists["forbidden"][me]),
        proposals=scene.open_proposals(me),
        may_post=bool(person["is_awake"] and not person["posted"]),
        may_deal=bool(person["is_awake"] and not person["dealt"]),
        lap=lap,
        laps=int(person["laps"]),
        idle_share=idle_share(floor.clock[0]),
        holding=tuple(scene.column("book")),
        holder=tuple(table(floor.books)["holder"].tolist()),
        wishes=wishes,
        wanted_by=tuple(map(frozenset, wanted_by)),
        spoken=_where(people["has_spoken"]),
        engaged=frozenset(legs["person"][is_fresh[legs["proposal"]]].tolist()),
        left=_where(people["has_left"]),
        is_last_call=bool(scene.clock("is_last_call")),
    )


def _where(flags: NDArray[np.bool_]) -> frozenset[int]:
    return frozenset(flags.nonzero()[0].tolist())
