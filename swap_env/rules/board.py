"""The public board, and the wishes that follow from it."""

from market_core.compiled import kernel
from swap_env.state import ASK, WORD, Floor, Move


@kernel
def announce(floor: Floor, author: int, tool: int, subject: int) -> None:
    clock = floor.clock[0]
    entry = floor.board[clock.entries]
    entry.lap, entry.author, entry.tool, entry.subject = clock.lap, author, tool, subject
    clock.entries += 1


@kernel
def post(floor: Floor, author: int, call: Move) -> None:
    person = floor.people[author]
    person.posted = True
    if call.tool == ASK:
        person.has_spoken = True
        keep_wishes(floor, author, 0)
        for place in range(call.count):
            if call.items[place] != person.book:
                _add_wish(floor, author, call.items[place])
    announce(floor, author, call.tool, person.wishes)


@kernel
def keep_wishes(floor: Floor, person: int, count: int) -> None:
    """Withdraw all but the first so many."""
    for place in range(count, floor.people[person].wishes):
        book = floor.lists[person][place].wish
        floor.lists[person][book].wished = 0
        _count_wish(floor, person, book, -1)


@kernel
def drop_wish(floor: Floor, person: int, book: int) -> None:
    lists, count = floor.lists[person], floor.people[person].wishes
    place = lists[book].wished
    if place:
        keep_wishes(floor, person, place - 1)
        for later in range(place, count):
            _add_wish(floor, person, lists[later].wish)


@kernel
def _add_wish(floor: Floor, person: int, book: int) -> None:
    place = floor.people[person].wishes
    floor.lists[person][place].wish, floor.lists[person][book].wished = book, place + 1
    _count_wish(floor, person, book, 1)


@kernel
def _count_wish(floor: Floor, person: int, book: int, change: int) -> None:
    floor.books[book].wanted_by[person // WORD] ^= 1 << person % WORD
    floor.books[book].demand += change
    floor.people[person].wishes += change
    floor.clock[0].wishes += change
