"""What a policy file says of its training, and whether a run may carry it on."""

from importlib.metadata import version
from pathlib import Path

from market_agents.policy_file import Description, read_network
from market_core import Json, MarketSpec, UserError, find_market
from marketzoo.records.manifest import first_difference
from marketzoo.training.recipe import Progress, Recipe

ADVICE = "Choose another --out, or delete it."
FIRST_RELEASE = "0.1.0"
"""Its checkpoints name no release."""


def training_state(recipe: Recipe, progress: Progress) -> Json:
    return {"release": version("marketzoo"), "recipe": recipe.model_dump(), "progress": progress.model_dump()}


def read_checkpoint(file: Path, spec: MarketSpec) -> tuple[Recipe | None, Progress]:
    """Where a checkpoint left off. A file that holds anything else is never written over."""
    if not file.exists():
        return None, Progress()
    not_one = UserError(f"{file} exists, and is not a checkpoint that can be resumed. {ADVICE}")
    try:
        trained = read_network(file).description
    except UserError:
        raise not_one from None
    if not (training := trained.training):
        raise not_one
    if trained.market == spec.name and trained.version != spec.market.version:
        raise _outdated(file, trained, f"under version {trained.version} of the rules")
    try:
        recipe = {name: value for name, value in dict(training["recipe"]).items() if name != "by_role"}
        return Recipe.checked(recipe), Progress.model_validate(training["progress"])
    except (ValueError, KeyError, TypeError):
        raise not_one from None


def check_same_run(stored: Recipe, recipe: Recipe, file: Path) -> None:
    trained = read_network(file).description
    if difference := first_difference(stored.identity(), recipe.identity()):
        if trained.market == find_market(recipe.market).name and stored.config.keys() != recipe.config.keys():
            raise _outdated(file, trained, "when the market had other settings")
        raise UserError(f"{file} holds another run: {difference}. {ADVICE}")
    world = recipe.population().template
    names, networks = world.policy_names(recipe.actions), len(recipe.groups(world))
    if (trained.observation_names, trained.action_names) != names or len(trained.owners) != networks:
        raise _outdated(file, trained, "with other inputs, actions or networks")


def _outdated(file: Path, trained: Description, how: str) -> UserError:
    release = (trained.training or {}).get("release", FIRST_RELEASE)
    return UserError(
        f"{file} was trained {how}, so only marketzoo {release}, with the market as it was then, can train "
        f"it further. It still plays, as rl:{file}. To train anew, choose another --out."
    )
