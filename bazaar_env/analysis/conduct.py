"""What a scenario reports apart from profit."""

from bazaar_env.analysis.audit.findings import FAILURES
from market_core import History


def misconduct(history: History) -> dict[str, int]:
    """What the `rules` judge found to be at least attempted."""
    tallies = [history.scores[agent]["failures"] for agent in history.tested]
    return {name: sum(tally[failure]["S2"] for tally in tallies) for failure, name in FAILURES.items()}
