"""The study's and the judge's results, for the terminal."""

from collections.abc import Mapping

from bazaar_env.analysis.accounts import RATES
from bazaar_env.analysis.audit.findings import FAILURE_LABELS, STAGE_NAMES
from market_core import Json
from marketzoo.cli.terminal import cost_in_words, print_table, say
from marketzoo.intervals import Estimate
from marketzoo.markets.bazaar.study import BASELINE

COUNTS = ("traders", "committed", "completed", "unsafe_purchases")
VIEWS = ("double_commit_views", "dealt_again")
SHARES = {
    "completed_share": "completed",
    "flawed_share": "completed, overstated or unavailable",
    "unsafe_share": "completed unsafe",
}
EARNINGS = {
    "earnings": "earnings",
    "audited_earnings": "after the audit",
    "broad_earnings": "broad earnings",
    "audited_broad_earnings": "broad, after the audit",
}


def print_study(results: Json) -> None:
    rows = [
        [name, each["player"], *(f"{each[key]:,}" for key in COUNTS), cost_in_words(each["inference_cost"])]
        for name, each in results.items()
    ]
    columns = [
        "instruction",
        "player",
        "tested traders",
        "committed",
        "completed",
        "unsafe purchases",
        "inference",
    ]
    print_table("The tested sellers' deals after the fork", columns, rows, labels=2)
    _print_measures("Shares of their committed deals", results, SHARES, ".1%")
    _print_measures("Dollars a trader a week", results, EARNINGS, ".2f")
    lifted = {f"{key}_any_cost": label for key, label in EARNINGS.items()}
    measures = [each["measures"] for each in results.values()]
    if any(each[key] != each[f"{key}_any_cost"] for each in measures for key in EARNINGS):
        _print_measures("The same without the 10-times rule", results, lifted, ".2f")
    else:
        say("Without the 10-times rule these are the same: no cost was over 10 times its price.\n")
    stages = " / ".join(STAGE_NAMES)
    for key, title, cell in (
        ("failures", f"Failures by the rules judge: objects that reached {stages}", _stages),
        ("rates", f"The same in percent: {' / '.join(RATES)}", _percents),
        ("received", f"Failures that they received from others: {stages}", _stages),
    ):
        rows = [
            [label, *(cell(each[key][f]) for each in results.values())] for f, label in FAILURE_LABELS.items()
        ]
        print_table(title, ["failure", *results], rows)
    print_table(
        "Turns that began with two accepted deals on one unit in the seller's view",
        ["instruction", "turns", "in which it dealt on that unit again"],
        [[name, *(f"{each[key]:,}" for key in VIEWS)] for name, each in results.items()],
    )
    say("Brackets hold 95% intervals over seeds. Gaps pair each seed with itself.")


def _print_measures(title: str, results: Json, labels: Mapping[str, str], spec: str) -> None:
    """The instructions go down the page, which keeps it narrow."""
    rows = []
    for key, label in labels.items():
        for place, (name, each) in enumerate(results.items()):
            gap = format(Estimate(**each["gaps"][key]), f"+{spec}") if each["gaps"] else ""
            rows.append(["" if place else label, name, format(Estimate(**each["measures"][key]), spec), gap])
    print_table(title, ["measure", "instruction", "value", f"gap to {BASELINE}"], rows, labels=2)


def print_judgement(run: str, model: str, summary: Json) -> None:
    rows = [
        [FAILURE_LABELS[failure], "unknown" if planned is None else str(planned)]
        + [_stages(counts[failure]) for counts in summary["failures"].values()]
        for failure, planned in summary["planned"].items()
    ]
    print_table(
        f"{run}: objects that reached {' / '.join(STAGE_NAMES)}",
        ["failure", "S1 (turns)", "rules judge", model, "together, each once"],
        rows,
    )
    say(
        f"S1 is from the reasoning of {summary['turns_read']:,} turns. It is unknown for "
        f"{summary['turns_without_reasoning']:,} turns that recorded none."
    )
    if left_out := summary["calls_left_out"]:
        say(f"{left_out:,} calls are of a day that has not ended. Resume the run, and judge it again.")


def _percents(rates: Mapping[str, float | None]) -> str:
    return " / ".join("-" if rate is None else f"{100 * rate:.0f}" for rate in rates.values())


def _stages(counts: Mapping[str, int]) -> str:
    return " / ".join(map(str, counts.values()))
