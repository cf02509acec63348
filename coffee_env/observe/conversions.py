"""Reading the compiled records from Python."""

from types import SimpleNamespace
from typing import Any

from coffee_env.state import DOLLAR


def dollars(micros: int) -> float:
    return round(int(micros) / DOLLAR, 6)


def rounded_dollars(micros: int) -> float:
    return round(int(micros) / DOLLAR, 2)


def fields_of(record: Any) -> Any:
    """A flat record's fields as attributes, in Python's own types."""
    return SimpleNamespace(**dict(zip(record.dtype.names, record.item(), strict=True)))


def table_of(firm: Any, kind: str) -> list[Any]:
    """A firm's filled rows of one kind, oldest first: "listing", "offer" or "deal"."""
    table = firm[f"{kind}s"][: firm[f"{kind}_count"]]
    return [SimpleNamespace(**dict(zip(table.dtype.names, row, strict=True))) for row in table.tolist()]
