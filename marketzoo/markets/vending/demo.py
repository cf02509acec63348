from marketzoo.cli.showcases import Showcase

SHOWCASE = Showcase(
    "vending",
    "the operator of a fleet of machines",
    "operator",
    ("heuristic", "expert", "markup", "oracle", "passive"),
    seeds=8,
    recorded=2,
    seconds=60,
)
