"""The floor's tables. People and books count from 0 here, and from 1 in calls, results and scores."""

from typing import Annotated, Any, NamedTuple

from numpy.typing import NDArray

from market_core.compiled import Array, Float32, Int8, Int16, Int32
from swap_env.rules.pool.rankings import MOST_PEOPLE

PASS, POST, ASK, PROPOSE, ACCEPT, REJECT, LEAVE = range(7)
"""What a call does. `ASK` is a post that sets its author's wishes."""
OPEN, DONE, REJECTED, VOID, LAPSED = range(5)
"""A proposal's status."""
WAKES, TITLES, THEME, VOTERS, DIRECTIONS, POPULARITY, FAME, QUIRKS, NOISE, HAND_OVERS = range(10)
"""The purposes of draws."""

WORD = 64
People = Annotated[Array[int], -(-MOST_PEOPLE // WORD)]
"""A set, with a bit for each person."""
Row = Annotated[Array[Int16], MOST_PEOPLE]
Ranks = Array[Array[int]]
"""[person][book], from 1 for the best. Books that tie share the worst place that they span."""


class Move:
    """A call, in figures."""

    tool: Int8
    is_cycle: bool
    proposal: int
    count: Int16
    items: Row
    """The books that it asks for, or the members that it proposes."""


class Terms:
    """The settings."""

    laps: int
    idle_laps: int
    quiet_laps: int
    calls_per_wake: int
    most_awake: int
    most_named: int
    """The members of all one person's proposals together."""
    reward_is_true: bool
    own_book_last: bool
    unwinds: bool
    estimator: Int8
    secret_seed: int
    agreement: float
    popularity_share: float
    quirk_share: float
    own_book_share: float
    fame_share: float
    failure_chance: float


class Clock:
    seed: int
    """Of what is still left to chance: the order of turns, and the hand-overs."""
    lap: int
    last_deal_lap: int
    is_last_call: bool
    """Whether the lap is over but for those who are about to go home with a proposal unseen."""
    closed: bool
    first_turn: int
    turns: int
    """Those who are awake are among `queue[first_turn:turns]`."""
    entries: int
    """The length of the board. Times within a lap are told by it."""
    round_began: int
    proposals: int
    legs: int
    wishes: int
    """The length of all lists of wishes together."""
    terms: Terms


class Person:
    # What everyone can know
    book: Int16
    wishes: Int16
    has_spoken: bool
    """Whether they have ever said what they want, or have left."""
    has_left: bool
    traded_at: Int32
    invited_at: Int32
    """When the latest proposal to them was made."""
    first_leg: Int32
    oldest_open_leg: Int32
    last_leg: Int32
    named: Int32
    # The agent's own
    is_prosocial: bool
    laps: Int16
    """How many it may stay for."""
    lowest_rank: Int16
    plan: Annotated[Array[Float32], 5]
    # Its latest wake
    is_awake: bool
    posted: bool
    dealt: bool
    passed: bool
    calls: Int16
    wakes: Int16
    last_lap: Int16
    woke_at: Int32
    woke_before_at: Int32
    looked_at: Int32
    """When it chose its latest call."""
    news_from: Int32
    """The first entry that it had not been shown before this wake."""


class Turn:
    """A place in the lap's queue, which is shuffled as it goes, so that the rest can be drawn anew."""

    person: Int16
    pick: Int16
    """The place from which someone comes forward to take this turn."""


class Copy:
    """A book on the floor."""

    holder: Int16
    demand: Int16
    title: Int16
    second_theme: Int8
    is_gone: bool
    """With its holder."""
    wanted_by: People


class Cell:
    """Of a person's lists. The first two are by place and the others by book."""

    favourite: Int16
    """On the agent's estimate, best first."""
    wish: Int16
    """The books that they have asked for on the board, best first."""
    wished: Int16
    """The book's place among those, from 1, or 0."""
    forbidden: bool


class Entry:
    """A line on the public board. An acceptance has one only if it completes the deal."""

    subject: Int32
    """The proposal, or the number of books asked for."""
    lap: Int16
    author: Int16
    tool: Int8


class Deal:
    """A proposal. A swap has two legs and a cycle more, and the proposer's is first."""

    first_leg: Int32
    ended_at: Int32
    size: Int16
    agreed: Int16
    lap: Int16
    last_lap: Int16
    status: Int8


class Leg:
    """One member's part in a proposal."""

    proposal: Int32
    next: Int32
    """The same person's in a later proposal, or 0."""
    person: Int16
    gets: Int16
    accepted: bool


class Given(NamedTuple):
    """Rankings from the settings, as each book's place. All are empty if people are generated."""

    ballots: Array[Array[float]]
    voters: Array[int]
    """The running total of the ballots' voters, if people are drawn from them."""
    estimates: Array[Array[float]]
    """From interviews. Someone who had none has a row of NaN."""


class Link:
    """The end of a chain of people, each of whom has asked for the book of the one before."""

    person: Int16
    before: Int16
    length: Int16
    others_gain: float


class Match:
    """A book, to a planner. `person_price` is of the person with the same number."""

    taker: int
    before: int
    price: int
    person_price: int
    slack: int
    is_reached: bool


class Work:
    call: Move
    better: Row
    links: Annotated[Array[Link], MOST_PEOPLE]
    reached: People
    matches: Annotated[Array[Match], MOST_PEOPLE + 1]
    drawn: Annotated[Array[int], MOST_PEOPLE]
    figures: Annotated[Array[float], MOST_PEOPLE]


class Scratch(NamedTuple):
    work: Array[Work]
    places: Array[Array[float]]
    """[reader][book], lower for better. The pool's people come first, and then any outside readers."""
    directions: Array[Array[float]]
    """In the space of tastes: of each subject, then each book, and then each reader."""


class Floor(NamedTuple):
    clock: Array[Clock]
    people: Array[Person]
    books: Array[Copy]
    queue: Array[Turn]
    truth: Ranks
    estimate: Ranks
    planned: Array[Array[int]]
    """The optimum and Top Trading Cycles from the true rankings, and then from the estimates."""
    lists: Array[Array[Cell]]
    board: Array[Entry]
    proposals: Array[Deal]
    """By id. Here and in `legs`, row 0 stands for none."""
    legs: Array[Leg]
    shared: Given
    scratch: Scratch


def table(array: Any) -> NDArray[Any]:
    """One of the floor's arrays as Python sees it."""
    return array  # type: ignore[no-any-return]
