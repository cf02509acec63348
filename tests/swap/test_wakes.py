"""What a person is told of lines that came after their own last look."""

from market_core import Call
from tests.swap.floors import PASS, call, floor_of, names, next_lap


def test_a_line_is_news_once():
    market = floor_of()
    market.play(
        dict.fromkeys(market.awake(), PASS) | {"person_1": Call("post_message", {"text": "Any poetry?"})}
    )
    next_lap(market)
    assert "Any poetry?" in market.describe("person_2")
    next_lap(market)
    assert "Any poetry?" not in market.describe("person_2")


def test_a_pass_ends_a_wake_at_once():
    market = floor_of()
    call(market, 1, "pass_turn")
    assert sorted(market.awake()) == names(2, 3, 4)
