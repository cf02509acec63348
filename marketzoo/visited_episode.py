"""A recorded episode in which one seat's calls come from another program, one at a time."""

from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from market_agents.llm.caller import NeedsReply
from market_agents.wakes import Wakes
from market_core import Call, Json, Player, Seat, Turn, UserError
from marketzoo.outside import result_of
from marketzoo.records import Manifest
from marketzoo.records.journal import as_stored
from marketzoo.runner import Budget
from marketzoo.runner.episode_loop import RecordedLoop, players_of
from marketzoo.runner.folders import as_recorded, writing

LEFT = "The seat's player left. The same command carries on from here."
LIMIT = "If the episode is not over once you have been woken {} times, it runs to its end without you."


class Visitor(Player):
    """Makes the call that is on record for a turn, or else the one that it was handed."""

    reads = frozenset({"briefing", "text"})

    def __init__(self) -> None:
        self.handed: Call | None = None
        self.last_call: Json | None = None
        self.is_new_wake = False

    def reset(self, seat: Seat, seed: int) -> None:
        limit = LIMIT.format(seat.replies) if seat.replies else ""
        super().reset(replace(seat, briefing=f"{seat.briefing}\n\n{limit}".strip()), seed)
        self._wakes, self._woken = Wakes(seat.idle), 0
        self.shown: Json = {"briefing": self.seat.briefing}
        """What the client has been given since its last call, apart from that call's result."""

    def act(self, turn: Turn) -> Call:
        self.is_new_wake = self._wakes.begins(turn)
        if self.is_new_wake:
            self._woken += 1
            self.shown["observation"] = turn.text
        if self.seat.replies and self._woken > self.seat.replies:  # a model needs a reply for each wake
            return self._wakes.made(self.seat.idle)
        answer = self.seat.recorder.once("answer", self._take)
        self.last_call, self.shown = {name: answer[name] for name in ("tool", "arguments")}, {}
        return self._wakes.made(Call(**self.last_call))

    def _take(self) -> Json:
        call, self.handed = self.handed, None
        if call is None:
            raise NeedsReply
        return {"tool": call.tool, "arguments": call.arguments, "shown": self.shown}

    def inference_cost(self) -> None:
        """What the client spends on its own model is unknown to us."""


class VisitedEpisode:
    """It holds the folder until it is closed. Its methods are for one caller at a time."""

    def __init__(self, folder: Path, manifest: Manifest, budget: Budget) -> None:
        manifest = as_recorded([folder], manifest)
        self._folder, self.manifest, self.agent = folder, manifest, manifest.tested[0]
        self._visitor = Visitor()
        players = players_of(manifest, {self.agent: self._visitor})
        with ExitStack() as held:
            journal = held.enter_context(writing(folder, manifest))
            self._loop = RecordedLoop(manifest, journal, players, budget, outside=[self.agent])
            if manifest.seats[self.agent].since:  # a scenario's seat is the opener's until then
                with self._loop.noting_halts():
                    self._loop.pending()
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
            with self._loop.noting_halts(), suppress(NeedsReply):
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
        if self.manifest.suite:
            case = result_of(self._folder)
            ending |= {"score": case.score and case.score.value, "conduct": case.conduct}
        return as_stored({"result": market.results.get(self.agent), **ending})
