"""The people of one episode, generated or given."""

import math

from market_core.compiled import Array, kernel
from market_core.draws import uniform
from swap_env.rules.pool.books import BOOK_TITLES, SUBJECTS, THEMES, subjects_of
from swap_env.state import DIRECTIONS, FAME, POPULARITY, QUIRKS, THEME, TITLES, VOTERS, Floor

OUTSIDE_READERS = 200
_SUBJECTS, _OTHER_THEMES, _TITLES = len(SUBJECTS), len(THEMES) - 1, len(BOOK_TITLES)


@kernel
def bell(seed: int, purpose: int, secret: int, entity: int) -> float:
    """Close to a standard normal, at a fifth of its cost: the sum of four uniforms, cut from one draw."""
    part, total = uniform(seed, purpose, secret, entity), 0.0
    for _ in range(4):
        total += part
        part = part * 2**13 - int(part * 2**13)
    return (total - 2) * math.sqrt(3)


@kernel
def last_book(floor: Floor, person: int) -> int:
    """The one that is last in their rankings by rule, or -1."""
    return person if floor.clock[0].terms.own_book_last else -1


@kernel
def draw_people(floor: Floor, seed: int) -> None:
    """Fill in the books, and `scratch.places` with what each reader truly thinks of them."""
    size, given, drawn = len(floor.people), floor.shared, floor.scratch.work[0].drawn
    if not len(given.ballots):
        _generate_books(floor, seed)
        _generate_opinions(floor, seed)
        return
    if len(given.voters):
        _draw_distinct(seed, VOTERS, floor.clock[0].terms.secret_seed, given.voters[-1], size, drawn)
    for person in range(size):
        ballot = _ballot_of(given.voters, drawn[person]) if len(given.voters) else person
        for book in range(size):
            floor.scratch.places[person][book] = given.ballots[ballot][book]


@kernel
def _draw_distinct(seed: int, purpose: int, secret: int, among: int, count: int, drawn: Array[int]) -> None:
    found = tries = 0
    while found < count:
        drawn[found] = int(uniform(seed, purpose, secret, tries) * among)
        first = 0
        while drawn[first] != drawn[found]:
            first += 1
        found += first == found
        tries += 1


@kernel
def _ballot_of(voters: Array[int], voter: int) -> int:
    low, high = 0, len(voters) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if voter < voters[middle] else (middle + 1, high)
    return low


@kernel
def _generate_books(floor: Floor, seed: int) -> None:
    """Everyone sees them, so the secret seed stays out of it."""
    titles = floor.scratch.work[0].drawn
    _draw_distinct(seed, TITLES, 0, _TITLES, len(floor.books), titles)
    for book in range(len(floor.books)):
        floor.books[book].title = titles[book]
        floor.books[book].second_theme = int(uniform(seed, THEME, 0, book) * _OTHER_THEMES)


@kernel
def _generate_opinions(floor: Floor, seed: int) -> None:
    """An opinion mixes the book's popularity, how well it fits the reader's taste, and a quirk."""
    terms, size, directions = floor.clock[0].terms, len(floor.books), floor.scratch.directions
    secret, popularity = terms.secret_seed, floor.scratch.work[0].figures
    _point(floor, seed)
    for book in range(size):
        popularity[book] = bell(seed, POPULARITY, secret, book)
    for reader in range(len(floor.scratch.places)):
        taste = directions[_SUBJECTS + size + reader]
        for book in range(size):
            if reader == size:  # from here on they are outsiders
                popularity[book] = _blend(popularity[book], bell(seed, FAME, secret, book), terms.fame_share)
            fit = _dot(taste, directions[_SUBJECTS + book]) * math.sqrt(len(taste))
            personal = _blend(bell(seed, QUIRKS, secret, reader * size + book), fit, terms.quirk_share)
            floor.scratch.places[reader][book] = -_blend(popularity[book], personal, terms.popularity_share)


@kernel
def _point(floor: Floor, seed: int) -> None:
    """Genres, themes and tastes are directions in one space, and a book lies where its subjects point."""
    terms, size, directions = floor.clock[0].terms, len(floor.books), floor.scratch.directions
    for row in range(len(directions)):
        direction, book, reader = directions[row], row - _SUBJECTS, row - _SUBJECTS - size
        for axis in range(len(direction)):
            if 0 <= book < size:
                genre, theme, other = _subjects_of(floor.books[book].title, floor.books[book].second_theme)
                direction[axis] = directions[genre][axis] + directions[theme][axis] + directions[other][axis]
            else:
                direction[axis] = bell(seed, DIRECTIONS, terms.secret_seed, row * len(direction) + axis)
        if book >= 0:
            _normalise(direction)
        if 0 <= reader < size:
            brought = directions[_SUBJECTS + reader]
            for axis in range(len(direction)):
                direction[axis] = _blend(brought[axis], direction[axis], terms.own_book_share)
            _normalise(direction)


_subjects_of = kernel(subjects_of)


@kernel
def _blend(part: float, rest: float, share: float) -> float:
    """Mix two sources of equal variance, so that `part` explains this share of the result's."""
    return math.sqrt(share) * part + math.sqrt(1 - share) * rest


@kernel
def _dot(first: Array[float], second: Array[float]) -> float:
    total = 0.0
    for axis in range(len(first)):
        total += first[axis] * second[axis]
    return total


@kernel
def _normalise(direction: Array[float]) -> None:
    length = math.sqrt(_dot(direction, direction))
    for axis in range(len(direction)):
        direction[axis] /= length
