"""Scores on many seeds, without records: compiled where the market and the players allow it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_agents.batching import PolicyPlayer
from market_core import Json, Market, find_market, play_episode
from market_core.player import ActionKind
from market_core.seeds import checked_seed
from market_wrappers.compiling import compiled_players
from market_wrappers.population import Other, Others, Population, Vary
from market_wrappers.worlds import Worlds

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
    by_seat: dict[str, dict[str, NDArray[np.float64]]]
    """The same figures for each tested seat."""


def evaluate(
    market: str,
    player: Other,
    seeds: Sequence[int],
    seat: str | Sequence[str] | None = None,
    others: Others = None,
    settings: Mapping[str, Any] | None = None,
    vary: Vary = None,
) -> Evaluation:
    """Seat a player, or its name, or a function from summary to plan, and play each seed once."""
    spec, seeds = find_market(market), [checked_seed(seed) for seed in seeds]
    population = Population(spec, (), others, vary, settings or {})
    seats = population.checked_seats(seat or None)
    population.others |= {agent: [player] for agent in seats}
    actions = compiled_actions(population)
    episodes = (
        _compiled_episodes(population, actions, seeds) if actions else _played_episodes(population, seeds)
    )
    scores, figures = [], []
    for episode in episodes:
        scores.append(episode.scores())
        figures.append([_figures_of(episode, scores[-1][agent], agent) for agent in seats])
    rows = [row for episode_rows in figures for row in episode_rows]
    names = [name for name in (rows[0] if rows else ()) if all(name in row for row in rows)]
    table = {name: np.reshape([row[name] for row in rows], (len(seeds), -1)) for name in names}
    by_seat = {seat: {name: table[name][:, place] for name in names} for place, seat in enumerate(seats)}
    return Evaluation(seeds, scores, {name: table[name].mean(axis=1) for name in names}, by_seat)


def compiled_actions(population: Population) -> ActionKind | None:
    """The kind of actions with which a compiled batch plays all its players, if one can."""
    scripts = rules.scripts if (rules := population.spec.compiled) else ()
    players = (population.player(p) for each in population.others.values() for p in each if p not in scripts)
    actions: ActionKind = next((each.actions for each in players if isinstance(each, PolicyPlayer)), "plan")
    return None if compiled_players(population, actions) is None else actions


def _compiled_episodes(
    population: Population, actions: ActionKind, seeds: Sequence[int]
) -> Iterator[Market[Any]]:
    for first in range(0, len(seeds), WORLDS_AT_ONCE):
        chunk = seeds[first : first + WORLDS_AT_ONCE]
        worlds, unscored = Worlds(population, len(chunk), actions), np.ones(len(chunk), bool)
        worlds.reset(unscored, chunk)
        for world in range(len(chunk)):
            while (episode := worlds.batch.market(world)).awake():
                worlds.step(unscored, np.zeros((0, *worlds.action_space.shape), np.int64))
            unscored[world] = False
            yield episode


def _played_episodes(population: Population, seeds: Sequence[int]) -> Iterator[Market[Any]]:
    for seed in seeds:
        market, players = population.episode(seed)
        play_episode(market, players, seed)
        yield market


def _figures_of(episode: Market[Any], scores: Json, agent: str) -> dict[str, float]:
    place = episode.agents.index(agent)
    figures = {name: float(value) for name, value in scores.items() if isinstance(value, int | float)}
    figures["summed_reward"] = episode.total_rewards()[place]
    if (costs := episode.total_costs()) is not None:
        figures["summed_cost"] = costs[place]
    return figures
