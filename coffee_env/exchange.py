"""What a tool's handler works on: one world's compiled state, and the text that is kept beside it."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from coffee_env.config import CoffeeConfig
from coffee_env.observe import text
from coffee_env.observe.news import News
from coffee_env.observe.sales_history import DailySales
from coffee_env.rules.kernel_api import apply_move
from coffee_env.rules.mail import Mail
from coffee_env.rules.moves import WAIT
from coffee_env.rules.refusals import WORDING
from coffee_env.rules.stock import room
from market_core import Json, Refusal
from market_core.engine import CompiledMarket


class Exchange(CompiledMarket[CoffeeConfig]):
    other_expenses: tuple[str, ...] = ()
    """The lines of the income statement that only one version has."""

    def __init__(self, config: CoffeeConfig) -> None:
        super().__init__(config)
        self.roles = config.roles
        self.agents = tuple(self.roles)
        self.places = {agent: place for place, agent in enumerate(self.agents)}

    def adopt(self, world: Any) -> None:
        super().adopt(world)
        self._worlds, self.firms = world.worlds, world.firms
        self.mail, self.news = Mail(), News()
        self._carrying_on: list[str] = []
        """Those who are awake from the slot before, without having slept."""
        self.sales_history: list[DailySales] = []
        self.closing_books: dict[int, Any] = {}
        """By day, every firm's books that evening."""

    @property
    def world_record(self) -> Any:
        return self._worlds[0]

    def firm(self, agent: str) -> Any:
        return self.firms[self.places[agent]]

    def make_move(self, agent: str, move: Sequence[int], arguments: Json) -> int:
        """Gives what the rule made. `arguments` are the call's own, for the wording of a refusal."""
        made = apply_move(self._worlds, self.firms, self.places[agent], *move)
        if made < 0:
            raise Refusal(self._reason(made, agent, arguments))
        if move[0] == WAIT and agent in self._carrying_on:
            self._carrying_on.remove(agent)
        return made

    def _reason(self, code: int, agent: str, arguments: Json) -> str:
        firm = self.firm(agent)
        return WORDING[code].format(
            **arguments,
            stock=text.stock_in_words(firm),
            cash=text.money(firm["books"]["cash"]),
            room=max(0, room(self.world_record, firm)),
            allowance=text.allowance_in_words(self.world_record, firm),
            return_days=self.config.return_days,
        )

    @abstractmethod
    def listing_row(self, reader: str, seller: str, listing: Any) -> Json: ...

    @abstractmethod
    def deal_row(self, buyer: str, deal: Any) -> Json: ...
