"""Data in the forms that the page reads."""

import base64
import gzip
import json
from typing import Any

from marketzoo.records.journal import as_stored

COMPRESSION = 5
"""Higher levels take twice the time to save a tenth of the size."""


def strict_json(value: Any) -> bytes:
    """A browser refuses NaN and infinity, so they become null."""
    try:
        text = json.dumps(value, separators=(",", ":"), allow_nan=False)
    except (ValueError, TypeError):
        plain = json.loads(json.dumps(as_stored({"value": value})), parse_constant=lambda name: None)
        return strict_json(plain["value"])
    return text.encode()


def packed(data: bytes) -> str:
    """Base64 has no character that means anything in HTML, so no text in a record can break out of it."""
    return base64.b64encode(gzip.compress(data, COMPRESSION, mtime=0)).decode()
