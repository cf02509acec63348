"""Where the second version's rules differ. Importing these puts them in place of the first's."""

from coffee_env.v2.rules import closing, consumers, days, lots, production, returns, shipping, trade

__all__ = ["closing", "consumers", "days", "lots", "production", "returns", "shipping", "trade"]
