"""Players that know no market."""

from market_agents.names import make_player

__all__ = ["make_player"]
