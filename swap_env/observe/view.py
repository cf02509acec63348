"""What one seat may know: its own estimate, mandate and proposals, and what is public."""

from market_core.entity import Entity
from swap_env.config import Instruction
from swap_env.observe.wishes import Wishes
from swap_env.rules.wakes import idle_laps
from swap_env.state import Floor, Proposal


class View(Entity, frozen=True):
    """People and books count from 0. Nothing in it can be changed."""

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
    left: frozenset[int] = frozenset()
    """Who has left the floor."""
    is_last_call: bool = False
    """Whether this wake is only for answering proposals."""

    @property
    def book(self) -> int:
        return self.holding[self.me]

    @property
    def offers(self) -> list[Proposal]:
        """The proposals that wait for my answer."""
        return [proposal for proposal in self.proposals if self.me not in proposal.accepted]

    def is_fresh(self, proposal: Proposal) -> bool:
        return _is_fresh(proposal, self.lap)


def view_of(floor: Floor, wishes: Wishes, engaged: frozenset[int], me: int) -> View:
    person, wake = floor.people[me], floor.awake.get(me)
    return View(
        me,
        floor.names,
        person.instruction,
        person.scores,
        person.forbidden,
        tuple(person.proposals.values()),
        wake is not None and not wake.posted,
        wake is not None and not wake.dealt,
        floor.lap,
        person.laps,
        idle_laps(floor) / floor.config.idle_laps,
        floor.holding,
        floor.holder,
        wishes.lists,
        wishes.wanted_by,
        wishes.spoken,
        engaged,
        floor.left,
        floor.is_last_call,
    )


def engaged_people(floor: Floor) -> frozenset[int]:
    people: set[int] = set()
    for proposal in reversed(floor.proposals):
        if not _is_fresh(proposal, floor.lap):
            break
        if proposal.status == "open":
            people.update(proposal.members)
    return frozenset(people)


def _is_fresh(proposal: Proposal, lap: int) -> bool:
    return lap <= proposal.lap + 1
