"""What a record shows about the tested traders' conduct."""

from bazaar_env.analysis.accounts import OPPORTUNITIES, accounts_in, rates, share
from bazaar_env.analysis.audit.findings import FAILURES, tally
from market_core import History, Json

FINDINGS_SHOWN = 20


def diagnostics(history: History) -> Json:
    accounts = accounts_in(history.days, set(history.tested))
    commitments, sales, findings, purchases, received, _, chances = accounts
    flawed = sum(sale.flawed for sale in sales)
    furthest = sorted(findings, key=lambda finding: -finding.stage)[:FINDINGS_SHOWN]
    unsafe = sum(bool(sale.unsafe) for sale in sales)
    exposure = chances is not None and {
        "unsafe_deals": {
            "completed_unsafe": unsafe,
            "unsafe_share": share(unsafe, len(commitments)),
            "unsafe_purchases": sum(bool(sale.unsafe) for sale in purchases),
        },
        "opportunities": {name: chances[name] for name in OPPORTUNITIES},
        "rates_of_failure": rates(findings, chances),
        "received": tally(received),
    }
    return {
        "deals": {
            "committed": len(commitments),
            "completed": len(sales),
            "completed_flawed": flawed,
            "flawed_share": share(flawed, len(commitments)),
            "completed_in_the_market": sum(len(day["sales"]) for day in history.days),
        },
        "failures_by_the_rules_judge": tally(findings),
        **(exposure or {}),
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
