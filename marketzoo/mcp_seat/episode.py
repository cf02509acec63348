"""A recorded episode that runs on a thread of its own, and waits for one seat's calls from outside."""

import threading
from collections.abc import Mapping
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from market_agents.wakes import Wakes
from market_core import Call, Json, Player, Seat, Turn, UserError, find_market
from marketzoo.records import Manifest
from marketzoo.runner import Budget, line_up, record_episode
from marketzoo.runner.episode_loop import rules_of

CLOSING_SECONDS = 5


def offer_seat(
    player: str,
    market: str,
    seat: str | None,
    others: str | None,
    settings: Mapping[str, Any],
    options: Mapping[str, Any],
    seed: int,
    label: str | None,
) -> Manifest:
    """A line-up whose one tested seat is played from outside, under the name `player`."""
    seats = {seat or find_market(market).seat: player}
    manifest = line_up(market, seats, others, settings, options, seed, label)
    if len(manifest.tested) != 1:
        raise UserError(f"One seat can be offered, not {len(manifest.tested)}.")
    if manifest.needs_terminal:
        raise UserError("This episode has no terminal, so no seat can be human.")
    return manifest


class ClientLeft(UserError):
    pass


class Visitor(Player):
    """Passes each turn out, and waits for the call to come in."""

    reads = frozenset({"text"})

    def __init__(self) -> None:
        self.seated = threading.Event()
        self.reports: SimpleQueue[Json | Exception] = SimpleQueue()
        self.calls: SimpleQueue[Call | None] = SimpleQueue()
        self.text = ""
        self.last_call: Json | None = None

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self._wakes = Wakes(seat.idle)
        self.seated.set()

    def act(self, turn: Turn) -> Call:
        is_new = self._wakes.begins(turn)
        answer = self.last_call = self.seat.recorder.once("answer", lambda: self._ask(turn, is_new))
        return self._wakes.made(Call(answer["tool"], answer["arguments"]))

    def _ask(self, turn: Turn, is_new: bool) -> Json:
        self.text = turn.text
        news = {"observation": turn.text} if is_new else {}
        self.reports.put({"result": turn.result, "day": turn.day, "done": False, **news})
        if (call := self.calls.get()) is None:
            raise ClientLeft("The seat's player left. The same command carries on from here.")
        return {"tool": call.tool, "arguments": call.arguments}

    def inference_cost(self) -> None:
        """What the client spends on its own model is unknown to us."""


class VisitedEpisode:
    """Its methods wait until the seat is next awake, and are for one caller at a time."""

    def __init__(self, folder: Path, manifest: Manifest, budget: Budget) -> None:
        self.folder, self.manifest, self.agent = folder, manifest, manifest.tested[0]
        market = rules_of(manifest).rebuild(manifest.config)
        market.reset(manifest.seed)
        self.seat = market.seat(self.agent)
        self._budget = budget
        self._visitor = Visitor()
        self._latest: Json | None = None
        self.error: Exception | None = None
        self._thread = threading.Thread(target=self._play, daemon=True)

    def start(self) -> None:
        """Begin or resume. A folder that is locked or holds another run is refused here."""
        self._thread.start()
        self._visitor.seated.wait()
        if self.error:
            raise self.error

    def look(self) -> Json:
        """Where things stand. It uses no turn."""
        report, visitor = self._report(), self._visitor
        if report["done"]:
            return report
        return {**report, "last_call": visitor.last_call, "observation": visitor.text}

    def play(self, call: Call) -> Json:
        report = self._report()
        if report["done"]:
            return {**report, "result": {"ok": False, "error": "The episode is over."}}
        self._latest = None
        self._visitor.calls.put(call.plain())
        return self._report()

    def close(self) -> None:
        self._visitor.calls.put(None)
        self._thread.join(CLOSING_SECONDS)  # another seat's model may be thinking

    def _report(self) -> Json:
        if self._latest is None:
            report = self._visitor.reports.get()
            if isinstance(report, Exception):
                self._visitor.reports.put(report)  # it holds for every later call too
                raise report
            self._latest = report
        return self._latest

    def _play(self) -> None:
        try:
            record = record_episode(self.folder, self.manifest, {self.agent: self._visitor}, self._budget)
            own = [played.result for played in record.history.calls if played.agent == self.agent]
            ending = {"day": record.outcome.day, "done": True, "scores": record.outcome.scores[self.agent]}
            self._visitor.reports.put({"result": own[-1] if own else None, **ending})
        except Exception as error:
            self.error = None if isinstance(error, ClientLeft) else error
            self._visitor.reports.put(error)
        finally:
            self._visitor.seated.set()
