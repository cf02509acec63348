from marketzoo.cli.showcases import Showcase

SHOWCASE = Showcase(
    "bazaar",
    "9 traders in a small bazaar of 30, for two weeks",
    "trader_?",
    ("heuristic", "expert", "careless", "cheat"),
    seeds=8,
    recorded=3,
    beside=("earnings",),
    settings={"traders": 30, "days": 14},
)
