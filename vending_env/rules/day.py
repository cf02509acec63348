"""A day's opening and its close."""

import math

from market_core.compiled import Array, kernel, long_kernel
from market_core.draws import uniform
from market_core.jit.intrinsics import prefetch_item
from vending_env.hidden import Chance, Demand, DemandScratch, Site
from vending_env.rules.chance import (
    CUSTOMERS,
    LARGEST_MEAN,
    OWN_SEED,
    SUPPLIER,
    customers,
    may_sell,
    seed_of,
    shock,
    weather,
)
from vending_env.rules.demand import attempts_per_weight, weigh_day, weigh_site
from vending_env.rules.game import note_sales, note_shelf
from vending_env.rules.post import post
from vending_env.rules.shelves import close_empty_slots, take
from vending_env.rules.warehouse import fetch, receive, store, write_off
from vending_env.state import (
    MONTH,
    NEVER,
    NONE,
    WEEK,
    Books,
    Lot,
    Machine,
    Product,
    Sale,
    Shop,
    Shops,
    Slot,
    shop_of,
)

RATING_PRIOR = 0.5
"""A product's rating starts at 1, with the weight of this many units sold."""
VISIBLE_UNITS = 5
"""For a rating, a product with fewer units than this counts as only partly on offer."""
ROUNDING_OF_PRICES = 0.005
"""A markup that moves by less than this share has not been changed."""
OWN_SEEDS = 2**20
"""So few that a script's seed gives the episode's away to nobody."""


@kernel
def open_episode(shops: Shops, demand: Demand, chance: Chance) -> None:
    for me in range(len(shops.books)):
        if len(shops.books) > 1:
            _draw_supplier(shop_of(shops, me), demand, seed_of(demand.law[0], chance, NONE))
        _open_day(shop_of(shops, me), demand, chance)


@kernel
def _draw_supplier(shop: Shop, demand: Demand, seed: int) -> None:
    books = shop.books[0]
    books.own_seed = int(uniform(seed, OWN_SEED, 0, books.me) * OWN_SEEDS)
    for index in range(len(shop.products)):
        over_list = books.terms.cost_spread * (
            2 * uniform(seed, SUPPLIER, books.me, demand.category_of[index]) - 1
        )
        shop.products[index].cost = max(1, round(shop.products[index].list_cost * (1 + over_list)))


@long_kernel
def _open_day(shop: Shop, demand: Demand, chance: Chance) -> None:
    """Expiry, arrivals and rents."""
    books = shop.books[0]
    books.temperature, books.raining = weather(demand.law[0], chance, books.day)
    arrivals = shop.by_arrival[books.day % len(shop.by_arrival)]
    listed, books.stocked = books.stocked, 0
    for place in range(listed):
        index = shop.stocked[books.stocked] = shop.stocked[place]
        product = shop.products[index]
        product.is_stocked = product.available + product.expired + product.in_transit + product.on_shelves > 0
        books.stocked += product.is_stocked
        product.weekly *= product.is_stocked * (1 - 1 / WEEK)
        if product.soonest == books.day:
            units = fetch(books, product, shop.by_expiry, index, product.available)[0]
            write_off(books, product, units)
            store(books, product, shop.by_expiry, index, units, books.day)
        if product.in_transit and arrivals[index]:
            receive(books, product, shop.by_expiry, arrivals, index)
    for at in range(len(shop.machines)):
        if shop.machines[at].fresh_until <= books.day + WEEK:
            _expire_lots(shop, at)
    rent = books.terms.machine_rent * len(shop.machines)
    storage = round(books.terms.storage_fee * books.warehouse_units)
    books.rent += rent
    books.storage += storage
    books.cash -= rent + storage


@kernel
def _expire_lots(shop: Shop, at: int) -> None:
    books, machine = shop.books[0], shop.machines[at]
    machine.fresh_until, machine.expiring = NEVER, 0
    for place in range(machine.lots_made):
        lot = shop.lots[at][place]
        machine.fresh_until = min(machine.fresh_until, lot.expiry if lot.units else NEVER)
        machine.expiring += lot.units * (lot.expiry <= books.day + WEEK)
        if lot.expiry == books.day:
            write_off(books, shop.products[lot.product], lot.units)
            machine.waste += lot.units * shop.products[lot.product].value


@kernel
def end_day(books: Books) -> None:
    """Make this call the day's last."""
    books.calls_left = 1


@kernel
def count_calls(books: Array[Array[Books]]) -> bool:
    """Of a round, for each operator that is still at work. Returns whether none is now."""
    left = 0
    for me in range(len(books)):
        books[me][0].calls_left = max(0, books[me][0].calls_left - 1)
        left += books[me][0].calls_left
    return left == 0


@kernel
def close_day(
    shops: Shops, demand: Demand, chance: Chance, sites: Array[Site], scratch: DemandScratch
) -> None:
    """Sales, which go into `scratch.sales`, then visit fees, and then what passes between rivals."""
    operators, today = len(shops.books), shops.books[0][0].day
    weigh_day(shop_of(shops, 0), demand, scratch.effects)
    for me in range(operators):
        shops.books[me][0].sales = 0
    for at in range(len(sites)):
        total = weigh_site(shops, demand, at, scratch)
        luck = shock(demand.law[0], chance, today, at) if total else 0.0
        for me in range(operators):
            shop = shop_of(shops, me)
            books, machine = shop.books[0], shop.machines[at]
            machine.sold[today % MONTH], machine.earned[today % MONTH] = NONE, 0
            if machine.units:
                rate = attempts_per_weight(demand.locations[at], total, scratch.shelves[me].level) * luck
                if operators > 1:
                    note_shelf(sites[at], shop, at, scratch)
                _serve(shop, at, rate, seed_of(demand.law[0], chance, today), scratch)
            _add_to_week(machine, today)
            if machine.last_visit == today:
                books.visit_fees += books.terms.visit_fee
                books.cash -= books.terms.visit_fee
    if operators > 1:
        post(shops)
    for me in range(operators):
        if operators > 1:
            note_sales(sites, shop_of(shops, me), scratch)
        shops.closing_assets[me][today] = shops.books[me][0].cash + shops.books[me][0].stock_value


@kernel
def _add_to_week(machine: Machine, day: int) -> None:
    today, week_ago = day % MONTH, (day - WEEK) % MONTH
    machine.sold_last_week += max(machine.sold[today], 0) - max(machine.sold[week_ago], 0)
    machine.earned_last_week += machine.earned[today] - machine.earned[week_ago]


@kernel
def next_day(shops: Shops, demand: Demand, chance: Chance) -> None:
    for me in range(len(shops.books)):
        books = shops.books[me][0]
        books.day, books.calls_left = books.day + 1, books.terms.calls_per_day
        if books.day < books.terms.days:
            _open_day(shop_of(shops, me), demand, chance)


@kernel
def _serve(shop: Shop, at: int, rate: float, seed: int, scratch: DemandScratch) -> None:
    """One machine's day, where each product draws `rate` times its w.

    Poisson attempts that each pick a product by weight are independent Poisson attempts for each product.
    Drawn that way, a product's luck does not depend on what stands beside it.
    """
    books, machine, slots = shop.books[0], shop.machines[at], shop.slots[at]
    markup, weights = scratch.shelves[books.me].markup, scratch.weights[books.me]
    if abs(markup / machine.markup - 1) > ROUNDING_OF_PRICES:
        machine.was_cut = markup < machine.markup
    machine.markup, machine.log_markup = markup, math.log2(markup)
    day, first_entity, tempting = books.day, (books.me * len(shop.machines) + at) * len(shop.products), 0
    for place in range(machine.slots):
        scratch.means[place] = mean = min(rate * weights[place], LARGEST_MEAN)
        scratch.draws[place] = draw = uniform(seed, CUSTOMERS, day, first_entity + slots[place].product)
        scratch.units[place], scratch.tempting[tempting] = 0, place
        tempting += may_sell(draw, mean)  # a list, as a branch on a random draw is slow
    sold, sells_out = 0, False
    for row in range(tempting):
        place = scratch.tempting[row]
        prefetch_item(shop.lots[at], slots[place].first_lot)  # for the sale
        scratch.units[place] = customers(scratch.draws[place], scratch.means[place], slots[place].units)
        sold += scratch.units[place]
        sells_out |= scratch.units[place] == slots[place].units
    machine.sold[books.day % MONTH] = sold
    _rate(machine, slots, shop.products, scratch.units, sold)
    for row in range(tempting):
        slot, units = slots[scratch.tempting[row]], scratch.units[scratch.tempting[row]]
        if units:
            sale = scratch.sales[books.me][books.sales]
            sale.machine, sale.product, sale.units, sale.price = at, slot.product, units, slot.price
            _settle(books, machine, slot, shop.lots[at], shop.products[slot.product], sale)
            books.sales += 1
    if sells_out:
        close_empty_slots(machine, slots, shop.prices[at])


@kernel
def _settle(
    books: Books, machine: Machine, slot: Slot, lots: Array[Lot], product: Product, sale: Sale
) -> None:
    left, sale.expired = sale.units, 0
    while left:
        taken, expiry = take(machine, slot, lots, left)
        sale.expired += taken * (expiry <= books.day)
        left -= taken
    revenue, fines = sale.units * sale.price, sale.expired * books.terms.fine
    cost = (sale.units - sale.expired) * product.value
    sale.value, sale.sold_out = product.value, slot.units == 0
    books.cash += revenue - fines
    books.stock_value -= cost
    books.revenue += revenue
    books.cost_of_sales += cost
    books.fines += fines
    books.units_sold += sale.units
    product.on_shelves -= sale.units
    product.held -= sale.units - sale.expired
    product.weekly += sale.units
    machine.earned[books.day % MONTH] += revenue - cost
    machine.earned_since_visit += revenue - cost


@kernel
def _rate(
    machine: Machine, slots: Array[Slot], products: Array[Product], units: Array[int], sold: int
) -> None:
    """Update the ratings from what the operator saw: an online fit of Luce's choice model."""
    field = 0.0
    for place in range(machine.slots):
        field += min(slots[place].units, VISIBLE_UNITS) * products[slots[place].product].rating
    for place in range(machine.slots):
        product = products[slots[place].product]
        product.sold += units[place]
        product.exposure += min(slots[place].units, VISIBLE_UNITS) * (sold / field)
        product.rating = (product.sold + RATING_PRIOR) / (product.exposure + RATING_PRIOR)
