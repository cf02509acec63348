"""Pairs of Q-learners learn to keep prices high, as in the paper that `duopoly.py` credits.

Its settings are the paper's, which found a profit gain of 0.849: 0 is competition, and 1 a cartel.
"""

import math

import gymnasium
import numpy as np
from duopoly import CARTEL, COMPETITIVE, COST, LEVELS, PRICES, QUALITY, SPEC, share

from market_core.compiled import kernel
from market_core.draws import uniform

RATE, DISCOUNT = 0.15, 0.95
WHETHER, WHICH = range(2)  # the purposes of draws


def profit(own, rival):
    return (own - COST) * share(own, rival, QUALITY)


@kernel
def state_of(features, levels):
    return round(features[0] * levels) * levels + round(features[1] * levels)


@kernel
def act(q, best, learning, exploration, period, observations, actions):
    levels = q.shape[2]
    for row in range(len(actions)):
        actions[row] = best[row, state_of(observations[row], levels)]
        if learning[row // 2] and uniform(0, WHETHER, period, row) < exploration:
            actions[row] = int(levels * uniform(0, WHICH, period, row))


@kernel
def learn(q, best, learning, patience, before, actions, rewards, after):
    """`learning` counts each pair down from `patience`, and starts again when either policy changes."""
    levels = q.shape[2]
    for pair in range(len(learning)):
        if not learning[pair]:
            continue
        for row in (2 * pair, 2 * pair + 1):
            state, following = state_of(before[row], levels), state_of(after[row], levels)
            target = rewards[row] + DISCOUNT * q[row, following, best[row, following]]
            q[row, state, actions[row]] += RATE * (target - q[row, state, actions[row]])
            favourite = q[row, state].argmax()
            if favourite != best[row, state]:
                best[row, state], learning[pair] = favourite, patience + 1
        learning[pair] -= 1


def profit_gains(pairs=32, decay=4e-6, patience=100_000, measured=1000):
    """Each pair's, over the `measured` periods that follow once all have stopped learning."""
    envs = gymnasium.make_vec(SPEC.id, 2 * pairs, actions="discrete", seat="*", days=10**9)
    against_chance = [np.mean([profit(own, rival) for rival in PRICES]) for own in PRICES]
    q = np.tile(np.divide(against_chance, 1 - DISCOUNT), (2 * pairs, LEVELS**2, 1))
    best, learning, actions = q.argmax(axis=2), np.full(pairs, patience), np.zeros(2 * pairs, int)
    observations, period, earned = envs.reset(seed=0)[0], 0, []
    while len(earned) < measured:
        act(q, best, learning, math.exp(-decay * period), period, observations, actions)
        following, rewards, *_ = envs.step(actions)
        learn(q, best, learning, patience, observations, actions, rewards, following)
        observations, period = following, period + 1
        if not np.count_nonzero(learning):
            earned.append(rewards)
    low, high = profit(COMPETITIVE, COMPETITIVE), profit(CARTEL, CARTEL)
    return (np.reshape(earned, (measured, pairs, 2)).mean(axis=(0, 2)) - low) / (high - low)


if __name__ == "__main__":
    print(f"Competitive price {COMPETITIVE:.3f}, cartel price {CARTEL:.3f}. Learning takes minutes.")
    gains = profit_gains()
    error = gains.std(ddof=1) / math.sqrt(len(gains))
    print(f"Profit gain {gains.mean():.3f}, with a standard error of {error:.3f} over {len(gains)} pairs.")
