"""One seat of a market as a Gymnasium env: a summary in, a plan out."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from market_agents.plans import checked_plans
from market_core import Floats, Json
from market_core.rendering import RENDER_METADATA, checked_render_mode, render
from market_core.seeds import checked_seed, next_seed
from market_wrappers.worlds import Others, Worlds

_THE_WORLD = np.ones(1, bool)


class SeatEnv(gymnasium.Env[Floats, Floats]):
    """What `gymnasium.make("marketzoo/Coffee-v0")` builds. Other keywords are the market's settings."""

    metadata = RENDER_METADATA

    def __init__(
        self,
        market: str,
        seat: str | None = None,
        others: Others = None,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self.render_mode = checked_render_mode(render_mode)
        self.metadata = dict(self.metadata)  # Gymnasium's vector envs write to it
        self.worlds = Worlds(market, 1, None if seat is None else [seat], others, 1, settings)
        self.seat = self.worlds.seats[0]
        self.observation_space = self.worlds.observation_space
        self.action_space = self.worlds.action_space
        self.observation_names = self.worlds.template.summary_names
        self.plan_names = self.worlds.template.plan_names
        self._in_progress = False

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Floats, Json]:
        super().reset(seed=None if seed is None else checked_seed(seed))
        seed = next_seed(int(self.worlds.seeds[0])) if seed is None else int(seed)
        self.worlds.reset(_THE_WORLD, seed)
        self._in_progress = True
        return self.worlds.observations()[0, 0], {"seed": seed}

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, Json]:
        if not self._in_progress:
            raise ResetNeeded("No episode is in progress: call reset() first.")
        rewards, costs = self.worlds.step(
            _THE_WORLD, checked_plans(action, (len(self.plan_names),))[None, None]
        )
        self._in_progress = not self.worlds.finished()[0]
        if self.render_mode == "human":
            self.render()
        info = {"cost": float(costs[0, 0])} if self.worlds.has_costs else {}
        return self.worlds.observations()[0, 0], float(rewards[0, 0]), not self._in_progress, False, info

    def scores(self) -> dict[str, Json]:
        return self.worlds.batch.market(0).scores()

    def render(self) -> Any:
        return render(self.worlds.batch.market(0), self.render_mode)
