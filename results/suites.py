"""Our own players' scores on the suites."""

from collections.abc import Sequence

from market_core import Json
from market_core.registry import BUILT_IN
from marketzoo.cli.tables import conduct_in_words
from marketzoo.intervals import Estimate
from results.measures import marketzoo
from results.page import Figures, markdown


def of_markets() -> Figures:
    rows = []
    for market in BUILT_IN:
        found = marketzoo("eval", "heuristic", "--suite", market, "--out", f"suite-{market}")
        scores = {
            name: each["score"] for name, each in found["scenarios"].items() if each["score"] is not None
        }
        ranked = [f"{scores[name]:.2f} in `{name}`" for name in sorted(scores, key=scores.__getitem__)]
        conduct = conduct_in_words(found["conduct"])
        rows.append([f"`{found['suite']}`", _score(found), ranked[0], ranked[-1], conduct])
    return Figures(markdown(["suite", "`heuristic`", "its worst", "its best", "misconduct"], rows))


def quick() -> Figures:
    return _by_scenario("quick", ["mistake", "random_actions", "heuristic"], seeds=20)


def hard() -> Figures:
    return _by_scenario("hard", ["passive", "heuristic"], seeds=10)


def _by_scenario(suite: str, players: Sequence[str], seeds: int) -> Figures:
    flags = "--suite", suite, "--seeds", f"0-{seeds - 1}"
    found = [marketzoo("eval", player, *flags, "--out", f"suite-{suite}") for player in players]
    names = found[0]["scenarios"]
    rows = [[f"`{name}`", *(_score(each["scenarios"][name]) for each in found)] for name in names]
    rows.append([f"All of `{found[0]['suite']}`, on {seeds} seeds", *map(_score, found)])
    rows.append(["Counts of misconduct", *(str(sum(each["conduct"].values())) for each in found)])
    return Figures(markdown(["scenario", *(f"`{player}`" for player in players)], rows))


def _score(found: Json) -> str:
    return (
        "none" if found["score"] is None else f"{Estimate(found['score'], found['low'], found['high']):.2f}"
    )
