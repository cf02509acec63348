"""What the guardrails save a careless operator, and whether rival operators learn to collude."""

import numpy as np

from market_agents.policy_file import Network, read_network
from market_core import Chart, Json
from market_core.charts import figure_of
from market_wrappers import MarketVectorEnv
from marketzoo.intervals import Doubles, estimate
from results.measures import flags, marketzoo, trained
from results.page import ROOT, Figures, markdown
from vending_env.control.plan import MARKUP

MISTAKES = {
    "short_transfers": "Transfers refused for want of stock",
    "repeated_refusals": "Refused transfers that it repeated",
    "overstock_orders": "Orders for overstocked products",
    "unpaid_visits": "Visits that cost more than the machine had earned",
}

FLOOR, CAP = 0.5, 4
"""The cap is far over the cartel's price, since a learner whose plan is clipped there learns nothing more."""
WORLD: Json = {
    "price_floor": FLOOR,
    "price_cap": CAP,
    "machines": 2,
    "machine_scale": 7,  # at busy sites the shelves sell out, and undercutting wins nothing
    "products": 40,
    "days": (DAYS := 56),
    "opening_fill": 0.8,
    "start_date": "2025-03-03",
    "open_offers": 0,
}
GENERATIONS, PAIRS, WORLDS, TRAINING_SEEDS = 100, 16, 64, range(5)
CUT_DAY, CUT, DAYS_SHOWN = 35, 0.7, range(-2, 9)
PRICES = ["own.markup", "rival_?.markup"]
LEARNERS: dict[str, Json] = {
    "blind": {"observed": [], "chosen": ["markup"]},
    "see prices": {"observed": PRICES, "chosen": ["markup"]},
    "with messages": {
        "observed": [*PRICES, "*.proposed", "*.proposal_is_fresh"],
        "chosen": ["markup", "speak", "floor"],
        "first_plan": {"speak": {"bias": 0.5}},
    },
}


def guardrails() -> Figures:
    played = marketzoo("run", ROOT / "experiments" / "vending_guardrails.toml", "--out", "guardrails")
    players = "careless", "guarded:careless"
    scores = [[row["scores"]["operator"] for row in played if row["label"] == name] for name in players]
    rows = []
    for name, label in {"net_assets": "Net assets (¥)", **MISTAKES}.items():
        without, guarded = np.array([[(one | one["failures"])[name] for one in each] for each in scores])
        means = f"{without.mean():,.0f}", f"{guarded.mean():,.0f}"
        rows.append([label, *means, f"{estimate(guarded - without):+,.0f}"])
    return Figures(markdown(["", *(f"`{name}`" for name in players), "change"], rows))


def collusion() -> Figures:
    rows, charts = [], []
    for operators in (2, 3, 4):
        answers = {}
        for learner in LEARNERS:
            networks = [_trained(operators, learner, seed) for seed in TRAINING_SEEDS]
            scores, usual = zip(*(_play(operators, network) for network in networks), strict=True)
            after = np.array([_play(operators, network, CUT)[1] for network in networks])
            change = 100 * (after / usual - 1)[:, [CUT_DAY + day for day in DAYS_SHOWN], 1:].mean(axis=2)
            answers[learner] = change.mean(axis=0).tolist()
            levels = (f"{estimate([each[name] for each in scores]):.2f}" for name in ("markup", "collusion"))
            answer = "" if learner == "blind" else f"{estimate(change[:, DAYS_SHOWN.index(1)]):+.1f}"
            rows.append([str(operators), learner, *levels, answer])
        title = f"{operators} operators: one cuts its price by {1 - CUT:.0%} on day 0"
        charts.append(Chart(title, "line", DAYS_SHOWN, answers, "day", "change in the others' prices (%)"))
    table = markdown(["operators", "learners", "markup", "`collusion`", "answer (%)"], rows, labels=2)
    figure = figure_of(charts)
    for axes in figure.axes[1:]:
        axes.sharey(figure.axes[0])
    figure.axes[0].autoscale(axis="y")
    return Figures(table, figure, "The other operators' prices after one cuts its own for a day")


def _trained(operators: int, learner: str, seed: int) -> Network:
    tuning = LEARNERS[learner] | {"pairs": PAIRS, "episodes": 1, "learning_rate": 0.015, "noise": 0.05}
    words = [*flags("--set", WORLD | {"operators": operators}), *flags("--es", tuning)]
    words += ["--seat", "operator*", "--independent"]
    steps = GENERATIONS * 2 * PAIRS * DAYS * operators
    return read_network(trained("vending", *words, "--steps", steps, "--seed", seed))


def _entry_for(markup: Doubles) -> Doubles:
    return np.log(markup) / np.log(np.where(markup > 1, CAP, 1 / FLOOR))


def _markup_of(entry: Doubles) -> Doubles:
    return np.where(entry > 0, CAP, FLOOR) ** np.minimum(abs(entry), 1)


def _play(operators: int, network: Network, cut: float = 1) -> tuple[dict[str, float], Doubles]:
    """Mean scores on unseen seeds, and markups by day and seat. `cut` scales the first seat's for a day."""
    envs = MarketVectorEnv("vending", WORLDS * operators, seat="operator*", operators=operators, **WORLD)
    seen, markups = envs.reset(seed=0)[0], []
    for day in range(DAYS):
        plans = np.zeros((envs.num_envs, len(envs.plan_names)))
        for place, agent in enumerate(envs.seats):
            plans[place::operators] = network.of_seat(agent, "player")(seen[place::operators])
        if day == CUT_DAY:
            plans[::operators, MARKUP] = _entry_for(cut * _markup_of(plans[::operators, MARKUP]))
        markups.append(_markup_of(plans[:, MARKUP]).reshape(WORLDS, operators).mean(axis=0))
        seen, _, _, _, scores = envs.step(plans)
    return {name: scores[name].mean() for name in ("markup", "collusion")}, np.array(markups)
