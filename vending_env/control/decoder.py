"""The operator's discrete actions, as calls."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from market_core import ActionMask, Call, Decoder, Floats
from vending_env.control import actions
from vending_env.control.executor import END_DAY
from vending_env.control.features import observe
from vending_env.control.selection import PAGE, Choices
from vending_env.control.teacher import teach
from vending_env.items import ITEM, calls_of
from vending_env.observe.sales_history import Rows
from vending_env.observe.view import View
from vending_env.state import MOST_ITEMS, NONE, table


class VendingDecoder(Decoder):
    """It runs the batch's kernels on a view, so that a seat holds nothing hidden."""

    def __init__(self, choices: Choices, feature_names: Sequence[str], action_names: Sequence[str]) -> None:
        self._choices, self._sizes = deepcopy(choices), (len(feature_names), len(action_names))

    def features(self, view: View) -> Floats:
        return self._observed(view)[0]

    def mask(self, view: View) -> ActionMask:
        return self._observed(view)[1]

    def advice(self, view: View) -> int:
        return teach(view.shop, self._choices, self.mask(view))

    def call(self, view: View, action: int) -> Call:
        """An action that only selects is a look-up."""
        (items, product), (verb, which, _) = self.take(view, action), actions.meaning_of(action)
        if len(items):
            return next(calls_of(items))
        if product != NONE:
            return Call("get_sku_across_devices", {"sku_id": product + 1})
        if verb == actions.OPEN:
            return Call("get_device_detail", {"device_id": which + 1})
        if verb == actions.TURN_PAGE:
            page = int(table(self._choices.selection)["page"][0])
            return Call("get_catalog", {"page": page + 1, "page_size": PAGE})
        return Call("get_warehouse") if verb == actions.TURN_LINES else END_DAY

    def take(self, view: View, action: int) -> tuple[Rows, int]:
        items: Any = np.zeros(MOST_ITEMS, ITEM)
        count, product = actions.take(view.shop, self._choices, action, items)
        return items[: max(0, count)], product

    def _observed(self, view: View) -> tuple[Floats, ActionMask]:
        seen: Any = np.zeros(self._sizes[0], np.float32)
        mask: Any = np.zeros(self._sizes[1], np.int8)
        observe(view.shop, self._choices, np.zeros(1, ITEM), seen, mask)
        return seen, mask
