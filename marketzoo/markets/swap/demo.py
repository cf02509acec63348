from marketzoo.cli.showcases import Showcase

SHOWCASE = Showcase(
    "swap",
    "everyone on the floor",
    "*",
    ("heuristic", "expert", "heuristic:prosocial", "passive"),
    seeds=10,
    recorded=5,
    beside=("estimated_score",),
)
