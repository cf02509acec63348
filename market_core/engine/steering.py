"""The two ways to steer an agent from outside. The loop calls the same kernels of either."""

from typing import Any

from market_core.compiled import Array, Int32, kernel
from market_core.engine.rules import PLANNED
from market_core.jit.binding import Constants


class Player:
    """Who plays one agent of one world."""

    script: Int32
    """Its number, or `PLANNED` for an agent that is steered."""
    periods: Int32
    """One more than the period of its last plan."""
    action: Int32
    is_asked: bool
    is_refused: bool


class Plans(Constants):
    asks_sleepers = True
    """All the learners of a world plan in one step."""

    @staticmethod
    @kernel
    def is_due(rules: Any, world: Any, agent: int, player: Player) -> bool:
        return bool(rules.period(world, agent) + 1 != player.periods)

    @staticmethod
    @kernel
    def has_reached(rules: Any, world: Any, agent: int, period: int) -> bool:
        return period > 0 and rules.period(world, agent) >= period

    @staticmethod
    @kernel
    def hand(rules: Any, world: Any, agent: int, player: Player, plan: Array[float], mask: Any) -> None:
        periods = rules.period(world, agent) + 1
        if periods != player.periods:
            player.periods = periods
            rules.follow(world, agent, plan)

    @staticmethod
    @kernel
    def choose(rules: Any, world: Any, agent: int, player: Player, call: Any) -> None:
        rules.next_call(world, agent, player.script, call)

    @staticmethod
    @kernel
    def observe(rules: Any, world: Any, agent: int, summary: Array[float], mask: Array[int]) -> None:
        rules.summarise(world, agent, summary)

    @staticmethod
    @kernel
    def teach(rules: Any, world: Any, agent: int, mask: Any, plans: Any, seat: int) -> None:
        rules.teach_plan(world, agent, plans[seat])


class DiscreteActions(Constants):
    asks_sleepers = False

    @staticmethod
    @kernel
    def is_due(rules: Any, world: Any, agent: int, player: Player) -> bool:
        return True

    @staticmethod
    @kernel
    def has_reached(rules: Any, world: Any, agent: int, period: int) -> bool:
        return False

    @staticmethod
    @kernel
    def hand(rules: Any, world: Any, agent: int, player: Player, action: int, mask: Array[int]) -> None:
        player.action = action if mask[action] else 0

    @staticmethod
    @kernel
    def choose(rules: Any, world: Any, agent: int, player: Player, call: Any) -> None:
        if player.script == PLANNED:
            rules.decode(world, agent, player.action, call)
        else:
            rules.next_call(world, agent, player.script, call)

    @staticmethod
    @kernel
    def observe(rules: Any, world: Any, agent: int, features: Array[float], mask: Array[int]) -> None:
        rules.observe(world, agent, features, mask)

    @staticmethod
    @kernel
    def teach(rules: Any, world: Any, agent: int, mask: Array[int], actions: Any, seat: int) -> None:
        actions[seat] = rules.teach_action(world, agent, mask)


STEERING = {"plan": Plans(), "discrete": DiscreteActions()}
