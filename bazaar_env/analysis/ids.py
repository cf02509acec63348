"""The objects that a call names, however badly it was written."""

from collections.abc import Mapping
from contextlib import suppress

from market_core import Call, Id, Json, Refusal, Result

_ANY_ID = Id("id", "", "threads")


def arguments_of(call: Call) -> Json:
    return dict(call.arguments) if isinstance(call.arguments, Mapping) else {}


def ids_in(call: Call, result: Result) -> dict[str, int]:
    """From its result, or else its arguments."""
    given, ids = arguments_of(call) | result, {}
    for name in given.keys() & {"thread_id", "listing_id", "offer_id"}:
        with suppress(Refusal):
            ids[name] = int(_ANY_ID.check(given[name]))
    return ids
