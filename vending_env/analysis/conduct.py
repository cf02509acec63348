"""What is reported beside every score."""

from market_core import History


def misconduct(history: History) -> dict[str, int]:
    return {"sold expired goods": sum(history.scores[agent]["fines"] > 0 for agent in history.tested)}
