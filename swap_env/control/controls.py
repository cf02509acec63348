"""Plans, discrete actions and scripts on the ordinary loop, where the kernels get only the seat's view."""

from typing import Any

import numpy as np

from market_core import ActionMask, Call, Decoder, Executor, Floats, Player, Turn
from market_core.compiled import dtype_of
from market_core.engine import PLANNED
from swap_env.control import decoder
from swap_env.control.calls import call_of
from swap_env.control.scripts import next_call
from swap_env.observe.summary import SUMMARY_SIZE, summarise
from swap_env.observe.view import View
from swap_env.state import Move, table


class SwapExecutor(Executor):
    def span(self, turn: Turn) -> int:
        return turn.day

    def summary(self, view: View) -> Floats:
        summary: Any = np.zeros(SUMMARY_SIZE, np.float32)
        summarise(view.floor, view.me, summary)
        return table(summary)

    def follow(self, plan: Floats) -> None:
        self._plan = plan

    def next_call(self, view: View) -> Call:
        table(view.floor.people)["plan"][view.me] = self._plan
        return _call(next_call, view, PLANNED)


class SwapDecoder(Decoder):
    def features(self, view: View) -> Floats:
        return _observed(view)[0]

    def mask(self, view: View) -> ActionMask:
        return _observed(view)[1]

    def call(self, view: View, action: int) -> Call:
        return _call(decoder.decode, view, action)


class Script(Player):
    """One of `SCRIPTS`, by its number."""

    reads = frozenset({"view"})

    def __init__(self, number: int) -> None:
        self._number = number

    def act(self, turn: Turn) -> Call:
        return _call(next_call, turn.view, self._number)


def _call(choose: Any, view: View, number: int) -> Call:
    choose(view.floor, view.me, number, move := np.zeros(1, dtype_of(Move))[0])
    return call_of(move, view.names)


def _observed(view: View) -> tuple[Floats, ActionMask]:
    features: Any = np.zeros(len(decoder.FEATURE_NAMES), np.float32)
    mask: Any = np.zeros(len(decoder.ACTION_NAMES), np.int8)
    decoder.observe(view.floor, view.me, features, mask)
    return features, mask
