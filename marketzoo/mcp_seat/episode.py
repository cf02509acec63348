"""A recorded episode in which one seat's calls come from another program, one at a time."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from market_agents.wakes import Wakes
from market_core import Call, Json, Player, Seat, Turn, UserError, find_market
from marketzoo.records import Manifest
from marketzoo.records.journal import as_stored
from marketzoo.runner import Budget, line_up
from marketzoo.runner.episode_loop import RecordedLoop, players_of
from marketzoo.runner.folders import as_recorded, with_hidden_seeds, writing

LEFT = "The seat's player left. The same command carries on from here."


def offer_seat(
    player: str,
    market: str,
    seat: str | None,
    others: str | None,
    settings: Mapping[str, Any],
    options: Mapping[str, Any],
    seed: int,
    label: str | None,
    folders: Iterable[Path],
) -> Manifest:
    """A line-up whose one tested seat is played from outside. It shares the hidden seeds of `folders`."""
    seats = {seat or find_market(market).seat: Visitor(player)}
    manifest = line_up(
        market, seats, others, with_hidden_seeds(market, settings, folders), options, seed, label
    )
    if len(manifest.tested) != 1:
        raise UserError(f"One seat can be offered, not {len(manifest.tested)}.")
    if manifest.needs_terminal:
        raise UserError("This episode has no terminal, so no seat can be human.")
    return manifest


class _NoCallYet(Exception):
    pass


class Visitor(Player):
    """Makes the call that is on record for a turn, or else the one that it was handed."""

    reads = frozenset({"briefing", "text"})

    def __init__(self, name: str) -> None:
        self.name = name
        self.handed: Call | None = None
        self.last_call: Json | None = None
        self.is_new_wake = False

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self._wakes = Wakes(seat.idle)
        self.shown: Json = {"briefing": seat.briefing}
        """What the client has been given since its last call, apart from that call's result."""

    def act(self, turn: Turn) -> Call:
        self.is_new_wake = self._wakes.begins(turn)
        if self.is_new_wake:
            self.shown["observation"] = turn.text
        answer = self.seat.recorder.once("answer", self._take)
        self.last_call, self.shown = {name: answer[name] for name in ("tool", "arguments")}, {}
        return self._wakes.made(Call(**self.last_call))

    def _take(self) -> Json:
        call, self.handed = self.handed, None
        if call is None:
            raise _NoCallYet
        return {"tool": call.tool, "arguments": call.arguments, "shown": self.shown}

    def inference_cost(self) -> None:
        """What the client spends on its own model is unknown to us."""


class VisitedEpisode:
    """It holds the folder until it is closed. Its methods are for one caller at a time."""

    def __init__(self, folder: Path, manifest: Manifest, budget: Budget) -> None:
        manifest = as_recorded([folder], manifest)
        self.manifest, self.agent = manifest, manifest.tested[0]
        self._visitor = Visitor(manifest.players[self.agent])
        players = players_of(manifest, {self.agent: self._visitor})
        with ExitStack() as held:
            journal = held.enter_context(writing(folder, manifest))
            self._loop = RecordedLoop(manifest, journal, players, budget, outside=[self.agent])
            self._held = held.pop_all()
        self.seat = self._visitor.seat
        self.error: Exception | None = None
        """What stopped the episode. It holds for every later call too."""

    def look(self) -> Json:
        """Where things stand. It uses no turn."""
        turn = self._play_on()
        if turn is None:
            return self._ending()
        self._visitor.shown["observation"] = turn.text
        return self._report(turn) | {"last_call": self._visitor.last_call, "observation": turn.text}

    def play(self, call: Call) -> Json:
        """It returns when the seat is next awake."""
        if self._play_on() is None:
            return self._ending() | {"result": {"ok": False, "error": "The episode is over."}}
        self._visitor.handed = call.plain()
        if (turn := self._play_on()) is None:
            return self._ending()
        return self._report(turn) | ({"observation": turn.text} if self._visitor.is_new_wake else {})

    def close(self) -> None:
        with self._held, suppress(UserError), self._loop.noting_halts():
            if self._loop.market.awake() and not self.error:
                raise UserError(LEFT)

    def _play_on(self) -> Turn | None:
        """Until the seat has a turn and no call for it."""
        if self.error:
            raise self.error
        try:
            with self._loop.noting_halts(), suppress(_NoCallYet):
                while turn := self._loop.pending().get(self.agent):
                    self._loop.submit({self.agent: self._visitor.act(turn)})
        except Exception as error:
            self.error = error
            raise
        return turn

    def _report(self, turn: Turn) -> Json:
        return {"result": turn.result, "day": turn.day, "done": False}

    def _ending(self) -> Json:
        market = self._loop.market
        ending = {"day": self._loop.cursor.when["day"], "done": True, "scores": market.scores()[self.agent]}
        return as_stored({"result": market.results.get(self.agent), **ending})
