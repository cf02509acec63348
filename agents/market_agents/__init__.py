"""Players that know no market."""

from market_agents.expert import expert_beside
from market_agents.names import make_player, plain_baseline

__all__ = ["expert_beside", "make_player", "plain_baseline"]
