"""The step loop of a line-up, with a journal that observes it."""

import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from pydantic import ValidationError

from market_agents import make_player
from market_core import Call, Json, Loop, MarketSpec, Player, Result, Seat, Turn, UserError, find_market
from market_core.player import EVERYTHING
from marketzoo.records.journal import Journal, as_stored
from marketzoo.records.manifest import Manifest, Takeover
from marketzoo.records.record import OVER_FUTURES
from marketzoo.records.scores import changes
from marketzoo.runner.budget import Budget
from marketzoo.runner.concurrent_turns import AT_ONCE, ask
from marketzoo.runner.futures import over_futures
from marketzoo.runner.journal_cursor import JournalCursor, SeatRecorder
from marketzoo.runner.stops import Diverged, halt_of, note_halt

AFTER_DIVERGING = "Start again in another folder, or carry on from an earlier day with `marketzoo fork`."
CHANGED = (
    "{} no longer makes the calls that this run recorded. Those calls stand, it plays on from their end, "
    "and the record notes the change."
)


def rules_of(manifest: Manifest) -> MarketSpec:
    spec = find_market(manifest.market)
    manifest.check_playable(spec.market.version)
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


class RecordedLoop(Loop):
    """It always begins at the first round. While the journal lasts, the recorded calls are played.

    The players are asked all the same, to rebuild their memories. One that does not repeat its call has
    changed since: it leaves its seat, and sits down afresh where the journal ends. The players of the seats
    in `outside` are seated like the rest, but whoever drives the loop asks them.
    """

    def __init__(
        self,
        manifest: Manifest,
        journal: Journal,
        players: Mapping[str, Player],
        budget: Budget | None = None,
        at_once: int = AT_ONCE,
        outside: Collection[str] = (),
    ) -> None:
        market = rules_of(manifest).build(**manifest.config)
        self._manifest, self._journal, self._at_once, self._outside = manifest, journal, at_once, outside
        self.cursor = JournalCursor(manifest, journal, budget or Budget(), market.limited_lookups, players)
        self._entrants, self._openers = players, openers_of(manifest) if players else {}
        self._newcomers = dict(players)
        """The entrants whose day has yet to come."""
        self._parted: dict[str, int] = {}
        """The day on which each changed player first differed from its record."""
        self._unread: dict[str, Result | None] = {}
        """The result of a player's last call before its days off."""
        self._futures: dict[str, float] = {}
        self._scores: dict[str, Json] = {}
        self._closings: list[dict[str, Json]] = []
        market.on_day_closed = self._note_closing
        with self.noting_halts():
            super().__init__(market, self._openers, manifest.seed)
            self.cursor.settle("start", opening=market.opening())
            self._open_round()

    @contextmanager
    def noting_halts(self) -> Iterator[None]:
        """Whatever stops the episode in here is written down, and raised."""
        try:
            yield
        except BaseException as error:
            if self.cursor.ahead is None:
                note_halt(self._journal, self.cursor.when, halt_of(error, self._manifest))
            elif isinstance(error, Diverged):
                raise Diverged(f"{error} {AFTER_DIVERGING}") from None
            elif isinstance(error, ValidationError):
                damage = self.cursor.diverged(f"the journal's {error.title.lower()} is damaged")
                raise Diverged(f"{damage} {AFTER_DIVERGING}") from error
            raise

    def play_to_the_end(self) -> None:
        with self.noting_halts():
            self.pending()

    # Who sits where

    def seat(self, agent: str, reads: frozenset[str] = EVERYTHING) -> Seat:
        seating, recorder = self._manifest.seats[agent], SeatRecorder(self.cursor, agent)
        if self.market.day < seating.since:  # an opener's
            return replace(super().seat(agent, reads), recorder=recorder)
        seat = super().seat(agent, reads if seating.oracle else reads - {"secrets"})
        return replace(seating.takeover.of(seat) if seating.takeover else seat, recorder=recorder)

    def _is_outside(self, agent: str) -> bool:
        is_seated = agent in self._outside and self.players.get(agent) is self._entrants[agent]
        return is_seated and not self._has_day_off(agent)

    def _has_day_off(self, agent: str) -> bool:
        seating, day = self._manifest.seats[agent], self.market.day
        return seating.takeover is not None and day >= seating.since and not seating.takeover.asks_on(day)

    def _stage(self, agent: str, takeover: Takeover) -> None:
        """What a scenario does whoever plays, so that a replay does it too."""
        market = self.market
        if takeover.tools:
            market.usable[agent] &= {*takeover.tools, market.idle.tool}
        if takeover.futures and market.day > takeover.days[-1] and not self._futures:
            self._futures = over_futures(market, rules_of(self._manifest), self._manifest, takeover.futures)

    def _open_round(self) -> None:
        cursor, day = self.cursor, self.market.day
        cursor.when = {"round": self.market.rounds, "day": day}
        for agent in self._manifest.tested:
            if (seating := self._manifest.seats[agent]).takeover and day >= seating.since:
                self._stage(agent, seating.takeover)
        if cursor.ahead is None and self._parted:
            for agent in self._parted.keys() - cursor.changed:
                cursor.note_change(agent, self._parted[agent])
            who = ", ".join(dict.fromkeys(self._manifest.seats[agent].player for agent in self._parted))
            warnings.warn(CHANGED.format(who), stacklevel=1)
        due = [agent for agent in self._newcomers if self._manifest.seats[agent].since <= day]
        for agent in due:
            del self._newcomers[agent]
        for agent in dict.fromkeys([*due, *cursor.changed]):
            self._parted.pop(agent, None)
            if player := (self._openers if agent in self._newcomers else self._entrants).get(agent):
                self.sit(agent, player)
        cursor.changed.clear()

    # A round

    def _ask(self, turns: Mapping[str, Turn]) -> dict[str, Call]:
        idle = {agent: self.market.idle for agent in turns if self._has_day_off(agent)}
        for agent in idle:
            self._unread.setdefault(agent, turns[agent].result)
        return idle | ask(
            self.players, {a: turn for a, turn in turns.items() if a not in idle}, self._at_once
        )

    def _turn(self, agent: str) -> Turn:
        turn = super()._turn(agent)
        return replace(turn, result=self._unread[agent]) if agent in self._unread else turn

    def _play(self, calls: Mapping[str, Call]) -> None:
        market, day = self.market, self.market.day
        self._unread = {agent: result for agent, result in self._unread.items() if self._has_day_off(agent)}
        if recorded := self.cursor.recorded_calls(market.awake()):
            for agent in [agent for agent, call in calls.items() if call != recorded[agent]]:
                self._parted[agent] = day
                del self.players[agent]
            calls = recorded
        made = [
            {"agent": agent, "tool": calls[agent].tool, "arguments": calls[agent].arguments, "result": result}
            for agent, result in market.play(calls).items()
        ]
        self.cursor.settle("round", calls=made)
        if market.day != day or not market.awake():
            self._close_day()
        if market.awake():
            self._open_round()
        elif self._newcomers.keys() & self._outside:
            raise UserError(f"The episode ended on day {market.day}, before the scenario's start.")
        else:
            episode, scores = self._manifest.stamped().episode_id, market.scores()
            scores |= {agent: scores[agent] | {OVER_FUTURES: mean} for agent, mean in self._futures.items()}
            self._settle("end", scores=scores, usage=self.cursor.spending.usage, episode=episode)

    def _note_closing(self) -> None:
        self._closings.append(self.market.scores())

    def _close_day(self) -> None:
        market = self.market
        scores = as_stored(self._closings[0] if self._closings and market.awake() else market.scores())
        self._settle("day", scores=changes(self._scores, scores), daily=market.daily())
        self._scores = scores
        self._closings.clear()

    def _settle(self, kind: str, **fields: object) -> None:
        able = {agent: player for agent, player in self.players.items() if hasattr(player, "inference_cost")}
        costs = self.cursor.spending.costs_beside({a: player.inference_cost() for a, player in able.items()})
        self.cursor.settle(kind, **fields, costs=costs, digest=self.market.digest())
