"""A stand-in model that makes a script's calls through the test server."""

import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path

from market_agents import make_player
from marketzoo.runner import record_episode
from marketzoo.runner.episode_loop import rules_of
from tests.fake_llm import providers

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
