"""Who plays each seat, and under which settings. Each episode draws among them from its seed."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from market_agents import make_player
from market_agents.plans import PlanPlayer, Policy
from market_core import Json, Market, MarketSpec, Player, UserError
from market_core.errors import UnknownSetting, brief
from market_core.market import matching
from market_core.player import ActionKind
from market_core.seeds import uniforms

T = TypeVar("T")

Other = str | Player | Policy
Others = Other | Sequence[Other] | Mapping[str, Other | Sequence[Other]] | None
"""A player or a list of them, for all the other seats or for each seat or pattern named. Seats that are left
out get the market's `heuristic`."""
Vary = Mapping[str, Sequence[Any]] | None
"""The values that each setting may take."""

MOST_MARKETS_KEPT = 256
VALUES_CHECKED_AHEAD = 20


def picks(seeds: ArrayLike, name: str, count: int) -> NDArray[np.int64]:
    """For each seed, which of `count` players a seat has, or which of `count` values a setting."""
    return (uniforms(seeds, f"variant of {name}") * count).astype(np.int64)


def drawn(seed: int, choices: Mapping[str, Sequence[T]]) -> dict[str, T]:
    return {
        name: options[int(picks(seed, name, len(options))[0]) if len(options) > 1 else 0]
        for name, options in choices.items()
    }


def name_of(other: Other) -> str:
    return other if isinstance(other, str) else getattr(other, "__name__", None) or type(other).__name__


class Population:
    def __init__(
        self,
        spec: MarketSpec,
        seat: str | Sequence[str] | None,
        others: Others,
        vary: Vary,
        settings: Mapping[str, Any],
    ) -> None:
        """`seat` holds the learners' names or patterns. None stands for the market's usual seat."""
        self.spec, self._settings = spec, dict(settings)
        self.vary = _checked_vary(vary or {})
        if both := self.vary.keys() & settings.keys():
            raise UserError(f"{min(both)} is both set and varied. Give it one way.")
        self.sizes: dict[str, Sequence[Any]] = {}
        """Those of them that change who is in the market."""
        self._markets: dict[str, Market[Any]] = {}
        fullest = {name: values[0] for name, values in self.vary.items()}
        for name, values in self.vary.items():
            agents = [self._built(fullest | {name: value}).agents for value in values[:VALUES_CHECKED_AHEAD]]
            if len(set(agents)) > 1:
                self.sizes[name], fullest[name] = values, values[agents.index(max(agents, key=len))]
        self.template = self._built(fullest)
        """It has every agent that any episode has."""
        self._always_there = set.intersection(*(set(market.agents) for market in self._markets.values()))
        for values_tried, market in self._markets.items():
            self._check_fits(market, values_tried)
        self.seats = self.checked_seats(seat)
        self.others = self._by_seat(others)
        for name in {each for options in self.others.values() for each in options if isinstance(each, str)}:
            self.player(name)  # a mistyped name is found now, and not by the seed that draws it

    def checked_seats(self, seat: str | Sequence[str] | None) -> tuple[str, ...]:
        patterns = [self.spec.seat] if seat is None else [seat] if isinstance(seat, str) else seat
        seats = tuple(agent for each in patterns for agent in matching(each, self.template.agents))
        if len(set(seats)) < len(seats):
            raise UserError(f"A seat is named twice in {list(patterns)}.")
        if absent := set(seats) - self._always_there:
            raise UserError(f"{min(absent)} is not in every episode, as {' and '.join(self.sizes)} varies.")
        return seats

    @property
    def varies(self) -> bool:
        return any(len(options) > 1 for options in (*self.others.values(), *self.vary.values()))

    def identity(self) -> Json:
        """What two envs must share for one to carry on from the other's state."""
        others = {agent: list(map(name_of, each)) for agent, each in self.others.items()}
        rules, config = (self.spec.name, self.template.version), self.template.config.model_dump_json()
        return {"rules": rules, "settings": (config, repr(self.vary)), "seats": self.seats, "players": others}

    def episode(self, seed: int) -> tuple[Market[Any], dict[str, Player]]:
        """A new market and new players for its other seats, as this seed draws them."""
        market = copy.deepcopy(self.market_with(drawn(seed, self.vary)))
        others = drawn(seed, self.others)
        return market, {
            agent: self.player(other) for agent, other in others.items() if agent in market.agents
        }

    def of_size(self, values: Json) -> "Population":
        """The episodes that draw these values for `sizes`."""
        part = copy.copy(self)
        part.vary, part.sizes = self.vary | {name: [value] for name, value in values.items()}, {}
        part.template = self.market_with({name: each[0] for name, each in part.vary.items()})
        part.others = {agent: each for agent, each in self.others.items() if agent in part.template.agents}
        return part

    def _by_seat(self, others: Others) -> dict[str, Sequence[Other]]:
        named: dict[str, Any] = {}
        for pattern, other in others.items() if isinstance(others, Mapping) else ():
            if pattern in self.seats:
                raise UserError(f"{pattern} is the learner's seat, so it can't be among the others.")
            named |= dict.fromkeys(matching(pattern, self.template.agents), other)
        usual = self.spec.opponent if others is None or isinstance(others, Mapping) else others
        rest = {agent: named.get(agent, usual) for agent in self.template.agents if agent not in self.seats}
        return {agent: _players_for(agent, other) for agent, other in rest.items()}

    def player(self, other: Other) -> Player:
        """A new one, with a memory of its own."""
        if isinstance(other, str):
            return make_player(other, self.spec)
        return PlanPlayer(other) if callable(other) else copy.deepcopy(other)

    def market_with(self, values: Json) -> Market[Any]:
        """The market with these values for the settings that vary. It is shared, so play only a copy."""
        market = self._built(values)
        self._check_fits(market, repr(values))
        return market

    def _check_fits(self, market: Market[Any], values: str) -> None:
        if any(
            market.policy_names(each) != self.template.policy_names(each) for each in get_args(ActionKind)
        ):
            raise UserError(f"vary can't change the spaces, as {brief(values)} does.")
        if not self._always_there <= set(market.agents) <= set(self.template.agents):
            raise UserError(f"{brief(values)} gives other agents. List the fewest and the most first.")

    def _built(self, values: Json) -> Market[Any]:
        if (key := repr(values)) not in self._markets:
            try:
                market = self.spec.build(**self._settings | values)
            except UnknownSetting as error:  # in Python's own words, which TorchRL looks for
                raise UnknownSetting(f"Got an unexpected keyword argument {error.name!r}. {error}") from None
            market.reset(0)
            if len(self._markets) == MOST_MARKETS_KEPT:
                del self._markets[next(iter(self._markets))]
            self._markets[key] = market
        return self._markets[key]


def _checked_vary(vary: Any) -> dict[str, Sequence[Any]]:
    if not isinstance(vary, Mapping) or not all(isinstance(name, str) for name in vary):
        raise UserError(f'vary gives each setting a list, as in {{"NAME": [1, 2]}}, not {brief(vary)}.')
    return {name: _listed(name, values) for name, values in vary.items()}


def _players_for(agent: str, given: Any) -> Sequence[Other]:
    players = _listed(agent, given) if isinstance(given, list | tuple) else [given]
    for each in players:
        if isinstance(each, type):
            raise UserError(f"Give {agent} a player, such as {each.__name__}(), and not its class.")
        if not (isinstance(each, str) or callable(each) or hasattr(each, "act")):
            raise UserError(
                f"Give {agent} a player's name, a player, a policy or a list of those, not {brief(each)}."
            )
    return players


def _listed(name: str, options: Any) -> Sequence[Any]:
    options = options.tolist() if isinstance(options, np.ndarray) else options
    if not isinstance(options, list | tuple | range) or not options:
        hint = """ In a command, write it in JSON: [1, 2] or '["a", "b"]'.""" * isinstance(options, str)
        raise UserError(f"Give {name} a list of at least one to draw from, not {brief(options)}.{hint}")
    return options
