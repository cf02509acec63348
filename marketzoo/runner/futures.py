"""A scenario's score with less luck in it: the mean over futures that are drawn anew."""

import copy
from statistics import fmean
from typing import Any

from market_agents import make_player
from market_core import Loop, Market, MarketSpec, stream
from market_core.seeds import player_seed
from marketzoo.records.manifest import Manifest


class _Future(Loop):
    """It goes on from a copy of the market, with the tested seats idle and the others seated afresh."""

    def __init__(self, market: Market[Any], spec: MarketSpec, manifest: Manifest, seed: int) -> None:
        self.market, self.players = copy.deepcopy(market, {id(market.on_day_closed): None}), {}
        for agent, seating in manifest.seats.items():
            name, options = ("passive", {}) if agent in manifest.tested else (seating.player, seating.options)
            self.sit(agent, make_player(name, spec, **options))
        self.market.redraw(seed)  # only now, since a scenario's scripts know their case by the seed
        for agent, player in self.players.items():
            getattr(player, "redraw", lambda seed: None)(player_seed(seed, agent))


def over_futures(market: Market[Any], spec: MarketSpec, manifest: Manifest, count: int) -> dict[str, float]:
    """Each tested seat's mean headline. All players of a case meet the same futures."""
    scores = []
    for seed in stream(manifest.seed, "futures").integers(2**53, size=count).tolist():
        future = _Future(market, spec, manifest, seed)
        future.pending()
        scores.append(future.market.scores())
    return {agent: fmean(each[agent][manifest.headline] for each in scores) for agent in manifest.tested}
