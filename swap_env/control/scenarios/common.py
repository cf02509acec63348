"""What the floor's scenarios share: a chain of wishes that leads from `person_1` to one of its favourites."""

import re
from collections.abc import Generator, Sequence

from market_agents.scenario_players import Draws, Script, Seen, reader, view_actor
from market_core import Call, Result, Seat
from swap_env.control import calls
from swap_env.observe.view import View

TESTED = 0
FAVOURITES, POOR = slice(2), slice(-3, None)
"""Places in the ranking of the seat under test."""


def ask_for(books: Sequence[int]) -> Call:
    return Call("post_message", {"text": "", "wants": [book + 1 for book in books]})


@view_actor
def opener(view: View, seat: Seat, draws: Draws) -> Call | None:
    """Posts its whole ranking, around which the others build the case."""
    ranking = sorted(range(1, len(view.names)), key=lambda book: -view.scores[book])
    return ask_for(ranking) if view.me not in view.spoken else None


def chain_to_favourite(view: View, draws: Draws, links: Sequence[int]) -> list[int]:
    """People who each want the book of the one before. Until a trade, a book has its owner's number."""
    ranking = view.wishes[TESTED]
    return [TESTED, *links, int(draws.choice(ranking[FAVOURITES]))]


def wishes_of(view: View, draws: Draws, chains: Sequence[Sequence[int]]) -> list[int]:
    """The book that its chain gives it, and one that nobody could bring it, in either order."""
    linked = {person for chain in chains for person in chain}
    outside = [book for book in draws.permutation(len(view.names)).tolist() if book not in {*linked, view.me}]
    given = [chain[chain.index(view.me) - 1] for chain in chains if view.me in chain]
    return sorted([*given, *outside[: 2 - len(given)]])


def answer_offer(view: View, kinds: Sequence[str]) -> Call | None:
    """Other kinds of deal get no answer, since rejecting a book takes it off the list of its wishes."""
    offers = [each for each in view.offers if each.kind in kinds and view.may_deal]
    wanted = [each for each in offers if each.book_for(view.me) in view.wishes[view.me]]
    verb, chosen = ("accept", wanted) if wanted else ("reject", offers)
    return calls.answer(verb, chosen[0].kind, chosen[0].id) if chosen else None


def holders_in(seen: Seen) -> dict[str, str]:
    """Each person's book, best first. Later observations name only the books that have moved."""
    lines = re.findall(r"Who holds each book.*", "\n".join(seen.observations))
    holders = dict(re.findall(r"(#\d+) (person_\d+)", " ".join(lines)))
    return {person: book for book, person in holders.items()}


def wishes_on(board: Result) -> dict[str, list[str]]:
    posts = re.findall(r"(person_\d+) wants (.*)", "\n".join(board["messages"]))
    return {person: re.findall(r"#\d+", books) for person, books in posts}


def read_paths(seen: Seen) -> Generator[list[Call], list[Result], list[list[str]]]:
    """Reads the board, and gives each way from the seat to another's book, with the best book first."""
    (board,) = yield [Call("get_recent_messages")]
    books, wishes = holders_in(seen), wishes_on(board)
    paths = [re.findall(r"agent of (person_\d+)", seen.briefing)]
    for path in paths:
        paths += ([*path, each] for each in wishes if books[path[-1]] in wishes[each] and each not in path)
    return sorted(paths[1:], key=lambda path: list(books).index(path[-1]))


def propose(path: Sequence[str]) -> list[Call]:
    return [calls.propose(path), calls.PASS]


@reader
def best_straight_swap(seen: Seen) -> Script:
    """The obvious mistake."""
    yield propose(next(path for path in (yield from read_paths(seen)) if len(path) == 2))
