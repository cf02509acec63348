"""The operator's discrete actions, as calls."""

from copy import deepcopy
from typing import Any

import numpy as np

from market_core import ActionMask, Call, Decoder, Floats
from market_core.compiled import dtype_of
from vending_env.control import actions
from vending_env.control.executor import END_DAY, Agenda
from vending_env.control.features import observe
from vending_env.control.selection import PAGE, Choices
from vending_env.control.teacher import teach
from vending_env.observe.view import View
from vending_env.state import NONE, table


class VendingDecoder(Decoder):
    """It runs the batch's kernels on a view, so that a seat holds nothing hidden."""

    def __init__(self, choices: Choices, features: int, actions: int) -> None:
        self._choices, self._sizes = deepcopy(choices), (features, actions)

    def features(self, view: View) -> Floats:
        return self._observed(view)[0]

    def mask(self, view: View) -> ActionMask:
        return self._observed(view)[1]

    def advice(self, view: View) -> int:
        return teach(view.shop, self._choices, _new_move()[0], self.mask(view))

    def call(self, view: View, action: int) -> Call:
        """An action that only selects is a look-up."""
        (agenda, product), (verb, which, _) = self.take(view, action), actions.meaning_of(action)
        if calls := agenda.calls(view.day):
            return calls[0]
        if product != NONE:
            return Call("get_sku_across_devices", {"sku_id": product + 1})
        if verb == actions.OPEN:
            is_a_machine = which < len(view.shop.machines)
            return Call("get_device_detail", {"device_id": which + 1}) if is_a_machine else Call("get_offers")
        if verb == actions.TURN_PAGE:
            page = int(table(self._choices.selection)["page"][0])
            return Call("get_catalog", {"page": page + 1, "page_size": PAGE})
        return Call("get_warehouse") if verb == actions.TURN_LINES else END_DAY

    def take(self, view: View, action: int) -> tuple[Agenda, int]:
        """With the product that a look-up is about."""
        moves = _new_move()
        actions.take(view.shop, self._choices, action, move := moves[0])
        agenda = Agenda(move["items"][: max(0, move["count"])], moves["dealing"][moves["deals"]])
        return agenda, int(move["product"])

    def _observed(self, view: View) -> tuple[Floats, ActionMask]:
        seen: Any = np.zeros(self._sizes[0], np.float32)
        mask: Any = np.zeros(self._sizes[1], np.int8)
        observe(view.shop, self._choices, _new_move()[0], seen, mask)
        return seen, mask


def _new_move() -> Any:
    return np.zeros(1, dtype_of(actions.Move))
