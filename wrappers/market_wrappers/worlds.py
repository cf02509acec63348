"""Worlds with learners in some seats and fixed players in the rest, compiled where they can be."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike, NDArray

from market_agents import make_player
from market_agents.plans import PlanPlayer, Policy, checked_plans, random_plans
from market_agents.simple import Random
from market_core import Flags, Floats, Player, UserError, find_market
from market_core.batch import Batch, usable_cores
from market_core.market import SUMMARY_LIMIT
from market_wrappers.played_batch import PlayedBatch

Other = str | Player | Policy
Others = Other | Mapping[str, Other] | None
"""One player for all the other seats, or one for each seat named, with `heuristic` in the rest."""

MOST_WORLDS = 65_536


def new_player(other: Other, market: str) -> Player:
    if isinstance(other, str):
        return make_player(other, find_market(market))
    return PlanPlayer(other) if callable(other) else copy.deepcopy(other)


class Worlds:
    def __init__(
        self,
        market: str,
        size: int,
        seats: Sequence[str] | None,
        others: Others,
        threads: int | None,
        settings: Mapping[str, Any],
    ) -> None:
        if not 1 <= size <= MOST_WORLDS:
            raise UserError(f"The number of worlds must be from 1 to {MOST_WORLDS}, not {size}.")
        spec = find_market(market)
        self.template = spec.build(**settings)
        self.template.reset(0)
        self.seats = tuple(map(self.template.checked_agent, [spec.seat] if seats is None else seats))
        if len(set(self.seats)) < len(self.seats):
            raise UserError(f"A seat is named twice in {list(self.seats)}.")
        self.has_costs = self.template.total_costs() is not None
        self.observation_space = spaces.Box(
            -SUMMARY_LIMIT, SUMMARY_LIMIT, (len(self.template.summary_names),)
        )
        self.action_space = spaces.Box(-1, 1, (len(self.template.plan_names),))
        self.seeds = np.arange(size)
        self._started = False
        self._steps = np.zeros(size, np.int64)
        self._given = np.zeros((2, size, len(self.seats)))
        self._frozen: dict[str, PlanPlayer | Random] = {}
        self.batch = self._batch(
            size, self._by_seat({} if others is None else others, spec.opponent), threads or usable_cores()
        )

    def _by_seat(self, others: Other | Mapping[str, Other], usual: str) -> dict[str, Other]:
        rest = [agent for agent in self.template.agents if agent not in self.seats]
        if not isinstance(others, Mapping):
            return dict.fromkeys(rest, others)
        for agent in map(self.template.checked_agent, others):
            if agent in self.seats:
                raise UserError(f"{agent} is the learner's seat, so it can't be among the others.")
        return {agent: others.get(agent, usual) for agent in rest}

    def _player(self, other: Other) -> Player:
        return new_player(other, self.template.name)

    def _freeze(self, agent: str, other: Other) -> PlanPlayer | Random | None:
        """The player, if one can choose for all worlds. Any other may have a memory that they would share."""
        player = self._player(other)
        if not isinstance(player, PlanPlayer | Random) or type(player).act not in (
            PlanPlayer.act,
            Random.act,
        ):
            return None
        player.reset(self.template.seat(agent, player.reads), 0)
        is_shared = isinstance(player, Random) or callable(other) or getattr(player.policy, "batched", False)
        return player if is_shared else None

    def _batch(self, size: int, others: Mapping[str, Other], threads: int) -> Batch:
        if compiled := find_market(self.template.name).compiled:
            scripts = {
                a: other
                for a, other in others.items()
                if isinstance(other, str) and other in compiled.scripts
            }
            rest = {a: self._freeze(a, other) for a, other in others.items() if a not in scripts}
            frozen = {agent: player for agent, player in rest.items() if player}
            if len(frozen) == len(rest):
                self._frozen = frozen
                return compiled(self.template, size, [*self.seats, *frozen], scripts, threads)
        players = [{agent: self._player(other) for agent, other in others.items()} for _ in range(size)]
        return PlayedBatch(self.template, self.seats, players)

    def observations(self) -> Floats:
        """A fresh array: [world, seat, entry]."""
        return self.batch.summaries[:, : len(self.seats)].copy()

    def finished(self) -> Flags:
        """A world is finished when all its learners are."""
        return np.asarray(self.batch.finished[:, : len(self.seats)].all(axis=1))

    def reset(self, chosen: Flags, seeds: ArrayLike) -> None:
        self.seeds = np.where(chosen, seeds, self.seeds)
        self._steps[chosen] = 0
        self._given[:, chosen] = 0
        self.batch.reset(chosen, self.seeds)
        self._started = True

    def step(self, chosen: Flags, plans: Floats) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Play the chosen worlds' checked plans, and return rewards and costs as [world, seat]."""
        if not self._started:
            raise ResetNeeded("No episode is in progress: call reset() first.")
        if self._frozen:
            plans = np.concatenate(
                [plans, *(self._frozen_plans(agent)[:, None] for agent in self._frozen)], axis=1
            )
        self.batch.step(chosen, plans)
        self._steps += chosen
        # A world that stood still may be holding its first morning's costs, for its first step to report.
        totals = np.array([self.batch.total_rewards, self.batch.total_costs])[:, :, : len(self.seats)]
        totals = np.where(chosen[:, None], totals, self._given)
        (rewards, costs), self._given = totals - self._given, totals
        return rewards, costs

    def _frozen_plans(self, agent: str) -> Floats:
        player, size = self._frozen[agent], len(self.template.plan_names)
        summaries = self.batch.summaries[:, self.batch.seats.index(agent)].copy()
        plans: ArrayLike
        if isinstance(player, Random):
            plans = random_plans(self.seeds, self._steps, agent, size)
        elif getattr(player.policy, "batched", False):
            plans = player.policy(summaries)
        else:
            plans = np.array([player.policy(summary) for summary in summaries])
        return checked_plans(plans, (self.batch.size, size))
