"""One firm's plan, as calls."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from coffee_env.control.chores import next_move
from coffee_env.control.plan import ExecutorState, Plan, follow
from coffee_env.observe.summary import Summary, summarise
from coffee_env.observe.view import View
from coffee_env.records import Records
from coffee_env.state import Firms, World
from coffee_env.tools import call_of
from market_core import Call, Executor, Floats
from market_core.compiled import Array, kernel


class CoffeeExecutor(Executor):
    def __init__(self, firms: Sequence[str], records: Records) -> None:
        self._firms, self._records = firms, records
        self.states: Any = np.zeros(1, records.executor)
        self.is_wary = False
        """Whether its summaries leave out bluffs, as a script's do."""
        self._new_plan: Any = None

    def summary(self, view: View) -> Floats:
        summaries: Any = np.zeros(1, self._records.summary)
        _summarise(view.worlds, view.firms, view.me, summaries, self.is_wary)
        return np.frombuffer(summaries, np.float32)

    def follow(self, plan: Floats) -> None:
        self._new_plan = plan.copy()

    def next_call(self, view: View) -> Call:
        if self._new_plan is not None:
            plans: Any = np.frombuffer(self._new_plan, self._records.plan)
            _follow(view.worlds, view.firms, view.me, plans, self.states)
            self._new_plan = None
        return call_of(planned_move(view.worlds, view.firms, view.me, self.states), self._firms)


# Numba unpacks arrays faster than records, so these take arrays of one.


@kernel
def _summarise(worlds: Array[World], firms: Firms, me: int, summaries: Array[Summary], is_wary: bool) -> None:
    summarise(worlds[0], firms, me, summaries[0], is_wary)


@kernel
def _follow(
    worlds: Array[World], firms: Firms, me: int, plans: Array[Plan], executors: Array[ExecutorState]
) -> None:
    follow(worlds[0], firms, me, plans[0], executors[0])


@kernel
def planned_move(
    worlds: Array[World], firms: Firms, me: int, executors: Array[ExecutorState]
) -> tuple[int, ...]:
    kind, subject, qty, price, terms, party = next_move(worlds[0], firms, me, executors[0])
    return kind, subject, qty, price, terms, party
