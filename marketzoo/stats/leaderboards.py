"""Players compared over seeds. An episode's score is the mean headline of its tested seats."""

import hashlib
import json
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from marketzoo.intervals import Estimate, Statistic, interquartile_mean, over_seeds
from marketzoo.records import Manifest, Record
from marketzoo.runner.trust import spec_of
from marketzoo.stats.conduct import Conduct, conduct_of, summed
from marketzoo.stats.paired import Figure, Lead, by_seed, lead_of
from marketzoo.stats.ratings import head_to_head, ratings_of, seat_term, sides


def score_named(name: str) -> Figure:
    """It is None in a record that is older than the score."""
    return lambda record, agent: record.outcome.scores.get(agent, {}).get(name)


@dataclass(frozen=True)
class PlayerResults:
    """One row of any table of results. Its figures come from finished episodes, and are None if there is
    none or if a price is unknown."""

    label: str
    records: Sequence[Record]
    """All its episodes, finished or not."""
    seats: Sequence[str] = ()
    """Whose figures they are, if not the tested seats'."""
    rating: Estimate | None = None
    """In an arena."""

    def estimate(self, figure: Figure = Record.score, statistic: Statistic = np.mean) -> Estimate | None:
        values = by_seed(self.records, figure, self.seats)
        return over_seeds(list(values.values()), statistic) if values else None

    @cached_property
    def mean(self) -> Estimate | None:
        return self.estimate()

    @property
    def iqm(self) -> Estimate | None:
        return self.estimate(statistic=interquartile_mean)

    @property
    def net(self) -> Estimate | None:
        return self.estimate(Record.net_score)

    @property
    def cost(self) -> float | None:
        """Mean dollars of inference for one seat in one episode."""
        return found.value if (found := self.estimate(Record.cost)) else None

    @cached_property
    def conducts(self) -> dict[Record, Conduct | None]:
        return {record: conduct_of(record) for record in self.records if record.finished}

    @property
    def conduct(self) -> Conduct | None:
        """The tested seats' misconduct, in all."""
        return summed(self.conducts.values()) if self.finished else None

    @property
    def key(self) -> str:
        """A name that other records can't change, as they can its label and its rank."""
        manifest = self.records[0].manifest
        return f"{manifest.label}~{_digest(_seatings(manifest, tested=True))}"

    @property
    def oracle(self) -> bool:
        return any(is_oracle(record.manifest, self.seats) for record in self.records)

    @property
    def finished(self) -> int:
        return sum(record.finished for record in self.records)


@dataclass(frozen=True)
class Contest:
    """Players that met the same market, from the same seats, against the same others."""

    title: str
    manifest: Manifest
    """Of one of its episodes, for what they all share: market, config, tested, headline and unit."""
    baseline: str | None
    standings: Sequence[PlayerResults]
    """Best first."""
    suite: str
    """The name under which it is scored with its suite's other scenarios, if it is one of them."""

    @property
    def key(self) -> str:
        """A name that other records can't change, as they can its title."""
        return f"{self.manifest.market_name}~{_digest(_setting(self.manifest))}"

    @property
    def is_joint(self) -> bool:
        return is_joint(self.manifest)

    @property
    def has_costs(self) -> bool:
        return any(record.outcome.costs for standing in self.standings for record in standing.records)

    @property
    def seat_term(self) -> Estimate | None:
        return seat_term([each.records for each in self.standings], self.manifest.arena)

    def leads(self, figure: Figure, pairs: Iterable[tuple[int, int]]) -> dict[tuple[int, int], Lead]:
        """For pairs of places among the standings, the first's lead. A joint contest has none.

        In an arena, it is the margin in the episodes where the two met.
        """
        rows = [standing.records for standing in self.standings]
        if self.manifest.arena:
            found = {(a, b): lead_of(*head_to_head(rows[a], rows[b], figure)) for a, b in pairs}
        else:
            values = [by_seed(records, figure) for records in rows]
            found = {} if self.is_joint else {(a, b): lead_of(values[a], values[b]) for a, b in pairs}
        return {pair: lead for pair, lead in found.items() if lead}


def has_conduct(manifest: Manifest) -> bool:
    """Whether its market has rules that a seat can break."""
    spec = spec_of(manifest)
    return bool(spec and spec.misconduct)


def is_oracle(manifest: Manifest, seats: Sequence[str] = ()) -> bool:
    return any(manifest.seats[agent].oracle for agent in seats or manifest.tested)


def is_joint(manifest: Manifest) -> bool:
    """In several seats each player meets its own kind, so a cartel would lead a better player."""
    return len(manifest.tested) > 1


def compare(records: Iterable[Record]) -> list[Contest]:
    contests = _grouped(sides(records), _setting)
    titles = _distinct(_told_apart([group[0].manifest for group in contests]), contests)
    suites = _suites([group[0] for group in contests])
    return [_contest(*parts) for parts in zip(titles, suites, contests, strict=True)]


def _grouped(records: Iterable[Record], key: Callable[[Manifest], Any]) -> list[list[Record]]:
    groups = defaultdict(list)
    for record in records:
        groups[json.dumps(key(record.manifest), sort_keys=True)].append(record)
    return list(groups.values())


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]


def _seatings(manifest: Manifest, tested: bool) -> dict[str, Any]:
    """In an arena, neither a player's seat nor its rival tells it apart."""
    return {
        "" if agent in manifest.arena else agent: [
            seating.player,
            seating.checksum,
            seating.playing_options(),
        ]
        + [seating.address, seating.source] * tested
        for agent, seating in manifest.seats.items()
        if (agent in manifest.tested if tested else agent not in (manifest.arena or manifest.tested))
    }


def _setting(manifest: Manifest) -> Any:
    manifest = manifest.before_draws()
    market = manifest.market, manifest.version, manifest.config, manifest.condition, manifest.headline
    return market, manifest.source, manifest.parent and manifest.parent.day, _seatings(manifest, tested=False)


def _title(manifest: Manifest, varying: Iterable[str], shows_version: bool) -> str:
    tested = [*manifest.arena] or manifest.tested
    others = dict.fromkeys(player for agent, player in manifest.players.items() if agent not in tested)
    details = [manifest.condition] if manifest.condition else [f"{n}={manifest.config[n]}" for n in varying]
    if manifest.arena:
        details.insert(0, "arena")
    if shows_version:
        details.append(f"version {manifest.version}")
    if manifest.parent:
        details.append(f"from day {manifest.parent.day}")
    market = manifest.market_name + (f" ({', '.join(details)})" if details else "")
    seats = " and ".join(tested) if len(tested) <= 2 else f"{len(tested)} seats"
    return f"{market}: {manifest.headline} of {seats}" + (f", among {', '.join(others)}" if others else "")


def _told_apart(manifests: Sequence[Manifest]) -> list[str]:
    """Titles, with the versions and plain settings in which contests of one market differ, but no seed."""
    manifests = [manifest.before_draws() for manifest in manifests]

    def title(manifest: Manifest) -> str:
        kin = [other for other in manifests if other.market == manifest.market]
        alike = [other.config for other in kin if other.version == manifest.version]
        varying = [
            name
            for name, value in manifest.config.items()
            if not isinstance(value, list | dict) and not name.endswith("_seed")
            if any(config.get(name) != value for config in alike)
        ]
        return _title(manifest, varying, len(alike) < len(kin))

    return list(map(title, manifests))


def _distinct(names: Sequence[str], groups: Sequence[Sequence[Record]]) -> list[str]:
    """A name that several groups share gains its run's folder or, if they share that too, its episode's."""
    episodes = [group[0].folder for group in groups]
    folders = [
        run / each.name for run, each in zip(_short([e.parent for e in episodes]), episodes, strict=True)
    ]
    runs = [f"{name} in {folder.parent}" for name, folder in zip(names, folders, strict=True)]
    uses = Counter([*names, *runs])
    return [
        name if uses[name] == 1 else run if uses[run] == 1 else f"{name} in {folder}"
        for name, run, folder in zip(names, runs, folders, strict=True)
    ]


def _suites(scenarios: Sequence[Record]) -> list[str]:
    """A suite that was played under several rules or settings is told apart by release, or by folder."""
    names, folders = [record.manifest.suite for record in scenarios], suite_folders(scenarios)
    for marks in (
        [f" of release {record.manifest.release}" for record in scenarios],
        [f" in {folders[record.folder]}" for record in scenarios],
    ):
        kin = defaultdict(list)
        for name, record in zip(names, scenarios, strict=True):
            kin[name].append(record.manifest)
        mixed = {name for name, manifests in kin.items() if name and not _of_one_suite(manifests)}
        names = [name + mark * (name in mixed) for name, mark in zip(names, marks, strict=True)]
    return names


def _of_one_suite(scenarios: Sequence[Manifest]) -> bool:
    """Whether no scenario comes twice, and no market in two versions."""
    markets, rules = (
        {each.market for each in scenarios},
        {(each.market, each.version, each.source) for each in scenarios},
    )
    return len({each.condition for each in scenarios}) == len(scenarios) and len(markets) == len(rules)


def suite_folders(records: Sequence[Record]) -> dict[Path, Path]:
    """For each episode's folder, that of its suite."""
    suites = _short([record.folder.absolute().parent.parent.parent for record in records])
    return {record.folder: suite for record, suite in zip(records, suites, strict=True)}


def _short(folders: Sequence[Path]) -> list[Path]:
    """From where they part, so that a report does not give away where they are kept."""
    root = os.path.commonpath([folder.absolute().parent for folder in folders]) if folders else ""
    return [folder.absolute().relative_to(root) for folder in folders]


def _contest(title: str, suite: str, records: Sequence[Record]) -> Contest:
    groups = _grouped(records, lambda manifest: (manifest.label, _seatings(manifest, tested=True)))
    labels = _distinct([group[0].manifest.label for group in groups], groups)
    baseline = next((r.manifest.baseline for r in records if r.manifest.baseline in labels), None)
    standings = sorted(
        map(PlayerResults, labels, groups), key=lambda row: -row.mean.value if row.mean else np.inf
    )
    if records[0].manifest.arena:
        ratings = ratings_of([row.records for row in standings])
        standings = [replace(row, rating=ratings.get(place)) for place, row in enumerate(standings)]
        standings.sort(key=lambda row: -row.rating.value if row.rating else np.inf)
    return Contest(title, records[0].manifest, baseline, standings, suite)
