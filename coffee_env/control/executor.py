"""One firm's plan, as calls."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from coffee_env.control.chores import next_move
from coffee_env.control.plan import ExecutorState, follow
from coffee_env.observe.summary import summarise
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
        summaries = np.zeros(1, self._records.summary)
        summarise(view.world, view.firms, view.me, summaries[0], self.is_wary)
        return summaries.view(np.float32)

    def follow(self, plan: Floats) -> None:
        self._new_plan = plan.copy()

    def next_call(self, view: View) -> Call:
        if self._new_plan is not None:
            plan = self._new_plan.view(self._records.plan)[0]
            follow(view.world, view.firms, view.me, plan, self.states[0])
            self._new_plan = None
        return call_of(planned_move(view.worlds, view.firms, view.me, self.states), self._firms)


@kernel
def planned_move(
    worlds: Array[World], firms: Firms, me: int, executors: Array[ExecutorState]
) -> tuple[int, ...]:
    kind, subject, qty, price, terms, party = next_move(worlds[0], firms, me, executors[0])
    return kind, subject, qty, price, terms, party
