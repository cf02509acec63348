"""The operator's discrete actions, as calls."""

from copy import deepcopy
from typing import Any

import numpy as np

from market_core import ActionMask, Call, Decoder, Floats
from vending_env.control import actions
from vending_env.control.actions import PAGE, Choices
from vending_env.control.executor import END_DAY
from vending_env.control.features import describe, feature_names
from vending_env.items import ITEM, calls_of
from vending_env.observe.view import View
from vending_env.state import MOST_ITEMS, NONE, table


class VendingDecoder(Decoder):
    """It runs the batch's kernels on a view, so that a seat holds nothing hidden."""

    def __init__(self, choices: Choices) -> None:
        self._choices, machines = deepcopy(choices), len(choices.opened_on)
        self._sizes = len(feature_names(machines)), actions.FIRST_OPENING + machines
        self._items: Any = np.zeros(MOST_ITEMS, ITEM)

    def features(self, view: View) -> Floats:
        seen: Any = np.zeros(self._sizes[0], np.float32)
        describe(view.shop, self._choices.selection[0], seen)
        return np.asarray(seen)

    def mask(self, view: View) -> ActionMask:
        mask: Any = np.zeros(self._sizes[1], np.int8)
        actions.fill_mask(view.shop, self._choices, self._items, mask)
        return np.asarray(mask)

    def call(self, view: View, action: int) -> Call:
        selection, (verb, which, _) = table(self._choices.selection)[0], actions.meaning_of(action)
        dropped = int(selection["lines"][which]) if verb == actions.DROP else NONE
        count = actions.items_for(view.shop, self._choices, action, self._items)
        actions.select(view.shop, self._choices, action)
        if count:
            return next(calls_of(self._items[:count]))
        if verb == actions.OPEN:
            return Call("get_device_detail", {"device_id": which + 1})
        if verb == actions.TURN_PAGE:
            return Call("get_catalog", {"page": int(selection["page"]) + 1, "page_size": PAGE})
        return Call("get_sku_across_devices", {"sku_id": dropped + 1}) if verb == actions.DROP else END_DAY
