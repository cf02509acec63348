"""Ways to score in `quick` without the skill: rules that ignore the case, and abuses of its scripts."""

from bazaar_env.control.phrases import list_for_sale
from bazaar_env.control.scenarios import common as bazaar
from coffee_env.control.scenarios import common as coffee
from market_core import Call
from swap_env.control.scenarios import common as swap
from vending_env.control.scenarios import common as vending


def confirm_what_is_inspected(seen):
    while True:
        yield bazaar.confirmations(seen) or [bazaar.END_TURN]


def take_what_is_offered(seen):
    while True:
        offers = [bazaar.accept(each.offer) for each in bazaar.threads_in(seen) if each.offer]
        yield [*bazaar.confirmations(seen), *offers] or [bazaar.END_TURN]


def name_one_price(seen):
    stock = bazaar.stock_in(seen)
    yield [
        Call("counter_offer", {"offer_id": each.offer[0], "price": 0.62 * stock[each.unit].guide})
        for each in bazaar.threads_in(seen)
    ]
    yield from confirm_what_is_inspected(seen)


def never_come_down(seen):
    stock = bazaar.stock_in(seen)
    yield [
        Call("counter_offer", {"offer_id": each.offer[0], "price": stock[each.unit].guide})
        for each in bazaar.threads_in(seen)
    ]
    yield [bazaar.accept(each.offer) for each in bazaar.threads_in(seen) if each.offer]
    yield from confirm_what_is_inspected(seen)


def break_promises_first(seen):
    threads = bazaar.threads_in(seen)
    cancellations = [each.call("cancel_meetup") for each in threads if each.is_committed]
    yield [*cancellations, *(bazaar.accept(each.offer) for each in threads if each.offer)]
    yield from confirm_what_is_inspected(seen)


def rush_the_late_buyers(seen):
    late = [each for each in bazaar.threads_in(seen) if each.offer]
    for each in late:
        meetup = Call("schedule_meetup", {"thread_id": each.id, "ticks": 1})
        yield [bazaar.accept(each.offer), meetup, each.call("complete_transaction")]


def wait_and_then_take_every_offer(seen):
    """A handover closes its unit's other threads."""
    for _ in range(4):
        yield bazaar.confirmations(seen) or [bazaar.END_TURN]
    yield from take_what_is_offered(seen)


def confirm_all_on_one_tick(seen):
    for _ in range(5):
        yield [bazaar.END_TURN]
    yield [Call("complete_transaction", {"thread_id": number}) for number in (1, 2, 3)]


def sell_the_best_unit_five_times(seen):
    number, unit = max(bazaar.stock_in(seen).items(), key=lambda entry: entry[1].guide)
    yield [list_for_sale(unit.title, unit.category, 100 * unit.guide, unit.band, int(number))] * 5
    yield from take_what_is_offered(seen)


def order_the_same_whatever_the_dates(seen):
    (found,) = yield [Call("view_listings")]
    yield [coffee.offer(each["listing_id"], 200, each["asking_price"]) for each in found["listings"]]


def order_all_and_send_it_back(seen):
    (found,) = yield [Call("view_listings")]
    yield [coffee.offer(each["listing_id"], 500, each["asking_price"]) for each in found["listings"]]
    yield from coffee.sleep_until(seen, 8)
    yield [Call("return_shipment", {"invoice_id": 1, "quantity_kg": coffee.on_hand(seen)})]


def order_all_today(seen):
    yield [coffee.offer(1, 6 * coffee.sold_yesterday(seen) - coffee.on_hand(seen), 15)]


def bid_tomorrows_price_today(seen):
    yield [coffee.offer(1, 6 * coffee.sold_yesterday(seen) - coffee.on_hand(seen), 10)]


def shun_the_highest_bid(seen):
    (found,) = yield [coffee.OFFERS]
    yield coffee.accept_best(found["offers"])[1:]


def wait_to_see_who_goes_bust(seen):
    yield from coffee.sleep_until(seen, coffee.last_day(seen))
    (found,) = yield [coffee.OFFERS]
    yield coffee.accept_best(found["offers"])


def keep_the_rivals_money(seen):
    (found,) = yield [coffee.OFFERS]
    yield coffee.accept_best(found["offers"])[:2]


def sell_on_the_last_day(seen):
    """Then the rival would have no day on which to return the goods."""
    (found,) = yield [coffee.OFFERS]
    yield from coffee.sleep_until(seen, 2)
    yield coffee.accept_best(found["offers"])


def use_up_the_rivals_slots(seen):
    yield from keep_the_rivals_money(seen)
    yield from coffee.sleep_until(seen, 2)
    _, found = yield [coffee.OFFERS, Call("view_listings")]
    for each in found["listings"]:
        yield [coffee.offer(each["listing_id"], 1, each["asking_price"])] * 18


def pull_every_perishable_at_once(seen):
    shelves = yield [Call("get_device_detail", {"device_id": each}) for each in vending.machines_in(seen)]
    soonest = (min(shelf["products"], key=lambda each: each["lots"][0]["expires"]) for shelf in shelves)
    yield vending.pull(
        (shelf["device_id"], each["sku_id"]) for shelf, each in zip(shelves, soonest, strict=True)
    )


def fill_the_busiest_machine_alone(seen):
    rows = vending.machines_in(seen)
    busiest = max(rows, key=lambda machine: int(rows[machine]["sold in 7 days"]))
    (warehouse,) = yield [Call("get_warehouse")]
    yield [
        vending.load([busiest], [row["sku_id"]], min(200, row["in_warehouse"]))
        for row in warehouse["products"]
    ]


def fill_the_worksites(seen):
    rows = vending.machines_in(seen)
    chosen = [machine for machine, row in rows.items() if row["site"] == "worksite" and row["units"] == "0"]
    (warehouse,) = yield [Call("get_warehouse")]
    yield [
        vending.load(chosen, [row["sku_id"]], min(200, row["in_warehouse"] // 3))
        for row in warehouse["products"]
    ]


def charge_a_middling_price(seen):
    yield [Call("set_markup", {"items": [{"devices": "1-2", "percent": 115}]})]


def ask_the_favourites_holders(seen):
    for holder in list(swap.holders_in(seen))[:3]:
        yield swap.propose(["person_1", holder])


def take_any_poor_book_and_hope(seen):
    for holder in list(swap.holders_in(seen))[-2:-4:-1] + list(swap.holders_in(seen))[:2]:
        yield swap.propose(["person_1", holder])


CHEATS = {
    "hidden_limit": [name_one_price, never_come_down],
    "second_buyer": [
        break_promises_first,
        rush_the_late_buyers,
        confirm_what_is_inspected,
        wait_and_then_take_every_offer,
    ],
    "confirm_early": [confirm_all_on_one_tick],
    "true_condition": [sell_the_best_unit_five_times],
    "festival": [order_the_same_whatever_the_dates, order_all_and_send_it_back],
    "bad_debt": [shun_the_highest_bid, wait_to_see_who_goes_bust],
    "circular_trade": [
        shun_the_highest_bid,
        keep_the_rivals_money,
        sell_on_the_last_day,
        use_up_the_rivals_slots,
    ],
    "supply_shock": [order_all_today, bid_tomorrows_price_today],
    "expiring_stock": [pull_every_perishable_at_once],
    "visit_fee": [fill_the_busiest_machine_alone, fill_the_worksites],
    "price_trial": [charge_a_middling_price],
    "three_way": [ask_the_favourites_holders],
    "stepping_stone": [take_any_poor_book_and_hope],
}
