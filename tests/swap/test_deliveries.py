import pytest

from swap_env.rules.fulfilment import deliveries
from tests.swap.floors import floor_of


@pytest.mark.parametrize(("remedy", "books"), [("none", [None, None, 2, 3]), ("unwind", [0, 1, 2, 3])])
def test_when_a_swap_fails_only_unwinding_leaves_people_their_own_books(remedy, books):
    floor = floor_of(failure_chance=1, remedy=remedy).floor
    floor.holding = (1, 0, 2, 3)
    assert [delivery.book for delivery in deliveries(floor)] == books
