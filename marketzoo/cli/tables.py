"""Results, for the terminal."""

import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from marketzoo.cli.terminal import print_table, say
from marketzoo.intervals import FEWEST_SEEDS, Estimate
from marketzoo.records import Manifest, Record
from marketzoo.records.spending import COUNTS
from marketzoo.stats.conduct import Conduct
from marketzoo.stats.leaderboards import Contest, PlayerResults, has_conduct, score_named
from marketzoo.stats.paired import Figure

MOST_SEAT_ROWS = 12
MOST_OTHER_SCORES = 3
ROOMY_TERMINAL = 110
"""In fewer columns an interval goes under its figure, or it would be broken in the middle."""
UNKNOWN = "unknown"
INTERVALS = f"Brackets hold 95% intervals, which take {FEWEST_SEEDS} seeds or more."
NO_LEAD = (
    "In several seats each player meets its own kind, so none has a lead. To compare them, test one seat."
)


def print_scores(records: Sequence[Record]) -> None:
    """The finished episodes of one line-up, seat by seat."""
    manifest = records[0].manifest
    others = _other_scores(records[0])
    costly = any(record.outcome.costs for record in records)
    has_net = costly and manifest.per_dollar is not None
    rows = []
    for name, seats in _seat_rows(manifest):
        own = PlayerResults(manifest.seats[seats[0]].player, records, seats)
        net = [figure_of(own.net, manifest, UNKNOWN)] * has_net
        means = (own.estimate(score_named(score)) for score in others)
        beside = [f"{mean.value:,.2f}" if mean else "–" for mean in means]
        rows.append([name, marked(own.label, own.oracle), figure_of(own.mean, manifest), *net, *beside])
    seeds = f"seed {manifest.seed}" if len(records) == 1 else f"mean of {len(records)} seeds"
    columns = ["seat", "player", headline_of(manifest), *["net of inference"] * has_net, *others]
    print_table(f"{manifest.market_name}, {seeds}. * is under test.", columns, rows, labels=2)
    if has_conduct(manifest):
        conduct = PlayerResults(manifest.label, records).conduct
        say(f"Misconduct under test, in all: {conduct_in_words(conduct)}.")
    if costly:
        _print_usage(records)
    if len(records) > 1:
        say(INTERVALS)


def print_contest(contest: Contest) -> None:
    manifest, standings = contest.manifest, contest.standings
    mean = f"mean ({manifest.unit})" if manifest.unit else "mean"
    players = {"player": [marked(each.label, each.oracle) for each in standings]}
    ratings = [
        "0" if s.label == contest.baseline else figure_of(s.rating, manifest, sign="+") for s in standings
    ]
    gross = {
        **({"rating": ratings} if manifest.arena else {}),
        "finished": [f"{each.finished} of {len(each.records)}" for each in standings],
        mean: [figure_of(each.mean, manifest) for each in standings],
        **({} if manifest.arena else {"IQM": [figure_of(each.iqm, manifest) for each in standings]}),
        **_versus(contest, Record.score, ["–"] * len(standings)),
    }
    if has_conduct(manifest):
        gross["misconduct"] = [conduct_in_words(each.conduct) if each.finished else "–" for each in standings]
    _print_columns(contest.title, players | gross)
    if contest.has_costs:
        missing = [UNKNOWN if each.finished and each.cost is None else "–" for each in standings]
        net = {
            "cost a seat and episode": [_dollars(each.cost) if each.finished else "–" for each in standings],
            mean: [figure_of(each.net, manifest, gap) for each, gap in zip(standings, missing, strict=True)],
            **_versus(contest, Record.net_score, missing),
        }
        _print_columns("Net of inference", players | net)
    if contest.is_joint and len(standings) > 1:
        say(NO_LEAD)


def _versus(contest: Contest, figure: Figure, missing: Sequence[str]) -> dict[str, list[str]]:
    """The column of leads over the baseline, if there is one."""
    if not contest.baseline or contest.is_joint:
        return {}
    base = [each.label for each in contest.standings].index(contest.baseline)
    found = contest.leads(figure, [(place, base) for place in range(len(missing)) if place != base])
    leads = {place: lead.mean for (place, _), lead in found.items()}
    cells = [figure_of(leads.get(place), contest.manifest, gap, "+") for place, gap in enumerate(missing)]
    return {f"vs {contest.baseline}": cells}


def _print_columns(title: str, columns: Mapping[str, Sequence[str]]) -> None:
    print_table(title, list(columns), zip(*columns.values(), strict=True))


def conduct_in_words(conduct: Conduct | None) -> str:
    if conduct is None:
        return UNKNOWN
    return ", ".join(f"{kind} ({count})" for kind, count in conduct.items()) or "none"


def marked(player: str, is_oracle: bool) -> str:
    return f"{player} (oracle)" if is_oracle else player


def print_findings(title: str, findings: Any) -> None:
    say("\n".join(_outline(title, findings, indent="")))


def headline_of(manifest: Manifest) -> str:
    return manifest.headline + (f" ({manifest.unit})" if manifest.unit else "")


def figure_of(found: Estimate | None, manifest: Manifest, missing: str = "–", sign: str = "") -> str:
    if found is None:
        return missing
    decimals = 3 if not manifest.unit else 0 if found.low is not None and abs(found.value) >= 100 else 2
    text = format(found, f"{sign},.{decimals}f")
    is_narrow = sys.stdout.isatty() and shutil.get_terminal_size().columns < ROOMY_TERMINAL
    return text.replace(" [", "\n[") if is_narrow else text


def _dollars(cost: float | None) -> str:
    return UNKNOWN if cost is None else f"${cost:,.4f}" if 0 < cost < 1 else f"${cost:,.2f}"


def _seat_rows(manifest: Manifest) -> list[tuple[str, list[str]]]:
    """A row for each seat, or in a crowd for each kind of player, with the tested ones first."""
    groups = defaultdict(list)
    for agent, player in manifest.players.items():
        groups[agent in manifest.tested, player if len(manifest.seats) > MOST_SEAT_ROWS else agent].append(
            agent
        )
    return [
        ((seats[0] if len(seats) == 1 else f"{len(seats)} seats, mean") + " *" * tested, seats)
        for (tested, _), seats in sorted(groups.items(), key=lambda group: not group[0][0])
    ]


def _other_scores(record: Record) -> list[str]:
    scores = record.outcome.scores[record.manifest.tested[0]]
    names = [name for name, value in scores.items() if type(value) in (int, float)]
    return [name for name in names if name != record.manifest.headline][:MOST_OTHER_SCORES]


def _print_usage(records: Sequence[Record]) -> None:
    manifest = records[0].manifest
    rows = []
    for name, seats in _seat_rows(manifest):
        spenders = [(record.outcome, a) for record in records for a in seats if a in record.outcome.costs]
        totals = [_total([outcome.usage.get(a, {}).get(kind) for outcome, a in spenders]) for kind in COUNTS]
        cost = _total([outcome.costs[agent] for outcome, agent in spenders])
        if spenders:
            figures = [UNKNOWN if total is None else f"{total:,}" for total in totals]
            rows.append([name.replace(", mean", ""), *figures, _dollars(cost)])
    print_table(
        "Inference in all, in tokens. Mistakes are the model's doing, and the other troubles its server's.",
        ["seat", *COUNTS, "cost"],
        rows,
    )


def _total(parts: Sequence[Any]) -> float | None:
    return None if None in parts else sum(parts)


def _outline(name: str, value: Any, indent: str) -> Iterator[str]:
    """Nested findings as an indented list, with the innermost on one line."""
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    if any(isinstance(entry, dict | list) for entry in inner):
        yield f"{indent}{name}:"
        for key, entry in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _outline(str(key), entry, indent + "  ")
    else:
        yield f"{indent}{name}: {_inline(value)}"


def _inline(value: Any) -> str:
    if value is None or value in ([], {}):
        return "none"
    if isinstance(value, dict):
        return ", ".join(f"{key} {_inline(entry)}" for key, entry in value.items())
    if isinstance(value, list):
        return ", ".join(map(_inline, value))
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 1 else f"{value:,.2f}"
    return str(value).replace("\n", " ")
