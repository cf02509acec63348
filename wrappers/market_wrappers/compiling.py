"""Whether a batch can be compiled: its kernel must play every other seat, or be handed its actions."""

import warnings
from collections.abc import Mapping

from market_agents.batching import PolicyPlayer
from market_core.loop import reads_of
from market_core.player import ActionKind
from market_wrappers.population import Other, Population, name_of

Compiled = str | PolicyPlayer
"""The name of a script that the kernel plays, or a frozen player that chooses for all worlds at once."""


class SlowPathWarning(UserWarning):
    """A compiled market is played by the ordinary step loop, because of one of its players."""


def compiled_players(population: Population, actions: ActionKind) -> Mapping[str, list[Compiled]] | None:
    """The other seats' players as a compiled batch takes them. If one can't be, a warning names it."""
    rules, template = population.spec.compiled, population.template
    if rules is None or not template.policy_names(actions)[1]:
        return None
    found: dict[str, list[Compiled]] = {agent: [] for agent in population.others}
    for agent, options in population.others.items():
        for other in options:
            if isinstance(other, str) and other in rules.scripts:
                found[agent].append(other)
            elif player := _frozen(population, agent, other, actions):
                found[agent].append(player)
            else:
                fast = ", ".join([*rules.scripts, f'policies for actions="{actions}"'])
                warnings.warn(
                    f"{name_of(other)} as {agent} can't be compiled, so {population.spec.name} is played by "
                    f"the ordinary step loop, about 100 times more slowly. These can be: {fast}.",
                    SlowPathWarning,
                    stacklevel=1,  # from one place, Python shows each text once
                )
                return None
    _check_scripts(population, found)
    return found


def _frozen(population: Population, agent: str, other: Other, actions: ActionKind) -> PolicyPlayer | None:
    player = population.player(other)
    if not isinstance(player, PolicyPlayer):
        return None
    player.reset(population.template.seat(agent, player.reads), 0)
    return player if player.actions == actions and player.batches else None


def _check_scripts(population: Population, found: Mapping[str, list[Compiled]]) -> None:
    """A script's own player refuses a role that it can't play."""
    template = population.template
    seated = ((agent, each) for agent in found for each in found[agent] if isinstance(each, str))
    for (_, script), agent in {(template.role(agent), script): agent for agent, script in seated}.items():
        player = population.player(script)
        player.reset(template.seat(agent, reads_of(player)), 0)
