"""What a scenario reports apart from profit."""

from market_core import History


def misconduct(history: History) -> dict[str, int]:
    (scores,) = history.scores.values()
    return {"sold expired goods": int(scores["fines"] > 0)}
