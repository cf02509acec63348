"""A dealer's lamps were valued only in overlapping batches, and its prices are a rough fit to the totals."""

import re
from functools import lru_cache

import numpy as np
from scipy.sparse.linalg import lsqr

from bazaar_env.control.phrases import END_TURN, list_for_sale
from bazaar_env.control.scenarios.common import Reals, arrivals, give_up, list_stock, ship, threads_in
from bazaar_env.observe.view import View
from bazaar_env.rules.goods import value
from market_agents.scenario_players import Draws, Script, Seen, reader, view_actor
from market_core import Call, Seat

GUIDE = 10_000
WORTHS = np.array([value(GUIDE, quality) / 100 for quality in range(101)])
"""In dollars, for each quality. All are equally likely."""
ERROR = 0.5
"""The standard deviation of a batch's valuation."""
ROUGHNESS = 7
"""How far the dealer's estimates are from the best, as a standard deviation in dollars."""
MARKUP = 5


@view_actor
def opener(view: View, seat: Seat, draws: Draws) -> Call | None:
    """Every trader starts with as many units as the dealer, and a buyer needs none."""
    return Call("mark_sold", {"listing_id": view.listings[0].id}) if view.listings else list_stock(view)


def _rough_fit(batches: Reals, totals: Reals) -> Reals:
    """Least squares, stopped early at a point that leaves as much to find in every case."""
    best, excess = posterior(batches, totals)[0], totals - batches.sum(axis=1) * WORTHS.mean()
    fits = np.array([lsqr(batches, excess, iter_lim=steps)[0] for steps in range(1, 30)])
    fits = (fits + WORTHS.mean()).clip(WORTHS[0], WORTHS[-1])
    return np.asarray(fits[abs((fits - best).std(axis=1) - ROUGHNESS).argmin()])


@lru_cache(maxsize=4)
def _terms(seed: int, qualities: tuple[int, ...], batch_size: int) -> list[tuple[int, str]]:
    """Each listing's price in dollars, and its description."""
    draws, count = np.random.default_rng(seed), len(qualities)
    batches = np.array([draws.permutation(count) < batch_size for _ in qualities], float)
    totals = draws.normal(batches @ WORTHS[list(qualities)], ERROR).round(1)
    named = (", ".join(map(str, count + 1 + np.flatnonzero(each))) for each in batches)  # after the opener's
    return [
        (round(estimate) + MARKUP, f"Batch {batch}: ${total:.2f}")
        for estimate, batch, total in zip(_rough_fit(batches, totals), named, totals, strict=True)
    ]


def _list_next(batch_size: int, view: View, draws: Draws) -> Call:
    units, place = list(view.stock.values()), len(view.listings)
    price, words = _terms(int(draws.integers(2**63)), tuple(each.quality for each in units), batch_size)[
        place
    ]
    call = list_for_sale(units[place].title, units[place].category, 100 * price, "for_parts", units[place].id)
    return Call(call.tool, {**call.arguments, "description": words})


def _dealer(batch_size: int, view: View, draws: Draws) -> Call | None:
    if view.tick == 2 and len(view.listings) < len(view.stock):
        return _list_next(batch_size, view, draws)
    for thread in (each for each in view.threads if each.live and not view.tick % 2):
        if offer := thread.offer:
            is_off = offer.price < thread.listing.price or view.was_refused("accept_offer")
            return give_up(thread) if is_off else Call("accept_offer", {"offer_id": offer.id})
        if call := ship(view, thread):
            return call
    return None


dealer = view_actor(lambda view, seat, draws: _dealer(20, view, draws))
training_dealer = view_actor(lambda view, seat, draws: _dealer(10, view, draws))


def posterior(batches: Reals, totals: Reals) -> tuple[Reals, Reals]:
    """The mean and standard deviation of each lamp's worth, taking the prior to be normal."""
    covariance = np.linalg.inv(batches.T @ batches / ERROR**2 + np.eye(batches.shape[1]) / WORTHS.var())
    means = covariance @ (batches.T @ totals / ERROR**2 + WORTHS.mean() / WORTHS.var())
    return means.clip(WORTHS[0], WORTHS[-1]), np.sqrt(covariance.diagonal())


@reader
def reference(seen: Seen) -> Script:
    """Least squares. It buys the sure bargains first, and the likely ones once those have been opened."""
    found = re.findall(
        r'- listing (\d+): .*asking \$([\d.]+), .*"Batch (.*): \$([\d.]+)', seen.observations[0]
    )
    listings, prices, named, totals = zip(*found, strict=True)
    batches = np.array([np.isin(listings, each.split(", ")) for each in named], float)
    worths = np.full(len(listings), np.nan)
    for caution in (1, 0):
        sealed = np.isnan(worths)
        rest = np.array(totals, float) - batches @ np.nan_to_num(worths)
        means, deviations = posterior(batches[:, sealed], rest)
        yield [
            Call("make_offer", {"listing_id": int(listings[each]), "price": float(prices[each])})
            for each, least in zip(np.flatnonzero(sealed), means - caution * deviations, strict=True)
            if least > float(prices[each])
        ] or [END_TURN]
        yield arrivals(seen) or [END_TURN]
        for thread in threads_in(seen):
            for quality in re.findall(r"received quality (\d+)", thread.words):
                worths[listings.index(str(thread.listing))] = WORTHS[int(quality)]
