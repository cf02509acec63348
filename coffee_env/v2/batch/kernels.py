"""Where the step loop's kernels differ."""

from coffee_env.batch import kernels
from coffee_env.batch.kernels import PASSIVE, Scratch
from coffee_env.control.chores import next_move
from coffee_env.rules.moves import WAIT, Move, move_to
from coffee_env.state import bytes_before
from coffee_env.v2.control.executor import ExecutorState2, Plan2
from coffee_env.v2.observe.arrays import Summary2
from coffee_env.v2.state import FIRM2, Firm2, Firms2, World2, overrides, record
from market_core.jit.intrinsics import prefetch

_READ_DAILY = bytes_before("batches", FIRM2)


@record
class Scratch2(Scratch):
    summary: Summary2
    plan: Plan2


@overrides(kernels.choose_move)
def choose_move(world: World2, firms: Firms2, me: int, script: int, executor: ExecutorState2) -> Move:
    return move_to(WAIT) if script == PASSIVE else next_move(world, firms, me, executor)


@overrides(kernels.fetch_firm)
def fetch_firm(firm: Firm2, executor: ExecutorState2) -> None:
    prefetch(firm, _READ_DAILY)
    prefetch(firm.listings[0], 128)
    prefetch(firm.offers[0], 64)
    prefetch(executor, 192)
    prefetch(firm.inbound, 64)
    for good in range(4):
        prefetch(firm.stock[good], 64)
    for grade in range(2):
        prefetch(firm.making[grade], 64)
