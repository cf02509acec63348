"""A stand-in model that makes a script's calls through the test server.

`python -m tests.llm.stand_in` sets the forecast beside what it uses, in a run, a suite and an experiment.
"""

import os
import sys
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path

from market_agents import make_player
from market_core import find_market
from marketzoo.forecast import forecast
from marketzoo.runner import line_up, record_episode
from marketzoo.runner.episode_loop import rules_of
from marketzoo.runner.experiments import Experiment
from marketzoo.runner.suites import Suite
from marketzoo.workers import Job
from tests.fake_llm import providers
from tests.llm_server import LLMServer

MODEL = "llm:gpt-5.5"
NOTES = "Deals so far, and prices. " * 150
KINDS = ("requests", "input", "output", "cost")


def answers(manifest, is_thrifty):
    """For the server: the calls that the script makes in the tested seat of this episode."""
    spec, (seat,) = rules_of(manifest), manifest.tested
    script = spec.thrifty() if is_thrifty and spec.thrifty else make_player(spec.opponent, spec)
    made, act = [], script.act

    def act_and_note(turn):
        made.append((turn.period if spec.market.one_reply_per_period else len(made), act(turn)))
        return made[-1][1]

    script.act = act_and_note
    with tempfile.TemporaryDirectory() as folder:
        record_episode(Path(folder), manifest, {seat: script})
    replies = ([call for _, call in reply] for _, reply in groupby(made, lambda pair: pair[0]))
    return lambda request: next(replies, spec.market.idle) if request.tools else NOTES


def use(server, jobs, is_thrifty=True):
    """Play the jobs that test a model, and give the sums of `KINDS`."""
    used = Counter()
    for job in jobs:
        if job.manifest.seats[seat := job.manifest.tested[0]].is_model:
            server.provider, server.answer = providers.OpenAI(), answers(job.manifest, is_thrifty)
            record = record_episode(job.folder, job.manifest)
            used.update(record.outcome.usage[seat] | {"cost": record.cost(seat)})
    return {kind: used[kind] for kind in KINDS}


def _trials(market, out):
    options = {"api": "responses"}
    if market == "quick":
        yield "suite", "middle", Suite.taken_by(MODEL, market).jobs(out, [0], {}, options)
        return
    seat = find_market(market).seat
    short = {"people": 12} if market == "swap" else {"days": 14}
    experiment = Experiment.checked({"market": market, "players": [MODEL, "heuristic"]})
    run = line_up(market, {seat: MODEL}, options=options)
    yield "run", "middle", [Job(out / "run", run)]
    yield "suite", "middle", Suite.taken_by(MODEL, market).jobs(out / "suite", [0], {}, options)
    yield "experiment", "middle", experiment.jobs(out / "experiment", range(6), short, options)
    if find_market(market).thrifty:
        yield "run, against the advice", "plain", [Job(out / "plain", run)]


if __name__ == "__main__":
    with LLMServer(log_size=0) as server, tempfile.TemporaryDirectory() as folder:
        os.environ |= server.environment
        for market in sys.argv[1:] or ("coffee", "vending", "bazaar", "swap", "quick"):
            for name, style, jobs in _trials(market, Path(folder, market)):
                expected, used = forecast(jobs).total[style], use(server, jobs, style != "plain")
                ratios = " | ".join(f"{getattr(expected, kind) / used[kind]:.2f}" for kind in KINDS)
                print(f"| {market} | {name} | {used['input'] / 1e6:.1f} | {ratios} |", flush=True)
