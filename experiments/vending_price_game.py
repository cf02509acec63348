"""The manual's table of the price game between vending operators who each keep to one markup."""

import numpy as np

from market_wrappers import MarketVectorEnv
from marketzoo.intervals import estimate
from vending_env.control.plan import MARKUP

WORLDS, CAP, STEP, HALVINGS = 16, 2.0, 1.06, 5


def played(*markups, **settings):
    """The first operator's scores, by seed."""
    seats = len(markups)
    envs = MarketVectorEnv("vending", WORLDS * seats, seat="*", operators=seats, **settings)
    plans = np.zeros(envs.action_space.shape)
    plans[:, MARKUP] = np.log2(markups * WORLDS)
    envs.reset(seed=0)
    while not (outcome := envs.step(plans))[2].all():
        pass
    return {name: values[::seats] for name, values in outcome[4].items()}


def profit(own, others, operators, **settings):
    return played(own, *[others] * (operators - 1), **settings)["growth"]


def lasting_equilibrium(operators):
    """Where a lasting step up pays no more than one down."""
    low, high = 1.0, CAP
    for _ in range(HALVINGS):
        markup = (low + high) / 2
        down, up = (profit(markup * step, markup, operators).mean() for step in (1 / STEP, STEP))
        low, high = (markup, high) if up > down else (low, markup)
    return (low + high) / 2


if __name__ == "__main__":
    for operators in (2, 3, 4):
        nash = played(*[1.2] * operators)["competitive_markup"].mean()
        lasting = lasting_equilibrium(operators)
        competitive, cartel = (profit(each, each, operators) for each in (nash, CAP))
        gains = (
            profit(0.85 * CAP, CAP, operators) - cartel,
            profit(CAP, nash, operators) - competitive,
            competitive - profit(nash, nash, operators, open_offers=0),
        )
        levels = f"{competitive.mean():,.0f} at {nash:.2f}", f"{lasting:.2f}"
        cells = operators, *levels, f"{cartel.mean():,.0f}", *(f"{estimate(gain):+,.0f}" for gain in gains)
        print("|", " | ".join(map(str, cells)), "|", flush=True)
