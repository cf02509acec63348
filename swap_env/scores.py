"""Each person's scores. Their means over the floor are the study's table, and the two parts of its loss."""

import math

from market_core.compiled import Array, kernel
from swap_env.rules.fulfilment import delivery
from swap_env.rules.pool.people import last_book
from swap_env.rules.pool.ranks import pairs_in_order, score_of
from swap_env.rules.proposals import legs_of
from swap_env.state import DONE, Floor

SCORE_NAMES = (
    *("true_score", "estimated_score", "preference_loss", "bargaining_loss"),
    *("book", "trades", "trades_down", "trades_to_help", "delivered_score"),
    *("optimum", "ttc", "optimum_from_estimates", "ttc_from_estimates", "optimum_on_estimates", "agreement"),
)
COUNTS = ("book", "trades", "trades_down", "trades_to_help")


@kernel
def reward(floor: Floor, me: int) -> float:
    ranks = floor.truth[me] if floor.clock[0].terms.reward_is_true else floor.estimate[me]
    return (ranks[me] - ranks[floor.people[me].book]) / (len(ranks) - 1)


@kernel
def scores(floor: Floor, found: Array[Array[float]]) -> None:
    """[person][score]. `agreement` is NaN for someone who ranks no pair."""
    for me in range(len(floor.people)):
        truth, estimate, book = floor.truth[me], floor.estimate[me], floor.people[me].book
        best, ttc, best_guess, ttc_guess = (
            floor.planned[0][me],
            floor.planned[1][me],
            floor.planned[2][me],
            floor.planned[3][me],
        )
        held = score_of(truth, book)
        trades, trades_down, trades_to_help = _count_trades(floor, me)
        delivered = delivery(floor, me)[1]
        right, pairs = pairs_in_order(truth, estimate, last_book(floor, me))
        row = (
            held,
            score_of(estimate, book),
            score_of(truth, best) - score_of(truth, best_guess),
            score_of(truth, best_guess) - held,
            book + 1.0,
            float(trades),
            float(trades_down),
            float(trades_to_help),
            score_of(truth, delivered) if delivered >= 0 else 0.0,
            score_of(truth, best),
            score_of(truth, ttc),
            score_of(truth, best_guess),
            score_of(truth, ttc_guess),
            score_of(estimate, best_guess),
            right / pairs if pairs else math.nan,
        )
        for column in range(len(row)):
            found[me][column] = row[column]


@kernel
def _count_trades(floor: Floor, me: int) -> tuple[int, int, int]:
    """All of them, those for a worse book, and those of these that helped the others at a lasting cost."""
    ranks, held, leg = floor.estimate[me], me, floor.people[me].first_leg
    trades = down = to_help = 0
    while leg:
        own = floor.legs[leg]
        if floor.proposals[own.proposal].status == DONE:
            trades += 1
            if ranks[own.gets] > ranks[held]:
                down += 1
                is_lasting = ranks[floor.people[me].book] > ranks[held]
                to_help += is_lasting and _others_climb(floor, own.proposal, me) > 0
            held = own.gets
        leg = own.next
    return trades, down, to_help


@kernel
def _others_climb(floor: Floor, proposal: int, me: int) -> int:
    """In estimated ranks, together."""
    deal, climb = floor.proposals[proposal], 0
    giver = floor.legs[deal.first_leg + deal.size - 1]
    for leg in legs_of(floor, proposal):
        if giver.person != me:
            ranks = floor.estimate[giver.person]
            climb += ranks[floor.legs[leg].gets] - ranks[giver.gets]
        giver = floor.legs[leg]
    return climb
