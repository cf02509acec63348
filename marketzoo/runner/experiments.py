"""An experiment's file, and the episodes that it asks for. docs/compare.md describes it."""

import json
import math
import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self, cast

from pydantic import Field, JsonValue, field_validator, model_validator

from market_core import Json, UserError, find_market
from market_core.config import Settings
from market_core.errors import unknown
from market_files.notices import undecodable
from marketzoo.records import Manifest, Seating
from marketzoo.runner.draws import Draw, Draws
from marketzoo.runner.folders import folder_of
from marketzoo.runner.fork import taking_over
from marketzoo.runner.lineup import drafted, identified, seating_of, with_options
from marketzoo.workers import Job

FORMAT = 1
LARGEST_FILE = 1_000_000
MOST_EPISODES = 100_000
LONGEST_FOLDER_NAME = 100
BASE = "base"
"""The label and folder of the episodes that an experiment with a `fork_day` forks."""
_PACKAGE = Path(__file__).parents[1]
PACKAGED = (_PACKAGE.parent if (_PACKAGE.parent / "pyproject.toml").exists() else _PACKAGE) / "experiments"
"""The papers' experiment files: beside the package in a checkout, and inside it once installed."""

Table = dict[str, JsonValue]


class _Part(Settings):
    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        """Caught here, a misspelt key gets a suggestion however deep it lies."""
        if isinstance(given, str) and "player" in cls.model_fields:
            return {"player": given}
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown("key", key, cls.model_fields))
        return given


class Entrant(_Part):
    """A table, or just the player's name."""

    player: str
    options: Table = Field(default_factory=dict)


class Others(Entrant):
    """One player for all the other seats, a list to draw from, or a table of either by seat."""

    player: str = ""
    by_seat: dict[str, list[str]] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _as_table(cls, given: Any) -> Any:
        table = {"*": given} if isinstance(given, list) else given
        if not isinstance(table, dict) or table.keys() & cls.model_fields.keys():
            return given
        return {"by_seat": {seat: each if isinstance(each, list) else [each] for seat, each in table.items()}}

    @field_validator("by_seat")
    @classmethod
    def _no_models(cls, by_seat: dict[str, list[str]]) -> dict[str, list[str]]:
        if any(Seating(player=name).is_model for names in by_seat.values() for name in names):
            raise ValueError(
                "a model can't be drawn, or set by seat. Name it alone, for all the other seats."
            )
        return by_seat


class Price(_Part):
    """Dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached: float | None = Field(None, ge=0)
    cache_write: float | None = Field(None, ge=0)


class Condition(_Part):
    seats: list[str] = Field(default_factory=list)
    others: Others | None = None
    config: Table = Field(default_factory=dict)
    vary: dict[str, list[JsonValue]] = Field(default_factory=dict)
    score: str | None = None
    options: Table = Field(default_factory=dict)

    @field_validator("seats", mode="before")
    @classmethod
    def _one_or_many(cls, seats: Any) -> Any:
        return [seats] if isinstance(seats, str) else seats

    def changed_by(self, other: "Condition") -> Self:
        """With the keys that `other` gives. Tables merge; what it sets no longer varies, and the reverse."""
        own: Json = dict(self) | {
            "config": {name: value for name, value in self.config.items() if name not in other.vary},
            "vary": {name: values for name, values in self.vary.items() if name not in other.config},
        }
        given = {
            key: getattr(other, key) for key in {"config", "vary", *other.model_fields_set} if key in own
        }
        tables = {key: own[key] | table for key, table in given.items() if isinstance(table, dict)}
        return self.model_copy(update=given | tables)


class Experiment(Condition):
    format: int = FORMAT
    market: str
    players: dict[str, Entrant] = Field(min_length=1)
    seeds: str = "0"
    baseline: str | None = None
    fork_day: int | None = Field(None, ge=1)
    max_cost: float | None = Field(None, ge=0)
    prices: dict[str, Price] = Field(default_factory=dict)
    conditions: dict[str, Condition] = Field(default_factory=dict)

    @field_validator("players", mode="before")
    @classmethod
    def _own_labels(cls, players: Any) -> Any:
        is_names = isinstance(players, list) and all(isinstance(name, str) for name in players)
        return {name: name for name in players} if is_names else players

    @field_validator("seeds", mode="before")
    @classmethod
    def _as_typed(cls, seeds: Any) -> str:
        if isinstance(seeds, int) and seeds > 0:
            raise ValueError(f'write "0-{seeds - 1}" for {seeds} seeds, or "{seeds}" for that one.')
        return ",".join(map(str, seeds)) if isinstance(seeds, list) else str(seeds)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.baseline is not None and self.baseline not in self.players:
            raise ValueError(unknown("baseline", self.baseline, self.players))
        entrants = [*self.players.values(), self.others, *(each.others for each in self.conditions.values())]
        models = [model for each in entrants if each and (model := Seating(player=each.player).model)]
        for model in self.prices:
            if model not in models:
                raise ValueError("prices: " + unknown("model", model, models))
        check_folder_names([*self.players, BASE] if self.fork_day else [*self.players])
        check_folder_names([*self.conditions])
        return self

    @classmethod
    def read(cls, path: Path, **given: Any) -> Self:
        """A bare name that is not in the working folder may be one of the package's own files."""
        packaged = {file.name: file for file in sorted(PACKAGED.glob("*.toml"))}
        if not path.is_file():
            if str(path) not in packaged:
                raise UserError(
                    f"There is no experiment file {path}. These come with marketzoo: {', '.join(packaged)}."
                )
            path = packaged[str(path)]
        if path.stat().st_size > LARGEST_FILE:
            raise UserError(f"{path} is over {LARGEST_FILE:,} bytes, the most for an experiment.")
        try:
            table = _with_dates_as_text(tomllib.loads(path.read_text("utf-8-sig")))
            if isinstance(format := table.get("format"), int) and format > FORMAT:
                raise UserError(f"It is in format {format}, and this marketzoo reads up to {FORMAT}.")
            return cls.checked(table | given)
        except UnicodeDecodeError as error:
            raise UserError(f"{undecodable(str(path), error)}.") from None
        except tomllib.TOMLDecodeError as error:
            raise UserError(f"{path} is not valid TOML: {error}.{_line_named(path, str(error))}") from None
        except (UserError, RecursionError) as error:
            raise UserError(f"{path}: {error}") from None

    def jobs(
        self, out: Path, seeds: Sequence[int], settings: Mapping[str, Any], options: Mapping[str, Any]
    ) -> list[Job]:
        """Seed by seed, so that a run that stops early has pairs. Settings and options override the file."""
        conditions = self.conditions or {"": Condition()}
        check_size(len(seeds) * len(conditions) * len(self.players))
        jobs: dict[int, list[Job]] = {seed: [] for seed in seeds}
        for name, given in conditions.items():
            condition, runs = self._merged(given, settings), {}
            assert condition.others
            draws = Draws(
                self.market, condition.seats, condition.others.by_seat, condition.vary, condition.config
            )
            for seed in seeds:
                draw = draws.of(self._seed_of_draws(seed))
                if (key := json.dumps([draw.settings, draw.others])) not in runs:
                    runs[key] = self._runs(out / folder_name(name), name, condition, draw, options)
                jobs[seed] += [
                    Job(folder_of(folder, seed), manifest.with_seed(seed), base and folder_of(base, seed))
                    for folder, manifest, base in runs[key]
                ]
        return [job for seed in seeds for job in jobs[seed]]

    def _seed_of_draws(self, seed: int) -> int:
        """An episode's opponents and varied settings are drawn from it."""
        return seed

    def _merged(self, condition: Condition, settings: Mapping[str, Any]) -> Condition:
        """The market's usual line-up, under the file's keys, the condition's, and the command's settings."""
        spec = find_market(self.market)
        merged = Condition(others=Others(player=spec.opponent))
        for part in self, condition:
            if both := part.config.keys() & part.vary.keys():
                raise UserError(f"{min(both)} is both set and varied. Give it one way.")
            merged = merged.changed_by(part)
        return merged.changed_by(
            Condition.model_construct(config=dict(settings), seats=merged.seats or [spec.seat])
        )

    def _runs(
        self, out: Path, name: str, condition: Condition, draw: Draw, options: Mapping[str, Any]
    ) -> list[tuple[Path, Manifest, Path | None]]:
        """The folder and manifest of each line-up in a condition, and the folder that it is forked from."""
        manifests = {
            out / folder_name(label): self._manifest(name, condition, draw, label, entrant, options)
            for label, entrant in self.players.items()
        }
        if self.fork_day is None:
            return [(folder, manifest, None) for folder, manifest in manifests.items()]
        if not (condition.others and condition.others.player):
            raise UserError("With a fork_day, others first play every seat, so they must be one player.")
        base = self._manifest(name, condition, draw, BASE, condition.others, options)
        if self.fork_day >= base.config.get("days", math.inf):
            raise UserError(f"fork_day is {self.fork_day}, but the last day is {base.config['days'] - 1}.")
        forks = {f: taking_over(base, out / BASE, each, self.fork_day) for f, each in manifests.items()}
        return [(out / BASE, base, None), *((folder, fork, out / BASE) for folder, fork in forks.items())]

    def _manifest(
        self,
        name: str,
        condition: Condition,
        draw: Draw,
        label: str,
        entrant: Entrant,
        options: Mapping[str, Any],
    ) -> Manifest:
        assert condition.others
        seats = dict.fromkeys(condition.seats, entrant.player)
        manifest = drafted(self.market, seats, None, draw.settings, label=label, score=condition.score)
        seatings = {}
        for agent, seating in manifest.seats.items():
            is_tested = agent in manifest.tested
            seating = seating if is_tested else seating_of(condition.others.player or draw.others[agent])
            shared = self._price_of(seating) | condition.options if seating.is_model else {}
            own = (entrant if is_tested else condition.others).options
            seatings[agent] = seating.model_copy(update={"options": shared | own})
        if self._takes_options(label, seatings):
            seatings = with_options(seatings, options)
        return identified(manifest, seatings).model_copy(
            update={
                "condition": name,
                "baseline": self._baseline(),
                "draws": draw.among,
            }
        )

    def _takes_options(self, label: str, seatings: Mapping[str, Seating]) -> bool:
        """Whether a line-up gets the command's options."""
        return any(seating.is_model for seating in seatings.values())

    def _price_of(self, seating: Seating) -> Json:
        price = self.prices.get(seating.model or "")
        return {f"price_{kind}": dollars for kind, dollars in price or () if dollars is not None}

    def _baseline(self) -> str:
        rules = (label for label, entrant in self.players.items() if entrant.player == "heuristic")
        return self.baseline or next(rules, "heuristic")


def check_size(episodes: int) -> None:
    if episodes > MOST_EPISODES:
        raise UserError(f"That is more than {MOST_EPISODES:,} episodes, the most for one command.")


def _line_named(path: Path, complaint: str) -> str:
    """Quoted, since its fault may be a character that looks like another."""
    number = re.search(r"at line ([0-9]+)", complaint)
    lines = path.read_text("utf-8-sig").split("\n")
    return f" That line is {lines[int(number[1]) - 1][:200]!r}." if number else ""


def _with_dates_as_text(table: Json) -> Json:
    """TOML has dates and times, which JSON, and so a record, spells as text."""
    return cast(Json, json.loads(json.dumps(table, default=lambda moment: moment.isoformat())))


def check_folder_names(names: Sequence[str]) -> None:
    if len({folder_name(name).lower() for name in names}) < len(names):
        raise UserError(f"Two of {', '.join(names)} would share a folder. Make them differ more.")


def folder_name(label: str) -> str:
    return re.sub(r"[^\w.-]|^\.", "_", label)[:LONGEST_FOLDER_NAME]
