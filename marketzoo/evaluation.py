"""Scores on many seeds, without records: compiled where the market and the players allow it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_core import Json, Market, MarketSpec, find_market, play_episode
from market_core.seeds import checked_seed
from market_wrappers import PlanPlayer
from market_wrappers.worlds import Other, Others, Worlds, new_player

__all__ = ["Evaluation", "evaluate"]

WORLDS_AT_ONCE = 512


@dataclass(frozen=True)
class Evaluation:
    """Each field has an entry for each seed. Figures are means over the tested seats."""

    seeds: list[int]
    scores: list[dict[str, Json]]
    """Every agent's, as `marketzoo run --json` gives them."""
    figures: dict[str, NDArray[np.float64]]
    """The scores that are numbers; then `summed_reward` and, if the market has one, `summed_cost`."""


def evaluate(
    market: str,
    player: Other,
    seeds: Sequence[int],
    seat: str | Sequence[str] | None = None,
    others: Others | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Evaluation:
    """Seat a player, or its name, or a function from summary to plan, and play each seed once."""
    spec, settings, seeds = find_market(market), settings or {}, [checked_seed(seed) for seed in seeds]
    world = spec.build(**settings)
    seats = [world.checked_agent(a) for a in ([seat] if isinstance(seat, str) else seat or [spec.seat])]
    players = everyone_else(spec, world, others) | dict.fromkeys(seats, player)
    if all(_can_be_batched(player, spec) for player in players.values()):
        episodes = _compiled_episodes(market, players, seeds, settings)
    else:
        episodes = _played_episodes(spec, world, players, seeds)
    scores, figures = [], []
    for episode in episodes:
        scores.append(episode.scores())
        figures.append([_figures_of(episode, scores[-1][agent], agent) for agent in seats])
    rows = [row for episode_rows in figures for row in episode_rows]
    names = [name for name in (rows[0] if rows else ()) if all(name in row for row in rows)]
    by_name = {name: np.reshape([row[name] for row in rows], (len(seeds), -1)).mean(axis=1) for name in names}
    return Evaluation(seeds, scores, by_name)


def everyone_else(spec: MarketSpec, world: Market[Any], others: Others | None) -> dict[str, Other]:
    if others is None or isinstance(others, Mapping):
        named = {world.checked_agent(agent): other for agent, other in (others or {}).items()}
        return dict.fromkeys(world.agents, spec.opponent) | named
    return dict.fromkeys(world.agents, others)


def _can_be_batched(player: Other, spec: MarketSpec) -> bool:
    """A policy that does not say `batched` may have a memory, which the worlds of a batch would share."""
    if spec.compiled is None:
        return False
    if isinstance(player, str) and player in (*spec.compiled.scripts, "random"):
        return True
    built = new_player(player, spec.name)
    return isinstance(built, PlanPlayer) and getattr(getattr(built, "policy", None), "batched", False)


def _compiled_episodes(
    market: str, players: Mapping[str, Other], seeds: Sequence[int], settings: Mapping[str, Any]
) -> Iterator[Market[Any]]:
    for first in range(0, len(seeds), WORLDS_AT_ONCE):
        chunk = seeds[first : first + WORLDS_AT_ONCE]
        worlds = Worlds(market, len(chunk), (), players, None, settings)
        unscored = np.ones(len(chunk), bool)
        no_plans = np.zeros((len(chunk), 0, len(worlds.template.plan_names)), np.float32)
        worlds.reset(unscored, chunk)
        for world in range(len(chunk)):
            while (episode := worlds.batch.market(world)).awake():
                worlds.step(unscored, no_plans)
            unscored[world] = False
            yield episode


def _played_episodes(
    spec: MarketSpec, world: Market[Any], players: Mapping[str, Other], seeds: Sequence[int]
) -> Iterator[Market[Any]]:
    for seed in seeds:
        play_episode(world, {agent: new_player(player, spec.name) for agent, player in players.items()}, seed)
        yield world


def _figures_of(episode: Market[Any], scores: Json, agent: str) -> dict[str, float]:
    place = episode.agents.index(agent)
    figures = {name: float(value) for name, value in scores.items() if isinstance(value, int | float)}
    figures["summed_reward"] = episode.total_rewards()[place]
    if (costs := episode.total_costs()) is not None:
        figures["summed_cost"] = costs[place]
    return figures
