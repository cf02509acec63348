"""Rounds' calls in a batch, where nobody reads the scripts' turns."""

from collections.abc import Iterator, Mapping
from typing import Any

from bazaar_env.control.baselines import Scripted
from bazaar_env.control.executor import END_TURN
from bazaar_env.observe.view import view_of
from bazaar_env.state import World
from market_agents.plans import PlanPlayer
from market_core import Call, Market


def scripted_rounds(
    market: Market[Any], world: World, players: Mapping[str, Any]
) -> Iterator[dict[str, Call]]:
    """The calls of all who are awake, until one of them needs a new plan or follows none."""
    traders = world.traders
    executors: dict[str, Any] = {
        agent: each.executor for agent, each in players.items() if type(each) is Scripted
    }
    others = players.keys() - executors.keys()  # who do more than ask their executor
    while world.awake:
        tick, turns, calls = world.tick, {}, {}
        for agent in others.intersection(world.awake):
            if not isinstance(player := players[agent], PlanPlayer):
                return
            turns[agent] = market.turn(agent, player.reads)
            if not isinstance(player, Scripted) and player.plan_is_due(turns[agent]):
                return
        for agent in world.awake:
            if agent in turns:
                calls[agent] = players[agent].act(turns[agent])
            elif (executor := executors[agent]).rests(agent, tick, traders[agent].threads_shown):
                calls[agent] = END_TURN
            else:
                calls[agent] = executor.next_call(view_of(world, traders[agent], is_fleeting=True))
        yield calls
