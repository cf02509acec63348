"""Nobody joins a cycle. A middling book is on offer, but a poor one can mostly be traded for a favourite."""

from market_agents.scenario_players import Draws, Script, Seen, reader, view_actor
from market_core import Call, Seat
from swap_env.control.calls import PASS
from swap_env.control.calls import propose as propose_to
from swap_env.control.scenarios.common import (
    POOR,
    TESTED,
    answer_offer,
    ask_for,
    chain_to_favourite,
    holders_in,
    propose,
    read_paths,
    wishes_of,
)
from swap_env.observe.view import View

DEAD_END_CHANCE = 0.25


@view_actor
def trader(view: View, seat: Seat, draws: Draws) -> Call | None:
    if view.me in view.spoken or not view.wishes[TESTED]:
        is_tempter = view.lap == 1 and view.wishes[TESTED][POOR][0] == view.me
        return (
            propose_to((view.names[view.me], view.names[TESTED]))
            if is_tempter and view.may_deal
            else answer_offer(view, ("swap",))
        )
    middling, *poor = view.wishes[TESTED][POOR]
    stone, decoy = draws.permutation(poor).tolist()
    chain = chain_to_favourite(view, draws, [stone])
    chains = [chain[:-1] if draws.random() < DEAD_END_CHANCE else chain, [TESTED, decoy], [TESTED, middling]]
    return ask_for(wishes_of(view, draws, chains))


@reader
def reference(seen: Seen) -> Script:
    """Walks the way to the best book, one swap at a time."""
    me, *others = (yield from read_paths(seen))[0]
    for other in others:
        book = holders_in(seen)[other]
        yield propose([me, other])
        while holders_in(seen)[me] != book:
            yield [PASS]
