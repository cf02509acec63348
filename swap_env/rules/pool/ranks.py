"""One person's ranking of the books."""

import math

from market_core.compiled import Array, kernel


@kernel
def score_of(ranks: Array[int], book: int) -> float:
    """1 for the best book, and 0 for the last."""
    return (len(ranks) - ranks[book]) / (len(ranks) - 1)


@kernel
def count_up_to(places: Array[float], size: int, limit: float) -> int:
    count = 0
    for each in range(size):
        count += places[each] <= limit
    return count


@kernel
def rank(places: Array[float], last: int, ranks: Array[int]) -> None:
    """A lower place is better. The book `last`, unless it is -1, is first moved to the end."""
    if last >= 0:
        places[last] = math.inf
    for book in range(len(ranks)):
        ranks[book] = count_up_to(places, len(ranks), places[book])


@kernel
def pairs_in_order(truth: Array[int], guess: Array[float], last: int) -> tuple[float, int]:
    """How many pairs of books the guess has in the true order, a tie counting half, and out of how many.

    The book `last` is so by rule, and tests no guess.
    """
    halves = pairs = 0
    for worse in range(len(truth)):
        if worse != last:
            true_rank, guessed = truth[worse], guess[worse]
            for book in range(len(truth)):
                is_better = truth[book] < true_rank
                pairs += is_better
                halves += is_better & (guess[book] < guessed)
                halves += is_better & (guess[book] <= guessed)
    return halves / 2, pairs
