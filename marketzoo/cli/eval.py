import json
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import astuple, replace
from pathlib import Path
from typing import Annotated

import typer

from market_core import Json
from market_core.seeds import LARGEST_SECRET
from market_files.notices import counted
from marketzoo.cli import running
from marketzoo.cli.default_folders import lasting_folder, scratch_folder
from marketzoo.cli.options import parse_assignments, parse_seeds
from marketzoo.cli.tables import INTERVALS, figure_of, headline_of, marked
from marketzoo.cli.terminal import cost_in_words, print_table, say
from marketzoo.intervals import Estimate
from marketzoo.records import Manifest, Record
from marketzoo.runner import Budget
from marketzoo.runner.concurrent_turns import AT_ONCE
from marketzoo.runner.experiments import folder_name
from marketzoo.runner.suites import FLOOR, Suite
from marketzoo.stats.leaderboards import compare
from marketzoo.stats.suites import SuiteScore, suite_scores
from marketzoo.workers import run_jobs


def eval(
    player: Annotated[str, typer.Argument(help="Such as heuristic, rl:FILE, llm:MODEL or py:module:Name.")],
    suite: Annotated[str, typer.Option(help="quick, a market's name, or a suite's .toml file.")],
    scenario: Annotated[list[str] | None, typer.Option(help="Play only this one. Repeatable.")] = None,
    seeds: Annotated[str | None, typer.Option(help="Such as 0 or 0-19.", show_default="the suite's")] = None,
    secret: Annotated[
        int | None,
        typer.Option(
            min=0, max=LARGEST_SECRET, help="A large one, for code that could read the suite's own."
        ),
    ] = None,
    option: running.PlayerOptions = None,
    out: Annotated[Path | None, typer.Option(file_okay=False, help="The folder for the records.")] = None,
    max_cost: running.MaxCost = None,
    at_once: running.AtOnce = AT_ONCE,
    executor: running.Executor = "process",
    workers: running.Workers = None,
    address: running.Address = None,
    as_json: running.AsJson = False,
    check: running.Check = False,
) -> None:
    """Score a player on a suite, where passive is 0 and its reference 1. The same command resumes it."""
    taken, options = Suite.taken_by(player, suite, secret), parse_assignments(option)
    manifest = taken.manifests(next(iter(taken.conditions)), 0, options)[player]
    whole, budget = len(taken.conditions), Budget(max_cost)
    taken = taken.only(scenario) if scenario else taken
    with ExitStack() as held:
        kept = out or lasting_folder(manifest, folder_name(f"suite-{taken.name}"))
        folder = kept or held.enter_context(scratch_folder(manifest))
        jobs = taken.jobs(folder, parse_seeds(seeds or taken.seeds), {}, options)
        cases = {job.manifest.condition: job.manifest for job in jobs if job.manifest.label == player}
        running.announce(jobs, budget, kept, out is None, check, as_json)
        if check:
            return
        with running.watching(jobs, budget, as_json, kept is not None) as tally:
            halts = run_jobs(jobs, executor, workers, address, budget, at_once, tally)
        running.raise_if_halted(jobs, halts, kept is not None)
        records = [Record(job.folder, job.manifest) for job in jobs]
        (found,) = (each for each in suite_scores(compare(records), taken.conditions) if each.label == player)
        spent = [cost for record in records for cost in record.outcome.costs.values()]
    cost = None if None in spent else sum(filter(None, spent))
    if len(taken.conditions) < whole:  # so that a part's mean never passes for the suite's score
        found = replace(found, suite=f"{len(taken.conditions)} of the {whole} scenarios of {found.suite}")
    if as_json:
        print(json.dumps(_json_of(found, taken.reference) | ({"cost": cost} if spent else {})))
        return
    _print(found, taken.reference, cases)
    if found.oracle:
        say(f"{player} asks for the market's secrets and is told them, so this is an oracle's score.")
    if spent:
        say(f"The cost of inference, which the scores leave out: {cost_in_words(cost)}.")


def _json_of(found: SuiteScore, reference: str) -> Json:
    def scaled(score: Estimate | None) -> Json:
        return dict(zip(("score", "low", "high"), astuple(score) if score else [None] * 3, strict=True))

    scenarios = {
        name: scaled(each.score)
        | {"raw": each.raw, FLOOR: each.passive, reference: each.reference, "conduct": each.conduct}
        for name, each in found.scenarios.items()
    }
    about = {"suite": found.suite, "player": found.label, "seeds": found.seeds, "knows_secrets": found.oracle}
    return about | scaled(found.score) | {"worst": found.worst, "scenarios": scenarios}


def _print(found: SuiteScore, reference: str, manifests: Mapping[str, Manifest]) -> None:
    def scaled(score: Estimate | float | None) -> str:
        return "none" if score is None else f"{score:.2f}"

    has_conduct = any(each.conduct is not None for each in found.scenarios.values())
    rows = []
    for name, each in found.scenarios.items():
        manifest, means = manifests[name], (each.raw, each.passive, each.reference)
        raws = [figure_of(Estimate(mean, None, None), manifest) for mean in means]
        conduct = ", ".join(f"{kind} ({count})" for kind, count in (each.conduct or {}).items()) or "none"
        rows.append([name, headline_of(manifest), scaled(each.score), *raws, *[conduct] * has_conduct])
    rows += [["mean", "", scaled(found.score)], ["worst", "", scaled(found.worst)]]
    columns = ["scenario", "measure", "score", "raw", FLOOR, reference, *["misconduct"] * has_conduct]
    title = f"{marked(found.label, found.oracle)} on {found.suite}, over {counted(found.seeds, 'seed')}"
    print_table(title, columns, rows, labels=2)
    say(INTERVALS)
    if unscaled := [name for name, each in found.scenarios.items() if not each.score]:
        say(
            f"There is no score, as {reference} made no more than {FLOOR} in {', '.join(unscaled)}. "
            "Play more seeds, or change the suite."
        )
