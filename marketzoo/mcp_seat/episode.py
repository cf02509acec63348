"""A recorded episode that runs on a thread of its own, and waits for one seat's calls from outside."""

import threading
from pathlib import Path
from queue import SimpleQueue

from market_agents.wakes import Wakes
from market_core import Call, Json, Player, Seat, Turn, UserError
from marketzoo.records import Manifest
from marketzoo.runner import Budget, record_episode

PLAYER = "mcp"
CLOSING_SECONDS = 5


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

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self._wakes = Wakes(seat.idle)
        self.seated.set()

    def act(self, turn: Turn) -> Call:
        is_new = self._wakes.begins(turn)
        answer = self.seat.recorder.once("answer", lambda: self._ask(turn, is_new))
        return self._wakes.made(Call(answer["tool"], answer["arguments"]))

    def _ask(self, turn: Turn, is_new: bool) -> Json:
        self.text = turn.text
        news = {"observation": turn.text} if is_new else {}
        self.reports.put({"result": turn.result, "day": turn.day, "done": False, **news})
        if (call := self.calls.get()) is None:
            raise ClientLeft("The MCP client left. The same command carries on from here.")
        return {"tool": call.tool, "arguments": call.arguments}

    def inference_cost(self) -> None:
        """What the client spends on its own model is unknown to us."""


class VisitedEpisode:
    """Its methods wait until the seat is next awake, and are for one caller at a time."""

    def __init__(self, folder: Path, manifest: Manifest, budget: Budget) -> None:
        agents = [agent for agent, player in manifest.players.items() if player == PLAYER]
        if len(agents) != 1:
            raise UserError(f"One seat can be offered over MCP, not {len(agents)}.")
        self.folder, self.manifest, self.agent = folder, manifest, agents[0]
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
        report = self._report()
        return report if report["done"] else {**report, "observation": self._visitor.text}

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
