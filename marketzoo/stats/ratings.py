"""An arena's ratings. A margin is the one player's rating less the other's, plus a term for the seat.

Two players' episodes on a seed count only once both seatings have finished. The seat's term then cancels in
their mean margin, and the ratings are a least-squares fit to those. Episodes on one seed share its luck, so
each seed is fitted by itself, and the intervals are over seeds.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, permutations

import numpy as np

from marketzoo.intervals import Estimate, estimate
from marketzoo.records import Record
from marketzoo.stats.paired import BySeed, Figure, by_seed, lead_of


def sides(records: Iterable[Record]) -> list[Record]:
    """An arena's episode comes twice, as each of its players' own. Any other stays as it is."""
    found = []
    for record in records:
        manifest = record.manifest
        if not manifest.arena or len(manifest.tested) == 1:
            found.append(record)
            continue
        for seat, label in manifest.arena.items():
            found.append(
                Record(record.folder, manifest.model_copy(update={"tested": (seat,), "label": label}))
            )
    return found


def _against(own: Sequence[Record], rival: Sequence[Record]) -> list[Record]:
    """One player's sides of its episodes with another, on the seeds where it has finished in both seats."""
    folders = {record.folder for record in rival}
    met = [record for record in own if record.folder in folders and record.finished]
    seats = defaultdict(set)
    for record in met:
        seats[record.manifest.seed].add(record.manifest.tested)
    return [record for record in met if len(seats[record.manifest.seed]) == 2]


def head_to_head(own: Sequence[Record], rival: Sequence[Record], figure: Figure) -> tuple[BySeed, BySeed]:
    return by_seed(_against(own, rival), figure), by_seed(_against(rival, own), figure)


def seat_term(players: Sequence[Sequence[Record]], seats: Iterable[str]) -> Estimate | None:
    """The first seat's margin over the second, whoever has them."""
    met = [record for own, rival in permutations(players, 2) for record in _against(own, rival)]
    lead = lead_of(*(by_seed(met, Record.score, [seat]) for seat in seats))
    return lead.mean if lead else None


def ratings_of(players: Sequence[Sequence[Record]]) -> dict[int, Estimate]:
    """From each player's sides, by its place among them."""
    margins = {}
    for a, b in combinations(range(len(players)), 2):
        own, rival = head_to_head(players[a], players[b], Record.score)
        margins[a, b] = {seed: own[seed] - rival[seed] for seed in own if seed in rival}
    anchors = [n for n, (side, *_) in enumerate(players) if side.manifest.label == side.manifest.baseline]
    return rate(margins, anchors[0]) if anchors else {}


def rate(margins: Mapping[tuple[int, int], BySeed], anchor: int) -> dict[int, Estimate]:
    """From each pair's margins, by the players' numbers. A seed rates those who met the anchor on it."""
    fits = defaultdict(list)
    for seed in sorted({seed for each in margins.values() for seed in each}):
        played = {pair: each[seed] for pair, each in margins.items() if seed in each}
        rated = sorted({player for pair in played if anchor in pair for player in pair} - {anchor})
        if not (pairs := [pair for pair in played if {*pair} <= {anchor, *rated}]):
            continue
        design = [[(player == first) - (player == second) for player in rated] for first, second in pairs]
        fitted, *_ = np.linalg.lstsq(design, [played[pair] for pair in pairs])
        for player, rating in zip([anchor, *rated], [0, *fitted], strict=True):
            fits[player].append(round(rating, 9) + 0.0)  # so that equals are equal
    return {player: estimate(values) for player, values in fits.items()}
