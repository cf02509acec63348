"""Each person's scores. Their means over the floor are the study's table, and the two parts of its loss."""

from market_core import Json
from swap_env.analysis.allocations import optimum, top_trading_cycles
from swap_env.rules.fulfilment import deliveries
from swap_env.rules.pool.ranks import Values, agreements, scores_of
from swap_env.state import Floor


def scored(scores: Values, allocation: list[int] | tuple[int, ...]) -> list[float]:
    """Each person's score for the book that the allocation gives them."""
    return list(map(scores.item, range(len(scores)), allocation))


def planner_scores(floor: Floor) -> list[Json]:
    """What each person would get from a planner. No trade changes these, so they are worked out once."""
    truth, estimate = floor.truth, floor.estimate
    true_scores, best_guess = scores_of(truth), optimum(estimate)
    columns = {
        "optimum": scored(true_scores, optimum(truth)),
        "ttc": scored(true_scores, top_trading_cycles(truth)),
        "optimum_from_estimates": scored(true_scores, best_guess),
        "ttc_from_estimates": scored(true_scores, top_trading_cycles(estimate)),
        "optimum_on_estimates": scored(scores_of(estimate), best_guess),
        "agreement": agreements(truth, estimate, floor.config.own_book_last),
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def scores(floor: Floor, planner_scores: list[Json]) -> dict[str, Json]:
    truth, found = scores_of(floor.truth), {}
    for index, (person, delivery) in enumerate(zip(floor.people, deliveries(floor), strict=True)):
        book, planned = floor.holding[index], planner_scores[index]
        true_score = truth.item(index, book)
        found[floor.names[index]] = {
            "true_score": true_score,
            "estimated_score": person.scores[book],
            "preference_loss": planned["optimum"] - planned["optimum_from_estimates"],
            "bargaining_loss": planned["optimum_from_estimates"] - true_score,
            "book": book + 1,
            "trades": person.trades,
            "trades_down": person.trades_down,
            "trades_to_help": sum(score > person.scores[book] for score in person.given_up),
            "delivery": delivery.outcome,
            "delivered_score": 0.0 if delivery.book is None else truth.item(index, delivery.book),
            **planned,
        }
    return found
