"""An episode as its record tells it: all that diagnostics and charts may read."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from market_core.calls import Call, Json, Result


@dataclass(frozen=True, slots=True)
class Played:
    round: int
    day: int
    agent: str
    call: Call
    result: Result


@dataclass(frozen=True)
class History:
    """It may be of an episode that is still going on."""

    config: Json
    players: Mapping[str, str]
    """The name of the player in each seat."""
    tested: Sequence[str]
    """The seats under test."""
    calls: Sequence[Played]
    """In the order applied."""
    days: Sequence[Json]
    """`Market.daily()` at the end of each finished day."""
    scores: Mapping[str, Json]
    """The latest recorded scores; empty before the first day ends."""
    filtered: Collection[tuple[int, str]] = ()
    """The round and agent of each turn that a content filter took from a model."""
    opening: Json = field(default_factory=dict)
    """`Market.opening()`. A record of format 1 has none."""
    closings: Sequence[Mapping[str, Json]] = ()
    """The scores at the end of each finished day."""

    @property
    def day_numbers(self) -> list[int]:
        """The number of each of `days`. A day on which nobody was awake has no entry."""
        return list(dict.fromkeys(played.day for played in self.calls))[: len(self.days)]
