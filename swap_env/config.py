"""The swap floor's settings. The defaults are Project Swap's, where the study gives them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from market_core import Config
from market_core.config import Settings
from market_core.errors import brief, unknown
from market_core.seeds import LARGEST_SECRET
from swap_env.rules.pool.interviews import Interviews, person_names, read_interviews
from swap_env.rules.pool.preflib import read_preflib
from swap_env.rules.pool.rankings import MOST_PEOPLE, Ballot, Rankings, fault_in

EVERYONE = "everyone"

Instruction = Literal["neutral", "ruthless", "prosocial"]


class Mandate(Settings):
    barred: tuple[int, ...] = Field((), max_length=MOST_PEOPLE)
    """The numbers of books that the person will not take."""
    lowest_rank: int = Field(MOST_PEOPLE, ge=1, le=MOST_PEOPLE)
    """The lowest place in the agent's ranking that the person will take."""
    waiting_limit: int | None = Field(None, ge=1, le=1000)
    """After this many laps the person goes home, with the book that their agent then holds."""


class SwapConfig(Config):
    secrets = frozenset({"rankings", "ballots", "interviews", "secret_seed", "instructions", "mandates"})

    people: int = Field(57, ge=2, le=MOST_PEOPLE)
    """The size of the pool. The study's were 115, 57, 12, 8 and 6. With `rankings`, all that the file has."""
    rankings: Rankings | None = None
    """True rankings in place of generated people: a PrefLib file, or a list of lists of book numbers."""
    ballots: tuple[Ballot, ...] | None = None
    """[count, ranking] pairs to draw people from. A file with more voters than people fills it in."""
    own_book_last: bool = True
    """Whether the book that a person brought is last in both their rankings."""
    estimator: Literal["truth", "random", "popularity", "collaborative", "noisy", "interview"] = "noisy"
    """Where the agents' rankings come from."""
    agreement: float = Field(0.61, ge=0.5, le=1)
    """The share of pairs of books that `noisy` puts in the true order."""
    interviews: Interviews | None = None
    """A file from `marketzoo interview`. It fixes the pool, and makes `interview` the estimator."""

    popularity_share: float = Field(0.4, ge=0, le=1)
    """The share of the variance in generated opinions that everyone has in common."""
    quirk_share: float = Field(0.2, ge=0, le=1)
    """The share of the rest that no genre or theme explains."""
    taste_dimensions: int = Field(5, ge=2, le=20)
    """The dimensions of the space of tastes."""
    own_book_share: float = Field(0.1, ge=0, le=1)
    """The share of a person's taste that points to the book that they brought."""
    fame_share: float = Field(0.02, ge=0, le=1)
    """The share of a book's popularity in the pool that its popularity with outside readers explains."""
    secret_seed: int = Field(0, ge=0, le=LARGEST_SECRET)
    """Joins the episode's seed in every hidden draw, so that a known seed need not give the people away."""

    laps: int = Field(90, ge=1, le=1000)
    """The floor closes after this many laps. An agent wakes at most once in a lap, but for a last call."""
    idle_laps: int = Field(5, ge=1, le=1000)
    """It closes early after this many whole laps with no deal action."""
    quiet_laps: int = Field(2, ge=1, le=1000)
    """An agent with nothing new to see wakes this many laps after it last did."""
    one_awake_in: int = Field(14, ge=1, le=MOST_PEOPLE)
    """At most one in this many agents, and at least one, are awake at once."""
    calls_per_wake: int = Field(8, ge=1, le=100)
    """A wake ends at this many calls, look-ups and refusals included."""

    instruction: Instruction = "neutral"
    """What agents are told to care about: `neutral`, `ruthless` or `prosocial`."""
    instructions: dict[str, Instruction] = Field(default_factory=dict)
    """Exceptions to it, such as `{"person_2": "ruthless"}`."""
    mandates: dict[str, Mandate] = Field(default_factory=dict)
    """Limits on deals, such as `{"person_1": {"barred": [4]}, "everyone": {"waiting_limit": 9}}`."""
    failure_chance: float = Field(0, ge=0, le=1)
    """The chance that a promised book never arrives."""
    remedy: Literal["none", "unwind"] = "none"
    """With `unwind`, a failure sends every book in its cycle back to the person who brought it."""
    reward: Literal["estimated", "true"] = "estimated"
    """The ranking that rewards are scored on."""

    @property
    def agents(self) -> tuple[str, ...]:
        return person_names(self.people)

    @property
    def given(self) -> Rankings | None:
        """The true rankings, unless people are generated."""
        return self.interviews.rankings if self.interviews else self.rankings

    def instruction_of(self, agent: str) -> Instruction:
        return self.instructions.get(agent, self.instruction)

    @model_validator(mode="before")
    @classmethod
    def _read_files(cls, given: Any) -> Any:
        """Load what is named, and take the pool's size from it."""
        if not isinstance(given, Mapping):
            return given
        values = dict(given)
        if isinstance(file := values.get("rankings"), str | Path):
            most = people if isinstance(people := values.get("people"), int) and people >= 2 else None
            values["rankings"], ballots = read_preflib(Path(file), most)
            values["ballots"] = values.get("ballots") or ballots
        if (rankings := values.get("rankings")) is not None:
            values["rankings"] = rankings = _as_rankings(rankings)
            values.setdefault("people", len(rankings.orders))
        if (interviews := values.get("interviews")) is not None:
            values["interviews"] = interviews = _as_interviews(interviews)
            values.setdefault("people", len(interviews.rankings.orders))
            values.setdefault("estimator", "interview")
        return values

    @model_validator(mode="after")
    def _fit_the_pool(self) -> Self:
        if self.rankings and self.interviews:
            raise ValueError("The interviews' file holds its own rankings, so leave rankings out.")
        if self.rankings and self.people > len(self.rankings.orders):
            raise ValueError(
                f"The rankings have room for {len(self.rankings.orders)} people, not {self.people}."
            )
        if self.interviews and self.people != (size := len(self.interviews.rankings.orders)):
            raise ValueError(f"The interviews are of a pool of {size} people, not {self.people}.")
        if self.estimator == "interview" and not self.interviews:
            raise ValueError(
                "Run `marketzoo interview` first, and then set interviews to the file that it writes."
            )
        for name in [*self.instructions, *(name for name in self.mandates if name != EVERYONE)]:
            if name not in self.agents:
                raise ValueError(unknown("person", name, self.agents))
        for name, mandate in self.mandates.items():
            if strays := [book for book in mandate.barred if not 1 <= book <= self.people]:
                raise ValueError(
                    f"The mandate of {name} bars book {strays[0]}; books run from 1 to {self.people}."
                )
        return self

    @model_validator(mode="after")
    def _check_ballots(self) -> Self:
        if self.ballots is None:
            return self
        if not self.rankings or sum(count for count, _ in self.ballots) < self.people:
            raise ValueError("ballots need rankings, for their books, and at least as many voters as people.")
        for number, (_, order) in enumerate(self.ballots, 1):
            if fault := fault_in(order, range(1, len(self.rankings.orders) + 1)):
                raise ValueError(f"ballot {number} {fault}.")
        return self


def _as_rankings(given: Any) -> Rankings:
    if isinstance(given, Rankings):
        return given
    if not isinstance(given, Mapping | list | tuple):
        raise ValueError(
            f"rankings is a PrefLib file or a list of lists of book numbers, not {brief(given)}."
        )
    return Rankings.checked(given if isinstance(given, Mapping) else {"orders": given})


def _as_interviews(given: Any) -> Interviews:
    if isinstance(given, Interviews):
        return given
    return Interviews.checked(given) if isinstance(given, Mapping) else read_interviews(Path(str(given)))
