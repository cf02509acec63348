"""Each market's table of players, and what its discrete teacher makes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from market_agents.policy_file import read_network
from market_core import Player, find_market
from market_wrappers import MarketVectorEnv, PlanPlayer
from market_wrappers.population import Other
from marketzoo import run_episode
from marketzoo.cli.tables import conduct_in_words
from marketzoo.evaluation import evaluate
from marketzoo.intervals import Doubles, estimate, linearised_ratio
from marketzoo.stats.conduct import conduct_of, summed
from marketzoo.training.curve import validation_seeds
from marketzoo.training.recipe import Recipe, usual_algorithm, write_recipe
from results.measures import constant_plan, searched, trained
from results.page import Figures, markdown
from vending_env.control.plan import FLEET_ENTRIES

RECORDED_SEEDS = range(5)
CONSTANT = "The best constant plan"


class Trial(NamedTuple):
    score: str
    style: str
    seeds: range
    searched: range
    """The first of those seeds, since a search is slow."""
    search: Mapping[str, Any]
    others: str = "heuristic"
    scripts: Sequence[str] = ()


TRIALS = {
    "swap": Trial(
        *("estimated_score", ".3f", range(10_000), range(1000)),
        {"candidates": 24, "futures": 12, "horizon": 90},
    ),
    "bazaar": Trial(
        *("audited_gains", ",.1f", range(1000), range(100)),
        {"candidates": 12, "stride": 3, "horizon": 7, "chosen": ["ask", "floor", "bid", "caution"]},
        others="typical",
        scripts=["shrewd", "cheat"],
    ),
    "vending": Trial(
        *("net_assets", ",.0f", range(30), range(20)),
        {"candidates": 24, "futures": 3, "stride": 10, "horizon": 21, "chosen": FLEET_ENTRIES},
        scripts=["oracle"],
    ),
    "coffee": Trial("net_income", ",.0f", range(200), range(40), {"stride": 3}),
    "coffee2": Trial("net_income", ",.0f", range(200), range(40), {"stride": 3, "horizon": 18}),
}


class Row(NamedTuple):
    name: str
    runs: Sequence[Doubles]
    """The scores by seed, for each training seed."""
    player: Callable[[int], str | Player]
    """For a seed, to be recorded."""
    policies: Sequence[Path] = ()
    is_searched: bool = False


def table(market: str, training_seeds: int) -> Figures:
    trial, spec = TRIALS[market], find_market(market)
    recipe = write_recipe(market, [spec.seat], {"*": trial.others}, algo=usual_algorithm(spec, "plan"))
    rows = {row.name: row for row in _rows(recipe, trial, training_seeds)}
    (heuristic,), (constant,) = rows["`heuristic`"].runs, rows[CONSTANT].runs

    def cells(row: Row) -> dict[str, str]:
        weakest = min(row.runs, key=np.mean)
        found = {"player": row.name, "score": " / ".join(f"{run.mean():{trial.style}}" for run in row.runs)}
        for rival, scores in {"`heuristic`": heuristic, "the constant plan": constant}.items():
            lead = estimate(weakest - scores[: len(weakest)])
            found[f"lead over {rival}"] = "" if weakest is scores else f"{lead:+{trial.style}}"
        if trial.others != "heuristic":
            is_apt = weakest is not heuristic and not row.is_searched
            found["lead among `heuristic`s"] = _lead_among_heuristics(recipe, trial, row) if is_apt else ""
        if training_seeds:
            times = list(map(_training_times, row.policies))
            found["passes `heuristic` (s)"] = " / ".join(passing for passing, _ in times)
            found["trains for (s)"] = " / ".join(whole for _, whole in times)
        if spec.misconduct:
            found["misconduct"] = _misconduct(recipe, trial, row)
        return found

    lines = list(map(cells, rows.values()))
    world = ", ".join(f"`{name}={value}`" for name, value in recipe.settings.items()) or "default settings"
    among = f" among `{trial.others}` players" if recipe.others else ""
    about = (
        f"The score is `{spec.seat}`'s `{trial.score}`{among}, with {world}, "
        f"on {len(trial.seeds):,} seeds. The [method](#how-players-are-compared) is below."
    )
    return Figures(f"{about}\n\n{markdown(list(lines[0]), [list(line.values()) for line in lines])}")


def _rows(recipe: Recipe, trial: Trial, training_seeds: int) -> Iterator[Row]:
    def scores(player: Other) -> Doubles:
        return recipe.evaluate(player, trial.seeds).figures[trial.score]

    def script(name: str) -> Row:
        return Row(f"`{name}`", [scores(name)], lambda seed: name)

    def learner(name: str, *flags: str) -> Row:
        files = [trained(recipe.market, *flags, "--seed", seed) for seed in range(training_seeds)]
        return Row(name, [scores(f"rl:{file}") for file in files], lambda seed: f"rl:{files[0]}", files)

    def oracle(name: str, searcher: Recipe, base: str | None) -> Row:
        found = searched(searcher, trial.searched, base=base, **trial.search)
        made = np.array([episode.scores[trial.score] for episode in found])
        name = f"Search from {name} (oracle, {len(made):,} seeds)"
        return Row(name, [made], lambda seed: found[seed].player(), is_searched=True)

    yield from map(script, ["heuristic", *trial.scripts])
    plan = constant_plan(recipe)
    yield Row(CONSTANT, [scores(plan)], lambda seed: PlanPlayer(plan))
    yield (base := script("expert"))
    if training_seeds:
        yield (plans := learner("Learned plans"))
        base = max(base, plans, key=lambda row: row.runs[0].mean())
        yield learner("Learned calls", "--actions", "discrete")
        yield learner("Learned calls, from scratch", "--actions", "discrete", "--algo", "ppo")
    yield oracle(base.name.lower(), recipe, str(base.player(0)))
    if recipe.market == "swap":  # elsewhere an episode has too many calls to search each
        discrete = recipe.model_copy(update={"actions": "discrete"})
        yield oracle("the teacher's calls", discrete, None)


def _lead_among_heuristics(recipe: Recipe, trial: Trial, row: Row) -> str:
    players: list[Other] = [f"rl:{file}" for file in row.policies] or [row.player(0)]
    heuristic, *runs = (
        evaluate(recipe.market, player, trial.seeds, settings=recipe.settings).figures[trial.score]
        for player in ("heuristic", *players)
    )
    return f"{estimate(min(runs, key=np.mean) - heuristic):+{trial.style}}"


def _training_times(policy: Path) -> tuple[str, str]:
    """The processor's seconds to the point of its learning curve from which it stays ahead, and in all."""
    training = read_network(policy).description.training
    assert training
    recipe, progress = Recipe.checked(training["recipe"]), training["progress"]
    level = recipe.evaluate("heuristic", validation_seeds(recipe)).figures["summed_reward"].mean()
    behind = max((point["steps"] for point in progress["curve"] if point["score"] <= level), default=-1)
    ahead = [point["steps"] for point in progress["curve"] if point["steps"] > behind]
    seconds = progress["cpu_seconds"]
    return f"{seconds * ahead[0] / progress['steps']:.0f}" if ahead else "never", f"{seconds:.0f}"


def _misconduct(recipe: Recipe, trial: Trial, row: Row) -> str:
    with TemporaryDirectory() as folder:
        records = [
            run_episode(
                *(recipe.market, Path(folder, str(seed))),
                seed=seed,
                seats={recipe.seats[0]: row.player(seed)},
                others=trial.others,
                settings=recipe.settings,
            )
            for seed in RECORDED_SEEDS
        ]
        return conduct_in_words(summed(map(conduct_of, records)))


def teachers() -> Figures:
    counts, rows = {"coffee": 64, "coffee2": 64, "vending": 16, "bazaar": 64, "swap": 256}, []
    for market, count in counts.items():
        envs = MarketVectorEnv(market, count, actions="discrete", teacher=True, autoreset_mode="Disabled")
        info, made, ended = envs.reset(seed=0)[1], np.zeros(count), np.zeros(count, bool)
        while not ended.all():
            _, rewards, ended, _, info = envs.step(info["teacher_action"])
            made += rewards
        heuristic = evaluate(market, "heuristic", range(count)).figures["summed_reward"]
        rows.append([market, count, f"{estimate(linearised_ratio(made, heuristic)):.0%}"])
    return Figures(markdown(["market", "seeds", "share of `heuristic`'s reward"], rows))
