"""From who should play where, as a user says it, to a checked manifest."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from importlib.metadata import version
from typing import Any

from market_agents import make_player
from market_agents.llm import LLMPlayer
from market_agents.llm.providers import address_of
from market_core import Json, Market, MarketSpec, Player, UserError, find_market, fingerprint
from market_core.errors import unknown
from market_core.loop import reads_of
from market_core.market import matching
from market_core.registry import import_users_module
from market_core.seeds import checked_seed
from marketzoo.records.journal import as_stored
from marketzoo.records.manifest import Manifest, Seating
from marketzoo.runner.budget import options_of
from marketzoo.runner.sources import checksum_of_modules, checksum_of_object

Seats = Mapping[str, str | Player]
"""A player, or its name, for each seat. A seat may be a pattern, such as `roaster_*`."""


def line_up(
    market: str,
    seats: Seats | None = None,
    others: str | None = None,
    settings: Mapping[str, Any] | None = None,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    label: str | None = None,
) -> Manifest:
    """The named seats are under test. An option is `SEAT.NAME`, or `NAME` for every model's seat."""
    manifest = drafted(market, seats, others, settings, seed, label)
    return identified(
        manifest, with_options(manifest.seats, options or {}), by_agent(seats or {}, [*manifest.seats])
    )


def drafted(
    market: str,
    seats: Seats | None,
    others: str | None,
    settings: Mapping[str, Any] | None,
    seed: int = 0,
    label: str | None = None,
    score: str | None = None,
) -> Manifest:
    """A line-up whose players have only their names."""
    spec = find_market(market)
    world = spec.build(**settings or {})
    others = others or spec.opponent
    named = by_agent(seats or {}, world.agents)
    seatings = {agent: seating_of(named.get(agent, others)) for agent in world.agents}
    tested = [agent for agent in world.agents if agent in (named or [spec.seat])] or [world.agents[0]]
    config = world.config.for_record()
    return Manifest(
        release=version("marketzoo"),
        market=spec.reference,
        version=spec.market.version,
        source=checksum_of_modules([spec.market.__module__]),
        config=config,
        seed=checked_seed(seed),
        seats=seatings,
        tested=tuple(tested),
        label=label or label_of(seatings, tested),
        headline=_checked_score(score, world, tested[0]) if score else spec.headline,
        unit=_unit_of(spec, config),
        per_dollar=spec.per_dollar(config) if spec.per_dollar else 1.0 if spec.unit == "$" else None,
    )


def identified(manifest: Manifest, seatings: Mapping[str, Seating], given: Seats | None = None) -> Manifest:
    """With these seatings, and each one's server, its code, and whether it is an oracle."""
    spec, given = find_market(manifest.market), given or {}
    found: dict[str, Json] = {}
    seats = {}
    for agent, seating in seatings.items():
        player = given.get(agent, seating.player)
        key = repr((player if isinstance(player, str) else agent, seating.options))
        if key not in found:
            with redirect_stdout(sys.stderr):  # a user's module may print
                found[key] = _origin_of(seating, player, spec)
        seats[agent] = seating.model_copy(update=found[key])
    return manifest.model_copy(update={"seats": seats})


def _origin_of(seating: Seating, player: str | Player, spec: MarketSpec) -> Json:
    origin: Json = {}
    if isinstance(player, str):
        modules = (import_users_module(code.split(":")[1]) for code in seating.users_code)
        origin["source"] = checksum_of_modules(module.__name__ for module in modules)
    elif not (seating.model or seating.checksum):
        origin["source"] = checksum_of_object(player)
    if seating.model:  # it is not built, since that would need its key
        return origin | {"address": address_of(seating.model, options_of(seating)), "reads_text": True}
    built = make_player(player, spec, **seating.options) if isinstance(player, str) else player
    reads = reads_of(built)
    return origin | {"oracle": "secrets" in reads, "reads_text": {"text"} <= reads <= LLMPlayer.reads}


def hidden_seed_names(spec: MarketSpec) -> list[str]:
    return sorted(name for name in spec.config.secrets if name.endswith("_seed"))


def _checked_score(score: str, world: Market[Any], agent: str) -> str:
    world.reset(0)
    numbers = [name for name, value in world.scores()[agent].items() if isinstance(value, int | float)]
    if score not in numbers:
        raise UserError(unknown("score", score, numbers))
    return score


def _unit_of(spec: MarketSpec, config: Json) -> str:
    """A world with a currency of its own, such as a fitted one, is counted in that."""
    usual = spec.config.model_fields.get("currency")
    return str(config["currency"]) if usual and config["currency"] != usual.default else spec.unit


def label_of(seatings: Mapping[str, Seating], tested: Sequence[str]) -> str:
    return " + ".join(dict.fromkeys(seatings[agent].player for agent in tested))


def by_agent(seats: Seats, agents: Sequence[str]) -> dict[str, str | Player]:
    return {agent: player for pattern, player in seats.items() for agent in matching(pattern, agents)}


def objects_among(seats: Seats | None, agents: Sequence[str]) -> dict[str, Player]:
    """The players that were given ready-made, and not by name."""
    given = {a: player for a, player in by_agent(seats or {}, agents).items() if not isinstance(player, str)}
    if len(set(map(id, given.values()))) < len(given):
        raise UserError("One player object can't sit in several seats. Build one for each.")
    return given


def seating_of(player: str | Player) -> Seating:
    if isinstance(player, LLMPlayer):
        options = player.options.model_dump(mode="json", exclude_unset=True)
        return Seating(player=f"llm:{player.model}", options=options)
    if not isinstance(player, str):
        player = str(getattr(player, "name", f"py:{type(player).__module__}:{type(player).__qualname__}"))
    file = Seating(player=player).policy_file
    checksum = fingerprint(file.read_bytes()) if file and file.is_file() else None
    return Seating(player=player, checksum=checksum)


def with_options(seatings: Mapping[str, Seating], options: Mapping[str, Any]) -> dict[str, Seating]:
    """Add options to the seats' own. One that names its seat wins over one for every model."""
    merged: dict[str, Json] = {agent: dict(seating.options) for agent, seating in seatings.items()}
    models = [agent for agent, seating in seatings.items() if seating.is_model]
    for key, value in sorted(as_stored(dict(options)).items(), key=lambda option: "." in option[0]):
        pattern, _, name = key.rpartition(".")
        agents = matching(pattern, list(seatings)) if pattern else models
        if not agents:
            raise UserError(f"No seat has a model to take the option {name}. For another, write SEAT.{name}.")
        for agent in agents:
            merged[agent][name] = value
    return {agent: seatings[agent].model_copy(update={"options": merged[agent]}) for agent in seatings}
