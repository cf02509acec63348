"""The opponents and settings that each seed of a recorded run draws. They are those that the envs draw."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from market_core import Json, UserError, find_market
from market_wrappers.population import Others, Population, drawn


class Draw(NamedTuple):
    settings: Json
    others: dict[str, str]
    among: dict[str, list[Any]]
    """For each seat and setting that differs from seed to seed, all that it can be."""


class Draws:
    def __init__(
        self, market: str, seats: Sequence[str], others: Others, vary: Mapping[str, list[Any]], settings: Json
    ) -> None:
        spec = find_market(market)
        self._population = population = Population(spec, seats, others, vary, settings)
        if population.sizes:
            raise UserError(f"{min(population.sizes)} changes the agents, so give each value a condition.")
        self._settings = settings
        self._among = {agent: list(names) for agent, names in population.others.items() if len(names) > 1}
        first = {name: values[0] for name, values in vary.items()}
        for name, values in vary.items():
            configs = [spec.config.checked(settings | first | {name: value}).for_record() for value in values]
            for each, usual in configs[0].items():  # one setting can move others, as a preset does
                if any(config[each] != usual for config in configs):
                    self._among[each] = [config[each] for config in configs]

    def of(self, seed: int) -> Draw:
        others = {agent: str(name) for agent, name in drawn(seed, self._population.others).items()}
        return Draw(self._settings | drawn(seed, self._population.vary), others, self._among)
