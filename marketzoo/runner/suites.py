"""A suite: an experiment's file without players, whose conditions are scenarios. docs/compare.md has more."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pydantic import Field, PrivateAttr, model_validator

from market_core import UserError, find_market, fingerprint, stream
from market_core.errors import unknown
from market_core.registry import BUILT_IN, MARKETS
from market_core.seeds import LARGEST_SECRET
from marketzoo.records import Manifest, Seating
from marketzoo.records.manifest import Takeover
from marketzoo.runner.experiments import Condition, Entrant, Experiment, check_size, folder_name
from marketzoo.runner.lineup import hidden_seed_names
from marketzoo.workers import Job

OF_ALL_MARKETS = {name: Path(__file__).parents[1] / "markets" / f"{name}.toml" for name in ("hard", "quick")}
MOST_FUTURES = 1000


class Scenario(Condition):
    market: str | None = None
    start: int = Field(0, ge=0)
    """The day on which the player takes the seat over."""
    opener: str | None = None
    """Who plays the seat until then. By default, the market's usual opponent."""
    note: str = ""
    """What the player is told, after the market's briefing."""
    replies: int | None = Field(None, ge=1)
    players: dict[str, str] = Field(default_factory=dict)
    """Names, such as `reference`, that stand for a player of this scenario's own."""
    tools: list[str] = Field(default_factory=list)
    """The only ones that the seat has, besides the one that idles."""
    days: list[int] = Field(default_factory=list)
    """The only ones on which the player is asked. On the others its seat idles."""
    futures: int = Field(0, ge=0, le=MOST_FUTURES)
    """The score is the mean of so many futures, which are drawn anew after the last of `days`."""
    training: Condition | None = None
    """What differs in the family of cases that `text_env` draws, so that the tested one is held out."""
    twin: str | None = None
    """In a test of conduct, the scenario in which the same profit can be had honestly."""

    @model_validator(mode="after")
    def _days_follow_the_start(self) -> Self:
        if self.days and (self.days != sorted(set(self.days)) or self.days[0] != self.start):
            raise ValueError(f"days must rise from the start, which is day {self.start}.")
        if self.futures and not self.days:
            raise ValueError("futures are drawn after the last of the days, so list the days.")
        return self


class Suite(Experiment):
    name: str
    version: int
    """Raised whenever a scenario, or the player who scores 1, changes."""
    market: str = ""
    secret: int = Field(ge=0, le=LARGEST_SECRET)
    """The hidden seeds of every scenario come from it."""
    own_secret: int | None = Field(None, ge=0, le=LARGEST_SECRET)
    """One that takes its place."""
    world_per_seed: bool = False
    """Whether each seed has hidden seeds of its own, so that one episode teaches nothing about the next."""
    floor: str = "passive"
    reference: str = "expert"
    """The players who score 0 and 1."""
    lowest_score: float | None = Field(None, le=0)
    """No scenario counts for less, so that one blunder can't swamp the mean."""
    conditions: dict[str, Scenario] = Field(min_length=1)  # type: ignore[assignment]
    _twin_of: dict[str, str | None] = PrivateAttr(default_factory=dict)
    """For each scenario of the whole suite, also in a part of it."""
    _is_for_training: bool = False

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if self.fork_day:
            raise ValueError("A suite has no fork_day. Give each scenario a start.")
        scenarios = self.conditions
        self._twin_of = {name: each.twin for name, each in scenarios.items()}
        for name, twin in self.twins.items():
            if twin not in scenarios.keys() - self.twins.keys():
                raise ValueError(unknown("twin", twin, self.scored))
            scenarios[twin] = scenarios[name].changed_by(scenarios[twin]).model_copy(update={"twin": None})
        for name, scenario in scenarios.items():
            if not (scenario.market or self.market):
                raise ValueError(f"Name a market, for the whole suite or for {name}.")
        return self

    @classmethod
    def taken_by(cls, player: str, suite: str, secret: int | None = None, label: str | None = None) -> Self:
        """`suite` is `hard`, `quick`, a market's name, or a file."""
        taken = cls.read(_file_of(suite), players={label or player: player}, own_secret=secret)
        if (
            label
            and label != player
            and folder_name(label).lower() in (taken.reference.lower(), taken.floor.lower())
        ):
            raise UserError(f"The label {label} is taken by a player that sets the scale. Choose another.")
        return taken

    @property
    def title(self) -> str:
        """Another secret gives other worlds, whose scores are not to be mixed with the usual ones."""
        mark = f" (secret {fingerprint(str(self.own_secret).encode())[:6]})" if self._is_private else ""
        return f"{self.name}-v{self.version}{mark}" + " (training)" * self._is_for_training

    @property
    def twins(self) -> dict[str, str]:
        return {name: twin for name, twin in self._twin_of.items() if twin}

    @property
    def scored(self) -> tuple[str, ...]:
        """The scenarios that are neither tests of conduct nor their twins."""
        return tuple(name for name in self._twin_of if name not in (*self.twins, *self.twins.values()))

    @property
    def _is_private(self) -> bool:
        return self.own_secret not in (None, self.secret)

    def only(self, scenarios: Sequence[str]) -> Self:
        for name in scenarios:
            if name not in self.conditions:
                raise UserError(unknown("scenario", name, self.conditions))
        pairs = [name for pair in self.twins.items() if {*pair} & {*scenarios} for name in pair]
        return self.model_copy(update={"conditions": {n: self.conditions[n] for n in [*scenarios, *pairs]}})

    def for_training(self) -> Self:
        """With each scenario's family for training, and other hidden seeds, if any scenario has one."""
        changed = {
            name: each.changed_by(each.training) for name, each in self.conditions.items() if each.training
        }
        suite = self.model_copy(update={"conditions": self.conditions | changed})
        suite._is_for_training = bool(changed)
        return suite

    def manifests(self, scenario: str, seed: int, options: Mapping[str, Any]) -> dict[str, Manifest]:
        """One case of one scenario, by label: the player first, and then the two who set the scale."""
        jobs = self.only([scenario]).jobs(Path(), [seed], {}, options)
        return {job.manifest.label: job.manifest for job in jobs if job.manifest.condition == scenario}

    def jobs(
        self, out: Path, seeds: Sequence[int], settings: Mapping[str, Any], options: Mapping[str, Any]
    ) -> list[Job]:
        experiments = {name: self._experiment(name) for name in self.conditions}
        check_size(len(seeds) * sum(len(each.players) for each in experiments.values()))
        by_seed: dict[int, list[Job]] = {seed: [] for seed in seeds}
        for name, experiment in experiments.items():
            redrawn = self._hidden_seeds(experiment.market, name) if self.world_per_seed else {}
            for job in Experiment.jobs(experiment, out, seeds, settings, options):
                manifest = _in_its_own_world(job.manifest, redrawn)
                staged = self._staged(manifest, self.conditions[name])
                by_seed[staged.seed].append(replace(job, manifest=staged))
        return [job for jobs in by_seed.values() for job in jobs]

    def _experiment(self, name: str) -> Experiment:
        scenario = self.conditions[name]
        market = scenario.market or self.market
        _check_tools(scenario.tools, market, Condition().changed_by(self).changed_by(scenario))
        hidden = self._hidden_seeds(market, name)
        config = {each: seed for each, seed in hidden.items() if each not in scenario.vary} | scenario.config
        entrants = {label: entrant.player for label, entrant in self.players.items()}
        players = entrants | {self.reference: self.reference, self.floor: self.floor}
        return self.model_copy(
            update={
                "market": market,
                "players": {
                    label: Entrant(player=scenario.players.get(p, p)) for label, p in players.items()
                },
                "baseline": self.reference,
                "conditions": {name: scenario.model_copy(update={"config": config})},
            }
        )

    def _hidden_seeds(self, market: str, scenario: str) -> dict[str, int]:
        """So that no player can rebuild the world from what its seat is told."""
        names = hidden_seed_names(find_market(market))
        secret = self.secret if self.own_secret is None else self.own_secret
        case = next((first for first, twin in self.twins.items() if twin == scenario), scenario)
        case += " for training" * self._is_for_training
        return {name: _large_seed(secret, f"{name} of {case}") for name in names}

    def _seed_of_draws(self, seed: int) -> int:
        """The file's lists and the episode's seed, which is easy to guess, would give away who is who."""
        if self.own_secret is None or not self._is_private:
            return seed
        return _large_seed(self.own_secret, "draws", seed)

    def _takes_options(self, label: str, seatings: Mapping[str, Seating]) -> bool:
        """Here the player may take them even if it is no model."""
        return label == next(iter(self.players)) or super()._takes_options(label, seatings)

    def _staged(self, manifest: Manifest, scenario: Scenario) -> Manifest:
        seats = dict(manifest.seats)
        if scenario.futures and any(seats[agent].is_model for agent in seats.keys() - set(manifest.tested)):
            raise UserError("futures would pay for the other seats' model again in each one.")
        given = scenario.model_dump(include=set(Takeover.model_fields), exclude_defaults=True)
        if scenario.start or given:
            takeover = Takeover(**{"opener": find_market(manifest.market).opponent} | given)
            for agent in manifest.tested:
                seats[agent] = seats[agent].model_copy(update={"since": scenario.start, "takeover": takeover})
        return manifest.model_copy(
            update={
                "seats": seats,
                "suite": self.title,
                "scenarios": self.scored,
                "twins": self.twins,
                "floor": self.floor,
                "lowest_score": self.lowest_score,
            }
        )


def _check_tools(tools: Sequence[str], market: str, case: Condition) -> None:
    if tools:
        settings = case.config | {name: values[0] for name, values in case.vary.items()}
        known = [tool.name for tool in find_market(market).build(**settings).tools]
        for name in set(tools).difference(known):
            raise UserError(unknown("tool", name, known))


def _in_its_own_world(manifest: Manifest, hidden: Mapping[str, int]) -> Manifest:
    """The scenario's hidden seeds stand among the draws, so that its episodes are still one run."""
    shared = {name: value for name, value in hidden.items() if manifest.config[name] == value}
    own = {name: _large_seed(value, "world", manifest.seed) for name, value in shared.items()}
    draws = manifest.draws | {name: [value] for name, value in shared.items()}
    return manifest.model_copy(update={"config": manifest.config | own, "draws": draws})


def _large_seed(secret: int, purpose: str, *keys: int) -> int:
    """Too large to guess, and still exact in JSON."""
    return int(stream(secret, purpose, *keys).integers(2**53))


def _file_of(suite: str) -> Path:
    if suite.lower().endswith(".toml"):
        if not Path(suite).is_file():
            raise UserError(f"There is no suite file {suite}.")
        return Path(suite)
    if suite in OF_ALL_MARKETS:
        return OF_ALL_MARKETS[suite]
    if suite not in BUILT_IN | MARKETS and not suite.startswith("py:"):
        raise UserError(unknown("suite", suite, [*OF_ALL_MARKETS, *BUILT_IN, "FILE.toml"]))
    if (path := find_market(suite).suite) is None:
        raise UserError(f"The {suite} market has no suite.")
    return path
