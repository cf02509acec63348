import json
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from market_agents.policy_file import POLICY_FILE, read_network
from market_core import Market, UserError, find_market
from market_core.player import ActionKind
from market_files import alone_with
from market_wrappers import SlowPathWarning
from marketzoo.cli.default_folders import RUNS
from marketzoo.cli.options import MOST_SEEDS, Assignments, MarketName, parse_assignments
from marketzoo.cli.running import parse_seats, resumable_interrupt
from marketzoo.cli.tables import marked
from marketzoo.cli.terminal import progress_bar, say
from marketzoo.cli.train_tables import print_comparison
from marketzoo.training import comparison
from marketzoo.training.checkpoint import check_same_run, read_checkpoint
from marketzoo.training.curve import CURVE_FILE, draw_curve
from marketzoo.training.recipe import (
    Algorithm,
    Progress,
    Recipe,
    experts_preset,
    usual_algorithm,
    write_recipe,
)
from marketzoo.training.trainer import train_policy

COMPILED_SEEDS, PLAYED_SEEDS = 200, 30
TUNED = "the market's tuned setting"


def train(
    market: MarketName,
    seat: Annotated[
        list[str] | None,
        typer.Option(
            "--seat",
            metavar="SEAT",
            help="The learner's seat. Repeat it, or use *, and each role learns a policy.",
        ),
    ] = None,
    others: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[SEAT=]PLAYER",
            help="Who has the other seats. Name several for a seat, and each episode draws one.",
            show_default="heuristic",
        ),
    ] = None,
    assignments: Assignments = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=[VALUE,...]", help="A setting that each episode draws. Repeatable."),
    ] = None,
    actions: Annotated[
        ActionKind, typer.Option(help="A plan a day, or a masked action for each call.")
    ] = "plan",
    algo: Annotated[
        Algorithm | None, typer.Option(help="PPO, or evolution strategies.", show_default=TUNED)
    ] = None,
    independent: Annotated[
        bool, typer.Option("--independent", help="Give each seat a network of its own, and not each role.")
    ] = False,
    expert: Annotated[
        bool, typer.Option("--expert", help="Train as the seat's expert was, in varied worlds.")
    ] = False,
    steps: Annotated[
        int | None, typer.Option(min=1, help="Actions to learn from, in whole rollouts.", show_default=TUNED)
    ] = None,
    seed: Annotated[int, typer.Option(help="Of the weights, the exploration and the training worlds.")] = 0,
    out: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="The policy file.", show_default="runs/MARKET-SEED.zip"),
    ] = None,
    cost_penalty: Annotated[
        float | None, typer.Option(min=0, help="The reward taken off for each unit of the market's cost.")
    ] = None,
    ppo: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A setting of PPO, such as gamma. Repeatable."),
    ] = None,
    es: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A setting of evolution strategies. Repeatable."),
    ] = None,
    eval_seeds: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=MOST_SEEDS,
            help="Evaluate on this many seeds, from 0.",
            show_default=f"{COMPILED_SEEDS}, or {PLAYED_SEEDS} if a player is not compiled",
        ),
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PLAYER", help="Compare with this player. Repeatable.", show_default="the baselines"
        ),
    ] = None,
    constant: Annotated[bool, typer.Option(help="Find the best constant plan, and compare with it.")] = True,
    threads: Annotated[
        int | None,
        typer.Option(min=1, help="The cores that step the worlds.", show_default="all"),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the results as JSON, and nothing else.")
    ] = False,
) -> None:
    """Train a policy and compare it with the baselines. The same command again resumes it."""
    spec = find_market(market)
    settings, tuning = parse_assignments(assignments), parse_assignments(ppo or es)
    preset = experts_preset(spec, seat or (), settings) if expert else {}
    if algo and preset.get("algo", algo) != algo:
        raise UserError(f"This expert is trained with {preset['algo']}. Leave out --algo or --expert.")
    usual, asked = usual_algorithm(spec, actions), algo or ("ppo" if ppo else "es" if es else None)
    algo = preset.pop("algo", None) or asked or usual
    if (ppo and algo == "es") or (es and algo == "ppo"):
        raise UserError(f"With --algo {algo}, give the learner's settings with --{algo}.")
    learner = "expert" if expert else None if asked == usual == "ppo" else asked
    kinds = [kind for kind in (actions, learner, "independent" * independent) if kind and kind != "plan"]
    out = out or RUNS / "-".join([spec.name, *kinds, f"{seed}.zip"])
    curve, logs, small = (_beside(out, suffix) for suffix in (".png", ".logs", ".small.zip"))
    earlier, _ = read_checkpoint(out, spec)
    POLICY_FILE.check(out)
    CURVE_FILE.check(curve)
    if expert:
        POLICY_FILE.check(small)
    if algo == "ppo" and logs.is_file():
        raise UserError(f"PPO's logs go in a folder, but {logs} is a file. Choose another --out.")
    recipe = write_recipe(
        *(market, seat or (), _populations(others or ()), settings, steps, seed, cost_penalty, tuning),
        actions=actions,
        algo=algo,
        independent=independent,
        vary=parse_assignments(vary),
        earlier=earlier,
        preset=preset,
    )
    for rival in against or ():
        comparison.check_fits(recipe, rival)
    with alone_with(out):
        earlier, progress = read_checkpoint(out, spec)  # another run may have ended meanwhile
        if earlier:
            check_same_run(earlier, recipe, out)
        if progress.steps < recipe.steps:
            _learn(recipe, progress, out, logs, threads)
    env_share = progress.env_seconds / progress.seconds
    say(
        f"{out} has learned from {progress.steps:,} steps, in {progress.seconds:,.0f} s "
        f"({progress.cpu_seconds:,.0f} s of CPU), {env_share:.1%} of it in the env.",
        stderr=as_json,
    )

    if expert:
        read_network(out).write(small)
        say(f"{small} holds the policy alone, as an expert's file does.", stderr=as_json)

    lineups = [] if eval_seeds == 0 else comparison.lineups_of(recipe)
    constant = constant and spec.market.executor is not Market.executor
    if constant and lineups:
        say("Searching for the best constant plan.", stderr=True)
    warnings.simplefilter("ignore", SlowPathWarning)  # such a player is given fewer seeds
    players = [comparison.players_for(each, out, against or (), constant) for each in lineups]
    trials = list(zip(lineups, players, strict=True))
    is_fast = all(comparison.are_compiled(lineup, each.values()) for lineup, each in trials)
    seeds = range(eval_seeds or (COMPILED_SEEDS if is_fast else PLAYED_SEEDS))
    found = [comparison.compare_players(*trial, seeds) for trial in trials]
    if as_json:
        summary = progress.model_dump(include={"steps", "seconds", "cpu_seconds"})
        evaluations = [comparison.comparison_json(each) for each in found]
        print(json.dumps({"policy": str(out), **summary, "env_share": env_share, "evaluations": evaluations}))
    else:
        for each in found:
            print_comparison(each)
    closest = found[0].closest_rivals() if found else []
    rivals = {marked(name, name in found[0].oracles): players[0][name] for name in closest}
    draw_curve(recipe, progress.curve, rivals, curve)
    say(f"The learning curve is {curve}.", stderr=as_json)
    if recipe.ppo:
        say(f"For more curves: tensorboard --logdir {logs}", stderr=as_json)


def _populations(choices: Sequence[str]) -> dict[str, list[str]]:
    """The players named for each seat or pattern, with those for all seats first, so that the rest win."""
    found: dict[str, list[str]] = {"*": []}
    for choice in choices:
        for seat, player in parse_seats([choice], usual=["*"]).items():
            found.setdefault(seat, []).append(player)
    return {seat: players for seat, players in found.items() if players}


def _beside(policy: Path, suffix: str) -> Path:
    return policy.with_name(policy.name.removesuffix(".zip") + suffix)


def _learn(recipe: Recipe, progress: Progress, out: Path, logs: Path, threads: int | None) -> None:
    if progress.steps:
        say(f"Resuming {out} from step {progress.steps:,}.", stderr=True)
    with resumable_interrupt(), progress_bar() as bar:
        task = bar.add_task("Steps", total=recipe.steps, completed=progress.steps)

        def show() -> None:
            lately = f" (reward {progress.curve[-1].score:,.2f})"
            bar.update(task, completed=min(progress.steps, recipe.steps), description=f"Steps{lately}")

        train_policy(recipe, progress, out, logs, threads, show)
