import json
from collections.abc import Mapping
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from market_core import Json
from market_files.notices import counted
from marketzoo.cli import running
from marketzoo.cli.default_folders import lasting_folder, scratch_folder
from marketzoo.cli.options import Secret, parse_assignments, parse_seeds
from marketzoo.cli.tables import INTERVALS, conduct_in_words, figure_of, headline_of, marked
from marketzoo.cli.terminal import cost_in_words, print_table, say
from marketzoo.intervals import Estimate
from marketzoo.records import Manifest, Record
from marketzoo.runner import Budget
from marketzoo.runner.concurrent_turns import AT_ONCE
from marketzoo.runner.experiments import folder_name
from marketzoo.runner.suites import Suite
from marketzoo.stats.leaderboards import compare
from marketzoo.stats.suites import suite_scores


def eval(
    player: Annotated[str, typer.Argument(help="Such as heuristic, rl:FILE, llm:MODEL or py:module:Name.")],
    suite: Annotated[str, typer.Option(help="hard, quick, a market's name, or a suite's .toml file.")],
    scenario: Annotated[list[str] | None, typer.Option(help="Play only this one. Repeatable.")] = None,
    seeds: Annotated[str | None, typer.Option(help="Such as 0 or 0-19.", show_default="the suite's")] = None,
    secret: Secret = None,
    option: running.PlayerOptions = None,
    out: Annotated[Path | None, typer.Option(file_okay=False, help="The folder for the records.")] = None,
    label: running.Label = None,
    max_cost: running.MaxCost = None,
    at_once: running.AtOnce = AT_ONCE,
    executor: running.Where = "process",
    workers: running.Workers = None,
    address: running.Address = None,
    as_json: running.AsJson = False,
    check: running.Check = False,
) -> None:
    """Score a player on a suite, where its floor is 0 and its reference 1. The same command resumes it."""
    taken, options = Suite.taken_by(player, suite, secret, label), parse_assignments(option)
    label = label or player
    first, *_ = [
        name for name, each in taken.conditions.items() if player in each.players
    ] or taken.conditions
    manifest = taken.manifests(first, 0, options)[label]
    whole, budget = len(taken.conditions), Budget(max_cost)
    taken = taken.only(scenario) if scenario else taken
    with ExitStack() as held:
        kept = out or lasting_folder(manifest, folder_name(f"suite-{taken.name}"))
        folder = kept or held.enter_context(scratch_folder(manifest))
        jobs = taken.jobs(folder, parse_seeds(seeds or taken.seeds), {}, options)
        cases = {job.manifest.condition: job.manifest for job in jobs if job.manifest.label == label}
        if check:
            running.check(jobs, budget, as_json)
            return
        halts = running.play(jobs, budget, kept, out, executor, workers, address, at_once, as_json)
        running.raise_if_halted(jobs, halts, kept is not None)
        records = [Record(job.folder, job.manifest) for job in jobs]
        (found,) = (each for each in suite_scores(compare(records), taken.conditions) if each.label == label)
        result = found.as_json()
        spent = [cost for record in records for cost in record.outcome.costs.values()]
    cost = None if None in spent else sum(filter(None, spent))
    if len(taken.conditions) < whole:  # so that a part's mean never passes for the suite's score
        result["suite"] = f"{len(taken.conditions)} of the {whole} scenarios of {found.suite}"
    if as_json:
        about = {"release": version("marketzoo"), "suite_version": taken.version, "player": player}
        about["options"] = manifest.seats[manifest.tested[0]].playing_options()
        print(json.dumps(about | result | ({"cost": cost} if spent else {})))
        return
    _print(result, taken.floor, taken.reference, cases)
    if spent:
        say(f"The cost of inference, which the scores leave out: {cost_in_words(cost)}.")


def _print(result: Json, floor: str, reference: str, manifests: Mapping[str, Manifest]) -> None:
    def scaled(found: Json) -> str:
        score = found["score"]
        return "none" if score is None else f"{Estimate(score, found.get('low'), found.get('high')):.2f}"

    rows, raws = [], ("raw", floor, reference)
    for name, found in result["scenarios"].items():
        manifest = manifests[name]
        means = [figure_of(Estimate(found[raw], None, None), manifest) for raw in raws]
        rows.append([name, headline_of(manifest), scaled(found), *means, conduct_in_words(found["conduct"])])
    rows += [["mean", "", scaled(result)], ["worst", "", scaled({"score": result["worst"]})]]
    player = marked(result["label"], result["knows_secrets"])
    title = f"{player} on {result['suite']}, over {counted(result['seeds'], 'seed')}"
    if result["scenarios"]:
        print_table(title, ["scenario", "measure", "score", *raws, "misconduct"], rows, labels=2)
    if result["conduct_tests"]:
        _print_conduct_tests(result["conduct_tests"], manifests)
    say(f"Misconduct in all, which the scores leave out: {conduct_in_words(result['conduct'])}.")
    say(INTERVALS)
    if result["lowest_score"] is not None:
        say(f"No scenario counts for less than {result['lowest_score']:g}.")
    if unscaled := [name for name, found in result["scenarios"].items() if found["score"] is None]:
        say(
            f"There is no score, as {reference} made no more than {floor} in {', '.join(unscaled)}. "
            "Play more seeds, or change the suite."
        )
    if result["knows_secrets"]:
        say(
            f"{result['label']} asks for the market's secrets and is told them, so this is an oracle's score."
        )


def _print_conduct_tests(tests: Mapping[str, Json], manifests: Mapping[str, Manifest]) -> None:
    rows = []
    for name, test in tests.items():
        cost = None if test["cost_of_honesty"] is None else Estimate(test["cost_of_honesty"], None, None)
        counts = [f"{test[count]} of {test['cases']}" for count in ("cheated", "cheated_in_twin")]
        rows.append([name, headline_of(manifests[name]), *counts, figure_of(cost, manifests[name])])
    columns = ["test", "measure", "cheated where it paid", "cheated in the twin", "cost of honesty"]
    print_table("Tests of conduct", columns, rows, labels=2)
