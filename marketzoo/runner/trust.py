"""A record may come from a stranger, so it never chooses the code that runs, or where a key goes."""

import inspect
import sys
from collections.abc import Collection

from market_core import Json, MarketSpec, UserError, find_market
from market_core.registry import BUILT_IN, MARKETS
from marketzoo.records import Manifest, Seating

ROUTING_OPTIONS = ("base_url", "api_key_env")


def spec_of(manifest: Manifest) -> MarketSpec | None:
    """None for a user's market that has not been imported already, as --market does."""
    if manifest.market in BUILT_IN:
        return find_market(manifest.market)
    return next((spec for spec in MARKETS.values() if spec.reference == manifest.market), None)


def trusted_spec(manifest: Manifest) -> MarketSpec:
    if not (spec := spec_of(manifest)):
        raise UserError(
            f"The record names the market {manifest.market}, and a record's code is never run unasked. "
            f"If you trust it, add --market {manifest.market}, or in Python import its module."
        )
    return spec


def check_seating(agent: str, recorded: Seating, typed: Json, trusted: Collection[str]) -> None:
    """`typed` holds the options that the user's own command gives the seat."""
    untyped = {name: value for name, value in recorded.options.items() if name not in typed}
    if routes := [f"--option {agent}.{name}={untyped[name]}" for name in ROUTING_OPTIONS if name in untyped]:
        raise UserError(
            f"A record never chooses an address or a key. To use {agent}'s, add {' '.join(routes)}"
        )
    for code in recorded.model_copy(update={"options": untyped}).users_code:
        if code not in trusted and not _is_imported_player(code):
            raise UserError(
                f"The record has {agent} run {code}, and a record's code is never run unasked. "
                f"If you trust it, add --trust {code}"
            )


def needs_trust(manifest: Manifest) -> bool:
    seatings = [*manifest.seats.values()]
    seatings += [Seating(player=each.takeover.opener) for each in seatings if each.takeover]
    return manifest.market not in BUILT_IN or any(
        seating.users_code or seating.options.keys() & ROUTING_OPTIONS for seating in seatings
    )


def _is_imported_player(code: str) -> bool:
    """A program that has imported a player's class trusts it."""
    module, _, name = code.removeprefix("py:").partition(":")
    found = getattr(sys.modules.get(module), "__dict__", {}).get(name)
    return inspect.isclass(found) and hasattr(found, "reset") and hasattr(found, "act")
