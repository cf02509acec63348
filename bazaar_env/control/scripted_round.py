"""A round's calls in a batch, where nobody reads the scripts' turns."""

from collections.abc import Mapping
from typing import Any

from bazaar_env.control.baselines import Scripted
from bazaar_env.control.executor import END_TURN
from bazaar_env.observe.view import view_of
from bazaar_env.state import World
from market_agents.plans import PlanPlayer
from market_core import Call, Market


def scripted_calls(market: Market[Any], world: World, players: Mapping[str, Any]) -> dict[str, Call]:
    """Those of all who are awake, or none if one of them needs a new plan or follows none."""
    turns = {}  # of those who do more than ask their executor
    for agent in world.awake:
        if type(player := players[agent]) is not Scripted:
            if not isinstance(player, PlanPlayer):
                return {}
            turns[agent] = market.turn(agent, player.reads)
            if not isinstance(player, Scripted) and player.plan_is_due(turns[agent]):
                return {}
    calls = {}
    for agent in world.awake:
        player, trader = players[agent], world.traders[agent]
        if agent in turns:
            calls[agent] = player.act(turns[agent])
        elif player.executor.rests(agent, world.tick, trader.threads_shown):
            calls[agent] = END_TURN
        else:
            calls[agent] = player.executor.next_call(view_of(world, trader))
    return calls
