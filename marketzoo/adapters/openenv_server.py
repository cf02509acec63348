"""`text_env` as an OpenEnv server. Each client's connection is an episode of its own."""

import secrets
from functools import partial
from typing import Any

from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app

from market_core import Json, UserError
from marketzoo.conversation import ScenarioEnv, TextEnv, text_env

__all__ = ["app"]


class Reply(Action):
    message: Json | str
    """The assistant's, or a dict of them by seat."""


class Messages(Observation):
    """`reward` is one seat's. Several have `rewards`, and their messages and tools are by seat too."""

    messages: list[Json] | dict[str, list[Json]]
    tools: list[Json] | dict[str, list[Json]] | None = None
    rewards: dict[str, float] | None = None
    conduct: dict[str, int] | None = None


class Episode(Environment[Reply, Messages, State]):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, keywords: Json) -> None:
        super().__init__()
        self._keywords, self._state = keywords, State()
        self._env: TextEnv | None = None

    def reset(
        self, seed: int | None = None, episode_id: str | None = None, scenario: str | None = None
    ) -> Messages:
        """A client chooses no market and no player, since those can name code to run."""
        keywords: Json = self._keywords | {"scenario": scenario or self._keywords.get("scenario")}
        env = text_env(**keywords)
        messages, tools = env.reset(secrets.randbits(32) if seed is None else seed)
        self._env, self._state = env, State(episode_id=episode_id)
        return Messages(messages=messages, tools=tools, done=env.done)

    def step(self, action: Reply) -> Messages:
        if not (env := self._env):
            raise UserError("There is no episode yet. Call reset() first, on the same connection.")
        messages, reward, done = env.step(action.message)
        self._state.step_count += 1
        conduct = env.result().conduct if done and isinstance(env, ScenarioEnv) else None
        earned = {"rewards" if isinstance(reward, dict) else "reward": reward}
        return Messages(messages=messages, done=done, conduct=conduct, **earned)

    @property
    def state(self) -> State:
        return self._state


def app(most_episodes: int = 64, **keywords: Any) -> Any:
    """For uvicorn. The keywords are those of `text_env`, and a client's `reset` may name a `scenario`."""
    if keywords.get("market") or keywords.get("scenario"):
        text_env(**keywords)  # so that any mistake is raised now
    return create_fastapi_app(partial(Episode, keywords), Reply, Messages, max_concurrent_envs=most_episodes)
