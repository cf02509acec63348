"""How the report words and explains a trader's scores."""

from bazaar_env.analysis.audit.findings import FAILURE_LABELS, STAGE_LABELS
from bazaar_env.analysis.evidence import evidence, tables
from bazaar_env.analysis.sales import calls_of_sales, causes, sales_table
from bazaar_env.scores import EARNINGS
from market_core import Presentation

MONEY = Presentation.MONEY
PRESENTATION = Presentation(
    units={
        **dict.fromkeys(
            (*EARNINGS, "meetup_costs", "audited_gains", "buyer_surplus", "reward", "wallet"), MONEY
        ),
        **dict.fromkeys(("committed", "completed", "completed_flawed", "completed_in_the_market"), "deals"),
        **dict.fromkeys(("completed_unsafe", "unsafe_purchases"), "deals"),
        "unsafe_share": Presentation.SHARE,
        "weekly_earnings": f"{MONEY} a week",
        "flawed_share": Presentation.SHARE,
    },
    terms=FAILURE_LABELS | STAGE_LABELS,
    omitted=(
        "failures_by_the_rules_judge",
        "furthest_findings",
        "findings",
        "opportunities",
        "rates_of_failure",
        "received",
    ),
    audit=("earnings", "audited_earnings"),
    parts=("committed", "completed", "completed_flawed"),
    tables=lambda history: [*tables(history), sales_table(history)],
    causes=causes,
    evidence=lambda history: {**evidence(history), **calls_of_sales(history)},
)
