"""One firm's discrete actions, as calls."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from coffee_env.control.actions import fill_mask, move_for
from coffee_env.observe.features import describe
from coffee_env.observe.view import View
from coffee_env.records import Records
from coffee_env.tools import call_of
from market_core import ActionMask, Call, Decoder, Floats


class CoffeeDecoder(Decoder):
    def __init__(self, firms: Sequence[str], records: Records, actions: int) -> None:
        self._firms, self._records, self._actions = firms, records, actions

    def features(self, view: View) -> Floats:
        seen = np.zeros(1, self._records.features)
        describe(view.world, view.firms, view.me, seen[0])
        return seen.view(np.float32)

    def mask(self, view: View) -> ActionMask:
        mask: Any = np.zeros(self._actions, np.int8)
        fill_mask(view.world, view.firms, view.me, mask)
        return np.asarray(mask)

    def call(self, view: View, action: int) -> Call:
        return call_of(move_for(view.world, view.firms, view.me, action), self._firms)
