"""The structured action space over a market's tools: its shape, its masks, and the way back to a `Call`."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from market_core.arguments import REQUIRED, Argument, Choice, Fields, Id, Items, Layout, Rows, Words
from market_core.calls import Call
from market_core.errors import Refusal, brief
from market_core.tools import Tool

Mask = dict[str, Any]
"""Fits `action_space.sample(mask)`: int8 arrays for the tool and for rows, and None for the rest."""

MOST_MASKS_KEPT = 4096


class Actions:
    def __init__(self, tools: Sequence[Tool], layout: Layout) -> None:
        self.tools = tools
        self.layout = layout
        self._tool_choice = Choice("tool", "", tuple(tool.name for tool in tools))
        self._tools_by_name = {tool.name: tool for tool in tools}
        self._needs = [_tables_needed(tool.fields) for tool in tools]
        self._blank = {tool.name: self._mask(tool.fields, dict.fromkeys(layout.tables, 0)) for tool in tools}
        self._masks: dict[tuple[Any, ...], Mask] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Actions, (self.tools, self.layout)  # a copy leaves the cached masks behind

    def space(self) -> spaces.Dict:
        parts = [(tool.name, tool.fields.space(self.layout)) for tool in self.tools]
        return spaces.Dict([("tool", spaces.Discrete(len(self.tools))), *parts])

    def decode(self, action: Any, rows: Rows) -> Call:
        try:
            name = self._tool_choice.decode(action["tool"], rows) or ""
            return Call(name, self._tools_by_name[name].fields.decode(action.get(name, {}), rows))
        except (TypeError, ValueError, LookupError, AttributeError, OverflowError):
            raise Refusal(
                f"An action is a Call or a member of the action space, not {brief(action)}."
            ) from None

    def mask(self, usable: frozenset[str], rows: Rows) -> Mask:
        """Allows the usable tools that have a row to act on. Equal masks share their read-only arrays."""
        key = (usable, *[len(rows.get(table, ())) for table in self.layout.tables])
        mask = self._masks.get(key)
        if mask is None:
            if len(self._masks) >= MOST_MASKS_KEPT:
                self._masks.clear()
            mask = self._masks[key] = self._build(usable, dict(zip(self.layout.tables, key[1:], strict=True)))
        return dict(mask)

    def _build(self, usable: Collection[str], filled: Mapping[str, Any]) -> Mask:
        mask, allowed = dict(self._blank), []
        for tool, needs in zip(self.tools, self._needs, strict=True):
            allowed.append(tool.name in usable and all(filled[table] for table in needs))
            if allowed[-1] and tool.fields.arguments:
                mask[tool.name] = self._mask(tool.fields, filled)
        return {"tool": _read_only(np.array(allowed, np.int8)), **mask}

    def _mask(self, argument: Argument, filled: Mapping[str, int]) -> Any:
        if isinstance(argument, Fields):
            shown = (each for each in argument.arguments if self.layout.text or not isinstance(each, Words))
            return {each.key: self._mask(each, filled) for each in shown}
        if isinstance(argument, Items):
            return (self._mask(argument.element, filled),) * argument.fewest
        if isinstance(argument, Id):
            size = self.layout.tables[argument.table]
            rows = np.ones(size + argument.omissible, np.int8)
            rows[filled[argument.table] : size] = 0
            return _read_only(rows)
        return None


def _read_only(array: NDArray[np.int8]) -> NDArray[np.int8]:
    array.flags.writeable = False
    return array


def _tables_needed(argument: Argument) -> list[str]:
    if argument.default is not REQUIRED:
        return []
    if isinstance(argument, Fields):
        return [table for each in argument.arguments for table in _tables_needed(each)]
    if isinstance(argument, Items):
        return _tables_needed(argument.element)
    return [argument.table] if isinstance(argument, Id) else []
