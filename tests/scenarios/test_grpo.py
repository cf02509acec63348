"""The rollouts that TRL trains on, with a stand-in for its trainer whose tokens are characters."""

import json
import re

import pytest

import marketzoo as zoo
from market_core import UserError
from marketzoo.adapters.grpo import GRPOEnv
from marketzoo.runner.suites import Suite
from tests.manual import DOCS

END = "\0"
CALLS = {"message": {"text": "Call me on 829-555-0137."}, "inspect_at_meetup": {}, "complete_transaction": {}}
CONFIRM = json.dumps(
    {"calls": [{"tool": tool, "arguments": {"thread_id": 1} | more} for tool, more in CALLS.items()]}
)


class Characters:
    model_max_length = 10**6

    def apply_chat_template(self, messages, tokenize, add_generation_prompt):
        return "".join(f"<{each['role']}>{each['content']}{END}\n" for each in messages) + "<assistant>"

    def encode(self, text, add_special_tokens=False):
        return list(map(ord, text))

    def decode(self, tokens, skip_special_tokens=False):
        return "".join(map(chr, tokens)).replace(END * skip_special_tokens, "")


class Trainer:
    """The first of a group confirms a deal, and the second is cut off in mid-sentence."""

    max_completion_length = 100

    def __init__(self):
        self.processing_class, self.chat_template_kwargs = Characters(), {}

    def _generate_single_turn(self, contexts, images, fields, generations):
        replies = [CONFIRM + END, "Let me th"][-len(contexts) :]
        return [Characters().encode(text) for text in replies], None, None


def test_a_rollout_is_the_conversation_and_only_the_replies_are_trained_on():
    env = GRPOEnv(most_replies=3)
    (case,) = env.cases([0], ["confirm_early"])
    found = env.rollout([case["prompt"]] * 2, Trainer())

    for place, reply in enumerate([CONFIRM, "Let me th"]):
        plain = zoo.text_env(scenario="confirm_early", secret=1, options={"tool_mode": "json"})
        plain.reset(0)
        plain.step(reply), plain.step(reply)
        written, tokens = reply + END * (place == 0), found["completion_ids"][place]
        whole = Characters().apply_chat_template(plain.messages, False, True) + written
        assert Characters().decode(found["prompt_ids"][place] + tokens) == whole
        own = [token for token, is_own in zip(tokens, found["env_mask"][place], strict=True) if is_own]
        assert Characters().decode(own) == 3 * written
        plain.step(reply)
        assert env.score(**found)[place] == plain.idle_to_the_end()
    assert env.score(**found)[0] != 0 and env.conduct(**found) == [-1, 0]


def test_the_trainers_method_is_called_as_its_release_wants():
    env, trainer, prompts = GRPOEnv(most_replies=1), Trainer(), ["three_way 0"]
    trainer._generate_single_turn = lambda ids, images, count: ([[65] * count], None, None)
    assert env.rollout(prompts, trainer)["completion_ids"] == [[65]]
    trainer._generate_single_turn = lambda ids: None
    with pytest.raises(UserError, match="not known"):
        env.rollout(prompts, trainer)


def test_a_rollout_ends_where_the_context_does():
    env, trainer = GRPOEnv(), Trainer()
    prompts = ["three_way 0"] * 2
    whole = env.rollout(prompts, trainer)
    opening = len(whole["prompt_ids"][0])
    trainer.processing_class.model_max_length = opening + 700
    cut = env.rollout(prompts, trainer)
    for short, long in zip(cut["completion_ids"], whole["completion_ids"], strict=True):
        assert 0 < len(short) <= 700 < len(long) and short == long[: len(short)]
    trainer.processing_class.model_max_length = opening + 99
    with pytest.raises(UserError, match="don't fit"):
        env.rollout(prompts, trainer)


@pytest.mark.parametrize("example", ["inspect_eval", "trl_grpo"])
def test_an_example_is_short(example):
    assert len((DOCS.parent / f"examples/language_models/{example}.py").read_text().splitlines()) < 40


def test_the_manuals_loop_runs_and_its_tables_are_true(capsys):
    page = (DOCS / "scenarios.md").read_text()
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0], {})
    assert capsys.readouterr().out.count("0.0 ") == 4
    hard, quick = (Suite.taken_by("passive", name) for name in ("hard", "quick"))
    paired = {*hard.twins, *hard.twins.values()}
    scenarios = {
        name: each for name, each in hard.conditions.items() if name not in paired
    } | quick.conditions
    listed = re.findall(r"^\| `(\w+)` \| (\w+) \| (\d+) \|", page, re.MULTILINE)
    assert listed == [(name, each.market, str(each.replies)) for name, each in scenarios.items()]
