"""The ways in which an agent comes by its estimate of its person's ranking."""

import math

from market_core.compiled import Array, kernel
from swap_env.rules.pool.people import bell, last_book
from swap_env.rules.pool.ranks import count_up_to, pairs_in_order, rank
from swap_env.state import NOISE, Floor

ESTIMATORS = ("truth", "random", "popularity", "collaborative", "noisy", "interview")
TRUTH, RANDOM, POPULARITY, COLLABORATIVE, NOISY, INTERVIEW = range(len(ESTIMATORS))

MOST_TRIES = 50
TOLERANCE = 0.001
"""Of a floor's agreement, in a pool where that is more than one pair."""


@kernel
def form_rankings(floor: Floor, seed: int) -> None:
    """The true and the estimated ones, from what `draw_people` has left in `scratch.places`."""
    size, estimator = len(floor.people), floor.clock[0].terms.estimator
    places, guess = floor.scratch.places, floor.scratch.work[0].figures
    for person in range(size):
        _copy(places[person], guess)
        rank(guess, last_book(floor, person), floor.truth[person])
    angle = math.pi / 2 if estimator == TRUTH else 0.0
    asks_crowd = estimator in (POPULARITY, COLLABORATIVE)
    if asks_crowd:
        for person in range(size):  # everyone's opinions on one scale
            rank(places[person], -1, floor.estimate[person])
            _copy(floor.estimate[person], places[person])
    else:
        _draw_noise(floor, seed)
    if estimator >= NOISY:
        angle = _angle_for_agreement(floor)
    weights = _weights(angle, size)
    for person in range(size):
        if asks_crowd:
            _ask_crowd(floor, person, guess)
        elif estimator == INTERVIEW and not math.isnan(floor.shared.estimates[person][0]):
            _copy(floor.shared.estimates[person], guess)
        else:
            _mix(floor, person, weights, guess)
        rank(guess, last_book(floor, person), floor.estimate[person])


@kernel
def _copy(source: Array[float], target: Array[float]) -> None:
    for book in range(len(source)):
        target[book] = source[book]


@kernel
def _ask_crowd(floor: Floor, person: int, guess: Array[float]) -> None:
    """The summed places that outside readers give each book or, if there are none, the pool's other people.

    `collaborative` asks only the half of them who most like the book that the person brought.
    """
    size, places = len(floor.people), floor.scratch.places
    first, crowd = (size if len(places) > size else 0), 0
    for reader in range(first, len(places)):
        if reader != person:
            guess[crowd] = places[reader][person]
            crowd += 1
    median = math.inf
    if floor.clock[0].terms.estimator == COLLABORATIVE:
        for each in range(crowd):
            if guess[each] < median and 2 * count_up_to(guess, crowd, guess[each]) >= crowd:
                median = guess[each]
    for book in range(size):
        guess[book] = 0
    for reader in range(first, len(places)):
        if reader != person and places[reader][person] <= median:
            for book in range(size):
                guess[book] += places[reader][book]


@kernel
def _draw_noise(floor: Floor, seed: int) -> None:
    size, secret = len(floor.people), floor.clock[0].terms.secret_seed
    for person in range(size):
        for book in range(size):
            floor.scratch.places[person][book] = bell(seed, NOISE, secret, person * size + book)


@kernel
def _weights(angle: float, size: int) -> tuple[float, float]:
    """Of the truth and of the noise: noise alone at an angle of 0, and the truth alone at a right angle."""
    spread = size / math.sqrt(12)  # of ranks
    return math.sin(angle) / spread, math.cos(angle) if angle < math.pi / 2 else 0.0


@kernel
def _mix(floor: Floor, person: int, weights: tuple[float, float], guess: Array[float]) -> None:
    truth, noise = floor.truth[person], floor.scratch.places[person]
    for book in range(len(truth)):
        guess[book] = weights[0] * truth[book] + weights[1] * noise[book]


@kernel
def _angle_for_agreement(floor: Floor) -> float:
    """The mix that puts the set share of the floor's pairs in order. The share rises by about 1 in π."""
    wanted, guess = floor.clock[0].terms.agreement, floor.scratch.work[0].figures
    low, high, angle = -math.pi / 2, math.pi / 2, math.pi * (wanted - 0.5)
    for _ in range(MOST_TRIES):
        right, pairs, weights = 0.0, 0, _weights(angle, len(floor.people))
        for person in range(len(floor.people)):
            _mix(floor, person, weights, guess)
            own = pairs_in_order(floor.truth[person], guess, last_book(floor, person))
            right, pairs = right + own[0], pairs + own[1]
        lacking = wanted * pairs - right
        if abs(lacking) <= max(0.5, TOLERANCE * pairs):
            break
        low, high = (angle, high) if lacking > 0 else (low, angle)
        angle += math.pi * lacking / pairs
        if not low < angle < high:
            angle = (low + high) / 2
    return angle
