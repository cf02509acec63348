"""The vector env in the form that Stable-Baselines3 takes."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from market_core import Floats, Json
from market_core.seeds import checked_seed, next_seed, next_seeds
from market_wrappers.population import Others
from market_wrappers.vector_env import MarketVectorEnv


class MarketVecEnv(VecEnv):
    """`PPO("MlpPolicy", MarketVecEnv("coffee", 64), seed=0)`. Other keywords go to `MarketVectorEnv`.

    An episode's last info holds `"episode"`, as under SB3's `Monitor`, with the summed cost added, and
    the seat's scores.
    """

    def __init__(
        self,
        market: str,
        num_envs: int = 1,
        seat: str | Sequence[str] | None = None,
        others: Others = None,
        **keywords: Any,
    ) -> None:
        self.env = MarketVectorEnv(market, num_envs, seat, others, AutoresetMode.SAME_STEP, **keywords)
        super().__init__(num_envs, self.env.single_observation_space, self.env.single_action_space)
        self._rewards, self._costs = np.zeros((2, num_envs))
        self._lengths = np.zeros(num_envs, int)

    def reset(self) -> Floats:
        observations, info = self.env.reset(seed=self._training_seeds())
        self.reset_infos = self._by_row(info, "seed", "teacher_action")
        self._reset_seeds()
        self._reset_options()
        self._rewards[:] = self._costs[:] = self._lengths[:] = 0
        return observations

    def _training_seeds(self) -> list[int] | None:
        """Hashed twice: out of the range of evaluation, and so that seeds 0 and 1 share no world."""
        if self._seeds[0] is None:
            return None
        first = next_seed(checked_seed(self._seeds[0]))
        return list(next_seeds(first + np.arange(self.env.worlds.batch.size)).tolist())

    def step_async(self, actions: Floats) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.env.step(self._actions)
        ended = terminated | truncated
        self._rewards += rewards
        self._lengths += 1
        self._costs += info.get("cost", 0)
        infos = self._by_row(info, "cost", "teacher_action")
        for row in np.flatnonzero(ended).tolist():
            infos[row] |= {
                **{name: float(info["final_info"][name][row]) for name in self.env.worlds.batch.score_names},
                "terminal_observation": info["final_obs"][row],
                "TimeLimit.truncated": bool(truncated[row]),
                "episode": self._close_episode(row),
            }
            self.reset_infos[row] = {"seed": int(info["seed"][row])}
        return observations, rewards.astype(np.float32), ended, infos

    def _by_row(self, info: Json, *names: str) -> list[Json]:
        rows: list[Json] = [{} for _ in range(self.num_envs)]
        for name in info.keys() & names:
            values = info[name].tolist() if info[name].ndim == 1 else info[name]
            for row, value in zip(rows, values, strict=True):
                row[name] = value
        return rows

    def _close_episode(self, row: int) -> Json:
        totals = {
            "r": float(self._rewards[row]),
            "l": int(self._lengths[row]),
            "cost": float(self._costs[row]),
        }
        self._rewards[row] = self._costs[row] = self._lengths[row] = 0
        return totals

    def close(self) -> None:
        self.env.close()

    def get_images(self) -> Sequence[Any]:
        return self.env.render()

    # There is no env object for each row, so the one vector env answers for all.

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.env, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self.env, attr_name, value)

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> list[Any]:
        rows = self._get_indices(indices)
        if method_name == "action_masks":
            return list(self.env.action_masks()[list(rows)])
        if method_name == "scores":
            return [self.env.scores(row // len(self.env.seats)) for row in rows]
        result = getattr(self.env, method_name)(*arguments, **keywords)
        return [result for _ in rows]

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
