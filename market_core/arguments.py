"""The kinds of argument that a tool takes. Each knows its schema, its check and its action space."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, Final

import numpy as np
from gymnasium import spaces

from market_core.calls import Json, clean_text
from market_core.errors import Refusal, brief, unknown
from market_core.spaces import AnyText, EmptyDict, EmptyTuple

REQUIRED: Final = ...
LARGEST_ID = 2**31 - 1
MOST_OPTIONS_IN_SCHEMA = 50
_NUMERIC = (float, int, str, np.integer, np.floating)

Rows = Mapping[str, Sequence[int]]
"""For each table of an observation, the ids in its rows, from the top."""


@dataclass(frozen=True)
class Layout:
    """What an action space depends on: the rows in each table, and whether it carries text."""

    tables: Mapping[str, int]
    text: bool


@dataclass(frozen=True)
class Argument(ABC):
    """With `default=None` an argument may be left out; in the action space, one extra value says so."""

    name: str
    help: str
    _: KW_ONLY
    default: Any = REQUIRED

    @property
    def key(self) -> str:
        """Its name in the action space."""
        return self.name

    @property
    def omissible(self) -> bool:
        return self.default is None

    @abstractmethod
    def type_schema(self) -> Json: ...

    @abstractmethod
    def check(self, value: Any) -> Any:
        """The value as the rules take it, or a `Refusal`."""

    @abstractmethod
    def space(self, layout: Layout) -> spaces.Space[Any] | None: ...

    @abstractmethod
    def decode(self, member: Any, rows: Rows) -> Any:
        """Turn a member of `space` into what a `Call` would hold."""

    def schema(self) -> Json:
        default = {} if self.default is REQUIRED or self.omissible else {"default": self.default}
        return {**self.type_schema(), "description": self.help, **default}

    def refuse(self, wanted: str, value: Any) -> Refusal:
        return Refusal(f"{self.name} must be {wanted}, not {brief(value)}.")


def _number(value: Any) -> float:
    """NaN unless it is a number, or one written as a string, as models often do."""
    if isinstance(value, bool) or not isinstance(value, _NUMERIC):
        return math.nan
    try:
        return float(value)
    except (ValueError, OverflowError):
        return math.nan


def _whole(argument: Argument, value: Any, low: int, high: int) -> int:
    if type(value) is int and low <= value <= high:
        return value
    number = _number(value)
    if not (low <= number <= high and number.is_integer()):
        raise argument.refuse(f"a whole number from {low} to {high}", value)
    return int(number)


def _index(member: Any, size: int) -> int:
    if not 0 <= member < size or member != int(member):
        raise IndexError(member)
    return int(member)


@dataclass(frozen=True)
class Whole(Argument):
    low: int
    high: int

    def type_schema(self) -> Json:
        return {"type": "integer", "minimum": self.low, "maximum": self.high}

    def check(self, value: Any) -> int:
        return _whole(self, value, self.low, self.high)

    def space(self, layout: Layout) -> spaces.Space[Any]:
        return spaces.Discrete(self.high - self.low + 1 + self.omissible, start=self.low)

    def decode(self, member: Any, rows: Rows) -> Any:
        return None if self.omissible and member == self.high + 1 else np.asarray(member).item()


@dataclass(frozen=True)
class Money(Argument):
    """Given in dollars or yuan. The rules get whole cents."""

    low: float
    high: float

    def type_schema(self) -> Json:
        return {"type": "number", "minimum": self.low, "maximum": self.high}

    @cached_property
    def _allowed_cents(self) -> range:
        return range(round(self.low * 100), round(self.high * 100) + 1)

    def check(self, value: Any) -> int:
        exact = _number(value) * 100
        if 0 <= exact < math.inf and (cents := round(exact)) in self._allowed_cents:
            return cents
        raise self.refuse(f"a number from {self.low:g} to {self.high:g}", value)

    def space(self, layout: Layout) -> spaces.Space[Any]:
        return spaces.Box(-1 if self.omissible else self.low, self.high, (1,), np.float32)

    def decode(self, member: Any, rows: Rows) -> float | None:
        amount = round(float(np.asarray(member).item()), 2)
        return None if self.omissible and amount < self.low else amount


@dataclass(frozen=True)
class Choice(Argument):
    options: tuple[str, ...]

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        return {option.casefold(): option for option in self.options}

    def type_schema(self) -> Json:
        listed = {"enum": list(self.options)} if len(self.options) <= MOST_OPTIONS_IN_SCHEMA else {}
        return {"type": "string", **listed}

    def check(self, value: Any) -> str:
        option = self._by_spelling.get(value.strip().casefold()) if isinstance(value, str) else None
        if option is None:
            raise Refusal(unknown(self.name, value, self.options))
        return option

    def space(self, layout: Layout) -> spaces.Space[Any]:
        return spaces.Discrete(len(self.options) + self.omissible)

    def decode(self, member: Any, rows: Rows) -> str | None:
        return (*self.options, None)[_index(member, len(self.options) + self.omissible)]


@dataclass(frozen=True)
class Flag(Argument):
    def type_schema(self) -> Json:
        return {"type": "boolean"}

    def check(self, value: Any) -> bool:
        word = str(value).lower() if isinstance(value, bool | np.bool_ | str) else ""
        if word not in ("true", "false"):
            raise self.refuse("true or false", value)
        return word == "true"

    def space(self, layout: Layout) -> spaces.Space[Any]:
        return spaces.Discrete(2 + self.omissible)

    def decode(self, member: Any, rows: Rows) -> bool | None:
        return (False, True, None)[_index(member, 2 + self.omissible)]


@dataclass(frozen=True)
class Words(Argument):
    """Free text. An action space without text leaves it at its default, or empty."""

    limit: int

    def type_schema(self) -> Json:
        return {"type": "string", "maxLength": self.limit}

    def check(self, value: Any) -> str:
        if not isinstance(value, str):
            raise self.refuse("text", value)
        if len(value) > self.limit:
            raise Refusal(f"{self.name} has {len(value)} characters; the most is {self.limit}.")
        return clean_text(value)

    def space(self, layout: Layout) -> spaces.Space[Any] | None:
        return AnyText(self.limit) if layout.text else None

    def decode(self, member: Any, rows: Rows) -> Any:
        return "" if member is None and self.default is REQUIRED else member


@dataclass(frozen=True)
class Id(Argument):
    """An object's id. In the action space `offer_id` is `offer_row`, a row of the named table."""

    table: str

    @property
    def key(self) -> str:
        return self.name.removesuffix("_id") + "_row"

    def type_schema(self) -> Json:
        return {"type": "integer", "minimum": 1}

    def check(self, value: Any) -> int:
        if type(value) is int and value == 0:
            raise Refusal(f"{self.name} names nothing: ids start at 1, and an empty row has none.")
        return _whole(self, value, 1, LARGEST_ID)

    def space(self, layout: Layout) -> spaces.Space[Any]:
        return spaces.Discrete(layout.tables[self.table] + self.omissible)

    def decode(self, member: Any, rows: Rows) -> int | None:
        ids, row = rows[self.table], _index(member, LARGEST_ID)
        if row < len(ids):
            return int(ids[row])
        return None if self.omissible else 0


@dataclass(frozen=True)
class Fields(Argument):
    """Named arguments that belong together: a whole call's, or one item's in a batch."""

    arguments: tuple[Argument, ...] = ()

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(argument.name for argument in self.arguments)

    @cached_property
    def _checks(self) -> tuple[tuple[str, Callable[[Any], Any], Argument], ...]:
        return tuple((argument.name, argument.check, argument) for argument in self.arguments)

    def type_schema(self) -> Json:
        return {
            "type": "object",
            "properties": {argument.name: argument.schema() for argument in self.arguments},
            "required": [argument.name for argument in self.arguments if argument.default is REQUIRED],
            "additionalProperties": False,
        }

    def check(self, value: Any) -> Json:
        if type(value) is not dict and not isinstance(value, Mapping):
            raise Refusal(f"{self.name} takes an object of named arguments, not {brief(value)}.")
        if not self._names.issuperset(value):
            stray = next(name for name in value if name not in self._names)
            raise Refusal(unknown(f"argument of {self.name}", stray, (each.name for each in self.arguments)))
        checked = {}
        for name, check, argument in self._checks:
            given = value.get(name)
            if given is None:
                given = argument.default
                if given is REQUIRED:
                    raise Refusal(f"{self.name} needs {name}: {argument.help}")
            checked[name] = None if given is None else check(given)
        return checked

    def space(self, layout: Layout) -> spaces.Dict:
        parts = ((argument.key, argument.space(layout)) for argument in self.arguments)
        shown = [(key, space) for key, space in parts if space is not None]
        return spaces.Dict(shown) if shown else EmptyDict()

    def decode(self, member: Any, rows: Rows) -> Json:
        decoded = (
            (argument.name, argument.decode(member.get(argument.key), rows))
            for argument in self.arguments
            if argument.key in member or isinstance(argument, Words)
        )
        return {name: value for name, value in decoded if value is not None}


@dataclass(frozen=True)
class Items(Argument):
    """A list. The action space holds the shortest one allowed; a `Call` holds any."""

    element: Argument
    fewest: int
    most: int

    def type_schema(self) -> Json:
        return {
            "type": "array",
            "items": self.element.schema(),
            "minItems": self.fewest,
            "maxItems": self.most,
        }

    def check(self, value: Any) -> list[Any]:
        if not isinstance(value, list | tuple) or not self.fewest <= len(value) <= self.most:
            raise self.refuse(f"a list of {self.fewest} to {self.most} entries", value)
        checked = []
        for number, entry in enumerate(value, 1):
            try:
                checked.append(self.element.check(entry))
            except Refusal as refusal:
                raise Refusal(f"Entry {number} of {self.name}: {refusal}") from None
        return checked

    def space(self, layout: Layout) -> spaces.Space[Any] | None:
        parts = [self.element.space(layout) for _ in range(self.fewest)]
        shown = [part for part in parts if part is not None]
        return spaces.Tuple(shown) if shown else EmptyTuple(())

    def decode(self, member: Any, rows: Rows) -> list[Any]:
        return [self.element.decode(entry, rows) for entry in member]
