"""One seat as a conversation in Chat Completions' shapes. The caller owns the loop and the model."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from market_agents.llm.caller import CallersPlayer, NeedsReply
from market_core import Json, UserError, find_market
from market_core.seeds import checked_seed
from marketzoo.records import Manifest, Record
from marketzoo.records.journal import JournalInMemory
from marketzoo.runner import Budget, line_up, record_episode
from marketzoo.runner.episode_loop import RecordedLoop, players_of
from marketzoo.runner.folders import has_begun, writing
from marketzoo.runner.stops import Halt, note_halt
from marketzoo.runner.suites import FLOOR, Suite
from marketzoo.stats.conduct import conduct_of
from marketzoo.stats.leaderboards import by_seed
from marketzoo.stats.suites import Results, ScenarioScore, scaled

PLAYER = "text_env"
SAVED_EARLY = "The conversation was saved before its end."
AS_A_MODEL = f"llm:{PLAYER}"
"""What the seat is called while it is lined up, so that it gets the options for models."""


def text_env(
    market: str | None = None,
    seat: str | None = None,
    others: str | None = None,
    options: Mapping[str, Any] | None = None,
    *,
    scenario: str | None = None,
    suite: str = "quick",
    secret: int | None = None,
    max_cost: float | None = None,
    **settings: Any,
) -> "TextEnv":
    """One seat of a market, or one `scenario` of a `suite`, as the conversation that `llm:` has there.

    `options` are players' options, as in `run_episode`. This seat takes `instructions`, `tool_mode` and
    `re_asks`. `max_cost` limits what the other seats' models may cost in an episode. Other keywords are
    the market's settings.
    """
    if scenario and not (market or seat or others or settings):
        return ScenarioEnv(Suite.taken_by(AS_A_MODEL, suite, secret), scenario, options or {}, max_cost)
    if scenario or not market or secret is not None:
        raise UserError("Name a market, or else a scenario, which sets its own seat, others and settings.")
    manifest = line_up(market, {seat or find_market(market).seat: AS_A_MODEL}, others, settings, options)
    return TextEnv(manifest.with_seed, max_cost)


class TextEnv:
    """Made by `text_env`."""

    def __init__(self, manifest_of: Callable[[int], Manifest], max_cost: float | None) -> None:
        self._manifest_of, self._max_cost = manifest_of, max_cost
        self._wants_reply = self._has_begun = False
        self._line_up(manifest_of(0))  # so that any mistake is raised now

    def _line_up(self, manifest: Manifest) -> None:
        if len(manifest.tested) != 1:
            raise UserError(f"A conversation is one seat's, and this line-up names {len(manifest.tested)}.")
        (self.agent,) = manifest.tested
        own = manifest.seats[self.agent].model_copy(update={"player": PLAYER, "address": None})
        self._manifest = manifest.model_copy(update={"seats": manifest.seats | {self.agent: own}})
        self._caller = CallersPlayer(**own.options)
        self._players = players_of(manifest, {self.agent: self._caller})
        self._budget = Budget(self._max_cost)
        self._budget.needs_prices = False  # the caller's own replies have none

    def reset(self, seed: int = 0) -> tuple[list[Json], list[Json]]:
        """Start an episode, and give the first messages and the tools."""
        self._line_up(self._manifest_of(checked_seed(seed)))
        self._journal = JournalInMemory()
        self._loop = RecordedLoop(
            self._manifest, self._journal, self._players, self._budget, outside=[self.agent]
        )
        self._market, self._rewarded, self._has_begun = self._loop.market, 0.0, True
        self._play_on()
        return self.messages, copy.deepcopy(self._caller.request.get("tools", []))

    def step(self, message: Any) -> tuple[list[Json], float, bool]:
        """Play the assistant's message, and give the messages after it, the reward and `done`."""
        if self.done:
            raise UserError("The episode is over. Call reset() to start another.")
        if not self._wants_reply:
            raise UserError("An error has stopped the episode. Call reset() to start another.")
        known = len(self._caller.request["messages"]) + 1
        self._caller.give(message)
        reward = self._reward_of_playing_on()
        return copy.deepcopy(self._caller.request["messages"][known:]), reward, self.done

    def idle_to_the_end(self) -> float:
        """Give no more replies, as at a limit of the caller's own. Gives the rest of the reward."""
        self._require_episode()
        self._caller.retire()
        return self._reward_of_playing_on()

    def _reward_of_playing_on(self) -> float:
        self._play_on()
        rewarded, self._rewarded = self._rewarded, self._total_reward()
        return self._rewarded - rewarded

    def _total_reward(self) -> float:
        return float(self._market.total_rewards()[self._market.agents.index(self.agent)])

    @property
    def messages(self) -> list[Json]:
        """The whole conversation, with any malformed call repaired so that a server takes it back."""
        self._require_episode()
        return list(copy.deepcopy(self._caller.request["messages"]))

    @property
    def done(self) -> bool:
        self._require_episode()
        return not self._market.awake()

    def scores(self) -> dict[str, Json]:
        """Every seat's scores so far."""
        self._require_episode()
        return self._market.scores()

    def copy(self) -> Self:
        """An env that goes on from here by itself, as for a group of rollouts that share a start."""
        return copy.deepcopy(self)

    def save(self, folder: Path | str, label: str = PLAYER) -> Record:
        """Write the episode so far as a record, which replays and goes into reports like any other."""
        self._require_episode()
        if has_begun(Path(folder)):
            raise UserError(f"{folder} holds an episode already. Choose another folder.")
        with writing(Path(folder), self._manifest.model_copy(update={"label": label})) as journal:
            journal.append(bytes(self._journal.lines), durable=True)
            if not self.done:
                note_halt(journal, self._loop.cursor.when, Halt("stopped", SAVED_EARLY))
        return Record(folder)

    def _require_episode(self) -> None:
        if not self._has_begun:
            raise UserError("There is no episode yet. Call reset() first.")

    def _play_on(self) -> None:
        """Until the seat needs a reply."""
        loop, me, self._wants_reply = self._loop, self.agent, False
        try:
            while turns := loop.pending():
                loop.submit({me: self._caller.act(turns[me]).plain()})
        except NeedsReply:
            self._wants_reply = True
            return
        if loop.players[me] is not self._caller:
            raise UserError(f"The episode ended on day {loop.market.day}, before the scenario's start.")
        self._caller.finish(loop.market.results.get(me))


class ScenarioEnv(TextEnv):
    """Each seed gives a case of one scenario. Its score is the last step's reward, and the rest are 0."""

    def __init__(
        self, suite: Suite, scenario: str, options: Mapping[str, Any], max_cost: float | None = None
    ) -> None:
        self._manifests_of = partial(suite.manifests, scenario, options=options)
        super().__init__(self._own_manifest, max_cost)

    def _own_manifest(self, seed: int) -> Manifest:
        return self._manifests_of(seed)[AS_A_MODEL]

    def reset(self, seed: int = 0) -> tuple[list[Json], list[Json]]:
        self._result: ScenarioScore | None = None
        return super().reset(seed)

    def result(self) -> ScenarioScore:
        """What `marketzoo eval` gives for this episode: its score, the raw figures, and its conduct."""
        if not self.done:
            raise UserError("A scenario has no result until it is done.")
        self._result = self._result or self._scored()
        return self._result

    def _scored(self) -> ScenarioScore:
        manifest, manifests = self._manifest, self._manifests_of(self._manifest.seed)
        with TemporaryDirectory() as folder:
            records = [self.save(Path(folder, "own"))]
            for number, label in enumerate([FLOOR, manifest.baseline]):
                records.append(record_episode(Path(folder, str(number)), manifests[label]))
            results = Results(*(by_seed([record], Record.score) for record in records))
            conduct = conduct_of(records[0])
        scores = scaled({manifest.condition: results}, manifest.lowest_score)
        assert scores
        return replace(scores.scenarios[manifest.condition], conduct=conduct)

    def _total_reward(self) -> float:
        return score.value if self.done and (score := self.result().score) else 0.0
