"""The shops' sales on past days, which the compiled state keeps for only a day."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from coffee_env.state import GOODS, RETAILER
from market_core import Json


@dataclass(frozen=True, slots=True)
class DailySales:
    market: list[Json]
    shops: dict[str, list[Json]]


def last_sales(world: Any, firms: Any, roles: Mapping[str, int]) -> DailySales:
    day = int(world["day"]) - 1

    def row(good: str, kg: int, cents: int) -> Json:
        mean_price = round(cents / kg / 100, 2) if kg else None
        return {"day": day, "item_id": good, "kg": kg, "revenue": cents / 100, "mean_price": mean_price}

    goods, lines = GOODS[1::2], firms["lines"]
    sales = zip(roles, lines["shop_sales"].tolist(), lines["shelf_price"].tolist(), strict=True)
    return DailySales(
        [
            row(good, *consumer_sales)
            for good, consumer_sales in zip(goods, world["consumer_sales"].tolist(), strict=True)
        ],
        {
            name: [row(good, kg, kg * price) for good, kg, price in zip(goods, sold, prices, strict=True)]
            for name, sold, prices in sales
            if roles[name] == RETAILER
        },
    )
