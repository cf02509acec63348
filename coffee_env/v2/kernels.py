"""Where the engine plays the second version differently."""

from dataclasses import replace

from coffee_env import kernels, scores
from coffee_env.control.chores import next_move
from coffee_env.kernels import PASSIVE, RULES, SCRIPTS
from coffee_env.rules.moves import WAIT, Move, move_to
from coffee_env.scores import ACCOUNTS
from coffee_env.state import DOLLAR
from coffee_env.v2.control.executor import ExecutorState2
from coffee_env.v2.state import OTHER_EXPENSES, Books2, Firms2, World2, overrides
from market_core.compiled import Array

RULES2 = replace(
    RULES,
    scripts=SCRIPTS[: PASSIVE + 1],  # the paper's rule policies write messages, so they are plain Python
    score_names=(*ACCOUNTS, *OTHER_EXPENSES),
    sparse=(*RULES.sparse, "firms.stock.rows", "firms.making.rows", "firms.inbound.rows"),
)


@overrides(kernels.scripted_move)
def scripted_move(world: World2, firms: Firms2, me: int, script: int, executor: ExecutorState2) -> Move:
    return move_to(WAIT) if script == PASSIVE else next_move(world, firms, me, executor)


@overrides(scores.add_other_expenses)
def add_other_expenses(books: Books2, row: Array[float]) -> None:
    row[-3], row[-2], row[-1] = (
        books.upgrades / DOLLAR,
        books.write_downs / DOLLAR,
        books.credit_losses / DOLLAR,
    )
