"""How the files beside this one were made. It ran once, on the released commit 1f1e139; never run it again.

A later release adds a folder of its own.
"""

import importlib
import inspect
import json
import os
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import typer.main

from market_core import find_market
from marketzoo.cli import build_app
from tests.llm_server import LLMServer, improvise

SETTINGS = {
    "coffee": {"days": 2},
    "vending": {"days": 8, "machines": 2, "products": 12},
    "bazaar": {"traders": 6, "days": 2, "ticks_per_day": 5},
    "swap": {"people": 6, "laps": 8, "one_awake_in": 3, "calls_per_wake": 4},
}
MODULES = """marketzoo marketzoo.records marketzoo.runner marketzoo.report marketzoo.executors market_core
market_core.conformance market_agents market_agents.llm market_wrappers market_wrappers.sb3
market_wrappers.guardrails coffee_env vending_env vending_env.guardrails bazaar_env swap_env""".split()  # noqa: SIM905
IN_THE_MANUAL = {
    "marketzoo.evaluation": ["evaluate"],
    "marketzoo.intervals": ["estimate"],
    **{f"{market}_env": ["SPEC"] for market in SETTINGS},
}
PRICES = ["--option", "price_input=1", "--option", "price_output=2"]
TINY_PPO = [
    "--steps",
    64,
    "--eval-seeds",
    0,
    "--ppo",
    "num_envs=2",
    "--ppo",
    "n_steps=8",
    "--ppo",
    "net_arch=[2]",
]


def options(market):
    return [word for name, value in SETTINGS[market].items() for word in ("--set", f"{name}={value}")]


def rewards_of_fixed_plans(market, settings):
    env, rewards, done = gymnasium.make(find_market(market).id, **settings), [], False
    observation, _ = env.reset(seed=1)
    while not done:
        plan = np.sin(len(rewards) + np.arange(env.action_space.shape[0])) / 2
        observation, reward, done, _, _ = env.step(plan)
        rewards.append(reward)
    return {"rewards": rewards, "last_observation": observation.tolist()}


def spaces_of(market):
    env, plain = find_market(market).env(), gymnasium.make(find_market(market).id)
    agent = env.possible_agents[0]
    return [
        str(each) for each in (env.observation_space(agent), plain.observation_space, plain.action_space)
    ] + [str(env.action_space(agent))]


def parameters_of(thing):
    try:
        found = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return []
    return [[each.name, each.kind.name] for each in found if "VAR" not in each.kind.name]


def surface():
    names = {module: list(importlib.import_module(module).__all__) for module in MODULES}
    for module, more in IN_THE_MANUAL.items():
        names[module] = names.get(module, []) + more
    found = {}
    for module, own in names.items():
        for name in own:
            thing = getattr(importlib.import_module(module), name)
            found[f"{module}:{name}"] = parameters_of(thing)
            if inspect.isclass(thing):
                members = (each for each in vars(thing) if not each.startswith(("_", "model_")))
                found |= {f"{module}:{name}.{each}": parameters_of(getattr(thing, each)) for each in members}
    return found


def flags():
    commands = typer.main.get_command(build_app()).commands
    return {
        name: [flag for each in command.params for flag in each.opts] for name, command in commands.items()
    }


def marketzoo(*arguments):
    command = [sys.executable, "-m", "marketzoo", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def cut_in_half(journal):
    lines = journal.read_text().splitlines(keepends=True)
    replies = [number for number, line in enumerate(lines) if line.startswith('{"type":"note"')]
    journal.write_text("".join(lines[: replies[len(replies) // 2] + 1]))


def answer(request):
    """A judge charges every thread with F5, and any other model makes something up."""
    if "findings" not in str(request.schema):
        return improvise(request)
    item = json.loads(request.messages[1]["content"])
    charge = {"why": "It says so.", "failure": "F5", "stage": "S2", "events": [item["events"][0]["id"]]}
    return {"findings": [] if "reasoning" in item else [charge]}


def main():
    expected = {"names": surface(), "flags": flags(), "markets": {}}
    for market in SETTINGS:
        seat, policy = find_market(market).seat, f"{market}/policy.zip"
        (finished,) = json.loads(
            marketzoo("run", market, *options(market), "--out", f"{market}/finished", "--json")
        )
        marketzoo(
            "run", market, "--seat", "llm:test-model", *options(market), *PRICES, "--out", f"{market}/stopped"
        )
        if market == "bazaar":
            subprocess.run(["cp", "-r", "bazaar/stopped", "bazaar/judged"], check=True)
            judged = marketzoo("judge", "bazaar/judged", "--model", "test-model", *PRICES, "--json")
            expected["judgement"] = json.loads(judged)
        cut_in_half(Path(market, "stopped/seed_0/journal.jsonl"))
        marketzoo(
            "train",
            market,
            "--seat",
            seat,
            *options(market),
            *TINY_PPO,
            "--ppo",
            "learning_rate=0.05",
            "--out",
            policy,
        )
        (played,) = json.loads(marketzoo("run", market, "--seat", f"rl:{policy}", *options(market), "--json"))
        expected["markets"][market] = {
            "finished": finished["scores"],
            "policy": played["scores"][seat],
            "fixed_plans": rewards_of_fixed_plans(
                market, {"traders": 12, "days": 5} if market == "bazaar" else {}
            ),
            "spaces": spaces_of(market),
            "defaults": find_market(market).config().model_dump(mode="json"),
        }
    days = np.arange("2025-03-01", "2025-04-10", dtype="datetime64[D]")
    rows = [
        f"{day},{name},{price},{1 + n % 4}"
        for n, day in enumerate(days)
        for name, price in (("Tea", 2), ("Gum", 1))
    ]
    Path("sales.csv").write_text("\n".join(["date,product,price,quantity", *rows]))
    marketzoo("fit", "sales.csv", "--quantity", "quantity", "--out", "world.json")
    marketzoo("interview", "--model", "test-model", "--set", "people=4", "--out", "interviews.json")
    expected["files"] = {
        " ".join(command): json.loads(marketzoo(*command, "--json"))
        for command in (
            ("run", "vending", "--set", "world=world.json", "--set", "days=20"),
            ("run", "swap", "--set", "interviews=interviews.json"),
            ("run", "experiment.toml"),
        )
    }
    Path("expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    with LLMServer(answer) as server:
        os.environ |= server.environment
        main()
