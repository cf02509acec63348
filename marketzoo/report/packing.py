"""Data in the forms that the page reads."""

import base64
import gzip
import json
from dataclasses import is_dataclass
from typing import Any

from market_core import Link
from marketzoo.records.journal import as_stored

COMPRESSION = 5
"""Higher levels take twice the time to save a tenth of the size."""


def strict_json(value: Any) -> bytes:
    """A browser refuses NaN and infinity, so they become null."""
    try:
        return json.dumps(value, separators=(",", ":"), allow_nan=False, default=_plain).encode()
    except ValueError:
        return strict_json(json.loads(json.dumps(value, default=_plain), parse_constant=lambda name: None))


def _plain(value: Any) -> Any:
    if isinstance(value, range):
        return {"first": value.start, "last": value.stop - 1}
    if isinstance(value, Link):
        return {name: part for name, part in vars(value).items() if part or name == "value"}
    return vars(value) if is_dataclass(value) else as_stored({"value": value})["value"]


def packed(data: bytes) -> str:
    """Base64 has no character that means anything in HTML, so no text in a record can break out of it."""
    return base64.b64encode(gzip.compress(data, COMPRESSION, mtime=0)).decode()
