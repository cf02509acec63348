"""All that decides a training run, and how far the run has got."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, model_validator

from market_agents.policy_file import Activation, read_network
from market_core import Json, UserError, find_market
from market_core.config import Settings
from market_core.market import matching
from market_wrappers.worlds import MOST_WORLDS
from marketzoo.records.manifest import first_difference
from marketzoo.runner.lineup import by_agent, seating_of

USUAL_STEPS = 200_000
LARGEST_ROLLOUT = 2**22


class PPOSettings(Settings):
    """SB3's keywords, under SB3's names. A market's `training` replaces these defaults."""

    num_envs: int = Field(64, ge=1, le=MOST_WORLDS)
    """Learners stepped at once. Rounded down to fill whole worlds."""
    n_steps: int = Field(64, ge=2)
    """Steps of each learner between updates."""
    batch_size: int = Field(1024, ge=2)
    """Samples in a gradient step."""
    n_epochs: int = Field(4, ge=1, le=100)
    """Passes over each rollout."""
    learning_rate: float = Field(1e-3, gt=0, le=1)
    """At the start. It falls in a line to zero."""
    gamma: float = Field(0.99, ge=0, le=1)
    """The discount."""
    gae_lambda: float = Field(0.95, ge=0, le=1)
    """The decay of the advantage estimate."""
    clip_range: float = Field(0.2, gt=0)
    """How far an update may move a plan's probability."""
    ent_coef: float = Field(0.0, ge=0)
    """The weight of the entropy bonus."""
    vf_coef: float = Field(0.5, ge=0)
    """The weight of the value loss."""
    max_grad_norm: float = Field(0.5, gt=0)
    """Gradients are clipped to this."""
    target_kl: float | None = Field(None, gt=0)
    """An update stops early past this divergence."""
    net_arch: tuple[Annotated[int, Field(ge=1, le=2048)], ...] = Field((64, 64), max_length=8)
    """The hidden layers of the policy, and of the value function."""
    activation: Activation = "tanh"
    """`tanh` or `relu`."""
    log_std_init: float = Field(-1.0, ge=-10, le=2)
    """The log of the exploration noise at the start."""

    @model_validator(mode="after")
    def _rollout_fits_in_memory(self) -> Self:
        if self.num_envs * self.n_steps > LARGEST_ROLLOUT:
            raise ValueError(f"num_envs × n_steps is at most {LARGEST_ROLLOUT:,}.")
        return self


class Recipe(Settings):
    market: str
    version: int
    config: Json
    seats: tuple[str, ...]
    others: dict[str, str]
    checksums: dict[str, str]
    """Of the frozen policies among the others."""
    steps: int = Field(ge=1)
    seed: int = Field(ge=0, lt=2**32)
    cost_penalty: float = Field(ge=0)
    ppo: PPOSettings

    def identity(self) -> Json:
        """What must be the same for one run to carry on another. The number of steps may differ."""
        return {
            "the market": f"{self.market.rpartition(':')[2]}-v{self.version}",
            "the seat": ", ".join(self.seats),
            "the seed": self.seed,
            "the cost penalty": self.cost_penalty,
            **self.config,
            **self.others,
            **{f"the policy of {agent}": checksum for agent, checksum in self.checksums.items()},
            **self.ppo.model_dump(),
        }


class Point(BaseModel):
    """An episode's mean reward and cost on the validation seeds, after so many steps."""

    steps: int
    score: float
    cost: float | None


class Progress(BaseModel):
    """With the weights and the optimiser's state, this is a checkpoint."""

    steps: int = 0
    seconds: float = 0
    cpu_seconds: float = 0
    env_seconds: float = 0
    return_statistics: tuple[float, float, float] = (0, 1, 0)
    """The mean, variance and count behind the normalisation of rewards."""
    curve: list[Point] = []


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
    others: Mapping[str, str] | None = None,
    settings: Mapping[str, Any] | None = None,
    steps: int | None = None,
    seed: int = 0,
    cost_penalty: float | None = None,
    ppo: Mapping[str, Any] | None = None,
) -> Recipe:
    """Fill in what the user left out from the market's tuned settings. A seat may be a pattern."""
    spec = find_market(market)
    tuned = dict(spec.training)
    world = spec.build(**{**tuned.pop("settings", {}), **(settings or {})})
    world.reset(0)
    if not world.plan_names:
        raise UserError(f"The {spec.name} market has no plans, so there is nothing for PPO to choose.")
    if cost_penalty and world.total_costs() is None:
        raise UserError(f"The {spec.name} market has no costs to penalise.")
    usual_seats = tuned.pop("seats", [spec.seat])
    learners = [a for pattern in seats or usual_seats for a in matching(pattern, world.agents)]
    learners = list(dict.fromkeys(learners))
    if taken := [agent for agent in others or () if agent in learners]:
        raise UserError(f"{taken[0]} is the learner's seat, so it can't be among the others.")
    named = by_agent(others or {}, world.agents)
    seatings = {a: seating_of(named.get(a, spec.opponent)) for a in world.agents if a not in learners}
    for seating in seatings.values():
        check_is_free(seating.player)
    usual_steps, usual_penalty = tuned.pop("steps", USUAL_STEPS), tuned.pop("cost_penalty", 0.0)
    return Recipe.checked(
        {
            "market": spec.reference,
            "version": spec.market.version,
            "config": world.config.model_dump(mode="json"),
            "seats": learners,
            "others": {agent: seating.player for agent, seating in seatings.items()},
            "checksums": {agent: seating.checksum for agent, seating in seatings.items() if seating.checksum},
            "steps": usual_steps if steps is None else steps,
            "seed": seed,
            "cost_penalty": usual_penalty if cost_penalty is None else cost_penalty,
            "ppo": PPOSettings.checked({**tuned, **(ppo or {})}),
        }
    )


def progress_so_far(recipe: Recipe, file: Path) -> Progress:
    """Where a checkpoint left off. A file that holds anything else is never written over."""
    if not file.exists():
        return Progress()
    advice = "Choose another --out, or delete it."
    try:
        training = read_network(file).description.training or {}
        stored, progress = Recipe.checked(training["recipe"]), Progress.model_validate(training["progress"])
    except (ValueError, KeyError):
        raise UserError(f"{file} exists, and is not a checkpoint that can be resumed. {advice}") from None
    if difference := first_difference(stored.identity(), recipe.identity()):
        raise UserError(f"{file} holds another run: {difference}. {advice}")
    return progress
