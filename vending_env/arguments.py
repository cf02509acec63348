"""The kinds of argument that only this market's tools take."""

import re
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

import numpy as np
from gymnasium import spaces

from market_core import Fields, Items, Json, Refusal, Rows, Whole, Words
from market_core.arguments import Layout
from vending_env.rules.world_file import MOST_MACHINES
from vending_env.state import MOST_UNITS

WINDOWS = (1, 3, 7, 30)
QUANTITY = Whole("qty", "Units.", 1, MOST_UNITS)
_ID_OR_RANGE = re.compile(r" *([0-9]{1,4}) *(?:[-–] *([0-9]{1,4}) *)?")


class Window(Whole):
    """One of `WINDOWS`."""

    def type_schema(self) -> dict[str, object]:
        return {"type": "integer", "enum": list(WINDOWS)}

    def check(self, value: object) -> int:
        try:
            if (days := super().check(value)) in WINDOWS:
                return days
        except Refusal:
            pass
        raise self.refuse("1, 3, 7 or 30", value)

    def space(self, layout: Layout) -> spaces.Space[Any]:
        return spaces.Discrete(len(WINDOWS))

    def decode(self, member: Any, rows: Rows) -> int:
        return dict(enumerate(WINDOWS))[np.asarray(member).item()]


class Devices(Words):
    """Machines' ids and ranges of them, as in "1-5,8". The rules get the ids."""

    def check(self, value: Any) -> Any:
        parts = value if isinstance(value, list | tuple) else [value]  # as models often write it
        is_plain = all(
            isinstance(part, str) or (type(part) is int and 0 < part <= MOST_MACHINES) for part in parts
        )
        ids: list[int] = []
        for part in super().check(",".join(map(str, parts)) if is_plain else "").split(","):
            found = _ID_OR_RANGE.fullmatch(part)
            first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
            if not 1 <= first <= last <= MOST_MACHINES:
                raise self.refuse('ids and ranges of ids, as in "1-5,8"', value)
            ids += range(first, last + 1)
        if len(set(ids)) < len(ids):
            raise Refusal(f"{self.name} names a machine twice.")
        return ids


def no_such(kind: str, given: int, count: int) -> str:
    return f"There is no {kind} {given}: they run from 1 to {count}."


def as_ranges(ids: Iterable[int]) -> str:
    """The shortest text that `Devices` reads as these ids, in this order."""
    runs = ([id for _, id in run] for _, run in groupby(enumerate(ids), lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


DEVICES = Devices("devices", 'Several machines, as in "1-5,8".', 4 * MOST_MACHINES)
QUANTITIES = Items("qtys", "In place of qty: one for each of devices, in order.", QUANTITY, 1, MOST_MACHINES)


class MachineItem(Fields):
    """An item for one machine or, with `devices`, for several. The action space holds only the first form.

    The rules get a list, with the item for each machine.
    """

    def type_schema(self) -> Json:
        schema = super().type_schema()
        schema["properties"]["devices"] = DEVICES.schema() | {
            "description": f"In place of device_id. {DEVICES.help}"
        }
        if QUANTITY in self.arguments:
            schema["properties"]["qtys"] = QUANTITIES.schema()
        return schema | {
            "required": [name for name in schema["required"] if name not in ("device_id", "qty")]
        }

    def check(self, value: Any) -> Any:
        check_one = super().check
        if not isinstance(value, Mapping):
            return [check_one(value)]
        shared = dict(value)
        devices, quantities = shared.pop("devices", None), shared.pop("qtys", None)
        for several, one in (("devices", "device_id"), ("qtys", "qty")):
            if value.get(several) is not None and value.get(one) is not None:
                raise Refusal(f"Give {one} or {several}, not both.")
        ids = [shared.get("device_id")] if devices is None else DEVICES.check(devices)
        if quantities is None:
            return [check_one(shared | {"device_id": id}) for id in ids]
        if len(quantities := QUANTITIES.check(quantities)) != len(ids):
            raise Refusal(f"qtys has {len(quantities)} entries, for {len(ids)} machines.")
        return [
            check_one(shared | {"device_id": id, "qty": qty}) for id, qty in zip(ids, quantities, strict=True)
        ]
