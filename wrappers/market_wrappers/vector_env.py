"""Many worlds as one Gymnasium vector env."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from market_core import Flags, Floats, Json, UserError, find_market
from market_core.batch import Saved
from market_core.episodes import check_options, checked_seeds, seed_to_play
from market_core.errors import brief, unknown
from market_core.rendering import RENDER_METADATA, checked_render_mode, render
from market_core.seeds import Seeds, next_seeds
from market_wrappers.population import Others, Population, Vary
from market_wrappers.worlds import Infos, Worlds


class MarketVectorEnv(VectorEnv[Floats, Any, NDArray[Any]]):
    """What `gymnasium.make_vec("marketzoo/Coffee-v0")` builds. Other keywords are the market's settings.

    With k seats, each world gives k neighbouring rows, so `num_envs` is a multiple of k. A world's rows end
    together.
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
        *,
        actions: str = "plan",
        vary: Vary = None,
        teacher: bool = False,
        max_episode_steps: int | None = None,
        **settings: Any,
    ) -> None:
        population = Population(find_market(market), seat or None, others, vary, settings)
        self.seats = population.seats
        if num_envs % len(self.seats):
            raise UserError(
                f"num_envs counts every learner's seat, so it must be a multiple of {len(self.seats)}."
            )
        self.num_envs = num_envs
        self.render_mode = checked_render_mode(render_mode)
        modes = [mode.value for mode in AutoresetMode]
        if autoreset_mode not in (*AutoresetMode, *modes):
            raise UserError(unknown("autoreset_mode", autoreset_mode, modes))
        if max_episode_steps is not None and max_episode_steps < 1:
            raise UserError(f"max_episode_steps is at least 1, not {max_episode_steps}.")
        self.autoreset_mode, self.max_episode_steps = AutoresetMode(autoreset_mode), max_episode_steps
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.worlds = worlds = Worlds(population, num_envs // len(self.seats), actions, threads, teacher)
        self.observation_names, self.action_names = worlds.observation_names, worlds.action_names
        self.plan_names = population.template.plan_names
        self.single_observation_space = worlds.observation_space
        self.single_action_space = worlds.action_space
        self.single_state_space = worlds.state_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Json | None = None
    ) -> tuple[Floats, Json]:
        """World i plays `seed + i`, or the i-th of a list. `options["reset_mask"]` picks the rows."""
        check_options(options, known=["reset_mask"])
        rows = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)), bool)
        if rows.shape != (self.num_envs,):
            raise UserError(f"reset_mask needs one flag for each of the {self.num_envs} rows.")
        chosen = np.asarray(rows.reshape(self.worlds.batch.size, -1).any(axis=1))
        if not self.worlds.started and not chosen.all():
            raise UserError("The first reset must start every world, so leave out reset_mask.")
        self.worlds.reset(chosen, self._seeds_from(seed))
        return self._as_it_stands(chosen)

    def _seeds_from(self, seed: int | Sequence[int | None] | None) -> Seeds:
        size, started = self.worlds.batch.size, self.worlds.started
        if isinstance(seed, Sequence | np.ndarray):
            if len(seed) != size:
                raise UserError(f"Give one seed, or one for each of the {size} worlds, not {len(seed)}.")
            previous = self.worlds.seeds.tolist() if started else [None] * size
            return np.array(list(map(seed_to_play, seed, previous)), np.uint64)
        if seed is None and started:
            return next_seeds(self.worlds.seeds)
        first = seed_to_play(seed, None)
        super().reset(seed=first)
        return np.arange(size, dtype=np.uint64) + np.uint64(first)

    def step(self, actions: Any) -> tuple[Floats, NDArray[Any], NDArray[Any], NDArray[Any], Json]:
        worlds, waiting, mode = self.worlds, self.worlds.ended, self.autoreset_mode
        played = ~waiting
        rewards, costs = worlds.step(played, actions)
        started = waiting & (mode is AutoresetMode.NEXT_STEP)
        if np.count_nonzero(started):
            worlds.reset(started, next_seeds(worlds.seeds))
        terminated, limit = worlds.finished() & ~started, self.max_episode_steps
        truncated = (worlds.steps >= limit) & ~terminated if limit else np.zeros(len(played), bool)
        ended = terminated | truncated
        worlds.ended = ended.copy()
        scored = ended & played
        restarts = mode is AutoresetMode.SAME_STEP and np.count_nonzero(ended)
        info = self._info(worlds.infos(costs, scored, teach=not restarts), started, played, scored)
        if restarts:
            final = self._final(info)
            worlds.reset(ended, next_seeds(worlds.seeds))
            info = self._info(worlds.infos(costs), ended, played) | final
        return self._observations(), rewards.ravel(), worlds.rows(terminated), worlds.rows(truncated), info

    def get_state(self) -> Saved:
        """Every world as it stands. It can be pickled, and restored any number of times."""
        return self.worlds.get_state()

    def set_state(self, saved: Saved) -> tuple[Floats, Json]:
        """Carry on from a state of any env made with these keywords. Returns as `reset` does."""
        self.worlds.set_state(saved)
        return self._as_it_stands(np.ones(self.worlds.batch.size, bool))

    def copy_worlds(
        self, sources: ArrayLike, targets: ArrayLike, seeds: Sequence[int] | None = None
    ) -> tuple[Floats, Json]:
        """World `targets[i]` becomes a copy of `sources[i]`. Returns as `reset` does, for all the worlds.

        With seeds, a copy's future chance is drawn anew from `seeds[i]`. Its hidden state is kept.
        """
        originals, copies = self._checked_worlds("sources", sources), self._checked_worlds("targets", targets)
        new_seeds = None if seeds is None else checked_seeds(seeds)
        if len(originals) != len(copies) or (new_seeds is not None and len(new_seeds) != len(copies)):
            raise UserError("Give one source for each target, and one seed for each if there are seeds.")
        changed = np.zeros(self.worlds.batch.size, bool)
        changed[copies] = True
        if np.count_nonzero(changed) < len(copies):
            raise UserError("A world can be named only once among the targets.")
        self.worlds.copy(originals[originals != copies], copies[originals != copies])
        if new_seeds is not None:
            self.worlds.batch.redraw(copies, new_seeds)
        return self._as_it_stands(changed)

    def action_masks(self) -> Flags:
        """Which discrete actions each row allows."""
        return self.worlds.masks().reshape(self.num_envs, -1).view(bool)

    def state(self) -> Floats:
        """For a centralised critic: in each row, the scaled summaries of all the agents in its world."""
        return self.worlds.rows(self.worlds.states())

    def scores(self, world: int) -> dict[str, Json]:
        """All of one world's scores as it stands, until the step that resets it."""
        return self.worlds.market(world).scores()

    def render(self) -> tuple[Any, ...]:
        markets = map(self.worlds.market, range(self.worlds.batch.size))
        return tuple(render(market, self.render_mode) for market in markets)

    def _observations(self) -> Floats:
        return self.worlds.observations().reshape(self.num_envs, -1)

    def _as_it_stands(self, started: Flags) -> tuple[Floats, Json]:
        return self._observations(), self._info(self.worlds.infos(), started)

    def _checked_worlds(self, name: str, given: ArrayLike) -> NDArray[np.int64]:
        worlds, size = np.atleast_1d(given), self.worlds.batch.size
        are_whole = worlds.ndim == 1 and (worlds.dtype.kind in "iu" or not len(worlds))
        if not are_whole or (len(worlds) and not 0 <= worlds.min() <= worlds.max() < size):
            raise UserError(
                f"{name} lists worlds by their numbers, from 0 to {size - 1}, not {brief(given)}."
            )
        return worlds.astype(np.int64)

    def _info(
        self, infos: Infos, started: Flags, played: Flags | None = None, ended: Flags | None = None
    ) -> Json:
        """As in Gymnasium's own vector envs, `_NAME` says in which rows NAME has a value."""
        worlds, rows = self.worlds, self.worlds.rows
        if worlds.actions == "discrete":
            infos["action_mask"] = worlds.masks().reshape(self.num_envs, -1)
        nowhere = np.zeros(self.num_envs, bool)
        everywhere, scored = ~nowhere, nowhere if ended is None else rows(ended)
        flags = {f"_{name}": everywhere for name in infos}
        flags |= {f"_{name}": scored for name in worlds.batch.score_names}
        flags["_seed"] = rows(started)
        if worlds.has_costs:
            flags["_cost"] = nowhere if played is None else rows(played)
        return infos | flags

    def _final(self, info: Json) -> Json:
        rows, observations = self.worlds.rows(self.worlds.ended), self._observations()
        final = np.full(self.num_envs, None, object)
        for row in np.flatnonzero(rows):
            final[row] = observations[row]
        return {"final_obs": final, "_final_obs": rows, "final_info": info, "_final_info": rows.copy()}
