"""A stand-in model that makes `heuristic`'s calls. `python -m tests.bazaar.stand_in` counts its tokens."""

import re
from collections import defaultdict

import marketzoo
from bazaar_env import SPEC
from bazaar_env.control.baselines import Scripted
from bazaar_env.control.buyer import unmet_wants
from bazaar_env.control.executor import ERRAND_SHARE
from bazaar_env.control.plan import Plan
from bazaar_env.control.script_base import draw_for
from market_agents.llm import LLMPlayer
from market_core import Call, play_episode
from tests.llm_server import LLMServer

NOTES = "Deals so far, and prices. " * 150


class Rehearsal(Scripted):
    """With `sleeps`, it sleeps through the ticks in which `heuristic` would do nothing."""

    def __init__(self, sleeps):
        super().__init__(Plan())
        self.sleeps, self.calls = sleeps, defaultdict(list)

    def act(self, turn):
        call, view = super().act(turn), turn.view
        if self.sleeps and call == self.seat.idle:
            ticks = next((n for n in range(1, 72) if self._is_busy(view._replace(tick=view.tick + n))), 72)
            call = Call("wait_for_news", {"ticks": ticks})
        self.calls[view.tick].append(call)
        return call

    def _is_busy(self, view):
        shops = unmet_wants(view) and draw_for("errands", view.me, view.tick) < ERRAND_SHARE
        return shops or self.executor.next_call(view) != self.seat.idle


def scores_with(player, seed, **settings):
    market = SPEC.build(**settings)
    players = {agent: marketzoo.player("heuristic", SPEC) for agent in market.agents}
    return play_episode(market, players | {SPEC.seat: player}, seed)


def play(seed, sleeps, options=None, **settings):
    """The scores, the model's seat and its requests."""
    rehearsal = Rehearsal(sleeps)
    scores_with(rehearsal, seed, **settings)

    def answer(request):
        prompt = request.messages[-1]["content"]
        return (
            NOTES
            if "<record>" in prompt
            else rehearsal.calls[int(re.search(r"Day \d+, tick (\d+)", prompt)[1])]
        )

    with LLMServer(answer) as server:
        model = LLMPlayer("stand-in", **server.options, **options or {})
        return scores_with(model, seed, **settings), model, list(server.requests)


if __name__ == "__main__":
    for sleeps in (True, False):
        scores, model, requests = play(0, sleeps)
        gains = scores[SPEC.seat]["reward"]
        print(f"sleeps={sleeps}: {len(requests)} requests, {model.usage()['input']:,} input tokens, ${gains}")
