"""Arguments, actions, masks, seeds and the envs' corners."""

import math
import subprocess
import sys
import zlib

import numpy as np
import pettingzoo
import pytest
from gymnasium.error import ResetNeeded

import coffee_env
import marketzoo
from market_core import Call, Choice, Fields, Flag, Items, Money, Refusal, UserError, Whole, Words
from market_core.rendering import printable
from market_core.seeds import next_seed, scramble, stream, uniforms

ORDER = Fields(
    "order",
    "",
    (
        Items("items", "", Fields("item", "", (Whole("qty", "", 1, 9), Money("price", "", 0.01, 5))), 1, 2),
        Choice("speed", "", ("slow", "fast"), default="slow"),
        Flag("gift", "", default=None),
        Words("note", "", 5, default=""),
    ),
)


def test_arguments_are_read_as_models_write_them():
    given = {
        "items": [{"qty": "2", "price": "1.15"}, {"qty": 3.0, "price": 5}],
        "speed": " Fast",
        "note": None,
    }
    items = [{"qty": 2, "price": 115}, {"qty": 3, "price": 500}]
    assert ORDER.check(given) == {"items": items, "speed": "fast", "gift": None, "note": ""}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "order needs items"),
        ({"items": []}, "a list of 1 to 2"),
        ({"items": [{"qty": 1.5, "price": 1}]}, "Entry 1 of items: qty must be a whole number from 1 to 9"),
        ({"items": [{"qty": True, "price": 1}]}, "qty"),
        ({"items": [{"qty": 1, "price": math.nan}]}, "price"),
        ({"itmes": []}, "Did you mean 'items'"),
        ({"items": [{"qty": 1, "price": 1}], "note": "too long"}, "the most is 5"),
        ("items", "object of named arguments"),
    ],
)
def test_a_refusal_says_what_would_work(given, message):
    with pytest.raises(Refusal, match=message):
        ORDER.check(given)


def test_a_plain_call_is_strict_json():
    call = Call("x", {"a": math.inf, "b": np.int64(3), "c": "\ud800", "d": (1, 10**5000)}).plain()
    assert call.arguments == {"a": "inf", "b": 3, "c": "?", "d": [1, "a huge number"]}


def test_rows_name_the_objects_of_the_rounds_opening_state():
    env = coffee_env.parallel_env(shuffle_turns=False)
    env.reset(seed=0)
    post = Call("post_listing", {"item_id": "green_coffee_kg", "qty": 5, "asking_price": 4})
    observations, *_, infos = env.step(dict.fromkeys(env.agents, Call("view_deals")) | {"farmer_B": post})
    assert infos["roaster_A"]["action_mask"]["make_offer"]["listing_row"].tolist() == [1] + [0] * 31
    seen = dict(zip(env.observation_names, observations["roaster_A"]["observation"], strict=True))
    assert (seen["listings.0.id"], seen["listings.0.firm"], seen["listings.0.price"]) == (1, 1, 4)
    action = env.action_space("roaster_A").sample()
    action["tool"] = [tool.name for tool in env.market.tools].index("make_offer")
    action["make_offer"] |= {"listing_row": 0, "qty": 5}
    env.step({"farmer_A": post, "roaster_A": action})  # farmer_A's new listing takes row 0 first
    assert (
        env.market.apply("roaster_A", "view_offers", {"direction": "all", "page": 1})["offers"][0][
            "listing_id"
        ]
        == 1
    )


@pytest.mark.parametrize(
    "action", [None, 3, "wait", {}, {"tool": 99}, {"tool": -1}, {"tool": 0, "post_listing": 1}]
)
def test_a_malformed_action_is_a_refusal(action):
    env = coffee_env.parallel_env()
    env.reset(seed=0)
    assert env.step({"farmer_A": action})[-1]["farmer_A"]["result"]["ok"] is False


def test_text_spaces_hold_real_language():
    env = coffee_env.env(text=True)
    env.reset(seed=0)
    assert env.observation_space("farmer_A").contains(env.last()[0])
    assert all(
        env.action_space("farmer_A")["send_message"]["body"].contains(text) for text in ("", "café ☕")
    )


def test_aec_asks_only_those_awake():
    env = coffee_env.env()
    env.reset(seed=0)
    for agent in env.possible_agents:
        env.step(Call("view_deals" if agent == "roaster_B" else "wait_for_next_day"))
    for _ in range(3):
        assert env.agent_selection == "roaster_B"
        env.step(Call("view_deals"))


def test_an_unseeded_reset_plays_a_hash_of_the_last_seed():
    env = pettingzoo.make("parallel", "marketzoo/Coffee-v0", days=2)
    with pytest.raises(ResetNeeded):
        env.step({})
    env.reset(seed=3)
    assert env.reset()[1]["farmer_A"]["seed"] == next_seed(3) >= 2**32
    with pytest.raises(UserError, match="seed"):
        env.reset(seed=-1)


def test_draws_depend_on_their_key_alone():
    assert scramble(np.zeros(1, np.uint64))[0] == 0xE220A8397B1DCDAF  # SplitMix64's first output from seed 0
    assert stream(1, "a", 2).random() == stream(1, "a", 2).random() != stream(1, "a", 2, 0).random()
    draws = uniforms(5, "test", np.arange(20_000))
    assert (draws.mean(), draws.var()) == pytest.approx((1 / 2, 1 / 12), abs=0.005)


def test_control_characters_are_spelt_out():
    assert printable("a\x1b[2J\r\nb\u202e") == "a\\x1b[2J\\r\nb\\u202e"


def test_an_unknown_player_is_named():
    with pytest.raises(UserError, match="Did you mean 'heuristic'"):
        marketzoo.player("heuristc").reset(coffee_env.env().seat("roaster_A"), 0)


def test_importing_brings_in_nothing_heavy():
    program = "import sys, marketzoo; print(*{'torch', 'openai', 'pandas', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""


def test_an_edit_in_another_file_recompiles_a_cached_kernel(tmp_path):
    package = tmp_path / "tiny"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "rule.py").write_text(
        "from market_core.compiled import kernel\nfrom tiny.figures import FEE\n"
        "@kernel\ndef fee(): return FEE"
    )

    def run():
        command = [sys.executable, "-B", "-c", "from tiny.rule import fee; print(fee())"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        return int(done.stdout), "Compiling tiny" in done.stderr

    (package / "figures.py").write_text("FEE = 1")
    assert [run(), run()] == [(1, True), (1, False)]
    (package / "figures.py").write_text("FEE = 2")
    assert run() == (2, True)


@pytest.mark.parametrize("seed", [0, 7, 2**32 - 1, 2**32, 2**45 + 5, 2**62, np.int64(2**40)])
def test_a_stream_is_numpys_own_for_the_list_of_its_keys(seed):
    entropy = [seed, zlib.crc32(b"supply"), 3, 0, seed, zlib.crc32(b"farm")]
    assert stream(seed, "supply", 0, seed, "farm").random() == np.random.default_rng(entropy).random()
