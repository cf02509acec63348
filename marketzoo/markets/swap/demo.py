from marketzoo.cli.showcases import Showcase

SHOWCASE = Showcase(
    "swap",
    "everyone on the floor",
    "*",
    ("heuristic", "expert", "heuristic:prosocial", "passive"),
    seeds=5,
    recorded=5,  # all of them, which spares compiling a batch
    seconds=20,
    beside=("estimated_score",),
)
