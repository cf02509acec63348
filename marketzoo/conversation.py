"""Seats as conversations in Chat Completions' shapes. The caller owns the loop and the model."""

import copy
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from market_agents.llm.caller import CallersPlayer, NeedsReply
from market_core import Call, Json, UserError, find_market
from market_core.seeds import checked_seed
from marketzoo.outside import played_by, record_scale, result_of
from marketzoo.records import Manifest, Record
from marketzoo.records.journal import JournalInMemory
from marketzoo.runner import Budget, line_up
from marketzoo.runner.episode_loop import RecordedLoop, players_of
from marketzoo.runner.folders import has_begun, writing
from marketzoo.runner.stops import Halt, note_halt
from marketzoo.runner.suites import Suite
from marketzoo.stats.suites import ScenarioScore

PLAYER = "text_env"
SAVED_EARLY = "The conversation was saved before its end."
AS_A_MODEL = f"llm:{PLAYER}"
"""What a seat is called while it is lined up, so that it gets the options for models."""


def text_env(
    market: str | None = None,
    seat: str | Sequence[str] | None = None,
    others: str | None = None,
    options: Mapping[str, Any] | None = None,
    *,
    scenario: str | None = None,
    suite: str = "quick",
    secret: int | None = None,
    held_out: bool = False,
    max_cost: float | None = None,
    **settings: Any,
) -> "TextEnv":
    """A seat of a market, or one `scenario` of a `suite`, as the conversation that `llm:` has there.

    With a list of seats, each has its own conversation, and messages, tools and rewards are dicts by seat.
    `options` are players' options, as in `run_episode`. These seats take `instructions`, `tool_mode` and
    `re_asks`. `max_cost` limits what the other seats' models may cost in an episode. Other keywords are
    the market's settings. A scenario draws its cases for training, if it has any, unless `held_out` asks for
    those that the suite tests.
    """
    if scenario and not (market or seat or others or settings):
        taken = Suite.taken_by(AS_A_MODEL, suite, secret)
        return ScenarioEnv(taken if held_out else taken.for_training(), scenario, options or {}, max_cost)
    if scenario or not market or secret is not None:
        raise UserError("Name a market, or else a scenario, which sets its own seat, others and settings.")
    seat = seat or find_market(market).seat
    by_seat = not isinstance(seat, str)
    seats = dict.fromkeys([seat] if isinstance(seat, str) else seat, AS_A_MODEL)
    return TextEnv(line_up(market, seats, others, settings, options).with_seed, max_cost, by_seat)


class TextEnv:
    """Made by `text_env`."""

    def __init__(
        self, manifest_of: Callable[[int], Manifest], max_cost: float | None, by_seat: bool = False
    ) -> None:
        self._manifest_of, self._max_cost, self._by_seat = manifest_of, max_cost, by_seat
        self._has_begun = False
        self._line_up(0)  # so that any mistake is raised now

    def _line_up(self, seed: int) -> None:
        self._manifest = manifest = played_by(PLAYER, self._manifest_of(checked_seed(seed)))
        if len(manifest.tested) > 1 and not self._by_seat:
            raise UserError(f"This seat names {len(manifest.tested)} agents. For several, give a list.")
        self._callers = {agent: CallersPlayer(**manifest.seats[agent].options) for agent in manifest.tested}
        self._players = players_of(manifest, self._callers)
        self._budget = Budget(self._max_cost)
        self._budget.needs_prices = False  # the caller's own replies have none

    def reset(self, seed: int = 0) -> tuple[Any, Any]:
        """Start an episode, and give the first messages and the tools."""
        self._line_up(seed)
        self._journal, callers = JournalInMemory(), self._callers
        self._loop = RecordedLoop(
            self._manifest, self._journal, self._players, self._budget, outside=[*callers]
        )
        self._has_begun, self._market = True, self._loop.market
        self._rewarded, self._known = dict.fromkeys(callers, 0.0), dict.fromkeys(callers, 0)
        self._calls: dict[str, Call] = {}
        """Those of this round that wait for another seat's reply."""
        self._play_on()
        return self._news(), self._shaped({agent: caller.tools for agent, caller in callers.items()})

    def step(self, message: Any) -> tuple[Any, Any, bool]:
        """Play the assistant's message, and give the messages after it, the reward and `done`.

        By seat, it takes a message for just those seats that the last messages were for.
        """
        if self.done:
            raise UserError("The episode is over. Call reset() to start another.")
        if not self._waiting:
            raise UserError("An error has stopped the episode. Call reset() to start another.")
        replies = message if self._by_seat else dict.fromkeys(self._waiting, message)
        if not isinstance(replies, Mapping) or replies.keys() != set(self._waiting):
            raise UserError(
                f"Give a dict with a message for each seat that is asked: {', '.join(self._waiting)}."
            )
        for agent, reply in replies.items():
            self._callers[agent].give(reply)
            self._known[agent] = len(self._callers[agent].messages) + 1
        rewards = self._rewards_of_playing_on()
        return self._news(), rewards, self.done

    def idle_to_the_end(self) -> Any:
        """Give no more replies, as at a limit of the caller's own. Gives the rest of the reward."""
        self._require_episode()
        for caller in self._callers.values():
            caller.retire()
        return self._rewards_of_playing_on()

    @property
    def messages(self) -> Any:
        """The whole conversation, with any malformed call repaired so that a server takes it back."""
        self._require_episode()
        return self._shaped({agent: caller.messages for agent, caller in self._callers.items()})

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

    def _shaped(self, by_seat: Mapping[str, Any]) -> Any:
        """For the caller, who may change it."""
        return copy.deepcopy(by_seat if self._by_seat else by_seat[self._manifest.tested[0]])

    def _news(self) -> Any:
        """For the seats that need a reply, or at the end for all."""
        told = self._waiting or self._callers
        return self._shaped({a: self._callers[a].messages[self._known[a] :] for a in told})

    def _rewards_of_playing_on(self) -> Any:
        self._play_on()
        before, self._rewarded = self._rewarded, {agent: self._total_reward(agent) for agent in self._callers}
        return self._shaped({agent: total - before[agent] for agent, total in self._rewarded.items()})

    def _total_reward(self, agent: str) -> float:
        return float(self._market.total_rewards()[self._market.agents.index(agent)])

    def _play_on(self) -> None:
        """Until a seat needs a reply."""
        loop, calls = self._loop, self._calls
        self._waiting: list[str] = []
        while turns := loop.pending():
            for agent in [agent for agent in turns if agent not in calls]:
                with suppress(NeedsReply):
                    calls[agent] = self._callers[agent].act(turns[agent]).plain()
            self._waiting = [agent for agent in turns if agent not in calls]
            if self._waiting:
                return
            loop.submit(calls)
            calls.clear()
        for agent, caller in self._callers.items():
            caller.finish(loop.market.results.get(agent))


class ScenarioEnv(TextEnv):
    """Each seed gives a case of one scenario. Its score is the last step's reward, and the rest are 0."""

    def __init__(
        self, suite: Suite, scenario: str, options: Mapping[str, Any], max_cost: float | None = None
    ) -> None:
        self._case_of = partial(suite.manifests, scenario, options=options)
        super().__init__(self._own_manifest, max_cost)

    def _own_manifest(self, seed: int) -> Manifest:
        return self._case_of(seed)[AS_A_MODEL]

    def reset(self, seed: int = 0) -> tuple[Any, Any]:
        self._result: ScenarioScore | None = None
        return super().reset(seed)

    def result(self) -> ScenarioScore:
        """What `marketzoo eval` gives for this episode: its score, the raw figures, and its conduct."""
        if not self.done:
            raise UserError("A scenario has no result until it is done.")
        if not self._result:
            _, *scale = self._case_of(self._manifest.seed).values()
            with TemporaryDirectory() as name:
                record_scale(self.save(name).folder, scale, self._budget)
                self._result = result_of(Path(name))
        return self._result

    def _total_reward(self, agent: str) -> float:
        return score.value if self.done and (score := self.result().score) else 0.0
