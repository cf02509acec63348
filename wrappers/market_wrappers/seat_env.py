"""One seat of a market as a Gymnasium env."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from market_agents.plans import checked_plans
from market_core import Flags, Floats, Json, UserError, find_market
from market_core.batch import Saved
from market_core.episodes import check_options, seed_to_play
from market_core.rendering import RENDER_METADATA, checked_render_mode, render
from market_wrappers.population import Others, Population, Vary
from market_wrappers.worlds import Infos, Worlds

THE_WORLD = np.ones(1, bool)


class SeatEnv(gymnasium.Env[Floats, Any]):
    """What `gymnasium.make("marketzoo/Coffee-v0")` builds. Other keywords are the market's settings."""

    metadata = RENDER_METADATA

    def __init__(
        self,
        market: str,
        seat: str | None = None,
        others: Others = None,
        render_mode: str | None = None,
        *,
        actions: str = "plan",
        vary: Vary = None,
        teacher: bool = False,
        **settings: Any,
    ) -> None:
        self.render_mode = checked_render_mode(render_mode)
        self.metadata = dict(self.metadata)  # Gymnasium's vector envs write to it
        population = Population(find_market(market), seat, others, vary, settings)
        if len(population.seats) != 1:
            raise UserError("A Gymnasium env has one seat. For several, use make_vec or parallel_env.")
        self.worlds = Worlds(population, 1, actions, threads=1, teacher=teacher)
        self.seat = population.seats[0]
        self.observation_space = self.worlds.observation_space
        self.action_space = self.worlds.action_space
        self.observation_names, self.action_names = self.worlds.observation_names, self.worlds.action_names
        self.plan_names = population.template.plan_names

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Floats, Json]:
        check_options(options)
        started = self.worlds.started
        played = seed_to_play(seed, int(self.worlds.seeds[0]) if started else None)
        super().reset(seed=None if seed is None and started else played)
        self.worlds.reset(THE_WORLD, played)
        return self._as_it_stands()

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, Json]:
        if not self.worlds.started or self.worlds.ended[0]:
            raise ResetNeeded("No episode is in progress: call reset() first.")
        if self.worlds.actions == "plan":
            action = checked_plans(action, self.worlds.action_space.shape)[None]
        rewards, costs = self.worlds.step(THE_WORLD, action)
        self.worlds.ended = ended = self.worlds.finished()
        if self.render_mode == "human":
            self.render()
        info = self._info(self.worlds.infos(costs, ended))
        return self.worlds.observations()[0, 0], float(rewards[0, 0]), bool(ended[0]), False, info

    def get_state(self) -> Saved:
        """The world as it stands. It can be pickled, and restored any number of times."""
        return self.worlds.get_state()

    def set_state(self, saved: Saved) -> tuple[Floats, Json]:
        """Carry on from a state of any env made with these keywords. Returns as `reset` does."""
        self.worlds.set_state(saved)
        return self._as_it_stands()

    def _as_it_stands(self) -> tuple[Floats, Json]:
        return self.worlds.observations()[0, 0], self._info(self.worlds.infos())

    def _info(self, infos: Infos) -> Json:
        info = self.worlds.info_of(infos, 0)
        info["seed"] = infos["seed"][0]  # Gymnasium's vector envs would put a Python int in an int64
        return (
            info | {"action_mask": self.worlds.masks()[0, 0]} if self.worlds.actions == "discrete" else info
        )

    def action_masks(self) -> Flags:
        """Which discrete actions are allowed, where sb3-contrib looks for them."""
        return np.asarray(self.worlds.masks()[0, 0], bool)

    def scores(self) -> dict[str, Json]:
        return self.worlds.market(0).scores()

    def render(self) -> Any:
        return render(self.worlds.market(0), self.render_mode)
