"""A batch for any market and any players: the ordinary step loop, paused whenever a plan is due."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_agents.plans import PlanPlayer
from market_core import Flags, Floats, Market, Player, Turn
from market_core.batch import Batch
from market_core.loop import reads_of, seat_players


class _Steered(PlanPlayer):
    """Follows the plan that it was last handed."""

    plan: Floats

    def __init__(self) -> None:
        super().__init__(self._handed_plan)

    def _handed_plan(self, summary: Floats) -> Floats:
        return self.plan


class PlayedBatch(Batch):
    """With several seats, a world pauses as soon as any one of them is due a plan."""

    def __init__(
        self, market: Market[Any], seats: Sequence[str], others: Sequence[Mapping[str, Player]]
    ) -> None:
        """`others` holds the other seats' players for each world."""
        super().__init__(market, len(others), seats)
        self._markets = [copy.deepcopy(market) for _ in others]
        self._steered = [{seat: _Steered() for seat in seats} for _ in others]
        self._players = [{**rest, **steered} for rest, steered in zip(others, self._steered, strict=True)]
        self._turns: list[dict[str, Turn]] = [{} for _ in others]
        self._places = [market.agents.index(seat) for seat in seats]

    def reset(self, chosen: Flags, seeds: NDArray[np.int64]) -> None:
        for world in np.flatnonzero(chosen).tolist():
            seat_players(self._markets[world], self._players[world], int(seeds[world]))
            self._advance(world)

    def step(self, chosen: Flags, plans: Floats) -> None:
        for world in np.flatnonzero(chosen).tolist():
            for (seat, player), plan in zip(self._steered[world].items(), plans[world], strict=True):
                player.plan = plan
                if self._turns[world] and seat not in self._turns[world]:
                    # A sleeper takes its plan too, or it would pause the world again when it wakes.
                    player.plan_if_due(self._markets[world].turn(seat, player.reads))
            if self._turns[world]:
                self._play_round(world)
            self._advance(world)

    def market(self, world: int) -> Market[Any]:
        return self._markets[world]

    def _play_round(self, world: int) -> None:
        players = self._players[world]
        self._markets[world].play(
            {agent: players[agent].act(turn) for agent, turn in self._turns[world].items()}
        )

    def _advance(self, world: int) -> None:
        market, players, steered = self._markets[world], self._players[world], self._steered[world]
        while True:
            turns = self._turns[world] = {a: market.turn(a, reads_of(players[a])) for a in market.awake()}
            finished = [not turns or seat in market.dropped_out() for seat in self.seats]
            if all(finished) or any(
                seat in turns and steered[seat].plan_is_due(turns[seat]) for seat in steered
            ):
                break
            self._play_round(world)
        self.finished[world] = finished
        self.summaries[world] = [
            player.executor.summary(market.view(seat)) for seat, player in steered.items()
        ]
        self.total_rewards[world] = np.take(market.total_rewards(), self._places)
        if (costs := market.total_costs()) is not None:
            self.total_costs[world] = np.take(costs, self._places)
