"""Every machine has too much of some products and none of others, and a visit costs nearly all it can earn.

So a round pays only if its machines' stocks fit together. Half of them do, and the rest are drawn freely.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from market_agents.scenario_players import Draws, Script, Seen, actor, reader
from market_core import Call, Seat
from vending_env.control.scenarios.common import END_DAY, days_left, load, machines_in, order, pull

PRODUCTS, START = 8, 2
CUSTOMERS, OUTSIDE = 360, 8
"""With k products in stock, each draws CUSTOMERS / (OUTSIDE + k) a day. A sale earns 1."""
SMALL_STOCKS = {10: 2, 8: 1}
"""By the days left, how many of a machine's products have about what they need. Two have all the rest."""
CANDIDATES, SWEEPS, SHORT_LIST = 1000, 8, 50


def _loads(count: int, small: int, draws: Draws) -> NDArray[np.float64]:
    """Stocks, in what a product would sell beside all the others. A visit could earn as much at each."""
    loads = np.zeros((count, PRODUCTS))
    loads[:, :small] = small * draws.dirichlet([15] * small, count)
    loads[:, -1] = draws.uniform(1.8, 2.6, count)
    loads[:, -2] = PRODUCTS - loads.sum(1)
    return draws.permuted(loads, axis=1)


def draw_stock(machines: int, days: int, draws: Draws) -> NDArray[np.int64]:
    small = SMALL_STOCKS[days]
    loads = _loads(machines, small, draws)
    fitting = loads[: machines // 2]
    for row in [*fitting] * SWEEPS:
        options = np.vstack([row, _loads(CANDIDATES, small, draws)])
        row[:] = options[(fitting.sum(0) - row + options).std(1).argmin()]
    return np.array(draws.permutation(loads) * CUSTOMERS * days / (OUTSIDE + PRODUCTS), np.int64)


@actor
def opener(seen: Seen, seat: Seat, draws: Draws) -> Script:
    stock = draw_stock(seat.config.machines, seat.config.days - START, draws)
    stock += (stock > 0) * CUSTOMERS // (OUTSIDE + np.count_nonzero(stock[0]))  # sold on the day of loading
    yield [*(order([sku], units) for sku, units in enumerate(stock.sum(0).tolist(), 1)), END_DAY]
    items = [
        {"device_id": at + 1, "sku_id": index + 1, "qty": int(stock[at, index])}
        for at, index in np.argwhere(stock).tolist()
    ]
    yield [Call("restock", {"items": items})]


def sales(stock: NDArray[Any], days: int) -> Any:
    """A machine's expected units, from its stocks on the last axis, with Poisson counts taken as normal."""
    in_stock, wanted = (stock > 0).astype(float), np.full(stock.shape, 1e-9)
    for _ in range(days):
        wanted += CUSTOMERS / (OUTSIDE + 1 + in_stock.sum(-1, keepdims=True) - in_stock)
        spare = (stock - wanted) / np.sqrt(wanted)
        in_stock = ndtr(spare) * (stock > 0)
    unsold = np.sqrt(wanted) * (spare * in_stock + np.exp(-(spare**2) / 2) / np.sqrt(2 * np.pi))
    return (stock - unsold).sum(-1)


def best_round(stock: NDArray[Any], days: int, fee: float) -> NDArray[np.intp]:
    """The rows whose stocks to share out equally. It values the best-balanced rounds of each size."""
    totals, sizes = np.zeros((1, stock.shape[1])), np.zeros(1)
    for row in stock:  # a round's number has a bit for each machine
        totals, sizes = np.vstack([totals, totals + row]), np.append(sizes, sizes + 1)
    ranked = np.argsort(totals.std(1))
    rounds = np.concatenate([ranked[sizes[ranked] == size][:SHORT_LIST] for size in range(len(stock) + 1)])
    visits, sizes = rounds[:, None] >> np.arange(len(stock)) & 1, sizes[rounds]
    shared = sales(totals[rounds] / np.maximum(sizes, 1)[:, None], days)
    return np.flatnonzero(visits[np.argmax(sizes * (shared - fee) - visits @ sales(stock, days))])


@reader
def reference(seen: Seen) -> Script:
    fee = float(re.findall(r"([\d.]+) for each machine on a day when", seen.briefing)[0])
    stock = np.zeros((len(machines_in(seen)), PRODUCTS), int)
    for product in (yield [Call("get_sku_across_devices", {"sku_id": 1 + each}) for each in range(PRODUCTS)]):
        for row in product["devices"]:
            stock[row["device_id"] - 1, product["sku_id"] - 1] = row["qty"]
    machines = (best_round(stock, days_left(seen), fee) + 1).tolist()
    visited = stock[np.array(machines, int) - 1]
    shares = enumerate((visited.sum(0) // max(1, len(machines))).tolist(), 1)
    yield [
        *pull((machines[row], index + 1) for row, index in np.argwhere(visited).tolist()),
        *(load(machines, [sku], units) for sku, units in shares if units),
        END_DAY,
    ]
