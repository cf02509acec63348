"""Asking a round's players for their calls, those that wait on a server all at once."""

import threading
from collections import deque
from collections.abc import Mapping
from contextlib import suppress

from market_core import Call, Player, Turn, UserError
from market_core.errors import brief

AT_ONCE = 16


def ask(players: Mapping[str, Player], turns: Mapping[str, Turn], at_once: int) -> dict[str, Call]:
    """If a player fails, requests under way are seen through first, so that what is paid for is kept."""
    waiting = deque(agent for agent in turns if getattr(players[agent], "waits", False))
    if len(waiting) < 2 or at_once < 2:
        return {agent: _call_of(agent, players[agent], turn) for agent, turn in turns.items()}

    calls = {agent: _call_of(agent, players[agent], turns[agent]) for agent in turns if agent not in waiting}
    errors: list[BaseException] = []

    def work() -> None:
        with suppress(IndexError):  # the queue is empty
            while not errors:
                agent = waiting.popleft()
                try:
                    calls[agent] = _call_of(agent, players[agent], turns[agent])
                except BaseException as error:
                    errors.append(error)

    # A pool's threads are joined at exit, so Ctrl-C would wait for a server that hangs.
    threads = [threading.Thread(target=work, daemon=True) for _ in range(min(at_once, len(waiting)))]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        waiting.clear()
    if errors:
        raise errors[0]
    return calls


def _call_of(agent: str, player: Player, turn: Turn) -> Call:
    call = player.act(turn)
    if not isinstance(call, Call):
        raise UserError(f"The player in {agent} returned {brief(call)} from act(), which must return a Call.")
    return call.plain()
