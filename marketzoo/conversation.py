"""One seat as a conversation in Chat Completions' shapes. The caller owns the loop and the model."""

import copy
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from market_agents.llm.caller import CallersPlayer, NeedsReply
from market_core import Call, Json, Player, Recorder, Turn, UserError, find_market
from market_core.loop import reads_of
from market_core.seeds import checked_seed
from marketzoo.records import Manifest, Record
from marketzoo.records.journal import as_stored
from marketzoo.runner import line_up, record_episode
from marketzoo.runner.concurrent_turns import AT_ONCE, ask
from marketzoo.runner.episode_loop import players_of, rules_of
from marketzoo.runner.folders import has_begun

PLAYER = "text_env"


def text_env(
    market: str,
    seat: str | None = None,
    others: str | None = None,
    options: Mapping[str, Any] | None = None,
    **settings: Any,
) -> "TextEnv":
    """One seat of a market, as the conversation that `llm:` has there.

    `options` are players' options, as in `run_episode`. This seat takes `instructions`, `tool_mode` and
    `re_asks`. Other keywords are the market's settings.
    """
    manifest = line_up(market, {seat or find_market(market).seat: f"llm:{PLAYER}"}, others, settings, options)
    if len(manifest.tested) != 1:
        raise UserError(f"A conversation is one seat's, and {seat} names {len(manifest.tested)}.")
    (agent,) = manifest.tested
    seats = manifest.seats | {agent: manifest.seats[agent].model_copy(update={"player": PLAYER})}
    return TextEnv(manifest.model_copy(update={"seats": seats}))


class TextEnv:
    """Made by `text_env`."""

    def __init__(self, manifest: Manifest) -> None:
        (self.agent,) = manifest.tested
        self._manifest = manifest
        self._market = rules_of(manifest).rebuild(manifest.config)
        self._caller = CallersPlayer(**manifest.seats[self.agent].options)
        self._players = players_of(manifest, {self.agent: self._caller})
        self._logs: dict[str, _Log] = {}
        self._wants_reply = False

    def reset(self, seed: int = 0) -> tuple[list[Json], list[Json]]:
        """Start an episode, and give the first messages and the tools."""
        self._manifest = self._manifest.with_seed(checked_seed(seed))
        self._market.reset(self._manifest.seed)
        self._logs = {agent: _Log() for agent in self._players}
        for agent, player in self._players.items():
            seat = self._market.seat(agent, reads_of(player))
            player.reset(replace(seat, recorder=self._logs[agent]), self._manifest.seed)
        self._rewarded = 0.0
        self._play_on()
        return self.messages, copy.deepcopy(self._caller.request.get("tools", []))

    def step(self, message: Any) -> tuple[list[Json], float, bool]:
        """Play the assistant's message, and give the messages after it, the reward and `done`."""
        if not self._wants_reply:
            raise UserError("No episode is under way. Call reset() first.")
        known = len(self._caller.request["messages"]) + 1
        self._caller.give(message)
        self._play_on()
        total = float(self._market.total_rewards()[self._market.agents.index(self.agent)])
        reward, self._rewarded = total - self._rewarded, total
        return copy.deepcopy(self._caller.request["messages"][known:]), reward, self.done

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
        players = {agent: _Repeater(log, self._players[agent]) for agent, log in self._logs.items()}
        with suppress(_Unfinished):
            record_episode(Path(folder), self._manifest.model_copy(update={"label": label}), players)
        return Record(folder)

    def _require_episode(self) -> None:
        if not self._logs:
            raise UserError("There is no episode yet. Call reset() first.")

    def _play_on(self) -> None:
        """Until the seat needs a reply. It is asked first in each round, so nobody else is asked twice."""
        market, self._wants_reply = self._market, False
        while awake := market.awake():
            turns = {agent: market.turn(agent, reads_of(self._players[agent])) for agent in awake}
            try:
                own = {self.agent: self._caller.act(turns.pop(self.agent))} if self.agent in turns else {}
            except NeedsReply:
                self._wants_reply = True
                return
            calls = own | ask(self._players, turns, AT_ONCE)
            market.play({agent: calls[agent] for agent in awake})
            for agent, call in calls.items():
                self._logs[agent].end_turn(call)
        self._caller.finish(market.results.get(self.agent))


class _Log(Recorder):
    """One seat's turns: the notes that its player got from outside, and then its call."""

    def __init__(self) -> None:
        self.turns: list[tuple[Sequence[tuple[str, Json]], Call]] = []
        self.notes: list[tuple[str, Json]] = []

    def once(self, kind: str, produce: Callable[[], Json]) -> Json:
        data = as_stored(produce())
        self.notes.append((kind, data))
        return copy.deepcopy(data)

    def end_turn(self, call: Call) -> None:
        self.turns.append((self.notes, call))
        self.notes = []

    def __deepcopy__(self, memo: dict[int, Any]) -> "_Log":
        """Past turns never change, so copies share them."""
        twin = _Log()
        twin.turns, twin.notes = [*self.turns], [*self.notes]
        return twin


class _Unfinished(UserError):
    pass


class _Repeater(Player):
    """Goes through a log again for the journal, so that no model is asked twice."""

    reads = frozenset[str]()

    def __init__(self, log: _Log, player: Player) -> None:
        self._turns, self._player = deque(log.turns), player

    def act(self, turn: Turn) -> Call:
        if not self._turns:
            raise _Unfinished("The conversation was saved before its end.")
        notes, call = self._turns.popleft()
        for kind, data in notes:
            self.seat.recorder.once(kind, data.copy)
        return call

    def inference_cost(self) -> float | None:
        return self._player.inference_cost() if hasattr(self._player, "inference_cost") else 0.0
