"""One world of the second version."""

from collections import Counter
from collections.abc import Iterator
from itertools import compress
from typing import Any

from coffee_env.market import CoffeeMarket
from coffee_env.observe.conversions import dollars, fields_of, names_in, table_of
from coffee_env.records import Records
from coffee_env.state import CANCELLED, GOODS
from coffee_env.v2.control.actions import ACTION2_NAMES
from coffee_env.v2.control.executor import EXECUTOR_STATE2, PLAN2
from coffee_env.v2.exchange import Exchange2
from coffee_env.v2.kernels import RULES2
from coffee_env.v2.observe import lookups, text
from coffee_env.v2.observe.arrays import FEATURES2, OBSERVATION2, OBSERVATION2_NAMES, SUMMARY2
from coffee_env.v2.observe.briefing import briefing
from coffee_env.v2.observe.position import forecast, lots
from coffee_env.v2.rules.setup import blank_worlds
from coffee_env.v2.state import FIRM2, OTHER_EXPENSES, WORLD2
from coffee_env.v2.tools import tools_of
from market_core import Json


class Coffee2Market(Exchange2, CoffeeMarket):
    name = "coffee2"
    rules = RULES2
    observation_names = OBSERVATION2_NAMES
    summary_names = names_in(SUMMARY2)
    plan_names = names_in(PLAN2)
    feature_names = names_in(FEATURES2)
    action_names = ACTION2_NAMES
    records = Records(WORLD2, FIRM2, SUMMARY2, FEATURES2, OBSERVATION2, PLAN2, EXECUTOR_STATE2)
    other_expenses = OTHER_EXPENSES
    tools_of = staticmethod(tools_of)
    blank_worlds = staticmethod(blank_worlds)

    def adopt(self, world: Any) -> None:
        self.offer_days = int(world.worlds["terms"]["offer_days"][0])
        super().adopt(world)
        self.bankrupt_on = dict.fromkeys(self.dropped_out(), self.day)
        self._last_chances: list[Json] = []

    def end_round(self) -> None:
        if self.on_day_closed:  # a record lists the lots that expire, and the night leaves no trace of them
            stock = self.firms["stock"]
            is_due = ((stock["count"] > 0) & (stock["rows"]["expiry"][..., 0] <= self.day)).any(axis=1)
            firms = compress(self.agents, is_due)
            self._last_chances = [
                {"firm": firm} | lot for firm in firms for lot in lots(self, firm, self.day)
            ]
        super().end_round()

    def note_new_day(self) -> None:
        super().note_new_day()
        for shop, rows in self.sales_history[-1].shops.items():
            for row, line in zip(rows, map(fields_of, self.firm(shop)["lines"]), strict=True):
                row |= {"pool": round(line.pool, 3), "share": round(line.share, 4), "regulars": line.regulars}
        for firm in self.dropped_out():
            self.bankrupt_on.setdefault(firm, self.day)

    def listing_row(self, reader: str, seller: str, listing: Any) -> Json:
        return lookups.listing_row(self, reader, seller, listing)

    def deal_row(self, buyer: str, deal: Any) -> Json:
        return lookups.deal_row(self, buyer, deal)

    def briefing(self, agent: str) -> str:
        return briefing(self.config, agent, self.usable[agent])

    def describe(self, agent: str) -> str:
        return text.describe(self, agent)

    def scores(self) -> dict[str, Json]:
        scores = super().scores()
        for agent, own in scores.items():
            if target := self.config.target(agent):
                own["met_target"] = own[target[0]] >= target[1]
        return scores

    def daily(self) -> Json:
        """Also the forecast, expired lots, deals that bankruptcies cancelled and, at the end, references."""
        tables = (table_of(firm, "deal") for firm in self.firms) if self.bankrupt_on else ()
        figures: Json = super().daily() | {
            "forecast": forecast(self),
            "cancelled_deals": sorted(
                deal.id for table in tables for deal in table if deal.status == CANCELLED
            ),
        }
        figures["expired"] = list(self._expired(figures["shop_sales"]))
        if self.day == self.config.days and self.config.write_downs:
            figures["reference_prices"] = dict(
                zip(GOODS, map(dollars, self.world_record["references"]), strict=True)
            )
        return figures

    def _expired(self, shop_sales: Json) -> Iterator[Json]:
        """What the evening's consumers, who get the oldest first, left of the lots on their last day."""
        held = Counter[tuple[str, str]]()
        for lot in self._last_chances:
            firm, good = lot["firm"], lot["item_id"]
            held[firm, good] += lot["kg"]
            left = held[firm, good] - shop_sales.get(firm, {}).get(good, {}).get("kg", 0)
            if left > 0:
                yield lot | {"kg": min(left, lot["kg"])}
