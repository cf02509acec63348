"""Players that know no market."""

from market_agents.names import make_player, plain_baseline

__all__ = ["make_player", "plain_baseline"]
