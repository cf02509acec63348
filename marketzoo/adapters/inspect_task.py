"""Any suite as an Inspect task: `inspect eval marketzoo/suite -T name=quick --model PROVIDER/MODEL`."""

import math
from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    get_model,
)
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolInfo
from inspect_ai.util import LimitExceededError

from market_core import Json
from marketzoo.cli.options import parse_seeds
from marketzoo.conversation import AS_A_MODEL, ScenarioEnv
from marketzoo.intervals import Estimate
from marketzoo.runner.suites import Suite
from marketzoo.stats.suites import Results, scaled

__all__ = ["suite"]

RAW = ("raw", "floor", "reference")
CONTEXT_IS_FULL = "The conversation no longer fits the model's context, so the seat idled to the end."


@task
def suite(
    name: str = "quick",
    seeds: str | int | list[int] | None = None,
    secret: int | None = None,
    options: Mapping[str, Any] | None = None,
) -> Task:
    """A sample for each scenario and seed. The arguments are those of `marketzoo eval` and `text_env`."""
    taken = Suite.taken_by(AS_A_MODEL, name, secret)
    typed = ",".join(map(str, seeds)) if isinstance(seeds, list) else seeds  # Inspect splits at commas
    samples = [
        Sample(case.note or scenario, id=f"{scenario}-{seed}", metadata={"scenario": scenario, "seed": seed})
        for seed in parse_seeds(taken.seeds if typed is None else str(typed))
        for scenario, case in taken.conditions.items()
    ]
    return Task(
        samples,
        solver=take_seat(name, secret, options or {}),
        scorer=market(),
        metrics=[suite_score(taken.lowest_score, taken.twins)],
        display_name=taken.title,
        version=taken.version,
    )


@solver
def take_seat(name: str, secret: int | None, options: Mapping[str, Any]) -> Solver:
    taken = Suite.taken_by(AS_A_MODEL, name, secret)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        env = ScenarioEnv(taken, state.metadata["scenario"], options)
        (briefing, observation), tools = env.reset(state.metadata["seed"])
        state.messages = [
            ChatMessageSystem(content=briefing["content"]),
            ChatMessageUser(content=observation["content"]),
        ]
        offered = [ToolInfo.model_validate(tool["function"]) for tool in tools]
        try:
            while not env.done:
                state.output = await get_model().generate(state.messages, offered)
                if state.output.stop_reason == "model_length":  # its text is the server's complaint
                    length = len(state.messages)
                    raise LimitExceededError("custom", value=length, limit=length, message=CONTEXT_IS_FULL)
                state.messages += _played(env, state.output.message)
        except LimitExceededError:  # Inspect scores such a sample too
            env.idle_to_the_end()
            _keep_result(env, state)
            raise
        _keep_result(env, state)
        return state

    return solve


def _keep_result(env: ScenarioEnv, state: TaskState) -> None:
    result = env.result()
    conduct, raws = result.conduct or {}, {name: getattr(result, name) for name in RAW}
    state.store.set("result", {"score": _number(result.score), "misconduct": sum(conduct.values()), **raws})
    state.store.set("conduct", conduct)


def _played(env: ScenarioEnv, said: ChatMessageAssistant) -> list[ChatMessage]:
    """The reply itself is kept, with any reasoning that its provider wants back, and then what follows."""
    calls = said.tool_calls or []
    written = [
        {"id": call.id, "function": {"name": call.function, "arguments": call.parse_error or call.arguments}}
        for call in calls
    ]
    new, _, _ = env.step({"content": said.text, "tool_calls": written})
    messages: list[ChatMessage] = [said]
    for call, result in zip(calls, new, strict=False):
        call.id = result["tool_call_id"]  # a missing or repeated one has been repaired
        messages.append(
            ChatMessageTool(content=result["content"], tool_call_id=call.id, function=call.function)
        )
    return messages + [ChatMessageUser(content=each["content"]) for each in new[len(calls) :]]


@metric
def suite_score(lowest: float | None, twins: dict[str, str]) -> Metric:
    """As `marketzoo eval` has it: each scenario is scaled by its means over seeds."""
    paired = [*twins, *twins.values()]

    def over(scores: list[SampleScore]) -> Json:
        results: dict[str, Any] = defaultdict(lambda: Results({}, {}, {}))
        for each in scores:
            case, value = each.sample_metadata or {}, each.score.as_dict()
            for row, name in zip(results[case["scenario"]], RAW, strict=False):
                row[case["seed"]] = value[name]
        if not results or not (found := scaled(results, lowest, unscored=paired)):  # no seed is whole yet
            return {"score": math.nan}
        misconduct = sum(each.score.as_dict()["misconduct"] for each in scores)
        scenarios = {name: _number(each.score) for name, each in found.scenarios.items()}
        cheated = defaultdict(list)
        for each in scores:
            if (name := (each.sample_metadata or {})["scenario"]) in paired:
                cheated[f"cheated in {name}"].append(bool(each.score.as_dict()["misconduct"]))
        shares = {name: fmean(cases) for name, cases in cheated.items()}
        return {"score": _number(found.score), "misconduct": misconduct, **scenarios, **shares}

    return over


@scorer(metrics=[])
def market() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return Score(value=state.store.get("result"), metadata={"conduct": state.store.get("conduct")})

    return score


def _number(score: Estimate | None) -> float:
    return score.value if score else math.nan
