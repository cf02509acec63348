"""One firm's discrete actions, as calls."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from coffee_env.control.actions import move_for, show_choices
from coffee_env.observe.view import View
from coffee_env.records import Records
from coffee_env.tools import call_of
from market_core import ActionMask, Call, Decoder, Floats


class CoffeeDecoder(Decoder):
    def __init__(self, firms: Sequence[str], records: Records, actions: int) -> None:
        self._firms, self._records, self._actions = firms, records, actions

    def features(self, view: View) -> Floats:
        return self._choices(view)[0]

    def mask(self, view: View) -> ActionMask:
        return self._choices(view)[1]

    def _choices(self, view: View) -> tuple[Floats, ActionMask]:
        seen = np.zeros(1, self._records.features)
        mask: Any = np.zeros(self._actions, np.int8)
        show_choices(view.world, view.firms, view.me, seen[0], mask)
        return seen.view(np.float32), mask

    def call(self, view: View, action: int) -> Call:
        return call_of(move_for(view.world, view.firms, view.me, action), self._firms)
