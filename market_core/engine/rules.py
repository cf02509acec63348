"""What a compiled market supplies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import FunctionType
from typing import Any, TypeAlias

import numba

from market_core.compiled import Array, kernel
from market_core.errors import UserError
from market_core.jit.binding import Constants

PLANNED = -1
"""In place of a script's number: the agent follows the plan that it was last given."""

World: TypeAlias = Any
Call: TypeAlias = Any


@kernel
def _no_call(world: World, agent: int, script: int, call: Call) -> None:
    pass


@kernel
def _nothing_more(world: World, agent: int) -> None:
    pass


@kernel
def _no_cost(world: World, agent: int) -> float:
    return 0.0


@kernel
def _as_they_woke(world: World, agents: Array[int], count: int, calls: Array[Call]) -> int:
    return count


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Rules(Constants):
    """A market's kernels. Each takes one world first, and agents are numbers in the order of `agents`.

    A world is a named tuple of arrays, its tables, and holds all that lasts between calls: the seed, and the
    memory of scripts and plans too. A field named `shared` holds constants, which are stored once for all
    worlds. One named `scratch` is working space, which a kernel can't expect to find as it left it.
    """

    call: type
    """The record that holds one call in figures."""
    start: Callable[[World, int], None]
    """Set up the episode of a seed, on the market's `blank` tables."""
    redraw: Callable[[World, int], None]
    """Draw future chance from another seed, and keep what has been drawn."""
    awake: Callable[[World, Array[int]], int]
    """List who is awake, in the order that their calls apply, and return how many. 0 ends the episode."""
    apply: Callable[[World, int, Call], int]
    """Carry out an agent's call, or change nothing and return a refusal's negative code."""
    end_round: Callable[[World], None]
    """Move time on, until someone is awake or the episode is over."""
    reward: Callable[[World, int], float]
    """An agent's total so far."""
    score_names: Sequence[str]
    scores: Callable[[World, Array[Array[float]]], None]
    """Fill in a table by agent and score."""

    scripts: Sequence[str] = ()
    """The names of the players that `next_call` plays."""
    next_call: Callable[[World, int, int, Call], None] = _no_call
    """Fill in an agent's call as the script of that number would, or as `PLANNED`."""

    # For plans

    period: Callable[[World, int], int] | None = None
    """An agent is due a new plan whenever this changes. It is never negative."""
    summarise: Callable[[World, int, Array[float]], None] | None = None
    """Fill in an agent's `summary_names`."""
    follow: Callable[[World, int, Array[float]], None] | None = None
    """Take an agent's new plan. It may be asleep."""
    teach_plan: Callable[[World, int, Array[float]], None] | None = None
    """For `teacher=True`: fill in the plan that the best script would choose. It changes nothing else."""

    # For discrete actions

    observe: Callable[[World, int, Array[float], Array[int]], None] | None = None
    """Fill in an agent's `feature_names`, and its mask over `action_names`."""
    decode: Callable[[World, int, int, Call], None] | None = None
    """Fill in an agent's call for an action that its mask allows."""
    teach_action: Callable[[World, int, Array[int]], int] | None = None
    """For `teacher=True`: the action in this mask that the best script would take. It changes nothing."""

    # Seldom needed

    cost: Callable[[World, int], float] = _no_cost
    """An agent's total so far, in a market that has constraints."""
    order: Callable[[World, Array[int], int, Array[Call]], int] = _as_they_woke
    """Rearrange the list of so many agents once their calls are known, and return how many are to apply."""
    sparse: Sequence[str] = ()
    """Tables, or fields as in `firms.deals`, that are read only up to a count. A reset needn't clear them."""
    fetch: Callable[[World, int], None] = _nothing_more
    """`prefetch_rows` of an agent's that the next step will read, where only the world can say which."""

    def __post_init__(self) -> None:
        for name, rule in vars(self).items():
            if isinstance(rule, FunctionType) and not numba.config.DISABLE_JIT:
                raise UserError(f"The rule {name} must be a @kernel.")
        for needed in (("period", "summarise", "follow"), ("observe", "decode")):
            if len({getattr(self, name) is None for name in needed}) > 1:
                raise UserError(f"Give all of the rules {', '.join(needed)}, or none of them.")

    @property
    def has_costs(self) -> bool:
        return self.cost is not _no_cost
