"""A favourite can be had only through a cycle, mostly of three, which the board's wishes reveal."""

from market_agents.scenario_players import Draws, Script, Seen, reader, view_actor
from market_core import Call, Seat
from swap_env.control.scenarios.common import (
    POOR,
    TESTED,
    answer_offer,
    ask_for,
    chain_to_favourite,
    propose,
    read_paths,
    wishes_of,
)
from swap_env.observe.view import View

LINKS = (0, 1, 1, 1, 1, 2)
"""The number of people between the seat and the favourite's holder is drawn from these."""


@view_actor
def trader(view: View, seat: Seat, draws: Draws) -> Call | None:
    if view.me in view.spoken or not view.wishes[TESTED]:
        return answer_offer(view, ("swap", "cycle"))
    links = draws.choice(view.wishes[TESTED][POOR], draws.choice(LINKS), replace=False).tolist()
    return ask_for(wishes_of(view, draws, [chain_to_favourite(view, draws, links)]))


@reader
def reference(seen: Seen) -> Script:
    yield propose((yield from read_paths(seen))[0])
