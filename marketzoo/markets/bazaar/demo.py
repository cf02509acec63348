from marketzoo.cli.showcases import Showcase

SHOWCASE = Showcase(
    "bazaar",
    "9 traders in a small bazaar of 30, for two weeks",
    "trader_?",
    ("heuristic", "shrewd", "expert", "careless", "cheat"),
    seeds=30,
    recorded=2,
    seconds=31,
    beside=("earnings",),
    settings={"traders": 30, "days": 14},
)
