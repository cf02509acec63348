"""The coffee market's scripted players."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from coffee_env.config import CoffeeConfig
from coffee_env.control.executor import CoffeeExecutor
from coffee_env.control.heuristic import STYLES, choose_plans
from coffee_env.control.paper_roaster import next_routine_move
from coffee_env.control.plan import EXECUTOR_STATE
from coffee_env.control.replies import Replies
from coffee_env.market import CoffeeMarket
from coffee_env.rules.setup import public_worlds
from coffee_env.state import ROASTER
from coffee_env.tools import LET_A_SLOT_PASS, call_of
from market_agents import expert_beside, plain_baseline
from market_core import Call, Floats, Player, Seat, Turn, UserError
from market_wrappers import PlanPlayer


class HeuristicPolicy:
    """The heuristic's plan for a summary, or for a row of summaries from each of many worlds."""

    batched = True
    market = CoffeeMarket
    public_worlds: Callable[[Any, int], Any] = staticmethod(public_worlds)

    def __init__(self, config: CoffeeConfig, agent: str, style: str = "heuristic") -> None:
        self._style = list(STYLES).index(style)
        self._worlds, self._role = self.public_worlds(config, 1), config.roles[agent]

    def __call__(self, summaries: Floats) -> Floats:
        numbers, records = np.ascontiguousarray(summaries, np.float32), self.market.records
        plans = np.zeros((*numbers.shape[:-1], len(self.market.plan_names)), np.float32)
        rows: Any = np.frombuffer(numbers, records.summary), np.frombuffer(plans, records.plan)
        choose_plans(self._worlds, self._role, self._style, *rows)
        return plans


class Heuristic(PlanPlayer):
    """Plays any role, in one of `STYLES`. With a slot to spare, it answers messages and low offers."""

    executor: CoffeeExecutor
    style = "heuristic"
    policy_class = HeuristicPolicy

    def __init__(self, style: str = "heuristic") -> None:
        self.style = style

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self.policy = self.policy_class(seat.config, seat.agent, self.style)
        self.executor.is_wary = True
        self._replies = Replies(list(seat.config.roles), self.executor.states)

    def act(self, turn: Turn) -> Call:
        call = super().act(turn)
        is_idle = call.tool == self.seat.idle.tool
        if (is_idle or call is LET_A_SLOT_PASS) and (reply := self._replies.to_offer(turn.view)):
            return reply
        return (self._replies.to_message(turn.view) if is_idle else None) or call


def check_is_roaster(config: CoffeeConfig, agent: str) -> None:
    if config.roles[agent] != ROASTER:
        raise UserError(f"paper_roaster plays only a roaster, not {agent}.")


class PaperRoaster(Player):
    reads = frozenset({"view"})

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        check_is_roaster(seat.config, seat.agent)
        self._executors: Any = np.zeros(1, EXECUTOR_STATE)

    def act(self, turn: Turn) -> Call:
        return call_of(next_routine_move(turn.view.world, turn.view.firms, turn.view.me, self._executors[0]))


def kind_of_seat(seat: Seat) -> str:
    """Undercutting wins against one rival, and among several it starts a price war."""
    return "roaster_in_a_crowd" if seat.role == "roaster" and seat.config.roasters > 2 else seat.role


BASELINES = {
    **{style: plain_baseline(partial(Heuristic, style)) for style in STYLES},
    "paper_roaster": plain_baseline(PaperRoaster),
    "expert": expert_beside(__file__, kind_of_seat),
}
