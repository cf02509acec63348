"""Messages on the public board."""

from market_core import Refusal
from swap_env.state import Entry, Floor


def post(floor: Floor, author: int, text: str, wants: tuple[int, ...] | None) -> None:
    wake = floor.awake[author]
    if wake.posted:
        raise Refusal("You have posted in this wake, and may again in the next. End this one with pass_turn.")
    if not text.strip() and wants is None:
        raise Refusal("The message is empty.")
    wake.posted = True
    floor.board.append(Entry(floor.lap, author, "post", text, wants=wants))
