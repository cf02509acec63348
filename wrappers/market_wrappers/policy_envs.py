"""The PettingZoo envs in which agents choose plans or discrete actions, as trainers expect."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from market_agents.plans import checked_plans
from market_core import Floats, Json, Market, UserError, find_market
from market_core.batch import Saved
from market_core.errors import unknown
from market_core.interfaces import Outcome, Rounds, RoundsInParallel, RoundsInTurn, groups_of
from market_core.rendering import RENDER_METADATA, Frame, checked_render_mode, render
from market_wrappers.population import Others, Population, Vary
from market_wrappers.seat_env import THE_WORLD
from market_wrappers.worlds import Infos, Worlds


class _PolicyEnv(Rounds):
    """Its agents all end together, as most trainers need: one that drops out earns nothing until then."""

    PROGRESS: tuple[str, ...] = ("agents", "_seed")
    """The attributes that say how far the env has got, beside its world."""

    def __init__(
        self,
        market: str,
        actions: str = "plan",
        seat: str | Sequence[str] = "*",
        others: Others = None,
        vary: Vary = None,
        render_mode: str | None = None,
        teacher: bool = False,
        **settings: Any,
    ) -> None:
        self.render_mode = checked_render_mode(render_mode)
        population = Population(find_market(market), seat or "*", others, vary, settings)
        self.worlds = worlds = Worlds(population, 1, actions, threads=1, teacher=teacher)
        name = f"{worlds.template.name}_v0"
        self.metadata = {"name": name, "is_parallelizable": actions == "plan", **RENDER_METADATA}
        self.possible_agents, self.agents = list(worlds.seats), []
        self.groups = groups_of(worlds.template, worlds.seats)
        self.observation_names, self.action_names = worlds.observation_names, worlds.action_names
        self.state_space = worlds.state_space
        self._places = {agent: place for place, agent in enumerate(worlds.seats)}
        observed: spaces.Space[Any] = worlds.observation_space
        if actions == "discrete":
            mask = spaces.Box(0, 1, (len(self.action_names),), np.int8)
            observed = spaces.Dict(observation=observed, action_mask=mask)
        self.observation_spaces = {agent: copy.deepcopy(observed) for agent in worlds.seats}
        self.action_spaces = {agent: copy.deepcopy(worlds.action_space) for agent in worlds.seats}

    @property
    def market(self) -> Market[Any]:
        """The world as it stands, to read. A compiled one is a copy."""
        return self.worlds.market(0)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[self._checked(agent)]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        space: spaces.Space[Any] = self.action_spaces[self._checked(agent)]
        return space

    def observe(self, agent: str) -> Any:
        batch, at = self.worlds.batch, (0, self._places[self._checked(agent)])
        if self.worlds.actions == "plan":
            return batch.observations[at].copy()
        return {"observation": batch.observations[at].copy(), "action_mask": batch.masks[at].copy()}

    def state(self) -> Floats:
        """Every agent's scaled summary, those of the other players too."""
        return np.asarray(self.worlds.states()[0])

    def scores(self) -> dict[str, Json]:
        return self.market.scores()

    def render(self) -> Frame:
        return render(self.market, self.render_mode)

    def get_state(self) -> Saved:
        """The episode as it stands. It can be pickled, and restored any number of times."""
        saved = self.worlds.get_state()
        return saved | {"progress": copy.deepcopy({name: getattr(self, name) for name in self.PROGRESS})}

    def _restore(self, saved: Saved) -> None:
        if isinstance(saved, dict) and tuple(saved.get("progress", ())) != self.PROGRESS:
            raise UserError("That state is of another kind of env, so it can't be restored here.")
        self.worlds.set_state(saved)
        vars(self).update(copy.deepcopy(saved["progress"]))

    def _checked(self, agent: str) -> str:
        if agent not in self._places:
            raise UserError(unknown("agent", agent, self.possible_agents))
        return agent

    def _begin(self, seed: int) -> dict[str, Json]:
        self.worlds.reset(THE_WORLD, seed)
        return self._by_agent(self.worlds.infos())

    def _awake(self) -> Sequence[str]:
        """Where the episode ended before a learner woke, all are asked once, so that they are told."""
        awake = [agent for agent in self.agents if self.worlds.batch.awake[0, self._places[agent]]]
        return awake or self.agents

    def _play(self, actions: Mapping[str, Any]) -> Outcome:
        worlds = self.worlds
        if missing := [agent for agent in self._awake() if actions.get(agent) is None]:
            raise UserError(f"{missing[0]} needs an action.")
        rows: list[Any]
        if worlds.actions == "plan":
            rows = [checked_plans(actions[agent], worlds.action_space.shape) for agent in self.agents]
        else:
            awake = worlds.batch.awake[0]
            rows = [
                np.squeeze(actions[agent]) if awake[place] else 0 for agent, place in self._places.items()
            ]
        rewards, costs = worlds.step(THE_WORLD, rows)
        ended = worlds.finished()
        if self.render_mode == "human":
            self.render()
        terminations = dict.fromkeys(self.agents, bool(ended[0]))
        by_agent = dict(zip(self.agents, rewards[0].tolist(), strict=True))
        return by_agent, terminations, self._by_agent(worlds.infos(costs, ended))

    def _by_agent(self, infos: Infos) -> dict[str, Json]:
        return {agent: self.worlds.info_of(infos, row) for row, agent in enumerate(self.agents)}


class PolicyParallelEnv(_PolicyEnv, RoundsInParallel):
    """What `parallel_env(actions="plan")` and `parallel_env(actions="discrete")` build."""

    def set_state(self, saved: Saved) -> tuple[dict[str, Any], dict[str, Json]]:
        """Carry on from a state of any env made with these keywords. Returns as `reset` does."""
        self._restore(saved)
        return {agent: self.observe(agent) for agent in self.agents}, self._by_agent(self.worlds.infos())


class PolicyAECEnv(_PolicyEnv, RoundsInTurn):
    """What `env(actions="plan")` and `env(actions="discrete")` build."""

    PROGRESS = (
        *_PolicyEnv.PROGRESS,
        *("agent_selection", "rewards", "_cumulative_rewards", "terminations", "truncations", "infos"),
        *("_to_ask", "_chosen", "_rewards_are_fresh"),
    )

    def set_state(self, saved: Saved) -> None:
        """Carry on from a state of this env, or of one made with the same keywords."""
        self._restore(saved)
