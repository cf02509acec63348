"""The journal as an episode meets it: checked against while it lasts, and written once it runs out."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Container, Sequence
from importlib.metadata import version

from market_core import Call, Json, Recorder
from market_core.errors import brief
from marketzoo.records.journal import Journal, as_stored, encode
from marketzoo.records.manifest import Manifest
from marketzoo.records.spending import Spending
from marketzoo.runner.budget import Budget
from marketzoo.runner.stops import Diverged


class JournalCursor:
    def __init__(
        self,
        manifest: Manifest,
        journal: Journal,
        budget: Budget,
        unchecked: Sequence[str],
        readers: Container[str],
    ) -> None:
        """Whether a call to an `unchecked` tool is refused need not be as the journal has it.

        Notes are handed back to the seats in `readers`.
        """
        self.spending = Spending()
        self.when = {"round": 0, "day": 0}
        self.ahead: Json | None = None
        """The next round, day or end that is already recorded."""
        self.changed: list[str] = []
        """The seats that, by the journal, got a new player just before `ahead`."""
        self._seats, self._readers = manifest.seats, readers
        self._journal, self._budget, self._unchecked = journal, budget, unchecked
        self._past = journal.past(manifest.seats)
        self._unread: defaultdict[str, deque[Json]] = defaultdict(deque)
        self._read_on()

    def _read_on(self) -> None:
        self.ahead = None
        for entry in self._past:
            if entry["type"] == "note":
                self.spending.add(entry["agent"], entry["data"])
                if entry["agent"] in self._readers and entry["day"] >= self._seats[entry["agent"]].since:
                    self._unread[entry["agent"]].append(entry)
            elif entry["type"] == "change":
                self.changed.append(entry["agent"])
                self._unread.pop(entry["agent"], None)
            elif entry["type"] != "stop":
                self.ahead = entry
                return
        self._past = iter(())  # a generator can't be copied

    def recorded_calls(self, awake: Collection[str]) -> dict[str, Call]:
        """This round's, or none once the journal has run out."""
        if self.ahead is None:
            return {}
        calls = {made["agent"]: Call(made["tool"], made["arguments"]) for made in self.ahead.get("calls", ())}
        if calls.keys() != set(awake):
            raise self.diverged("other agents act than in the journal")
        return calls

    def settle(self, kind: str, **fields: object) -> None:
        """Write down the start, a round, a day or the end, or check it against the one that is written."""
        entry: Json = {"type": kind, **self.when, **fields}
        if self.ahead is None:
            self._journal.append(encode(entry), durable=entry["type"] == "end")
        elif difference := _difference(self.ahead, as_stored(entry), self._unchecked):
            raise self.diverged(difference)
        else:
            self._read_on()

    def note_change(self, agent: str, since: int) -> None:
        """Write down that a new player takes the seat here, since the old one parted from its record."""
        entry = {
            "type": "change",
            **self.when,
            "agent": agent,
            "since": since,
            "release": version("marketzoo"),
        }
        self._journal.append(encode(entry), durable=True)
        self.changed.append(agent)
        self._unread.pop(agent, None)

    def once(self, agent: str, kind: str, produce: Callable[[], Json]) -> Json:
        if unread := self._unread.get(agent):
            entry = unread.popleft()
            if entry["kind"] != kind:
                raise self.diverged(f"{agent} asks for a {kind}, and the journal has a {entry['kind']}")
            return dict(entry["data"])
        if self.ahead is not None:
            raise self.diverged(f"{agent} asks for a {kind} that the journal does not have")
        self._budget.check()
        data = as_stored(produce())
        note = {"type": "note", **self.when, "agent": agent, "kind": kind, "data": data}
        self._journal.append(encode(note), durable=True)
        self._budget.charge(data.get("cost", 0.0))
        self.spending.add(agent, data)
        return data

    def diverged(self, how: str) -> Diverged:
        return Diverged(f"On day {self.when['day']}, round {self.when['round']}, {how}.")


class SeatRecorder(Recorder):
    def __init__(self, cursor: JournalCursor, agent: str) -> None:
        self._cursor, self._agent = cursor, agent

    def once(self, kind: str, produce: Callable[[], Json]) -> Json:
        return self._cursor.once(self._agent, kind, produce)


def _difference(recorded: Json, actual: Json, unchecked: Sequence[str]) -> str | None:
    """The first difference that matters. Wording never does, nor a score that a later release added."""
    if any(recorded[name] != actual[name] for name in ("type", "round", "day")):
        return (
            f"the journal has the {recorded['type']} entry of day {recorded['day']}, "
            f"round {recorded['round']}, where a {actual['type']} entry is due"
        )
    if actual["type"] == "start":
        return None
    if actual["type"] == "round":
        return _difference_in_calls(recorded["calls"], actual["calls"], unchecked)
    for agent, scores in recorded["scores"].items():
        for name, value in scores.items():
            if (now := actual["scores"].get(agent, {}).get(name, "unchanged")) != value:
                return f"the {name} of {agent} is {brief(now)}, and the journal has {brief(value)}"
    if recorded["digest"] != actual["digest"]:
        return "the market's state is not the one in the journal"
    return None


def _difference_in_calls(recorded: list[Json], actual: list[Json], unchecked: Sequence[str]) -> str | None:
    if [made["agent"] for made in recorded] != [made["agent"] for made in actual]:
        return "other agents act than in the journal"
    for then, now in zip(recorded, actual, strict=True):
        if then["result"]["ok"] != now["result"]["ok"] and now["tool"] not in unchecked:
            verdict = "is accepted" if now["result"]["ok"] else "is refused"
            return f"{now['agent']}'s {_spelt(now)} {verdict}, unlike in the journal"
    return None


def _spelt(made: Json) -> str:
    return f"{made['tool']} {brief(made['arguments'])}"
