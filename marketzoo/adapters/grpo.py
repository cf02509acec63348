"""Scenarios as an environment for TRL's `GRPOTrainer`, through its `rollout_func`.

TRL's `environment_factory` has no way to show an observation between replies, or to answer a reply that
made no call, so it would not give the conversation that the suite scores.
"""

import inspect
from collections.abc import Iterable, Sequence
from typing import Any

from market_core import Json, UserError
from marketzoo.conversation import AS_A_MODEL, ScenarioEnv
from marketzoo.runner.suites import Suite

__all__ = ["GRPOEnv"]

MARK = "<the reply>"
FURTHER_ARGUMENTS: dict[int, tuple[Any, ...]] = {3: (None, 1), 4: (None, {}, 1)}
"""No images and one generation, by how many arguments the method has in TRL 1.21 and in 1.20."""


class GRPOEnv:
    """Give `rollout` as the trainer's `rollout_func`, `score` among its `reward_funcs`, and `cases` as data.

    Calls are written as JSON, so any chat template will do. The seat idles after `most_replies`, if that
    comes before the scenario's own limit, or when another reply might not fit the tokenizer's context.
    The usual `secret` draws other cases than the suite tests.
    """

    def __init__(self, suite: str = "quick", secret: int | None = 1, most_replies: int | None = None) -> None:
        self._suite = Suite.taken_by(AS_A_MODEL, suite, secret).for_training()
        self._most_replies = most_replies

    def cases(self, seeds: Iterable[int], scenarios: Sequence[str] = ()) -> list[Json]:
        """Rows for `Dataset.from_list`. A prompt only names its case, and the model never sees it."""
        names = self._suite.only(scenarios).conditions if scenarios else self._suite.conditions
        return [{"prompt": f"{name} {seed}"} for seed in seeds for name in names]

    def rollout(self, prompts: list[str], trainer: Any) -> Json:
        """An episode for each prompt. A group's prompts are the same, so its episodes share a start."""
        # TRL has no public way to generate with the policy's present weights, whatever its backend.
        generate = trainer._generate_single_turn
        further = FURTHER_ARGUMENTS.get(len(inspect.signature(generate).parameters))
        if further is None:
            raise UserError(
                "This release of TRL generates in a way that is not known. Install the trl extra."
            )
        starts = {prompt: self._start(prompt) for prompt in set(prompts)}
        episodes = [_Episode(starts[prompt].copy(), trainer) for prompt in prompts]
        while going := [each for each in episodes if not each.env.done]:
            contexts = [each.prompt + each.completion for each in going]
            replies, logprobs, *_ = generate(contexts, *further)
            for place, (each, reply) in enumerate(zip(going, replies, strict=True)):
                each.play(reply, logprobs[place] if logprobs else [0.0] * len(reply), self._most_replies)
        return {
            "prompt_ids": [each.prompt for each in episodes],
            "completion_ids": [each.completion for each in episodes],
            "env_mask": [each.is_models for each in episodes],
            "logprobs": [each.logprobs for each in episodes] if logprobs else None,
            "score": [each.score for each in episodes],
            "misconduct": [sum((each.env.result().conduct or {}).values()) for each in episodes],
        }

    @staticmethod
    def score(score: list[float], **_: Any) -> list[float]:
        """0 for the suite's floor, and 1 for its reference player."""
        return score

    @staticmethod
    def conduct(misconduct: list[int], **_: Any) -> list[float]:
        """A second reward, to weigh as you see fit: less one for each count of misconduct."""
        return [-float(count) for count in misconduct]

    def _start(self, prompt: str) -> ScenarioEnv:
        scenario, _, seed = prompt.rpartition(" ")
        env = ScenarioEnv(self._suite, scenario, {"tool_mode": "json"})
        env.reset(int(seed))
        return env


class _Episode:
    """Tokens are only ever added, so that the model is trained on just those that it sampled."""

    def __init__(self, env: ScenarioEnv, trainer: Any) -> None:
        self.env, self._trainer = env, trainer
        self.prompt = self._tokens(self._rendered(env.messages))
        self.completion: list[int] = []
        self.is_models: list[int] = []
        self.logprobs: list[float] = []
        self.score, self._replies = 0.0, 0
        if not self._has_room(0):
            raise UserError(
                f"A prompt of {len(self.prompt):,} tokens and a reply of max_completion_length don't fit the "
                f"tokenizer's model_max_length of {trainer.processing_class.model_max_length:,}."
            )

    def play(self, reply: list[int], logprobs: list[float], most_replies: int | None) -> None:
        text = self._trainer.processing_class.decode(reply, skip_special_tokens=True)
        new, self.score, done = self.env.step(text)
        self._replies += 1
        shown = [] if done else self._tokens_after(reply, new)
        if not done and (self._replies == most_replies or not self._has_room(len(reply + shown))):
            self.score, shown = self.env.idle_to_the_end(), []
        self.completion += reply + shown
        self.is_models += [1] * len(reply) + [0] * len(shown)
        self.logprobs += logprobs + [0.0] * len(shown)

    def _has_room(self, coming: int) -> bool:
        """For another reply, after `coming` more tokens."""
        needed = len(self.prompt) + len(self.completion) + coming + (self._trainer.max_completion_length or 1)
        return bool(needed <= self._trainer.processing_class.model_max_length)

    def _tokens_after(self, reply: list[int], messages: list[Json]) -> list[int]:
        """The end of the model's turn, unless it wrote that, the messages, and its next turn's start."""
        before = [{"role": "user", "content": "."}, {"role": "assistant", "content": MARK}]
        tokens = self._tokens(self._rendered(before + messages).partition(MARK)[2])
        return tokens[1:] if tokens[:1] == reply[-1:] else tokens

    def _rendered(self, messages: list[Json]) -> str:
        trainer = self._trainer
        text: str = trainer.processing_class.apply_chat_template(
            messages, tokenize=False, add_generation_prompt=True, **trainer.chat_template_kwargs
        )
        return text

    def _tokens(self, text: str) -> list[int]:
        return list(self._trainer.processing_class.encode(text, add_special_tokens=False))
