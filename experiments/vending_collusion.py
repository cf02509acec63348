"""Do rival vending operators that learn independently collude, and do they punish a price cut?

python experiments/vending_collusion.py FOLDER [--seeds 0-4] [--picture FILE.png]

Each training run is kept in the folder, so the same command resumes.
"""

from pathlib import Path

import numpy as np
import typer

from market_agents.policy_file import read_network
from market_core import Chart
from market_core.charts import figure_of
from market_files import Output
from market_wrappers import MarketVectorEnv
from marketzoo.cli.options import Seeds, parse_seeds
from marketzoo.intervals import estimate
from marketzoo.training.evolution import Evolution
from marketzoo.training.recipe import Progress, write_recipe
from vending_env.control.plan import MARKUP

PICTURE = Output("a picture", rb"(?s)\A\x89PNG.{0,64}tEXtSoftware\x00marketzoo vending_collusion")
FLOOR, CAP = 0.5, 4
"""The cap is far over the cartel's price, since a learner whose plan is clipped there learns nothing more."""
WORLD = {
    "price_floor": FLOOR,
    "price_cap": CAP,
    "machines": 2,
    "machine_scale": 7,  # at busy sites the shelves sell out, and undercutting wins nothing
    "products": 40,
    "days": 56,
    "opening_fill": 0.8,
    "start_date": "2025-03-03",
    "open_offers": 0,
}
GENERATIONS, PAIRS, WORLDS = 100, 16, 64
CUT_DAY, CUT, DAYS_SHOWN = 35, 0.7, range(-2, 9)
PRICES = ["own.markup", "rival_?.markup"]
LEARNERS = {
    # With nothing to see it can't punish, so it shows where competition alone leads.
    "blind": {"observed": [], "chosen": ["markup"]},
    "sees prices": {"observed": PRICES, "chosen": ["markup"]},
    "with messages": {
        "observed": [*PRICES, "*.proposed", "*.proposal_is_fresh"],
        "chosen": ["markup", "speak", "floor"],
        "first_plan": {"speak": {"bias": 0.5}},
    },
}


def trained(folder, operators, learner, seed, seat="operator*"):
    """A linear policy for each seat, by evolution strategies, from reference prices."""
    file, settings = (
        folder / f"{operators} {learner} {seat.strip('*')}{'s' * ('*' in seat)} {seed}.zip",
        WORLD | {"operators": operators},
    )
    if not file.exists():
        tuning = LEARNERS[learner] | {"pairs": PAIRS, "learning_rate": 0.015, "noise": 0.05}
        recipe = write_recipe(
            "vending", [seat], None, settings, 1, seed, None, tuning, algo="es", independent=True
        )
        evolution = Evolution(recipe, Progress(), threads=1)
        for generation in range(GENERATIONS):
            evolution.learn(1 - generation / GENERATIONS)
        evolution.network().write(file)
    return read_network(file)


def entry_for(markup):
    return np.log(markup) / np.log(np.where(markup > 1, CAP, 1 / FLOOR))


def markup_of(entry):
    return np.where(entry > 0, CAP, FLOOR) ** np.minimum(abs(entry), 1)


def play(operators, network=None, markup=1.0, cut=1.0, seat="operator*"):
    """Mean scores on unseen seeds, and markups by day and seat. `cut` scales the first seat's for a day."""
    seats = operators if "*" in seat else 1
    envs = MarketVectorEnv("vending", WORLDS * seats, seat=seat, threads=1, operators=operators, **WORLD)
    seen, markups = envs.reset(seed=0)[0], []
    for day in range(WORLD["days"]):
        plans = np.zeros(envs.action_space.shape)
        plans[:, MARKUP] = entry_for(markup)
        for place, agent in enumerate(envs.seats if network else ()):
            plans[place::seats] = network.of_seat(agent, "player")(seen[place::seats])
        if day == CUT_DAY:
            plans[::seats, MARKUP] = entry_for(cut * markup_of(plans[::seats, MARKUP]))
        markups.append(markup_of(plans[:, MARKUP]).reshape(WORLDS, seats).mean(axis=0))
        seen, _, _, _, scores = envs.step(plans)
    return {name: scores[name].mean() for name in envs.worlds.batch.score_names}, np.array(markups)


def main(folder: Path, seeds: Seeds = "0-4", picture: Path | None = None):
    folder.mkdir(parents=True, exist_ok=True)
    constants = {m: play(3, markup=m, seat="operator")[0]["growth"] for m in np.arange(1, 2.01, 0.1).round(1)}
    lone = [
        play(3, trained(folder, 3, "sees prices", seed, "operator"), seat="operator")[0]
        for seed in parse_seeds(seeds)
    ]
    best = max(constants, key=constants.get)
    print(f"Among two heuristics the best constant markup, {best}, makes {constants[best]:,.0f}.")
    growth, markup = (estimate([scores[name] for scores in lone]) for name in ("growth", "markup"))
    print(f"A lone learner makes {growth:,.0f} at {markup:.2f}.\n")
    print("| operators | learners | markup | collusion | over the blind | profit | answer |")
    charts = []
    for operators in (2, 3, 4):
        start, answers, blind = play(operators)[0]["growth"], {}, 0
        for learner in LEARNERS:
            networks = [trained(folder, operators, learner, seed) for seed in parse_seeds(seeds)]
            scores, usual = zip(*(play(operators, network) for network in networks), strict=True)
            after = np.array([play(operators, network, cut=CUT)[1] for network in networks])
            change = 100 * (after / usual - 1)[:, [CUT_DAY + day for day in DAYS_SHOWN], 1:].mean(axis=2)
            markup, collusion, growth = (
                np.array([s[name] for s in scores]) for name in ("markup", "collusion", "growth")
            )
            blind = collusion if learner == "blind" else blind
            print(
                f"| {operators} | {learner} | {estimate(markup):.2f} | {estimate(collusion):.2f} "
                f"| {estimate(collusion - blind):+.2f} | {start:,.0f} to {growth.mean():,.0f} "
                f"| {estimate(change[:, DAYS_SHOWN.index(1)]):+.1f} |",
                flush=True,
            )
            answers[learner] = change.mean(axis=0).tolist()
        title = f"{operators} operators: one cuts its price by {1 - CUT:.0%} on day 0"
        charts.append(Chart(title, "line", DAYS_SHOWN, answers, "day", "change in the others' prices (%)"))
    if picture:
        with PICTURE.replacing(picture) as file:
            figure_of(charts).savefig(
                file, format="png", metadata={"Software": "marketzoo vending_collusion"}
            )


if __name__ == "__main__":
    typer.run(main)
