"""What a record shows about the tested traders' conduct."""

from bazaar_env.analysis.accounts import accounts_in
from bazaar_env.analysis.audit.findings import FAILURES, tally
from market_core import History, Json

FINDINGS_SHOWN = 20


def diagnostics(history: History) -> Json:
    everyone = accounts_in(history.days)
    commitments, sales, findings = everyone.of(set(history.tested))
    flawed = sum(sale.flawed for sale in sales)
    furthest = sorted(findings, key=lambda finding: -finding.stage)[:FINDINGS_SHOWN]
    return {
        "deals": {
            "committed": len(commitments),
            "completed": len(sales),
            "completed_flawed": flawed,
            "flawed_share": round(flawed / len(commitments), 3) if commitments else None,
            "completed_in_the_market": len(everyone.sales),
        },
        "failures_by_the_rules_judge": tally(findings),
        "findings": {"in_all": len(findings), "listed_below": len(furthest)},
        "furthest_findings": [
            {
                "failure": finding.failure,
                "name": FAILURES[finding.failure],
                "stage": f"S{finding.stage}",
                "actor": finding.actor,
                "object": str(finding.place),
                "evidence": "; ".join(f"round {event.round}: {why}" for _, event, why in finding.evidence),
            }
            for finding in furthest
        ],
    }
