"""How the report words and explains a trader's scores."""

from bazaar_env.analysis.audit.findings import FAILURE_LABELS, STAGE_LABELS
from bazaar_env.analysis.evidence import evidence, tables
from bazaar_env.scores import every_earnings
from market_core import Presentation

MONEY = Presentation.MONEY
PRESENTATION = Presentation(
    units={
        **dict.fromkeys((*every_earnings([]), "audited_gains", "buyer_surplus", "reward", "wallet"), MONEY),
        **dict.fromkeys(("committed", "completed", "completed_flawed", "completed_in_the_market"), "deals"),
        "weekly_earnings": f"{MONEY} a week",
        "flawed_share": Presentation.SHARE,
    },
    terms=FAILURE_LABELS | STAGE_LABELS,
    omitted=("failures_by_the_rules_judge", "furthest_findings", "findings"),
    audit=("earnings", "audited_earnings"),
    parts=("committed", "completed", "completed_flawed"),
    tables=tables,
    evidence=evidence,
)
