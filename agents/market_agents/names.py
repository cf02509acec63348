"""From a player's name, as typed on the command line, to the player."""

import importlib
import inspect
from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import Any

from market_agents.simple import Passive, Random, RandomActions, RandomCalls
from market_core import Call, MarketSpec, Player, Seat, Turn, UserError, find_market
from market_core.errors import brief, unknown
from market_core.registry import import_users_module

SIMPLE: Mapping[str, Callable[[], Player]] = {
    "passive": Passive,
    "random": Random,
    "random_actions": RandomActions,
    "random_calls": RandomCalls,
}

ON_DEMAND = {
    "llm": "market_agents.llm:LLMPlayer",
    "rl": "market_agents.rl:RLPlayer",
    "human": "market_agents.human:Human",
}
"""Imported only when named. Each is built from what follows the colon, and from keyword options."""


def make_player(name: str, market: MarketSpec | None = None, **options: Any) -> Player:
    """Build `passive`, `random`, a market's baseline, `llm:MODEL`, `rl:FILE`, `py:module:Name` or `human`."""
    kind, _, detail = name.partition(":")
    player: Player
    if kind in ON_DEMAND:
        player = resolve_name(ON_DEMAND[kind])(detail, **options)
    elif kind == "py":
        player = _users_player(detail, options)
    elif market is None and name not in SIMPLE:
        player = _BaselineOfAnyMarket(name, options)
    elif market is not None and kind in market.baselines:
        player = market.baselines[kind](detail, **options)
    elif market is not None and kind == "scenario":
        player = _scenarios_player(detail, market)
    elif name in SIMPLE and not options:
        player = SIMPLE[name]()
    elif name in SIMPLE:
        raise UserError(f"The player {name} takes no options.")
    else:
        own = market.baselines if market else ()
        raise UserError(
            unknown("player", name, [*SIMPLE, *own, "llm:MODEL", "rl:FILE", "py:module:Name", "human"])
        )
    return player


def plain_baseline(build: Callable[[], Player]) -> Callable[..., Player]:
    """An entry for `MarketSpec.baselines` that takes nothing after its name."""

    def built(detail: str, **options: Any) -> Player:
        if detail or options:
            raise UserError(f"This player takes no options, but was given {detail or ', '.join(options)}.")
        return build()

    return built


def _users_player(path: str, options: Mapping[str, Any]) -> Player:
    module, _, attribute = path.partition(":")
    found = getattr(import_users_module(module), attribute, None)
    if not callable(found):
        raise UserError(f"The module {module} has no class {attribute!r}. Write py:module:Name.")
    try:
        inspect.signature(found).bind(**options)
    except TypeError as error:
        raise UserError(f"The options do not fit {attribute}: {error}.") from None
    player: Player = found(**options)
    if not (hasattr(player, "reset") and hasattr(player, "act")):
        raise UserError(f"{attribute} is not a player: it needs reset(seat, seed) and act(turn).")
    return player


def _scenarios_player(path: str, market: MarketSpec) -> Player:
    module, _, attribute = path.partition(".")
    try:
        build: Callable[[], Player] = vars(importlib.import_module(f"{market.scenarios}.{module}"))[attribute]
    except (KeyError, ImportError):
        raise UserError(f"The {market.name} market's scenarios have no player {brief(path)}.") from None
    return build()


class _BaselineOfAnyMarket(Player):
    """Finds out which market's `heuristic` it is when it sits down."""

    def __init__(self, name: str, options: Mapping[str, Any]) -> None:
        self.name, self._options = name, options
        if "oracle" in name.split(":"):  # it must ask before it knows its market
            self.reads |= {"secrets"}

    def reset(self, seat: Seat, seed: int) -> None:
        self._player = make_player(self.name, find_market(seat.market), **self._options)
        self._player.reset(seat, seed)
        self.reads, self.waits = self._player.reads, self._player.waits

    def act(self, turn: Turn) -> Call:
        return self._player.act(turn)

    def inference_cost(self) -> float | None:
        return self._player.inference_cost()
