"""A suite: an experiment's file without players, whose conditions are scenarios. docs/suites.md has more."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from market_core import UserError, find_market, fingerprint, stream
from market_core.errors import unknown
from market_core.seeds import LARGEST_SEED
from marketzoo.records import Manifest
from marketzoo.runner.experiments import Condition, Experiment
from marketzoo.workers import Job

FLOOR, REFERENCE = "passive", "expert"
"""The players who score 0 and 1."""


class Suite(Experiment):
    name: str
    version: int
    """Raised whenever a scenario, or the market's `expert`, changes."""
    secret: int = Field(ge=0, le=LARGEST_SEED)
    """The hidden seeds of every scenario come from it."""
    own_secret: int | None = Field(None, ge=0, le=LARGEST_SEED)
    """One that takes its place."""
    conditions: dict[str, Condition] = Field(min_length=1)

    @classmethod
    def taken_by(cls, player: str, suite: str, secret: int | None = None) -> Self:
        """`suite` is a market's name, or a file."""
        path = Path(suite) if suite.lower().endswith(".toml") else find_market(suite).suite
        if path is None:
            raise UserError(f"The {suite} market has no suite.")
        players = list(dict.fromkeys([player, REFERENCE, FLOOR]))
        return cls.read(path, players=players, baseline=REFERENCE, own_secret=secret)

    @property
    def title(self) -> str:
        """Another secret gives other worlds, whose scores are not to be mixed with the usual ones."""
        is_usual = self.own_secret in (None, self.secret)
        mark = "" if is_usual else f" (secret {fingerprint(str(self.own_secret).encode())[:6]})"
        return f"{self.name}-v{self.version}{mark}"

    def first_manifest(self, options: Mapping[str, Any]) -> Manifest:
        """The player's in the first scenario, which stands for the whole line-up."""
        return self.only([*self.conditions][:1]).jobs(Path(), [0], {}, options)[0].manifest

    def only(self, scenarios: Sequence[str]) -> Self:
        for name in scenarios:
            if name not in self.conditions:
                raise UserError(unknown("scenario", name, self.conditions))
        return self.model_copy(update={"conditions": {name: self.conditions[name] for name in scenarios}})

    def jobs(
        self, out: Path, seeds: Sequence[int], settings: Mapping[str, Any], options: Mapping[str, Any]
    ) -> list[Job]:
        conditions = {
            name: each.model_copy(update={"config": self._hidden_seeds(name) | each.config})
            for name, each in self.conditions.items()
        }
        jobs = Experiment.jobs(
            self.model_copy(update={"conditions": conditions}), out, seeds, settings, options
        )
        named = {"suite": self.title}
        return [replace(job, manifest=job.manifest.model_copy(update=named)) for job in jobs]

    def _hidden_seeds(self, scenario: str) -> dict[str, int]:
        """Too large to guess, so that no player can rebuild the world from what its seat is told."""
        names = sorted(name for name in find_market(self.market).config.secrets if name.endswith("_seed"))
        secret = self.secret if self.own_secret is None else self.own_secret
        return {name: int(stream(secret, f"{name} of {scenario}").integers(2**53)) for name in names}
