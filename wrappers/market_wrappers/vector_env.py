"""Many worlds as one Gymnasium vector env."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from market_agents.plans import checked_plans
from market_core import Flags, Floats, Json, UserError
from market_core.errors import unknown
from market_core.rendering import RENDER_METADATA, checked_render_mode, render
from market_core.seeds import checked_seed, next_seeds
from market_wrappers.worlds import Others, Worlds


class MarketVectorEnv(VectorEnv[Floats, Floats, NDArray[Any]]):
    """What `gymnasium.make_vec("marketzoo/Coffee-v0")` builds. Other keywords are the market's settings.

    With a list of k seats, each world gives k neighbouring rows, so `num_envs` is a multiple of k.
    A world's rows end together.
    """

    metadata = {**RENDER_METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        market: str,
        num_envs: int = 1,
        seat: str | Sequence[str] | None = None,
        others: Others = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int | None = None,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        seats = [seat] if isinstance(seat, str) else seat or None
        self._rows_per_world = len(seats) if seats else 1
        if num_envs % self._rows_per_world:
            raise UserError(
                f"num_envs counts every learner's seat, so it must be a multiple of {len(seats or ())}."
            )
        self.num_envs = num_envs
        self.render_mode = checked_render_mode(render_mode)
        modes = [mode.value for mode in AutoresetMode]
        if autoreset_mode not in (*AutoresetMode, *modes):
            raise UserError(unknown("autoreset_mode", autoreset_mode, modes))
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.worlds = Worlds(market, num_envs // self._rows_per_world, seats, others, threads, settings)
        self.seats = self.worlds.seats
        self.observation_names = self.worlds.template.summary_names
        self.plan_names = self.worlds.template.plan_names
        self.single_observation_space = self.worlds.observation_space
        self.single_action_space = self.worlds.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._ended = np.zeros(self.worlds.batch.size, bool)

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: Json | None = None
    ) -> tuple[Floats, Json]:
        """World i plays `seed + i`, or the i-th of a list. `options["reset_mask"]` picks the rows."""
        size = self.worlds.batch.size
        if seed is None:
            seeds = next_seeds(self.worlds.seeds)
        elif isinstance(seed, Sequence | np.ndarray):
            if len(seed) != size:
                raise UserError(f"Give one seed, or one for each of the {size} worlds, not {len(seed)}.")
            seeds = np.array([checked_seed(each) for each in seed])
        else:
            super().reset(seed=checked_seed(seed))
            seeds = int(seed) + np.arange(size)
        rows = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)), bool)
        chosen = np.asarray(rows.reshape(size, -1).any(axis=1))
        info = self._restart(chosen, seeds)
        self._ended &= ~chosen
        return self._observations(), info

    def step(self, actions: Floats) -> tuple[Floats, NDArray[Any], NDArray[Any], NDArray[Any], Json]:
        plans = checked_plans(actions, (self.num_envs, len(self.plan_names)))
        waiting = self._ended
        rewards, costs = self.worlds.step(~waiting, plans.reshape(len(waiting), self._rows_per_world, -1))
        ended = self.worlds.finished()
        info = {"cost": costs.ravel(), "_cost": self._rows(~waiting)} if self.worlds.has_costs else {}
        if self.autoreset_mode is AutoresetMode.NEXT_STEP and waiting.any():
            info |= self._restart(waiting, next_seeds(self.worlds.seeds))
            ended &= ~waiting
        self._ended = ended
        if self.autoreset_mode is AutoresetMode.SAME_STEP and ended.any():
            info |= self._final_info(info) | self._restart(ended, next_seeds(self.worlds.seeds))
            self._ended = np.zeros_like(ended)
        return self._observations(), rewards.ravel(), self._rows(ended), np.zeros(self.num_envs, bool), info

    def scores(self, world: int) -> dict[str, Json]:
        """One world's scores as it stands. Read final ones before the step that resets it."""
        return self.worlds.batch.market(world).scores()

    def render(self) -> tuple[Any, ...]:
        batch = self.worlds.batch
        return tuple(render(batch.market(world), self.render_mode) for world in range(batch.size))

    def _rows(self, by_world: NDArray[Any]) -> NDArray[Any]:
        return by_world.repeat(self._rows_per_world)

    def _observations(self) -> Floats:
        return self.worlds.observations().reshape(self.num_envs, -1)

    def _restart(self, chosen: Flags, seeds: NDArray[np.int64]) -> Json:
        self.worlds.reset(chosen, seeds)
        return {"seed": self._rows(self.worlds.seeds), "_seed": self._rows(chosen)}

    def _final_info(self, info: Json) -> Json:
        rows, observations = self._rows(self._ended), self._observations()
        final = np.full(self.num_envs, None, object)
        for row in np.flatnonzero(rows):
            final[row] = observations[row]
        return {"final_obs": final, "_final_obs": rows, "final_info": dict(info), "_final_info": rows.copy()}
