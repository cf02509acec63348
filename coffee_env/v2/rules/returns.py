"""Returns, which take only what is left of that delivery, and only while it is fresh."""

from coffee_env.rules import invoices
from coffee_env.rules.audit import add_excess
from coffee_env.rules.invoices import add_to_invoice, amount
from coffee_env.rules.refusals import NOT_RETURNABLE
from coffee_env.rules.stock import put_in
from coffee_env.state import UNPAID
from coffee_env.v2.rules.lots import held, move
from coffee_env.v2.state import Deal2, Firm2, World2, overrides


@overrides(invoices.objection_to_goods)
def objection_to_goods(world: World2, buyer: Firm2, deal: Deal2, kg: int) -> int:
    since = world.day + world.terms.least_life_to_return
    return NOT_RETURNABLE if kg > held(buyer.stock[deal.good], deal.id, since) else 0


@overrides(invoices.send_back)
def send_back(world: World2, seller: Firm2, buyer: Firm2, deal: Deal2, kg: int, cost: int) -> int:
    since = world.day + world.terms.least_life_to_return
    carried = move(buyer.stock[deal.good], deal.id, since, kg, seller.stock[deal.good], 0, cost)
    put_in(buyer.holdings[deal.good], -kg, -carried)
    put_in(seller.holdings[deal.good], kg, cost)
    if deal.status == UNPAID and deal.returned + kg == deal.qty:
        fees = deal.owed - amount(deal, kg)
        add_to_invoice(seller, buyer, deal, -fees)
        add_excess(seller, deal, -fees)
        seller.books.interest -= fees
        buyer.books.interest += fees
    return carried
