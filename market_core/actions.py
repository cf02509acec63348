"""The structured action space over a market's tools: its shape, its masks, and the way back to a `Call`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from market_core.arguments import REQUIRED, Argument, Choice, Fields, Id, Items, Layout, Rows, Words
from market_core.calls import Call
from market_core.errors import Refusal, brief
from market_core.tools import Tool

Mask = dict[str, Any]
"""Fits `action_space.sample(mask)`: int8 arrays for the tool and for rows, and None for the rest."""


class _Varying(NamedTuple):
    """A tool whose mask depends on the lengths of tables."""

    name: str
    counts_of: Callable[[Sequence[int]], Any]
    known: dict[Any, Any]
    """Its masks so far, by those counts."""
    tables: Sequence[str]


class Actions:
    def __init__(self, tools: Sequence[Tool], layout: Layout) -> None:
        self.tools = tools
        self.layout = layout
        self._tool_choice = Choice("tool", "", tuple(tool.name for tool in tools))
        self._tools_by_name = {tool.name: tool for tool in tools}
        self._needs = [_tables_of(tool.fields, required=True) for tool in tools]
        self._blank = {tool.name: self._mask(tool.fields, dict.fromkeys(layout.tables, 0)) for tool in tools}
        self._varying = [
            _Varying(tool.name, itemgetter(*map(list(layout.tables).index, used)), {}, used)
            for tool in tools
            if (used := _tables_of(tool.fields, required=False))
        ]
        self._outlines: dict[tuple[Any, ...], tuple[Mask, list[_Varying]]] = {}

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
        return self.mask_by_counts(usable, [len(rows.get(table, ())) for table in self.layout.tables])

    def mask_by_counts(self, usable: frozenset[str], filled: Sequence[int]) -> Mask:
        """`filled` has the length of each of the layout's tables."""
        key = usable, *map(bool, filled)
        if (found := self._outlines.get(key)) is None:
            found = self._outlines[key] = self._outline(usable, filled)
        outline, varying = found
        mask = outline.copy()
        for name, counts_of, known, _ in varying:
            if (part := known.get(counts_of(filled))) is None:
                fields = self._tools_by_name[name].fields
                part = known[counts_of(filled)] = self._mask(fields, self._by_table(filled))
            mask[name] = part
        return mask

    def _by_table(self, filled: Sequence[int]) -> dict[str, int]:
        return dict(zip(self.layout.tables, filled, strict=True))

    def _outline(self, usable: Collection[str], counts: Sequence[int]) -> tuple[Mask, list[_Varying]]:
        """What is the same in all masks with these tables empty, and the tools whose parts are not."""
        filled = self._by_table(counts)
        varying = [
            each for each in self._varying if each.name in usable and any(map(filled.get, each.tables))
        ]
        return {"tool": self._tool_mask(usable, filled), **self._blank}, varying

    def _tool_mask(self, usable: Collection[str], filled: Mapping[str, int]) -> NDArray[np.int8]:
        has_rows = [all(filled[table] for table in needs) for needs in self._needs]
        return _read_only(
            np.array(has_rows, np.int8) * np.array([tool.name in usable for tool in self.tools], np.int8)
        )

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


def _tables_of(argument: Argument, required: bool) -> list[str]:
    if required and argument.default is not REQUIRED:
        return []
    if isinstance(argument, Fields):
        return [table for each in argument.arguments for table in _tables_of(each, required)]
    if isinstance(argument, Items):
        return _tables_of(argument.element, required)
    return [argument.table] if isinstance(argument, Id) else []
