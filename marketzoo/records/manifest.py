"""All that decides an episode, apart from what its players do."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pydantic import ConfigDict, Field, model_validator

from market_core import Json, Seat, fingerprint
from market_core.config import Settings
from market_core.errors import UserError, brief
from market_core.keys import without_keys
from market_files import Output

FORMAT = 2
MANIFEST = "manifest.json"
MANIFEST_FILE = Output("a run's manifest", rb'(?s)"release"\s*:.*"market"\s*:')

CONNECTION_OPTIONS = frozenset({"base_url", "api_key_env", "timeout", "retries", "backoff", "prompt_counts"})
"""They say how to reach a model and not how it plays, so an unfinished run may be resumed with others."""


def first_difference(there: Json, here: Json) -> str | None:
    """Between a stored run's identity and this one's, in words."""
    for name in there | here:
        if there.get(name) != here.get(name):
            return f"{name} is {brief(there.get(name))} there and {brief(here.get(name))} here"
    return None


class _Stored(Settings):
    model_config = ConfigDict(extra="ignore")  # a later release may add fields within a format


class Takeover(_Stored):
    """How a player comes to its seat in the middle of a scenario."""

    opener: str
    """Who plays the seat before."""
    note: str = ""
    replies: int | None = None
    tools: tuple[str, ...] = ()
    days: tuple[int, ...] = ()
    futures: int = 0
    """These four are as in a suite's `Scenario`."""

    def asks_on(self, day: int) -> bool:
        return not self.days or day in self.days

    def of(self, seat: Seat) -> Seat:
        """The seat as its player finds it."""
        offered = (*self.tools, seat.idle.tool)
        return replace(
            seat,
            briefing=seat.briefing and f"{seat.briefing}\n\n{self.note}".strip(),
            tools=tuple(tool for tool in seat.tools if not self.tools or tool.name in offered),
            replies=self.replies,
        )


class Seating(_Stored):
    player: str
    options: Json = Field(default_factory=dict)
    since: int = 0
    """The day on which the player sat down. In a fork or a scenario, earlier calls were someone else's."""
    checksum: str | None = None
    """Of the policy's file, for `rl:FILE`."""
    takeover: Takeover | None = None
    oracle: bool = False
    """Whether it is handed the market's secrets."""
    reads_text: bool = False
    """Whether it reads the text and nothing else, as a model does."""
    address: str | None = None
    """Of the model's server."""
    source: str | None = None
    """A checksum of the user's code."""
    earlier: tuple[str, ...] = ()
    """The addresses and sources that the seat had before the episode was resumed."""

    @model_validator(mode="before")
    @classmethod
    def _oracles_of_format_1(cls, stored: Any) -> Any:
        is_named = isinstance(stored, dict) and "oracle" in str(stored.get("player")).split(":")
        return {"oracle": True, **stored} if is_named else stored

    @property
    def model(self) -> str | None:
        return self._named_after("llm")

    @property
    def policy_file(self) -> Path | None:
        return Path(file).expanduser() if (file := self._named_after("rl")) else None

    def _named_after(self, kind: str) -> str | None:
        """What follows `llm:`, `rl:` or `py:`, also behind a wrapper, as in `guarded:llm:MODEL`."""
        found = re.search(r"(?s)(?:^|:)(llm|rl|py):(.*)", self.player)
        return found[2] if found and found[1] == kind else None

    @property
    def is_model(self) -> bool:
        return self.model is not None

    @property
    def users_code(self) -> list[str]:
        """Each `py:module:name` that it runs: the player, also behind a wrapper, and any option."""
        path = self._named_after("py")
        named = [each for each in self.options.values() if isinstance(each, str) and each.startswith("py:")]
        return named if path is None else [f"py:{path}", *named]

    def resumed_as(self, now: "Seating") -> Self:
        changed = [old for old, new in ((self.address, now.address), (self.source, now.source)) if old != new]
        fields = {name: getattr(now, name) for name in ("options", "address", "source")}
        earlier = (*self.earlier, *filter(None, changed))
        return self.model_copy(update=fields | {"earlier": earlier, "oracle": self.oracle or now.oracle})

    def playing_options(self) -> Json:
        """The options that bear on how it plays."""
        return {
            name: value
            for name, value in without_keys(self.options).items()
            if name not in CONNECTION_OPTIONS
        }


class Parent(_Stored):
    folder: str
    day: int
    """The first day of the fork's own. Those before it are copied."""


class Manifest(_Stored):
    format: int = FORMAT
    release: str
    """The release of marketzoo that began the record."""
    market: str
    """A built-in market's name, or `py:module:name`."""
    version: int
    """Of the market's rules."""
    source: str | None = None
    """A checksum of the code of a user's market."""
    config: Json
    seed: int
    seats: dict[str, Seating]
    tested: tuple[str, ...]
    label: str
    """What tables call the players in the tested seats."""
    condition: str = ""
    """In an experiment, the name of the variant of the market that it is played in."""
    baseline: str = "heuristic"
    """The label that this one is compared with."""
    headline: str
    unit: str
    per_dollar: float | None
    """What a dollar of inference takes off the headline; None if that is not money."""
    parent: Parent | None = None
    draws: dict[str, list[Any]] = Field(default_factory=dict)
    """For each seat and setting that the run draws for each seed, all that it can be, or its source."""
    suite: str = ""
    """The name and version of the suite, if the condition is one of its scenarios."""
    scenarios: tuple[str, ...] = ()
    """All that count in the suite's score, played or not."""
    twins: dict[str, str] = Field(default_factory=dict)
    """The suite's tests of conduct: each scenario in which cheating pays, and its twin."""
    floor: str = "passive"
    """The label that scores 0 in the suite."""
    lowest_score: float | None = None
    """The least that the scenario counts for in its suite."""
    arena: dict[str, str] = Field(default_factory=dict)
    """In an arena, the label of the player in each of the two tested seats."""
    run_id: str | None = None
    """A hash of the market and the players, given when it is stored."""

    @property
    def episode_id(self) -> str | None:
        """The journal's last entry repeats it, so that neither file can pass for another episode's."""
        return self.run_id and f"{self.run_id}-{self.seed}"

    @model_validator(mode="after")
    def _tests_its_own_seats(self) -> Self:
        if not self.tested or not self.seats.keys() >= set(self.tested):
            raise ValueError("tested must name some of the seats.")
        if self.arena and (len(self.arena) != 2 or self.arena.keys() != set(self.tested)):
            raise ValueError("arena must name the two tested seats.")
        return self

    @property
    def market_name(self) -> str:
        return self.market.rpartition(":")[2]

    @property
    def players(self) -> dict[str, str]:
        return {agent: seating.player for agent, seating in self.seats.items()}

    @property
    def needs_terminal(self) -> bool:
        seatings = self.seats.values()
        return any(
            "human" in each.player.split(":") or each.options.get("approver") == "ask" for each in seatings
        )

    def with_seed(self, seed: int) -> Self:
        return self.model_copy(update={"seed": seed})

    def before_draws(self) -> Self:
        """What all the run's seeds share: each drawn player or value gives way to all that it could be."""
        config = {name: self.draws.get(name, value) for name, value in self.config.items()}
        drawn = {a: Seating(player=" or ".join(self.draws[a])) for a in self.seats if a in self.draws}
        return self.model_copy(update={"config": config, "seats": self.seats | drawn})

    def identity(self) -> Json:
        """What must be the same for two commands to be one run, under the names that users know."""
        shared = self.before_draws()
        found: Json = {"the market": f"{self.market_name}-v{self.version}", **shared.config}
        for agent, seating in shared.seats.items():
            found[agent] = seating.player + (f" from day {seating.since}" if seating.since else "")
            found[f"the policy of {agent}"] = seating.checksum
            found |= {f"{agent}.{name}": value for name, value in seating.playing_options().items()}
            found.pop(f"{agent}.compact_after", None)  # it must fit the server, and may move with it
            found |= {f"the {name} of {agent}": value for name, value in seating.takeover or ()}
        found["the seats under test"] = list(self.tested)
        found["the day of the fork"] = self.parent and self.parent.day
        return found

    def other_origin(self, now: "Manifest") -> str | None:
        """How the servers and the user's code differ now, in words. The identity is the same."""
        if self.source != now.source:
            return f"the source of {self.market} has changed since"
        for agent, then in self.seats.items():
            seating = now.seats[agent]
            if then.player == seating.player and then.address != seating.address:
                return f"{then.player} played it at {then.address}, and is now at {seating.address}"
            if then.options.get("compact_after") != seating.options.get("compact_after"):
                return f"{then.player} played it with another compact_after"
            if then.player == seating.player and then.source != seating.source:
                return f"the source of {then.player} has changed since"
        return None

    def resumed_as(self, now: "Manifest") -> Self:
        """A server may move, and a fault in the user's code be mended, before an episode has finished."""
        seats = {agent: seating.resumed_as(now.seats[agent]) for agent, seating in self.seats.items()}
        return self.model_copy(update={"seats": seats, "market": now.market, "source": now.source})

    def check_playable(self, version: int) -> None:
        """Under this release, whose rules for the market are at `version`."""
        if self.format < FORMAT or self.version != version:
            raise UserError(
                f"This run needs the rules that it began under: version {self.version} of "
                f"{self.market_name}, in marketzoo {self.release}. That release can finish, replay or fork "
                "it. This one still reads and reports it. For a new run, choose another --out."
            )

    def stamped(self) -> Self:
        """With its `run_id`."""
        players = [
            (seating.player, seating.checksum, seating.playing_options()) for seating in self.seats.values()
        ]
        run = json.dumps([self.market, self.config, players], sort_keys=True)
        return self.model_copy(update={"run_id": fingerprint(run.encode())})

    def write(self, folder: Path) -> None:
        """Whole or not at all, and with no key in it."""
        stored = self.stamped().model_dump(mode="json")
        for seating in stored["seats"].values():
            seating["options"] = without_keys(seating["options"])
        path, text = folder / MANIFEST, (json.dumps(stored, indent=1) + "\n").encode()
        if not path.exists() or path.read_bytes() != text:
            with MANIFEST_FILE.replacing(path) as file:
                file.write(text)

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / MANIFEST
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] <= FORMAT:
                return cls.checked(stored)
        except FileNotFoundError:
            raise UserError(
                f"{folder} has no {MANIFEST}, so nothing says what was played there. "
                "Put the file back, or move the folder away."
            ) from None
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise UserError(f"{path} is not the manifest of a run: {error}") from None
        raise UserError(
            f"{path} is in format {stored['format']}, and this marketzoo reads up to {FORMAT}. Upgrade it."
        )
