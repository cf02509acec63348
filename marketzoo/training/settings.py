"""The learners' own settings. A market's `training` replaces these defaults."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from market_agents.policy_file import Activation
from market_core.config import Settings
from market_wrappers.worlds import MOST_WORLDS

Widths = Annotated[tuple[Annotated[int, Field(ge=1, le=2048)], ...], Field(max_length=8)]
LARGEST_ROLLOUT = 2**22


class PPOSettings(Settings):
    """SB3's keywords, under SB3's names."""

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
    """How far an update may move an action's probability."""
    ent_coef: float = Field(0.0, ge=0)
    """The weight of the entropy bonus."""
    vf_coef: float = Field(0.5, ge=0)
    """The weight of the value loss."""
    max_grad_norm: float = Field(0.5, gt=0)
    """Gradients are clipped to this."""
    target_kl: float | None = Field(None, gt=0)
    """An update stops early past this divergence."""
    net_arch: Widths = (64, 64)
    """The hidden layers of the policy, and of the value function."""
    activation: Activation = "tanh"
    """`tanh` or `relu`."""
    log_std_init: float = Field(-1.0, ge=-10, le=2)
    """The log of a plan's exploration noise at the start."""

    @model_validator(mode="after")
    def _rollout_fits_in_memory(self) -> Self:
        if self.num_envs * self.n_steps > LARGEST_ROLLOUT:
            raise ValueError(f"num_envs × n_steps is at most {LARGEST_ROLLOUT:,}.")
        return self


class ESSettings(Settings):
    """Evolution strategies."""

    cloning_steps: int = Field(0, ge=0)
    """For discrete actions: it first copies the teacher for this long, and then only its biases evolve."""
    pairs: int = Field(64, ge=1, le=4096)
    """Mirrored pairs of perturbed policies in a generation."""
    episodes: int = Field(4, ge=1, le=256)
    """The seeds on which each pair is scored."""
    noise: float = Field(0.05, gt=0, le=10)
    """The deviation of the perturbations."""
    learning_rate: float = Field(0.02, gt=0, le=1)
    """Adam's, at the start. It falls in a line to zero."""
    net_arch: Widths = (16,)
    """The hidden layers. `[]` is a linear policy."""
    observed: tuple[str, ...] = ("*",)
    """Patterns for the entries of the observation that it reads."""
    chosen: tuple[str, ...] = ("*",)
    """Patterns for the entries of the plan that it learns. The rest stay as they start."""
    first_plan: dict[str, dict[str, float]] = Field(default_factory=dict)
    """A linear rule to start from, in place of 0: for an entry of the plan, its `bias` and its weights."""

    @model_validator(mode="after")
    def _a_clone_is_whole(self) -> Self:
        if self.cloning_steps and (self.first_plan or {*self.observed, *self.chosen} != {"*"}):
            raise ValueError("observed, chosen and first_plan need cloning_steps=0.")
        return self
