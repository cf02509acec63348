"""The tools' handlers. Each takes the floor, the caller and the tool's arguments."""

from collections.abc import Sequence

from market_core import Json
from swap_env.observe import lookups
from swap_env.rules import deals, posts
from swap_env.state import Floor


def post_message(floor: Floor, me: int, text: str, wants: Sequence[int] | None = None) -> None:
    posts.post(floor, me, text, None if wants is None else tuple(dict.fromkeys(book - 1 for book in wants)))


def get_recent_messages(floor: Floor, me: int, limit: int, page: int) -> Json:
    return lookups.recent_messages(floor, limit, page)


def update_memory(floor: Floor, me: int, content: str) -> None:
    floor.people[me].memory = content


def get_swap_details(floor: Floor, me: int, swap_id: int) -> Json:
    return lookups.details(floor, deals.find(floor, swap_id))


def propose_swap(floor: Floor, me: int, counterparty: str, note: str = "") -> Json:
    return propose_cycle(floor, me, [floor.names[me], counterparty], note)


def propose_cycle(floor: Floor, me: int, members: Sequence[str], note: str = "") -> Json:
    return lookups.outcome(floor, me, deals.propose(floor, me, tuple(map(floor.names.index, members)), note))


def accept(kind: str, floor: Floor, me: int, **ids: int) -> Json:
    return lookups.outcome(floor, me, deals.accept(floor, me, kind, ids[f"{kind}_id"]))


def reject(kind: str, floor: Floor, me: int, **ids: int) -> Json:
    return lookups.outcome(floor, me, deals.reject(floor, me, kind, ids[f"{kind}_id"]))


def pass_turn(floor: Floor, me: int) -> None:
    floor.awake[me].passed = True
