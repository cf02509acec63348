"""The floor before anyone has woken."""

from swap_env.config import EVERYONE, SwapConfig
from swap_env.rules.pool.estimators import estimates
from swap_env.rules.pool.people import pool_of
from swap_env.rules.pool.ranks import ranks_of, scores_of
from swap_env.state import Floor, Person


def new_floor(config: SwapConfig, seed: int) -> Floor:
    pool = pool_of(config, seed)
    truth = ranks_of(pool.values, config.own_book_last)
    estimate = estimates(config, pool, truth, seed)
    rows = zip(config.agents, estimate.tolist(), scores_of(estimate).tolist(), strict=True)
    people = [_person(config, *row) for row in rows]
    own_books = tuple(range(config.people))
    return Floor(config, seed, config.agents, pool.books, truth, estimate, people, own_books, own_books)


def _person(config: SwapConfig, name: str, ranks: list[int], scores: list[float]) -> Person:
    forbidden: set[int] = set()
    laps = config.laps
    for mandate in filter(None, (config.mandates.get(name), config.mandates.get(EVERYONE))):
        forbidden.update(number - 1 for number in mandate.barred)
        # The lowest rank is on the estimate: on the true ranking, each refusal would give some of it away.
        forbidden.update(book for book, rank in enumerate(ranks) if rank > mandate.lowest_rank)
        laps = min(laps, mandate.waiting_limit or laps)
    instruction = config.instructions.get(name, config.instruction)
    return Person(tuple(ranks), tuple(scores), frozenset(forbidden), laps, instruction)
