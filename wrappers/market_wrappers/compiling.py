"""Whether a batch can be compiled: its kernel must play every other seat, or be handed its actions."""

import warnings
from collections.abc import Mapping

from market_agents.batching import PolicyPlayer
from market_core import CompiledBatch, MarketSpec
from market_core.player import ActionKind
from market_wrappers.population import Other, Population, name_of

Compiled = str | PolicyPlayer
"""The name of a script that the kernel plays, or a frozen player that chooses for all worlds at once."""


class SlowPathWarning(UserWarning):
    """A compiled market is played by the ordinary step loop, because of one of its players."""


def compiled_batch(spec: MarketSpec, actions: ActionKind) -> type[CompiledBatch] | None:
    return spec.compiled if actions == "plan" else spec.compiled_discrete


def compiled_players(population: Population, actions: ActionKind) -> Mapping[str, list[Compiled]] | None:
    """The other seats' players as a compiled batch takes them. If one can't be, a warning names it."""
    batch = compiled_batch(population.spec, actions)
    if batch is None:
        return None
    found: dict[str, list[Compiled]] = {agent: [] for agent in population.others}
    for agent, options in population.others.items():
        for other in options:
            is_script = isinstance(other, str) and other in batch.scripts
            player = str(other) if is_script else _frozen(population, agent, other, actions)
            if player is None:
                fast = ", ".join([*batch.scripts, f'policies for actions="{actions}"'])
                warnings.warn(
                    f"{name_of(other)} as {agent} can't be compiled, so {population.spec.name} is played by "
                    f"the ordinary step loop, about 100 times more slowly. These can be: {fast}.",
                    SlowPathWarning,
                    stacklevel=1,  # from one place, Python shows each text once
                )
                return None
            found[agent].append(player)
    return found


def _frozen(population: Population, agent: str, other: Other, actions: ActionKind) -> PolicyPlayer | None:
    player = population.player(other)
    if not isinstance(player, PolicyPlayer):
        return None
    player.reset(population.template.seat(agent, player.reads), 0)
    return player if player.actions == actions and player.batches else None
