"""A whole market in one file: two lemonade stands share a street."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from market_core import Call, Config, Market, MarketSpec, Money, Refusal, Tool, register, stream

CUP_COST = 20  # cents


class LemonadeConfig(Config):
    days: int = Field(30, ge=1, le=1000)
    """The length of an episode."""


def sell(market: "Lemonade", agent: str, price: int) -> None:
    if price < CUP_COST:
        raise Refusal("A cup costs you $0.20. Ask at least that.")
    market.prices[agent] = price


class Lemonade(Market[LemonadeConfig]):
    name = "lemonade"
    idle = Call("stay_home")
    agents = ("north", "south")
    observation_names = ("day", "profit")
    tools = (
        Tool("sell", "Open your stand for today.", Money("price", "Dollars a cup.", 0.01, 5), handler=sell),
        Tool("stay_home", "Keep your stand closed today."),
    )

    def start(self) -> None:
        self.today = 0
        self.prices: dict[str, int] = {}
        self.profits = dict.fromkeys(self.agents, 0)

    @property
    def day(self) -> int:
        return self.today

    def awake(self) -> tuple[str, ...]:
        return self.agents if self.today < self.config.days else ()

    def end_round(self) -> None:
        passers_by = stream(self.seed, "weather", self.today).integers(50, 150)
        for agent, price in self.prices.items():
            cups = round(passers_by * max(0, 1 - price / 300) / len(self.prices))
            self.profits[agent] += cups * (price - CUP_COST)
        self.prices = {}
        self.today += 1

    def briefing(self, agent: str) -> str:
        return f"You run the {agent} lemonade stand for {self.config.days} days. Make the most profit."

    def describe(self, agent: str) -> str:
        return f"Day {self.today}. Your profit so far is ${self.profits[agent] / 100:.2f}."

    def observe(self, agent: str) -> NDArray[np.float32]:
        return np.array([self.today, self.profits[agent] / 100], np.float32)

    def total_rewards(self) -> list[float]:
        return [cents / 100 for cents in self.profits.values()]

    def scores(self) -> dict[str, dict[str, Any]]:
        return {agent: {"profit": cents / 100} for agent, cents in self.profits.items()}


SPEC = register(MarketSpec(Lemonade, LemonadeConfig, seat="north", headline="profit", unit="$"))
