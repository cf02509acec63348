"""What a market tells the report beyond its charts: its units, its words, and the causes of its totals."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from market_core.history import History


@dataclass(frozen=True)
class Link:
    """A cell that leads to some rows of a table, or else to the calls of `evidence` or of an `agent`."""

    value: str | float = ""
    table: str = ""
    where: Mapping[str, str | Sequence[str] | range] = field(default_factory=dict)
    """By column, the value or values of the rows that are meant. "seller or buyer" names two columns."""
    largest: str = ""
    """The column whose largest values come first."""
    evidence: str = ""
    agent: str = ""


Cell = str | float | Link | None


@dataclass(frozen=True)
class Table:
    """A heading holds its column's unit. The days in a column whose heading ends in "day" open themselves."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""


Evidence = Mapping[str, Mapping[tuple[int, str], str]]
"""Named sets of calls. A call is its round and agent, and has a remark, which may be empty. A set with
a remark in it is a finding, and stays whole in a transcript that is cut."""
Names = Mapping[str, Mapping[int, str]]
"""By an argument's name, what each id is called."""


@dataclass(frozen=True)
class Presentation:
    MONEY: ClassVar[str] = "{money}"
    """In a unit, this stands for the record's currency."""
    SHARE: ClassVar[str] = "%"
    """The unit of a figure that is stored as a share of 1."""
    DAY: ClassVar[str] = "{day}"
    """The unit of a figure that is a day's number."""
    ID: ClassVar[str] = "id"
    """The unit of a number that names something, and so has no mean."""

    units: Mapping[str, str] = field(default_factory=dict)
    """By the name of a score or diagnostic. It holds for all that is nested under that name."""
    terms: Mapping[str, str] = field(default_factory=dict)
    """Words to show in place of such a name."""
    omitted: Collection[str] = ()
    """Diagnostics that the tables show better."""
    day: str = "day"
    first_day: int = 0
    """What the market calls its days, and the number that it gives to the first."""
    audit: Sequence[str] = ()
    """Two scores: one as it was booked, and the same less any gains that an audit disallows."""
    parts: Sequence[str] = ()
    """Scores that explain the headline, to be shown over all seeds."""
    tables: Callable[[History], Sequence[Table]] = lambda history: ()
    causes: Callable[[str], Mapping[str, Link]] = lambda seat: {}
    """Where in the tables each of a seat's scores is explained."""
    evidence: Callable[[History], Evidence] = lambda history: {}
    names: Callable[[History], Names] = lambda history: {}
