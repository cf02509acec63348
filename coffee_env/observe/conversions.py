"""Reading the compiled records from Python."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from coffee_env.state import DOLLAR, GRADES


def names_in(record: np.dtype[Any]) -> tuple[str, ...]:
    """Of the numbers in a summary, a plan or a set of features, in order."""
    names: list[str] = []
    for name in record.names or ():
        inner = names_in(record[name].base)
        prefixes = {"grades": [f"{grade}." for grade in GRADES], "summary": [""]}.get(name, [f"{name}."])
        names += [prefix + each for prefix in prefixes for each in inner] or [name]
    return tuple(names)


def dollars(micros: int) -> float:
    return round(int(micros) / DOLLAR, 6)


def rounded_dollars(micros: int) -> float:
    return round(int(micros) / DOLLAR, 2)


def fields_of(record: Any) -> Any:
    """A flat record's fields as attributes, in Python's own types."""
    return SimpleNamespace(**dict(zip(record.dtype.names, record.item(), strict=True)))


def table_of(firm: Any, kind: str) -> list[Any]:
    """A firm's filled rows of one kind, oldest first: "listing", "offer" or "deal".

    With "open_deal", it skips the deals before the first that is in transit or unpaid.
    """
    first, kind = (firm["first_open_deal"], "deal") if kind == "open_deal" else (0, kind)
    table = firm[f"{kind}s"][first : firm[f"{kind}_count"]]
    return [SimpleNamespace(**dict(zip(table.dtype.names, row, strict=True))) for row in table.tolist()]
