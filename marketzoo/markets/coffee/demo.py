from marketzoo.cli.showcases import Showcase

SHOWCASE = Showcase(
    "coffee",
    "one roaster in a chain of six firms",
    "roaster_A",
    ("heuristic", "expert", "paper_roaster", "random", "passive"),
    seeds=200,
    recorded=5,
    seconds=35,
)
