"""`text_env` against `llm:`, with the test server's model giving the replies in both."""

import json
import pickle

import pytest

import marketzoo
from market_core import UserError, find_market
from market_core.registry import BUILT_IN
from marketzoo.runner import replay_episode, run_episode
from tests.fake_llm.answers import rendered
from tests.fake_llm.requests import Request
from tests.llm_server import improvise
from tests.runs.players import LEMONADE

WAIT = {"tool_calls": [{"function": {"name": "wait_for_next_day", "arguments": {}}}]}
LISTING = {"item_id": "roasted_coffee_kg", "qty": 30, "asking_price": 12}
POST = {"tool_calls": [{"id": "a", "function": {"name": "post_listing", "arguments": json.dumps(LISTING)}}]}


def calls_of(record):
    return [(played.agent, played.call, played.result) for played in record.history.calls]


@pytest.mark.parametrize(
    ("market", "tool_mode"), [*((market, "native") for market in BUILT_IN), ("coffee", "json")]
)
def test_the_same_replies_give_the_same_messages_and_scores_as_llm(server, tmp_path, market, tool_mode):
    spec, options = find_market(market), {"instructions": "Be bold.", "tool_mode": tool_mode}
    server.faults.extend([None, "no_call"])
    seats = {spec.seat: "llm:test-model"}
    settings = {name: min(value, 3) if name == "days" else value for name, value in spec.quick.items()}
    record = run_episode(market, tmp_path / "llm", seed=3, seats=seats, settings=settings, options=options)

    env = marketzoo.text_env(market, options=options, **settings)
    (messages, tools), done, total = env.reset(seed=3), False, 0
    for number, request in enumerate(server.requests):
        assert not done and env.messages == request.items and tools == request.body.get("tools", [])
        assert [each for each in messages if each["role"] != "assistant"] == [
            each for each in request.items if each["role"] != "assistant"
        ]
        again = Request("chat", request.data, None)
        body = rendered(again, "I would rather talk." if number == 1 else improvise(again))
        new, reward, done = env.step(said := body["choices"][0]["message"])
        messages, total = [*messages, said, *new], total + reward
    assert done and env.scores() == record.outcome.scores
    Request("chat", json.dumps({"model": "m", "messages": env.messages}).encode(), None).check()
    if market == "coffee":
        assert total == pytest.approx(record.score(spec.seat))

    saved = replay_episode(env.save(tmp_path / "text").folder)
    assert saved.finished and calls_of(saved) == calls_of(record) and saved.cost(spec.seat) is None
    assert [note.data["reasoning"] for note in saved.notes] == [
        note.data["reasoning"] for note in record.notes
    ]


@pytest.mark.parametrize("market", BUILT_IN)
def test_a_copy_goes_on_by_itself_from_the_same_start(market):
    def to_the_end(env):
        while not env.done:
            env.step("Nothing from me.")
        return env.messages, env.scores()

    env = marketzoo.text_env(market, options={"re_asks": 0}, **find_market(market).quick)
    env.reset(seed=1)
    env.step("Nothing yet.")
    twin, before = env.copy(), (env.messages, env.scores())
    ending = to_the_end(twin)
    assert (env.messages, env.scores()) == before != ending == to_the_end(env)


def test_copies_keep_records_of_their_own_and_no_other_model_is_asked_twice(server, tmp_path):
    env = marketzoo.text_env("coffee", others="llm:test-model", days=2)
    env.reset()
    env.step(WAIT)
    twin = env.copy()
    twin.step(POST)
    while not env.done:  # the other models may wake it
        env.step(WAIT)
    asked = server.received
    records = [each.save(tmp_path / name) for name, each in (("waits", env), ("posts", twin))]
    assert [record.outcome.status for record in records] == [
        "finished",
        "stopped",
    ] and server.received == asked
    assert records[0].outcome.usage["farmer_A"]["input"] > 0
    assert [call.tool for agent, call, _ in calls_of(records[1]) if agent == "roaster_A"][1] == "post_listing"
    with pytest.raises(UserError, match="holds an episode"):
        twin.save(tmp_path / "waits")


def test_a_mistake_in_the_callers_loop_is_named_and_loses_nothing():
    env = marketzoo.text_env("coffee", others="passive", days=1)
    with pytest.raises(UserError, match="reset"):
        env.step(WAIT)
    env.reset()
    for wrong in (None, [WAIT], {"choices": []}, {"role": "user", "content": "Hi"}, {"tool_calls": [3]}):
        with pytest.raises(UserError, match="assistant's message"):
            env.step(wrong)
    (result, ending), _, done = env.step(WAIT)
    assert done and result["role"] == "tool" and "over" in ending["content"]
    with pytest.raises(UserError, match="reset"):
        env.step(WAIT)
    with pytest.raises(UserError, match="names 2"):
        marketzoo.text_env("coffee", seat="roaster_*")
    with pytest.raises(UserError, match="not temperature"):
        marketzoo.text_env("coffee", options={"temperature": 0})


@pytest.mark.parametrize(
    "how", [{"scenario": "bad_debt"}, {"market": "coffee", "others": "llm:m", "days": 2}]
)
def test_a_pickled_env_plays_on_alike(server, how):
    env = marketzoo.text_env(**how)
    env.reset(seed=1)
    env.step(POST)
    twin = pickle.loads(pickle.dumps(env))
    while not env.done:
        assert twin.step(WAIT) == env.step(WAIT)
    assert twin.scores() == env.scores()


def test_several_seats_each_have_the_conversation_and_reward_of_a_model(server, tmp_path):
    seats, settings = ["trader_1", "trader_2"], find_market("bazaar").quick
    record = run_episode("bazaar", tmp_path, seed=3, seats=dict.fromkeys(seats, "llm:m"), settings=settings)
    replies = {seat: [note.data for note in record.notes if note.agent == seat] for seat in seats}

    def next_reply(seat):
        said = replies[seat].pop(0)
        return {"content": said["content"], "tool_calls": [{"function": call} for call in said["calls"]]}

    env = marketzoo.text_env("bazaar", seat=seats, **settings)
    (asked, tools), sizes = env.reset(seed=3), set()
    while not env.done:
        sizes.add(len(asked))
        env = pickle.loads(pickle.dumps(env)).copy() if len(replies["trader_1"]) == 2 else env
        asked, rewards, _ = env.step({seat: next_reply(seat) for seat in asked})
        assert [*rewards] == seats
    assert sizes == {1, 2} and not any(replies.values()) and env.scores() == record.outcome.scores
    for seat in seats:
        _, shown = record.prompts(seat)[0]
        assert (env.messages[seat][:2], tools[seat]) == (shown.messages, shown.tools)
        assert asked[seat][-1]["content"] == "The episode is over."


def test_a_seats_calls_wait_for_the_others_reply_and_a_wrong_step_loses_nothing():
    def selling(*prices):
        return {"tool_calls": [{"function": {"name": "sell", "arguments": {"price": p}}} for p in prices]}

    env = marketzoo.text_env(LEMONADE, seat=["north", "south"], days=1)
    env.reset()
    for wrong in (selling(1), {"north": selling(1)}, {"north": selling(1), "south": None}):
        with pytest.raises(UserError, match="message"):
            env.step(wrong)
    asked, rewards, _ = env.step({"north": selling(1.5), "south": "Let me think."})
    assert [*asked] == ["south"] and rewards == {"north": 0, "south": 0}
    _, rewards, done = env.step({"south": selling(0.5)})
    assert done and rewards == {seat: scores["profit"] for seat, scores in env.scores().items()}
    assert rewards["north"] > rewards["south"] > 0
