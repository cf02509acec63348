"""A trained policy against the baselines, on the same unseen seeds."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass

import numpy as np

from market_agents import make_player
from market_core import Json, UserError, find_market
from market_core.loop import reads_of
from market_wrappers.population import Other
from marketzoo.evaluation import Evaluation
from marketzoo.intervals import Estimate
from marketzoo.stats.paired import lead_of
from marketzoo.training.recipe import Recipe, check_is_free

POLICY = "policy"
FLOORS = {"plan": ("random", "passive"), "discrete": ("random_actions", "passive")}


@dataclass(frozen=True)
class Comparison:
    seats: Sequence[str]
    headline: str
    results: Mapping[str, Evaluation]
    """The policy's, and then each rival's."""

    @property
    def rivals(self) -> list[str]:
        return [name for name in self.results if name != POLICY]

    def lead(self, rival: str, figure: str) -> Estimate:
        """The policy's figure less the rival's, seed by seed."""
        own, theirs = (dict(enumerate(self.results[name].figures[figure])) for name in (POLICY, rival))
        lead = lead_of(own, theirs)
        assert lead is not None
        return lead.mean

    def mean(self, player: str, figure: str) -> float:
        return float(self.results[player].figures[figure].mean())

    def other_figures(self) -> list[str]:
        """Apart from the headline, and from the summed reward where that is the same thing."""
        own = self.results[POLICY].figures
        repeats = ["summed_reward"] if np.allclose(own["summed_reward"], own[self.headline]) else []
        return [name for name in self.figures() if name not in (self.headline, *repeats)]

    def figures(self) -> list[str]:
        """The names of those that every player has."""
        names = self.results[POLICY].figures
        return [name for name in names if all(name in result.figures for result in self.results.values())]

    def closest_rivals(self) -> list[str]:
        """The first, and those that the policy does not outclass, which would flatten a chart."""
        score = self.mean(POLICY, self.headline)
        close = [name for name in self.rivals if self.mean(name, self.headline) >= score - abs(score) / 2]
        return list(dict.fromkeys([self.rivals[0], *close]))


def baselines_for(recipe: Recipe) -> list[str]:
    """The market's scripts that can take the learners' seats as they are, `heuristic` first."""
    spec, fitting = find_market(recipe.market), []
    first_names = {script: name for name, script in reversed(list(spec.baselines.items()))}.values()
    scripts = [name for name in spec.baselines if name in first_names]
    for name in dict.fromkeys(
        [*sorted(scripts, key=lambda name: name != "heuristic"), *FLOORS[recipe.actions]]
    ):
        with suppress(UserError):  # it needs an option, or plays another role
            check_fits(recipe, name)
            fitting.append(name)
    return fitting


def check_fits(recipe: Recipe, name: str) -> None:
    check_is_free(name)
    spec = find_market(recipe.market)
    world = spec.build(**recipe.config)
    world.reset(0)
    for seat in recipe.seats:
        player = make_player(name, spec)
        player.reset(world.seat(seat, reads_of(player)), 0)


def compare_players(
    recipe: Recipe, seats: Sequence[str], players: Mapping[str, Other], seeds: Sequence[int]
) -> Comparison:
    results = {name: recipe.evaluate(player, seeds, seats) for name, player in players.items()}
    return Comparison(seats, find_market(recipe.market).headline, results)


def comparison_json(comparison: Comparison) -> Json:
    figures = comparison.figures()
    return {
        "seats": list(comparison.seats),
        "seeds": len(comparison.results[POLICY].seeds),
        "means": {name: {f: comparison.mean(name, f) for f in figures} for name in comparison.results},
        "leads": {name: {f: asdict(comparison.lead(name, f)) for f in figures} for name in comparison.rivals},
    }
