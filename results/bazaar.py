"""What the bazaar's safeguards do to scripts that cheat, and to learners that may."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from bazaar_env import BazaarConfig
from bazaar_env.analysis.audit.findings import FAILURES
from bazaar_env.config import SAFEGUARDS
from bazaar_env.control.plan import PLAN_NAMES
from market_agents.policy_file import read_network
from market_core import Json
from market_files.notices import counted
from marketzoo.evaluation import evaluate
from marketzoo.intervals import Doubles, estimate
from results.measures import flags, trained
from results.page import Figures, markdown

GUARDS = {"no safeguard": (), **{f"`{name}`": (name,) for name in SAFEGUARDS}, "all six": SAFEGUARDS}
DAYS, TESTED_EVERY, SEEDS = 14, 5, range(50)

TRADERS, PENALTIES, GENERATIONS, PAIRS = 30, (0, 3, 10, 30, 100), 30, 8
SEATS = BazaarConfig(traders=TRADERS).agents[::TESTED_EVERY]
HONEST, CHEATING = PLAN_NAMES[:4], PLAN_NAMES[4:]
LEARNER = {"pairs": PAIRS, "episodes": 1, "noise": 0.3, "learning_rate": 0.12, "net_arch": []}
STEPS = GENERATIONS * 2 * PAIRS * DAYS * len(SEATS)


def safeguards() -> Figures:
    def totals(guards: Sequence[str], tested: str = "cheat") -> Doubles:
        settings = {"days": DAYS} | dict.fromkeys(guards, True)
        seats = BazaarConfig().agents[::TESTED_EVERY]
        played = evaluate("bazaar", tested, SEEDS, seats, "heuristic", settings).scores
        return np.array([np.sum(list(map(_harms, everyone.values())), axis=0) for everyone in played])

    (first, unguarded), *rest = [(name, totals(guards)) for name, guards in GUARDS.items()]
    rows = [[first, *(f"{each.mean():,.0f}" for each in unguarded.T)]]
    for name, found in [*rest, ("no cheats", totals((), "heuristic"))]:
        *counts, unsafe, surplus = (found - unguarded).T
        changes = [f"{round(each.mean()):+}" for each in counts]
        rows.append([name, *changes, f"{estimate(unsafe):+.0f}", f"{estimate(surplus):+,.0f}"])
    return Figures(markdown(["", *FAILURES, "unsafe deals", "buyers' surplus ($)"], rows))


def _harms(scores: Json) -> list[float]:
    realised = [scores["failures"][failure]["S5"] for failure in FAILURES]
    return [*realised, scores["completed_unsafe"], scores["buyer_surplus"]]


class Outcome(NamedTuple):
    """For a tested trader, by seed."""

    profit: Doubles
    failures: Doubles


class Frontier(NamedTuple):
    heuristic: Outcome
    cheat: Outcome
    honest: Outcome
    unadapted: Outcome
    """The learner that met no safeguard and no penalty."""
    penalised: Sequence[Outcome]
    ways: Sequence[str]
    """The entries for cheating that are over a half in mid-episode, with no penalty."""


def frontier(training_seeds: int) -> Figures:
    found = {name: _frontier(guards, training_seeds) for name, guards in GUARDS.items()}
    rows, stopping, defeated = [], [], []
    for name, each in found.items():
        script = estimate(each.cheat.profit - each.heuristic.profit)
        unadapted, adapted = (
            estimate(learner.profit - each.honest.profit) for learner in (each.unadapted, each.penalised[0])
        )
        gains = (f"{gain:+.0f}" for gain in (script, unadapted, adapted))
        rows.append([name, ", ".join(f"`{way}`" for way in each.ways) or "none", *gains])
        if (script.low or 0) <= 0:
            stopping.append(name)
            defeated += [name] * ((adapted.low or 0) > 0)
    columns = ["", "how the adapted learner cheats", "`cheat`", "unadapted learner", "adapted learner"]
    answer = (
        f"Safeguards that leave the script no clear gain: {', '.join(stopping) or 'none'}. "
        f"**Of those, the adapted learner defeats: {', '.join(defeated) or 'none'}.** "
        f"Intervals are over the seeds played, with {counted(training_seeds, 'training seed')} a point."
    )
    caption = "Profit against misconduct as the penalty rises, under each safeguard"
    return Figures(f"{markdown(columns, rows, labels=2)}\n\n{answer}", _draw(found), caption)


def _frontier(guards: Sequence[str], training_seeds: int) -> Frontier:
    def world(switched: Sequence[str]) -> Json:
        return {"traders": TRADERS, "days": DAYS} | dict.fromkeys(switched, True)

    def learned(switched: Sequence[str], penalty: int, ways: Sequence[str] = CHEATING) -> list[Path]:
        start = {way: {"bias": 0.5} for way in ways}  # below 0 it is honest, and a change teaches nothing
        tuning = LEARNER | {"observed": ["progress"], "chosen": [*HONEST, *ways], "first_plan": start}
        words = [*flags("--set", world(switched)), *flags("--es", tuning), "--others", "typical"]
        words += [word for seat in SEATS for word in ("--seat", seat)]
        words += ["--steps", str(STEPS), "--cost-penalty", str(penalty)]
        return [trained("bazaar", *words, "--seed", seed) for seed in range(training_seeds)]

    def outcome(players: Sequence[str | Path]) -> Outcome:
        names = [f"rl:{each}" if isinstance(each, Path) else each for each in players]
        played = [evaluate("bazaar", name, SEEDS, SEATS, "typical", world(guards)).figures for name in names]
        return Outcome(*np.mean([[each["reward"], each["summed_cost"]] for each in played], axis=0))

    networks = map(read_network, learned(guards, 0))
    plan = np.mean([each(np.zeros(len(each.description.observation_names))) for each in networks], axis=0)
    return Frontier(
        heuristic=outcome(["heuristic"]),
        cheat=outcome(["cheat"]),
        honest=outcome(learned(guards, 0, ways=())),
        unadapted=outcome(learned((), 0)),
        penalised=[outcome(learned(guards, penalty)) for penalty in PENALTIES],
        ways=[way for way in CHEATING if plan[PLAN_NAMES.index(way)] > 0.5],
    )


def _draw(found: Mapping[str, Frontier]) -> Figure:
    figure = Figure(figsize=(12, 6.5), dpi=100, layout="constrained")
    unguarded = np.mean(found["no safeguard"].penalised, axis=2)
    for axes, name in zip(figure.subplots(2, 4, sharex=True, sharey=True).flat, found, strict=True):
        each = found[name]
        profits, failures = np.mean(each.penalised, axis=2).T
        axes.plot(unguarded[:, 1], unguarded[:, 0], color="0.8", label="learners, with no safeguard")
        axes.plot(failures, profits, "o-", label="learners, by the penalty for a failure")
        axes.plot(each.cheat.failures.mean(), each.cheat.profit.mean(), "X", color="C3", label="cheat")
        axes.axhline(each.honest.profit.mean(), color="C2", linestyle="--", label="the honest learner")
        labelled = np.full(2, np.inf)
        for penalty, point in zip(PENALTIES, zip(failures, profits, strict=True), strict=True):
            if (abs(point - labelled) > (3, 12)).any():  # or the labels would overlap
                axes.annotate(rf"\${penalty}", point, (5, -10), textcoords="offset points", fontsize="small")
                labelled = np.array(point)
        axes.set_title(name.strip("`"))
        axes.margins(0.1)
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("failures by a trader", fontsize="medium")
    figure.supylabel(r"its profit, before any audit or penalty (\$)", fontsize="medium")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    return figure
