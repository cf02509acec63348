"""Many worlds, for plans and for discrete actions."""

from coffee_env.batch.discrete import CoffeeDiscreteBatch
from coffee_env.batch.kernels import PASSIVE, SCRIPTS
from coffee_env.batch.vector import CoffeeBatch
from coffee_env.v2.batch.kernels import Scratch2
from coffee_env.v2.market import Coffee2Market
from market_core.compiled import dtype_of


class Coffee2Batch(CoffeeBatch):
    scripts = SCRIPTS[: PASSIVE + 1]  # the paper's rule policies write messages, so they are plain Python
    market_class = Coffee2Market
    scratch = dtype_of(Scratch2)


class Coffee2DiscreteBatch(Coffee2Batch, CoffeeDiscreteBatch):
    pass
