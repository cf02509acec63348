"""All that decides a training run, and how far the run has got."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from market_agents import make_player
from market_agents.expert import Expert
from market_core import Json, Market, MarketSpec, UserError, find_market
from market_core.config import Settings
from market_core.interfaces import groups_of
from market_core.market import matching
from market_core.player import ActionKind
from market_wrappers import MarketVectorEnv
from market_wrappers.population import Other, Population
from marketzoo.evaluation import Evaluation, evaluate
from marketzoo.runner.lineup import seating_of
from marketzoo.training.settings import ESSettings, PPOSettings

Algorithm = Literal["ppo", "es"]
USUAL: Json = {"settings": {}, "seats": (), "steps": 200_000, "cost_penalty": 0.0, "others": None, "vary": {}}


class Recipe(Settings):
    market: str
    version: int
    config: Json
    """Every setting, with one of the values of each that varies."""
    settings: Json = Field(default_factory=dict)
    """Those that were given. The rest may follow from one that varies, as from a preset."""
    seats: tuple[str, ...]
    others: dict[str, str | list[str]]
    checksums: dict[str, str]
    """Of the frozen policies among the others."""
    steps: int = Field(ge=1)
    seed: int = Field(ge=0, lt=2**32)
    cost_penalty: float = Field(ge=0)
    ppo: PPOSettings | None = None
    es: ESSettings | None = None
    """One of these two is the learner."""
    actions: ActionKind = "plan"
    vary: dict[str, list[Any]] = Field(default_factory=dict)
    by_seat: bool = False
    """Whether each seat learns a policy of its own, and not each role."""

    @model_validator(mode="after")
    def _clones_only_actions(self) -> Self:
        if self.es and self.es.cloning_steps and self.actions == "plan":
            raise ValueError("cloning_steps is for --actions discrete. Plans can start from a first_plan.")
        return self

    def population(self) -> Population:
        return Population(find_market(self.market), self.seats, self.others, self.vary, self.settings)

    def groups(self, market: Market[Any]) -> Mapping[str, Sequence[str]]:
        """The seats that share each network, by their role or their own name."""
        return {seat: [seat] for seat in self.seats} if self.by_seat else groups_of(market, self.seats)

    def network_numbers(self, market: Market[Any]) -> list[int]:
        numbers = {seat: n for n, seats in enumerate(self.groups(market).values()) for seat in seats}
        return [numbers[seat] for seat in self.seats]

    def alone(self, seat: str) -> "Recipe":
        """With the market's usual opponent in the other learners' seats."""
        return self.model_copy(update={"seats": (seat,), "by_seat": False})

    def vector_env(self, worlds: int, **keywords: Any) -> MarketVectorEnv:
        return MarketVectorEnv(self.market, worlds * len(self.seats), **self.env_keywords(), **keywords)

    def evaluate(self, player: Other, seeds: Sequence[int]) -> Evaluation:
        return evaluate(self.market, player, seeds, self.seats, self.others, self.settings, self.vary)

    def env_keywords(self) -> Json:
        return {
            "seat": self.seats,
            "others": self.others,
            "actions": self.actions,
            "vary": self.vary,
            **self.settings,
        }

    def identity(self) -> Json:
        """What must be the same for one run to carry on another. The number of steps may differ."""
        return {
            "the market": self.market.rpartition(":")[2],
            "the seat": ", ".join(self.seats),
            "the learner": "es" if self.es else "ppo",
            "the kind of actions": self.actions,
            "--independent": self.by_seat,
            "the seed": self.seed,
            "the cost penalty": self.cost_penalty,
            **self.config,
            **self.others,
            **{f"the policy of {agent}": checksum for agent, checksum in self.checksums.items()},
            **{f"the values of {name}": values for name, values in self.vary.items()},
            **(self.ppo or self.es or Settings()).model_dump(),
        }


class Point(BaseModel):
    """An episode's mean reward and cost on the validation seeds, after so many steps."""

    steps: int
    score: float
    cost: float | None
    by_role: dict[str, float] = {}
    """Where several networks learn, each one's mean reward."""


class Progress(BaseModel):
    """With the weights and the optimiser's state, this is a checkpoint."""

    steps: int = 0
    seconds: float = 0
    cpu_seconds: float = 0
    env_seconds: float = 0
    return_statistics: tuple[float, float, float] = (0, 1, 0)
    """The mean, variance and count behind the normalisation of rewards."""
    curve: list[Point] = []

    @contextmanager
    def timing_env(self) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.env_seconds += time.perf_counter() - began


def seats_in_words(seats: Sequence[str]) -> str:
    return " and ".join(seats) if len(seats) <= 2 else f"{seats[0]} and {len(seats) - 1} more"


def check_is_free(player: str) -> None:
    """Training has no budget, and keeps no replies."""
    if seating_of(player).is_model or player.partition(":")[0] == "human":
        raise UserError(
            f"Training plays thousands of episodes, too many for {player}. Use it in `marketzoo run`."
        )


def write_recipe(
    market: str,
    seats: Sequence[str] = (),
    others: Mapping[str, str | Sequence[str]] | None = None,
    settings: Mapping[str, Any] | None = None,
    steps: int | None = None,
    seed: int = 0,
    cost_penalty: float | None = None,
    tuning: Mapping[str, Any] | None = None,
    *,
    actions: ActionKind = "plan",
    algo: Algorithm = "ppo",
    independent: bool = False,
    vary: Mapping[str, Any] | None = None,
    earlier: Recipe | None = None,
    preset: Mapping[str, Any] | None = None,
) -> Recipe:
    """Fill in what the user left out: from the run that is being resumed, or else from the tuned settings."""
    spec = find_market(market)
    tuned = _tuned(spec.training, actions, algo) | dict(preset or {})
    usual = {name: tuned.pop(name, value) for name, value in USUAL.items()}
    settings, vary = _over_the_usual(spec, dict(settings or {}), dict(vary or {}), usual)
    population = Population(spec, seats or usual["seats"] or None, others or usual["others"], vary, settings)
    world = population.template
    if not world.policy_names(actions)[1]:
        raise UserError(
            f"The {spec.name} market has no {'plans' if actions == 'plan' else 'discrete actions'} to learn."
        )
    if cost_penalty and world.total_costs() is None:
        raise UserError(f"The {spec.name} market has no costs to penalise.")
    names = {agent: list(map(str, options)) for agent, options in population.others.items()}
    for name in {name for options in names.values() for name in options}:
        check_is_free(name)
    checksums = {
        a: " ".join(filter(None, (seating_of(name).checksum for name in each))) for a, each in names.items()
    }
    if earlier and (stored := getattr(earlier, algo)):
        tuned, usual["steps"] = stored.model_dump(), earlier.steps
    config = world.config.model_dump(mode="json")
    return Recipe.checked(
        {
            "market": spec.reference,
            "version": spec.market.version,
            "config": config,
            "settings": {name: config.get(name, value) for name, value in settings.items()},
            "seats": population.seats,
            "others": {
                agent: options if len(options) > 1 else options[0] for agent, options in names.items()
            },
            "checksums": {agent: checksum for agent, checksum in checksums.items() if checksum},
            "steps": usual["steps"] if steps is None else steps,
            "seed": seed,
            "cost_penalty": usual["cost_penalty"] if cost_penalty is None else cost_penalty,
            algo: (PPOSettings if algo == "ppo" else ESSettings).checked(tuned | dict(tuning or {})),
            "actions": actions,
            "vary": {name: list(values) for name, values in population.vary.items()},
            "by_seat": independent and len(population.seats) > len(groups_of(world, population.seats)),
        }
    )


def _over_the_usual(spec: MarketSpec, settings: Json, vary: Json, usual: Json) -> tuple[Json, Json]:
    """A setting that the user gives, either way or through a preset, is no longer set or varied for them."""
    given = {*settings, *vary}
    if usual["vary"]:
        given |= spec.config.checked(settings).model_fields_set
    usual_settings, usual_vary = (
        {name: value for name, value in usual[part].items() if name not in given}
        for part in ("settings", "vary")
    )
    return usual_settings | settings, usual_vary | vary


def usual_algorithm(spec: MarketSpec, actions: ActionKind) -> Algorithm:
    tuning = spec.training.get("discrete", {}) if actions == "discrete" else spec.training
    return "es" if tuning.get("algo") == "es" else "ppo"


def _tuned(training: Mapping[str, Any], actions: ActionKind, algo: Algorithm) -> Json:
    """`training` holds PPO's settings for plans, and under `discrete` and `es` what differs for those.

    `discrete` may have an `es` of its own.
    """
    kept = PPOSettings.model_fields.keys() if algo == "ppo" else ()
    layers = [training, training.get("discrete", {}) if actions == "discrete" else {}]
    tuned = {name: value for layer in layers for name, value in layer.items() if name in (*USUAL, *kept)}
    return tuned | dict(layers[1].get("es", training.get("es", {})) if algo == "es" else {})


def experts_preset(spec: MarketSpec, seats: Sequence[str], settings: Mapping[str, Any]) -> Json:
    """`training["expert"]` holds, for each kind of seat, the `algo` and what differs from its tuning."""
    world = spec.build(**settings)
    world.reset(0)
    seat = world.seat(matching(seats[0] if seats else spec.seat, world.agents)[0])
    expert = make_player("expert", spec) if "expert" in spec.baselines else None
    kind = expert.kind_of(seat) if isinstance(expert, Expert) else seat.role
    if kind not in spec.training.get("expert", {}):
        raise UserError(f"The {spec.name} market has no settings for an expert of the kind {kind}.")
    return dict(spec.training["expert"][kind])
