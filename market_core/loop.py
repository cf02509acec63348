"""The step loop, with no env and no record around it."""

from collections.abc import Mapping
from typing import Any

from market_core.calls import Json
from market_core.market import Market
from market_core.player import EVERYTHING, Player
from market_core.seeds import player_seed


def reads_of(player: Player) -> frozenset[str]:
    """A player need not inherit from `Player`: `reset` and `act` are enough."""
    return getattr(player, "reads", EVERYTHING)


def seat_players(market: Market[Any], players: Mapping[str, Player], seed: int) -> None:
    market.reset(seed)
    for agent, player in players.items():
        player.reset(market.seat(agent, reads_of(player)), player_seed(seed, agent))


def play_episode(market: Market[Any], players: Mapping[str, Player], seed: int) -> dict[str, Json]:
    """Play one episode with a player in every seat, and return its scores."""
    seat_players(market, players, seed)
    while awake := market.awake():
        market.play(
            {agent: players[agent].act(market.turn(agent, reads_of(players[agent]))) for agent in awake}
        )
    return market.scores()
