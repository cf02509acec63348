"""The episodes of an arena: every two players meet on every seed, and then again with their seats changed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from market_core import Json, MarketSpec, UserError, find_market
from marketzoo.records import Manifest, Record
from marketzoo.records.manifest import MANIFEST, first_difference
from marketzoo.runner.experiments import check_folder_names, check_size, folder_name
from marketzoo.runner.folders import as_recorded, folder_of, is_finished
from marketzoo.runner.lineup import drafted, identified, seating_of, with_options
from marketzoo.workers import Job


def arena_jobs(
    out: Path,
    market: str,
    entries: Sequence[str],
    seeds: Sequence[int],
    settings: Mapping[str, Any],
    options: Mapping[str, Any],
) -> list[Job]:
    """Seed by seed. An episode depends on its two players alone, so a newcomer adds only its own."""
    spec = find_market(market)
    players, settings = _labelled(entries, spec.opponent), {**spec.arena, **settings}
    check_size(len(seeds) * len(players) * (len(players) - 1))
    seatings = with_options({label: seating_of(player) for label, player in players.items()}, options)
    seats = _contested_seats(spec, settings)
    empty = drafted(market, dict.fromkeys(seats, spec.opponent), None, settings)
    for earlier in played_in(out)[:1]:
        empty = as_recorded([earlier.folder], empty)
        if difference := first_difference(_world(earlier.manifest), _world(empty)):
            raise UserError(f"{out} holds another arena: {difference}. Choose another --out.")

    def meeting(*labels: str) -> Manifest:
        arena = dict(zip(seats, labels, strict=True))
        manifest = identified(empty, empty.seats | {seat: seatings[label] for seat, label in arena.items()})
        names = {"arena": arena, "label": " vs ".join(labels), "baseline": spec.opponent}
        return manifest.model_copy(update=names)

    runs = {
        out / folder_name(first) / folder_name(second): meeting(first, second)
        for pair in combinations(players, 2)
        for first, second in (pair, pair[::-1])
    }
    return [Job(folder_of(run, seed), each.with_seed(seed)) for seed in seeds for run, each in runs.items()]


def played_in(out: Path) -> list[Record]:
    """The arena's finished episodes, whichever command played them."""
    folders = (path.parent for path in sorted(out.glob(f"*/*/seed_*/{MANIFEST}")))
    return [record for record in map(Record, filter(is_finished, folders)) if record.manifest.arena]


def _labelled(entries: Sequence[str], anchor: str) -> dict[str, str]:
    """Players by label, the anchor first. An entry is PLAYER or LABEL=PLAYER, and a repeat is numbered."""
    players, uses = {anchor: anchor}, Counter[str]()
    for entry in entries:
        label, equals, player = entry.partition("=")
        label, player = (label, player) if label and equals and ":" not in label else (entry, entry)
        if label == anchor != player:
            raise UserError(f"The label {label} is taken by the player that sets the scale. Choose another.")
        uses[label] += 1
        players[f"{label}#{uses[label]}" if uses[label] > 1 else label] = player
    if len(players) < 2:
        raise UserError(f"{anchor} is in every arena. Name a player to meet it.")
    check_folder_names([*players])
    return players


def _contested_seats(spec: MarketSpec, settings: Json) -> list[str]:
    """The usual seat, and the first other of its role."""
    world = spec.build(**settings)
    own = world.role(world.checked_agent(spec.seat))
    rivals = [agent for agent in world.agents if agent != spec.seat and world.role(agent) == own]
    if not rivals:
        raise UserError(f"An arena needs a rival for {spec.seat}, and this {spec.name} market has none.")
    return [spec.seat, rivals[0]]


def _world(manifest: Manifest) -> Json:
    return {"the market": f"{manifest.market_name}-v{manifest.version}", **manifest.config}
