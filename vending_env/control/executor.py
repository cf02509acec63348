"""A day's plan, as calls."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from market_core import Call, Executor, Floats
from vending_env.control.executor_state import new_executor_state
from vending_env.control.work import work
from vending_env.dealings import call_for
from vending_env.items import calls_of
from vending_env.observe.sales_history import Rows
from vending_env.observe.summary import summary_of
from vending_env.observe.view import View
from vending_env.state import copy_of, table

END_DAY = Call("end_day")


class Agenda(NamedTuple):
    items: Rows
    dealings: Rows

    def by_tool(self) -> list[Rows]:
        return (
            np.split(self.items, np.flatnonzero(np.diff(self.items["tool"])) + 1) if len(self.items) else []
        )

    def calls(self, today: int) -> list[Call]:
        return [*calls_of(self.items), *(call_for(dealing, today) for dealing in self.dealings)]


def agenda_for(view: View, plan: Floats) -> Agenda:
    """The rest of the day under a plan, without its `end_day`. It needs no memory of earlier days."""
    shop = copy_of(view.shop)
    executor = new_executor_state(shop)
    work(shop, np.ascontiguousarray(plan, np.float32), executor)
    tally = table(executor.tally)[0]
    return Agenda(table(executor.agenda)[: tally["items"]], table(executor.dealings)[: tally["dealings"]])


def calls_for(view: View, plan: Floats) -> list[Call]:
    return agenda_for(view, plan).calls(view.day)


class CallQueue:
    """Works out the rest of a day from one view, hands those calls out in turn, and then ends the day."""

    def __init__(self) -> None:
        self._work_out: Callable[[View], list[Call]] | None = None
        self._calls: deque[Call] = deque()

    def replan(self, work_out: Callable[[View], list[Call]]) -> None:
        """It is given the next view, and its calls replace any that are left."""
        self._work_out = work_out

    def next_call(self, view: View) -> Call:
        if self._work_out is not None:
            self._calls, self._work_out = deque(self._work_out(view)), None
        return self._calls.popleft() if self._calls else END_DAY


class VendingExecutor(Executor):
    def __init__(self, summary_size: int) -> None:
        self._summary_size, self._queue = summary_size, CallQueue()

    def summary(self, view: View) -> Floats:
        return summary_of(view.shop, self._summary_size)

    def follow(self, plan: Floats) -> None:
        self._queue.replan(partial(calls_for, plan=plan.copy()))

    def next_call(self, view: View) -> Call:
        return self._queue.next_call(view)
