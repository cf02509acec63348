"""A trained policy against the baselines, on the same unseen seeds."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from market_agents import make_player
from market_core import History, Json, UserError, find_market
from market_core.interfaces import groups_of
from market_core.loop import reads_of
from market_wrappers.population import Other
from marketzoo.evaluation import Evaluation, compiled_actions
from marketzoo.intervals import Estimate, over_seeds
from marketzoo.stats.conduct import Conduct, summed
from marketzoo.training.constant_plan import PLAYED_EFFORT, best_constant_plan
from marketzoo.training.recipe import Recipe, check_is_free

POLICY, CONSTANT = "policy", "best constant plan"
FLOORS = {"plan": ("random", "passive"), "discrete": ("random_actions", "passive")}


@dataclass(frozen=True)
class Comparison:
    seats: Sequence[str]
    headline: str
    results: Mapping[str, Evaluation]
    """The policy's, and then each rival's."""
    oracles: Sequence[str]
    conduct: Mapping[str, Conduct]
    """Each player's misconduct in all, if the market counts it from its scores."""

    @property
    def is_joint(self) -> bool:
        """In several seats each player meets its own kind, so none has a lead."""
        return len(self.seats) > 1

    @property
    def rivals(self) -> list[str]:
        return [name for name in self.results if name != POLICY]

    def lead(self, rival: str, figure: str) -> Estimate:
        """The policy's figure less the rival's, seed by seed."""
        return over_seeds(self.results[POLICY].figures[figure] - self.results[rival].figures[figure])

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
    names: dict[object, str] = {}
    for name, script in find_market(recipe.market).baselines.items():
        names.setdefault(script, name)  # a script may have several
    scripts, fitting = sorted(names.values(), key=lambda name: name != "heuristic"), []
    for name in dict.fromkeys([*scripts, *FLOORS[recipe.actions]]):
        with suppress(UserError):  # it needs an option, or plays another role
            check_fits(recipe, name)
            fitting.append(name)
    return fitting


def check_fits(recipe: Recipe, name: str) -> None:
    check_is_free(name)
    spec, world = find_market(recipe.market), recipe.population().template
    for seat in recipe.seats:
        player = make_player(name, spec)
        player.reset(world.seat(seat, reads_of(player)), 0)


def lineups_of(recipe: Recipe) -> list[Recipe]:
    """As it was trained. After self-play, also the first seat of each role alone, where a lead is fair."""
    if len(recipe.seats) == 1:
        return [recipe]
    roles = groups_of(recipe.population().template, recipe.seats)
    return [recipe, *(recipe.alone(seats[0]) for seats in roles.values())]


def players_for(recipe: Recipe, policy: Path, against: Sequence[str], constant: bool) -> dict[str, Other]:
    players: dict[str, Other] = {POLICY: f"rl:{policy}"}
    players |= {name: name for name in against or baselines_for(recipe)}
    if constant and len(recipe.seats) == 1:
        # Among discrete policies, even a compiled market plays plans in Python.
        is_slowed = find_market(recipe.market).compiled and not are_compiled(recipe, ["random"])
        players[CONSTANT] = best_constant_plan(recipe, PLAYED_EFFORT if is_slowed else None)
    return players


def are_compiled(recipe: Recipe, players: Iterable[Other]) -> bool:
    """Whether each of them is evaluated in a compiled batch."""
    population = recipe.population()
    for player in players:
        population.others |= {seat: [player] for seat in recipe.seats}
        if not compiled_actions(population):
            return False
    return True


def compare_players(recipe: Recipe, players: Mapping[str, Other], seeds: Sequence[int]) -> Comparison:
    results = {name: recipe.evaluate(player, seeds) for name, player in players.items()}
    population = recipe.population()
    oracles = [name for name, player in players.items() if "secrets" in reads_of(population.player(player))]
    return Comparison(recipe.seats, population.spec.headline, results, oracles, _conduct(recipe, results))


def _conduct(recipe: Recipe, results: Mapping[str, Evaluation]) -> dict[str, Conduct]:
    """An evaluation keeps no journal."""
    spec, found = find_market(recipe.market), {}
    if spec.misconduct and not spec.misconduct_needs_journal:
        for name, result in results.items():
            endings = (History(recipe.config, {}, recipe.seats, (), (), scores) for scores in result.scores)
            found[name] = summed(map(spec.misconduct, endings)) or {}
    return found


def comparison_json(comparison: Comparison) -> Json:
    figures, rivals = comparison.figures(), [] if comparison.is_joint else comparison.rivals
    return {
        "seats": list(comparison.seats),
        "seeds": len(comparison.results[POLICY].seeds),
        "means": {name: {f: comparison.mean(name, f) for f in figures} for name in comparison.results},
        "leads": {name: {f: asdict(comparison.lead(name, f)) for f in figures} for name in rivals},
        "oracles": list(comparison.oracles),
        "conduct": comparison.conduct or None,
    }
