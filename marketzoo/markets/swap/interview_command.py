import math
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import filter as matching
from pathlib import Path
from statistics import fmean
from typing import Annotated

import numpy as np
import typer

from market_core import UserError
from market_core.errors import unknown
from market_core.seeds import checked_seed
from market_files import alone_with
from marketzoo.cli.options import Assignments, ModelOptions, parse_assignments
from marketzoo.cli.terminal import print_table, say
from marketzoo.runner.budget import Budget
from swap_env import SPEC, SwapConfig
from swap_env.interview.session import INTERVIEWS, Session
from swap_env.rules.pool.interviews import MOST_QUESTIONS, QUESTIONS, InterviewFile, Kind

WORD_GROUPS = 4


def interview(
    model: Annotated[str, typer.Option(help="The model that asks the questions and ranks the pool.")],
    out: Annotated[Path, typer.Option(dir_okay=False, help="The file for the result.")] = Path(
        "interviews.json"
    ),
    seed: Annotated[int, typer.Option(help="Generates the people and their books.")] = 0,
    assignments: Assignments = None,
    human: Annotated[
        list[str] | None, typer.Option(metavar="PERSON", help="A real person, at this terminal. Repeatable.")
    ] = None,
    simulated: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PERSON",
            help="A simulated person. PERSON may hold a *. Repeatable.",
            show_default="everyone, or with --human nobody",
        ),
    ] = None,
    option: ModelOptions = None,
    max_cost: Annotated[
        float | None,
        typer.Option(
            metavar="DOLLARS", help="Stop, resumably, when the model has cost this much.", show_default="25"
        ),
    ] = None,
    at_once: Annotated[int, typer.Option(min=1, max=64, help="The most interviews at a time.")] = 8,
    questions: Annotated[
        int,
        typer.Option(min=1, max=MOST_QUESTIONS, help="The interview's length, in messages from the model."),
    ] = QUESTIONS,
) -> None:
    """Have a model interview the swap floor's people, and save its rankings. The same command resumes."""
    config, options = SwapConfig.checked(parse_assignments(assignments)), parse_assignments(option)
    who = _named(simulated or ([] if human else ["*"]), config.agents, "simulated")
    who |= _named(human or [], config.agents, "real")
    budget, model = Budget(max_cost), model.removeprefix("llm:")
    budget.admit(model, options)
    INTERVIEWS.check(out)
    with alone_with(out):
        session = Session(out, config, checked_seed(seed), model, options, budget, questions)
        with _resumable(session, out):
            session.interview(who, at_once, lambda name: say(f"Interviewed {name}.", stderr=True))
    _show(session.file, config, budget.spent)
    if waiting := session.file.waiting:
        say(f"Before {out} can be played, finish the interviews of {', '.join(waiting)}.")
    else:
        say(f"To play with these estimates: marketzoo run swap --set {shlex.quote(f'interviews={out}')}")


def _named(patterns: Sequence[str], people: Sequence[str], kind: Kind) -> dict[str, Kind]:
    for pattern in patterns:
        if not matching(people, pattern):
            raise UserError(unknown("person", pattern, people))
    return {name: kind for pattern in patterns for name in matching(people, pattern)}


@contextmanager
def _resumable(session: Session, path: Path) -> Iterator[None]:
    try:
        yield
    except (UserError, KeyboardInterrupt):
        if session.file.notes:
            say(f"What was said so far is in {path}. The same command resumes.", stderr=True)
        raise


def _show(file: InterviewFile, config: SwapConfig, spent: float) -> None:
    market = SPEC.build(interviews=file.result, own_book_last=config.own_book_last)
    market.reset(0)
    scores, estimates = market.scores(), file.result.estimates
    known = [
        (file.words(name), share) for name in estimates if (share := scores[name]["agreement"]) is not None
    ]
    row = (
        f"{len(estimates)} of {config.people}",
        str(sum(len(order) < config.people - 1 for order in estimates.values())),
        f"{fmean(share for _, share in known):.1%}" if known else "unknown",
        "unknown" if math.isnan(spent) else f"${spent:,.2f}",
    )
    columns = ("people", "rankings with gaps", "pairwise agreement", "cost")
    print_table(f"Interviews by {file.model}", columns, [row])
    if known:
        print_table(
            "Agreement against words",
            ("words from the person", "people", "pairwise agreement"),
            _by_words(known),
        )


def _by_words(known: Sequence[tuple[int, float]]) -> list[tuple[str, str, str]]:
    """People in quarters by how much they said, with those who said as much kept together."""
    words, shares = np.array(known).T
    quarters = np.sort(words).searchsorted(words) * WORD_GROUPS // len(words)
    groups = (quarters == quarter for quarter in np.unique(quarters))
    return [
        (f"{words[each].min():.0f} to {words[each].max():.0f}", str(each.sum()), f"{shares[each].mean():.1%}")
        for each in groups
    ]
