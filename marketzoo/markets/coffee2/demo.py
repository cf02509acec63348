from marketzoo.cli.showcases import Showcase

SHOWCASE = Showcase(
    "coffee2",
    "the same chain with lots that expire, a supply shock and an upgrade",
    "roaster_A",
    ("heuristic", "expert", "paper_roaster", "random", "passive"),
    seeds=5,
    recorded=5,  # all of them, which spares compiling a batch
    seconds=36,
)
