"""The step loop. Whatever plays an episode call by call drives this one."""

from collections.abc import Mapping
from typing import Any

from market_core.calls import Call, Json
from market_core.errors import UserError
from market_core.market import Market
from market_core.player import EVERYTHING, Player, Seat, Turn
from market_core.seeds import player_seed


def reads_of(player: Player | None) -> frozenset[str]:
    """A player need not inherit from `Player`: `reset` and `act` are enough."""
    return getattr(player, "reads", EVERYTHING)


class Loop:
    """One episode. A seat with no player gets its calls from outside, through `pending` and `submit`.

    It holds no thread and no file, so it can be copied and pickled between any two rounds.
    """

    def __init__(self, market: Market[Any], players: Mapping[str, Player], seed: int) -> None:
        self.market = market
        self.players: dict[str, Player] = {}
        market.reset(seed)
        for agent, player in players.items():
            self.sit(agent, player)

    def sit(self, agent: str, player: Player) -> None:
        """Give a seat to a player, from this round on."""
        self.players[agent] = player
        player.reset(self.seat(agent, reads_of(player)), player_seed(self.market.seed, agent))

    def seat(self, agent: str, reads: frozenset[str] = EVERYTHING) -> Seat:
        return self.market.seat(agent, reads)

    def pending(self) -> dict[str, Turn]:
        """Play on until calls are needed from outside, and give their turns. At the end there are none."""
        while awake := self.market.awake():
            if waiting := [agent for agent in awake if self._is_outside(agent)]:
                return {agent: self._turn(agent) for agent in waiting}
            self.submit({})
        return {}

    def submit(self, calls: Mapping[str, Call]) -> None:
        """Play one round, with these calls and those of the other players who are awake."""
        asked = [agent for agent in self.market.awake() if agent in self.players and agent not in calls]
        self._play({**calls, **self._ask({agent: self._turn(agent) for agent in asked})})

    def _turn(self, agent: str) -> Turn:
        return self.market.turn(agent, reads_of(self.players.get(agent)))

    def _is_outside(self, agent: str) -> bool:
        return agent not in self.players

    def _ask(self, turns: Mapping[str, Turn]) -> dict[str, Call]:
        return {agent: self.players[agent].act(turn) for agent, turn in turns.items()}

    def _play(self, calls: Mapping[str, Call]) -> None:
        self.market.play(calls)


def play_episode(market: Market[Any], players: Mapping[str, Player], seed: int) -> dict[str, Json]:
    """Play one episode with a player in every seat, and return its scores."""
    if unseated := Loop(market, players, seed).pending():
        raise UserError(f"{min(unseated)} has no player.")
    return market.scores()
