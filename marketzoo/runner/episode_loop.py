"""The step loop with a journal around it."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from market_agents import make_player
from market_core import Call, Json, Market, MarketSpec, Player, Recorder, UserError, find_market
from market_core.loop import reads_of
from market_core.seeds import player_seed
from marketzoo.records.journal import Journal, as_stored
from marketzoo.records.manifest import Manifest
from marketzoo.records.scores import changes
from marketzoo.records.spending import Costs
from marketzoo.runner.budget import Budget
from marketzoo.runner.concurrent_turns import AT_ONCE, ask
from marketzoo.runner.journal_cursor import JournalCursor, SeatRecorder
from marketzoo.runner.stops import Diverged, halt_of, note_halt

AFTER_DIVERGING = "Start again in another folder, or carry on from an earlier day with `marketzoo fork`."
CHANGED = (
    "{} no longer makes the calls that this run recorded. Those calls stand, it plays on from their end, "
    "and the record notes the change."
)


def rules_of(manifest: Manifest) -> MarketSpec:
    spec = find_market(manifest.market)
    if spec.market.version != manifest.version:
        raise UserError(
            f"This run needs the rules {spec.name}-v{manifest.version}, as in marketzoo {manifest.release}, "
            f"and {spec.name}-v{spec.market.version} is installed. Its scores and report can still be read."
        )
    return spec


def players_of(manifest: Manifest, given: Mapping[str, Player] | None = None) -> dict[str, Player]:
    spec, given = rules_of(manifest), given or {}
    return {
        agent: given[agent] if agent in given else make_player(seating.player, spec, **seating.options)
        for agent, seating in manifest.seats.items()
    }


def openers_of(manifest: Manifest) -> dict[str, Player]:
    """Who plays each seat until a scenario's player takes it over. A fork's journal has those calls."""
    spec, takeovers = rules_of(manifest), {a: each.takeover for a, each in manifest.seats.items()}
    return {
        agent: make_player(each.opener, spec)
        for agent, each in takeovers.items()
        if each and not manifest.parent
    }


def sit_down(player: Player, agent: str, market: Market[Any], manifest: Manifest, recorder: Recorder) -> None:
    seat, seating = market.seat(agent, reads_of(player)), manifest.seats[agent]
    if seating.takeover and market.day >= seating.since:
        briefing = seat.briefing and f"{seat.briefing}\n\n{seating.takeover.note}".strip()
        seat = replace(seat, briefing=briefing, replies=seating.takeover.replies)
    player.reset(replace(seat, recorder=recorder), player_seed(manifest.seed, agent))


class EpisodeLoop:
    """One pass over an episode from its first round. A seat with no player makes the journal's calls.

    A player that does not repeat its recorded call has changed since. It leaves its seat, the recorded calls
    stand, and it sits down afresh where the journal ends.
    """

    def __init__(
        self,
        manifest: Manifest,
        journal: Journal,
        players: Mapping[str, Player],
        budget: Budget | None = None,
        at_once: int = AT_ONCE,
    ) -> None:
        self.market: Market[Any] = rules_of(manifest).rebuild(manifest.config)
        self._manifest, self._journal, self._at_once = manifest, journal, at_once
        self._cursor = JournalCursor(manifest, journal, budget or Budget(), self.market.limited_lookups)
        self._players = players
        self._standing = dict(players)
        self._openers = openers_of(manifest) if players else {}
        self._parted: dict[str, int] = {}
        """The day on which each changed player first differed from its record."""
        self._seated: dict[str, Player] = {}
        self._scores: dict[str, Json] = {}
        self._closings: list[dict[str, Json]] = []
        self.market.on_day_closed = lambda: self._closings.append(self.market.scores())

    def play(self) -> None:
        """Catch up with the journal, and go on to the end. Whatever stops it is noted and raised."""
        try:
            self._start()
            while self.market.awake():
                self._play_round()
            self._end()
        except BaseException as error:
            if self._cursor.ahead is None:
                note_halt(self._journal, self._cursor.when, halt_of(error, self._manifest))
            elif isinstance(error, Diverged):
                raise Diverged(f"{error} {AFTER_DIVERGING}") from None
            elif isinstance(error, ValidationError):
                damage = self._cursor.diverged(f"the journal's {error.title.lower()} is damaged")
                raise Diverged(f"{damage} {AFTER_DIVERGING}") from error
            raise

    def replay(self) -> None:
        """Go as far as the journal does, and write nothing."""
        if self._cursor.ahead is not None:
            self._start()
        while self._cursor.ahead is not None and self.market.awake():
            self._play_round(replaying=True)
            self._cursor.forget_unread()
        if self._cursor.ahead is not None:
            self._end()
        if self._cursor.ahead is not None:
            raise self._cursor.diverged("the episode is over, and the journal goes on")

    def _start(self) -> None:
        self.market.reset(self._manifest.seed)
        self._cursor.settle({"type": "start", **self._cursor.when, "opening": self.market.opening()})

    def _play_round(self, replaying: bool = False) -> None:
        market, day = self.market, self.market.day
        self._cursor.when = when = {"round": market.rounds, "day": day}
        self._seat_newcomers()
        awake = market.awake()
        turns = {a: market.turn(a, reads_of(self._seated[a])) for a in awake if a in self._seated}
        calls = ask(self._seated, turns, self._at_once)
        if self._cursor.ahead is not None:
            recorded = self._recorded_calls()
            for agent in [agent for agent, call in calls.items() if call != recorded[agent]]:
                self._parted[agent] = day
                del self._seated[agent]
            calls = recorded
        results = market.play(calls)
        made = [
            {"agent": agent, "tool": calls[agent].tool, "arguments": calls[agent].arguments, "result": result}
            for agent, result in results.items()
        ]
        self._cursor.settle({"type": "round", **when, "calls": made})
        if (market.day != day or not market.awake()) and not (replaying and self._cursor.ahead is None):
            self._end_day()

    def _seat_newcomers(self) -> None:
        cursor = self._cursor
        if cursor.ahead is None:
            for agent, day in self._parted.items():
                if agent not in cursor.changed:
                    cursor.note_change(agent, day)
            if self._parted:
                who = ", ".join(dict.fromkeys(self._manifest.seats[agent].player for agent in self._parted))
                warnings.warn(CHANGED.format(who), stacklevel=1)
        due = [agent for agent in self._standing if self._manifest.seats[agent].since <= self.market.day]
        # In a fork, the parent's changes are not those of a player that has yet to sit down.
        again = [agent for agent in cursor.changed if agent in self._players and agent not in self._standing]
        newcomers = {
            a: each for a, each in self._openers.items() if a in cursor.changed or not self.market.rounds
        }
        cursor.changed.clear()
        for agent in [*due, *again]:
            self._standing.pop(agent, None)
            newcomers[agent] = self._players[agent]
        for agent, player in newcomers.items():
            self._parted.pop(agent, None)
            self._seated[agent] = player
            sit_down(player, agent, self.market, self._manifest, SeatRecorder(cursor, agent))

    def _recorded_calls(self) -> dict[str, Call]:
        recorded = (self._cursor.ahead or {}).get("calls", ())
        calls = {made["agent"]: Call(made["tool"], made["arguments"]) for made in recorded}
        if calls.keys() != set(self.market.awake()):
            raise self._cursor.diverged("other agents act than in the journal")
        return calls

    def _end_day(self) -> None:
        """A recorded day that is not marked `closing` has the scores of the morning after it."""
        market, recorded = self.market, self._cursor.ahead
        at_close = self._closings and market.awake() and (recorded is None or recorded.get("closing"))
        scores = as_stored(self._closings[0] if at_close else market.scores())
        self._settle_state("day", scores=changes(self._scores, scores), closing=True, daily=market.daily())
        self._scores = scores
        self._closings.clear()

    def _end(self) -> None:
        usage, episode = self._cursor.spending.usage, self._journal.episode_id()
        self._settle_state("end", scores=self.market.scores(), usage=usage, episode=episode)

    def _settle_state(self, kind: str, **fields: Any) -> None:
        state = {"costs": self._costs(), "digest": self.market.digest()}
        self._cursor.settle({"type": kind, **self._cursor.when, **fields, **state})

    def _costs(self) -> Costs:
        able = {agent: player for agent, player in self._seated.items() if hasattr(player, "inference_cost")}
        return self._cursor.spending.costs_beside({a: player.inference_cost() for a, player in able.items()})
