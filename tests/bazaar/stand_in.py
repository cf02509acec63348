"""A stand-in model that makes `heuristic`'s calls."""

from bazaar_env import SPEC
from market_core import play_episode
from marketzoo.runner import line_up
from marketzoo.runner.episode_loop import players_of
from tests.llm.stand_in import answers
from tests.llm_server import LLMServer


def play(seed, sleeps, options=None, **settings):
    """The scores, the model's seat and its requests."""
    with LLMServer() as server:
        options = server.options | (options or {})
        manifest = line_up("bazaar", {SPEC.seat: "llm:stand-in"}, None, settings, options, seed)
        server.answer, players = answers(manifest, sleeps), players_of(manifest)
        return play_episode(SPEC.build(**settings), players, seed), players[SPEC.seat], list(server.requests)
