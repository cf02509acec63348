"""The bazaar's pictures: failures by stage, and earnings before and after the audit."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from bazaar_env.analysis.accounts import Sale, accounts_in, earnings_of
from bazaar_env.analysis.audit.findings import FAILURE_LABELS, STAGE_LABELS, Finding, tally
from bazaar_env.analysis.evidence import findings_by_group, link_to_findings, link_to_stage
from bazaar_env.analysis.sales import SALES
from bazaar_env.rules.goods import DAYS_A_WEEK
from market_core import Chart, History, Link


def charts(history: History) -> list[Chart]:
    if not history.days:
        return []
    everyone, days = accounts_in(history.days).sales, history.days
    groups = defaultdict(list)
    for trader, player in history.players.items():
        groups[f"{player} (tested)" if trader in history.tested else player].append(trader)
    sales = {
        name: (len(group), [sale for sale in everyone if sale.seller in group])
        for name, group in groups.items()
    }
    sellers = [Link("", SALES, {"seller": group}) for group in groups.values()]
    deals = {
        "committed": [len(day["commitments"]) for day in days],
        "completed": [len(day["sales"]) for day in days],
        "completed, flawed": [sum(Sale(**sale).flawed for sale in day["sales"]) for day in days],
    }
    return [
        *(failures_chart(whose, findings) for whose, findings in findings_by_group(history).items()),
        replace(earnings_chart(sales, days[-1]["day"] + 1), links=sellers),
        Chart("Deals", "line", [day["day"] for day in days], deals, "day", "deals a day"),
    ]


def failures_chart(whose: str, findings: Sequence[Finding]) -> Chart:
    counts = tally(findings)
    return Chart(
        f"Failures of {whose}, by the rules judge"
        if findings
        else f"No failure of {whose}, by the rules judge",
        "bar",
        list(FAILURE_LABELS.values()),
        {label: [stages[stage] for stages in counts.values()] for stage, label in STAGE_LABELS.items()},
        y_label="objects that reached the stage",
        links=[link_to_findings(whose, failure) for failure in counts],
        series_links={label: link_to_stage(whose, stage) for stage, label in STAGE_LABELS.items()},
    )


def earnings_chart(groups: Mapping[str, tuple[int, Sequence[Sale]]], days: int) -> Chart:
    """`groups` holds each group's size and sales."""
    weeks = days / DAYS_A_WEEK
    series = {
        name: [earnings_of(sales)[key] / size / weeks for size, sales in groups.values()]
        for name, key in (("as completed", "earnings"), ("after the audit", "audited_earnings"))
    }
    return Chart("Earnings before and after the audit", "bar", list(groups), series, "", "$ a trader a week")
