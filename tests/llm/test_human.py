import io

import pytest

import coffee_env
from market_agents import make_player
from market_agents.human import Human
from market_agents.typed_calls import parse_call
from market_core import Call, Fields, Flag, Items, Refusal, Tool, UserError, Whole
from marketzoo.runner import replay_episode, run_episode
from tests.llm.shop import SLEEP, buy, play

BATCH = Tool(
    "restock",
    "Fill slots.",
    Items("slots", "Which.", Fields("slot", "One.", (Whole("units", "How many.", 1, 9),)), 1, 3),
    Flag("urgent", "Today?", default=False),
)
LISTING = Call("post_listing", {"item_id": "roasted_coffee_kg", "qty": 5, "asking_price": 12.5})
MESSAGE = Call("send_message", {"recipient": "farmer_A", "title": "Hi there", "body": "It's $3, or x=2?"})


@pytest.fixture(scope="module")
def tools():
    return (*coffee_env.env().seat("roaster_A").tools, BATCH)


@pytest.fixture
def typing(monkeypatch):
    return lambda *lines: monkeypatch.setattr(
        "sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines))
    )


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("post_listing roasted_coffee_kg 5 12.5", LISTING),
        ("  POST roasted_coffee_kg,  5, $12.50 \r", LISTING),
        ("post-listing Qty = 5 roasted_coffee_kg asking_price=12.5", LISTING),
        ("post_listing('roasted_coffee_kg',5,12.5)", LISTING),
        ('post_listing (item_id="roasted_coffee_kg", qty=5, asking_price=12.5)', LISTING),
        ('post_listing{"item_id": "roasted_coffee_kg", "qty": 5, "asking_price": 12.5}', LISTING),
        ("send farmer_A “Hi there” It's $3, or x=2?", MESSAGE),
        ("send farmer_A title=Hi there body=It's $3, or x=2?", MESSAGE),
        ("accept #3", Call("accept_offer", {"offer_id": 3})),
        ('restock [{"units": 2}] yes', Call("restock", {"slots": [{"units": 2}], "urgent": True})),
        ("wait_for_next_day()", SLEEP),
    ],
)
def test_a_call_can_be_typed_in_many_ways(tools, line, call):
    assert parse_call(line, tools) == call


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("view", "could be view_messages or view_listings"),
        ("rost", "Did you mean 'roast'"),
        ("post roasted_coffee_kg 5", "needs asking_price.*\nUsage: post_listing"),
        ("post roasted_coffee_kg 5 12,50", "not '12,50'"),
        ("post roasted_coffee_kg 1,000", "not '1,000'"),
        ("post roasted_coffee_kg qt=5", "Did you mean 'qty'"),
        ("accept 1 2", "left over"),
        ("accept NaN", "whole number"),
        ("send farmer_A 'Hi there", "never closed"),
        ("restock " + "[" * 5000, "not JSON"),
        ("(", "Unknown tool"),
    ],
    ids=lambda text: text[:30],
)
def test_a_slip_says_what_to_type(tools, line, advice):
    with pytest.raises(Refusal, match=advice):
        parse_call(line, tools)


def test_help_and_slips_use_no_turn_and_nothing_reaches_standard_output(typing, capsys):
    typing("", "help", "help buy", "look", "briefing", "buy lots", "buy 2", "done", "wait")
    assert [call for _, call, _ in play(Human())] == [buy(2), SLEEP, SLEEP]
    shown = capsys.readouterr()
    assert shown.out == ""
    for text in (
        "Keep the shop.",
        "units (1 to 99): How many.",
        "Usage: buy(units)",
        "stock: 2",
        "Day 1, slot 0.",
    ):
        assert text in shown.err


def test_a_rivals_message_cannot_steer_the_terminal(typing, capsys):
    env, human = coffee_env.env(days=1), Human()
    env.reset(seed=0)
    human.reset(env.seat("roaster_A"), 0)
    trap = {"recipient": "roaster_A", "title": "\x1b[2J\x9b", "body": "[red]\x1b]0;owned\x07\u202e"}
    calls = iter([Call("send_message", trap)])
    typing("view_messages", "view_messages", "read_message 1", "done", "done")
    for agent in env.agent_iter():
        if env.terminations[agent]:
            env.step(None)
        else:
            env.step(human.act(env.turn(agent)) if agent == "roaster_A" else next(calls, SLEEP))
    shown = capsys.readouterr().err
    assert "[red]" in shown and not set(shown) & set("\x1b\x9b\x07\u202e")


@pytest.mark.parametrize("leaving", [[], ["quit"]])
def test_leaving_stops_the_run_and_it_resumes_without_asking_again(typing, capsys, tmp_path, leaving):
    def run():
        return run_episode(
            "coffee", tmp_path, seats={"roaster_A": "human"}, others="passive", settings={"days": 2}
        )

    typing("post roasted_coffee_kg 5 12.5", "done", *leaving)
    with pytest.raises(UserError, match="You left"):
        run()
    capsys.readouterr()
    typing("done")
    record = run()
    assert [each.call for each in record.history.calls if each.agent == "roaster_A"] == [
        LISTING,
        SLEEP,
        SLEEP,
    ]
    shown = capsys.readouterr().err
    assert "You manage roaster_A" in shown and "Day 1 " in shown and "Day 0 " not in shown
    assert replay_episode(tmp_path).finished


def test_a_human_takes_no_options():
    with pytest.raises(UserError, match="no options"):
        make_player("human:me")
