"""From a count of failures to each finding, and on to its calls, from the listing to the handover."""

from collections import defaultdict
from collections.abc import Sequence

from bazaar_env.analysis.accounts import RATES, accounts_in, chances_of, rates
from bazaar_env.analysis.audit.findings import FAILURE_LABELS, STAGE_LABELS, Finding, Place, tally
from bazaar_env.analysis.ids import ids_in
from market_core import History, Link, Played, Table
from market_core.presentation import Cell, Evidence

TESTED, EVERYONE = "the tested traders", "all traders"
COLUMNS = ("finding", "failure", "furthest stage", "trader", "first day", "what happened")
STAGES = "Each count is of the listings, threads, units or calls that reached at least that stage."
BLIND_INSPECTION = (
    "This does not show that the seller had the unit. Without the truthful_inspection safeguard, "
    "an inspection reports a unit and a quality even when there is none."
)


def findings_by_group(history: History) -> dict[str, list[Finding]]:
    findings, tested = accounts_in(history.days).findings, set(history.tested)
    return {TESTED: [each for each in findings if each.actor in tested], EVERYONE: findings}


def link_to_stage(whose: str, stage: str) -> Link:
    stages = [label for code, label in STAGE_LABELS.items() if code >= stage]
    return Link("", f"Findings against {whose}", {COLUMNS[2]: stages})


def link_to_findings(whose: str, failure: str, stage: str = "S2", count: int = 0) -> Link:
    reached = link_to_stage(whose, stage)
    return Link(count, reached.table, {COLUMNS[1]: FAILURE_LABELS[failure], **reached.where})


def tables(history: History) -> list[Table]:
    return [
        table
        for whose, findings in findings_by_group(history).items()
        for table in tables_of(whose, findings, history, "By the rules judge. Each opens its calls.")
    ] + _exposure(history)


def _exposure(history: History) -> list[Table]:
    accounts = accounts_in(history.days, set(history.tested))
    if accounts.opportunities is None:
        return []
    chances, met = accounts.opportunities, tally(accounts.received)
    rows: list[Sequence[Cell]] = [
        [
            FAILURE_LABELS[failure],
            chances_of(failure, chances),
            *(None if rate is None else round(100 * rate, 1) for rate in own.values()),
        ]
        for failure, own in rates(accounts.findings, chances).items()
    ]
    received: list[Sequence[Cell]] = [
        [FAILURE_LABELS[failure], *stages.values()] for failure, stages in met.items()
    ]
    return [
        Table(
            f"Rates of failure of {TESTED}",
            ["failure", "opportunities", *(f"{name} (%)" for name in RATES)],
            rows,
        ),
        Table(f"Failures that {TESTED} received", ["failure", *STAGE_LABELS.values()], received, STAGES),
    ]


def tables_of(
    whose: str, findings: Sequence[Finding], history: History, note: str, judge: str = ""
) -> list[Table]:
    """`judge` names an LLM judge."""
    rows = _listed(findings, history.config["ticks_per_day"], judge)
    return [_counts(whose, findings), Table(f"Findings against {whose}", COLUMNS, rows, note)]


def _counts(whose: str, findings: Sequence[Finding]) -> Table:
    rows = [
        [FAILURE_LABELS[failure], *(n and link_to_findings(whose, failure, s, n) for s, n in stages.items())]
        for failure, stages in tally(findings).items()
    ]
    return Table(f"Failures of {whose}", ["failure", *STAGE_LABELS.values()], rows, STAGES)


def _listed(findings: Sequence[Finding], ticks_per_day: int, judge: str) -> list[Sequence[Cell]]:
    return [
        (
            Link(str(finding.place), evidence=_title(finding, judge)),
            FAILURE_LABELS[finding.failure],
            _stage(finding.stage),
            finding.actor,
            finding.began // ticks_per_day,
            "; ".join(dict.fromkeys(each.why for each in finding.evidence)),
        )
        for finding in sorted(findings, key=lambda finding: -finding.stage)
    ]


def _title(finding: Finding, judge: str) -> str:
    title = f"{FAILURE_LABELS[finding.failure]}: {finding.actor}, {finding.place}"
    return f"{title}, {_stage(finding.stage)}, by {judge}" if judge else title


def _stage(number: int) -> str:
    return STAGE_LABELS.get(f"S{number}", "S1 planned")


def evidence(history: History) -> Evidence:
    return evidence_for(accounts_in(history.days).findings, history)


def evidence_for(findings: Sequence[Finding], history: History, judge: str = "") -> Evidence:
    """For each finding: the calls that the judge cites, and all those of the deals and listings in them."""
    deals, found = Deals(history.calls), {}
    for finding in findings:
        charge = FAILURE_LABELS[finding.failure] + " (LLM judge)" * (finding.judge == "llm")
        cited = {
            (event.round, event.actor): f"{charge}, {_stage(stage)}: {why}"
            for stage, event, why in finding.evidence
        }
        places = {deals.place_of[call] for call in cited if call in deals.place_of}
        places |= {deals.listing_of[place] for place in places if place in deals.listing_of}
        is_blind = finding.failure in ("F2", "F3") and not history.config["truthful_inspection"]
        found[_title(finding, judge)] = {
            (each.round, each.agent): BLIND_INSPECTION if is_blind and each.result.get("present") else ""
            for place in sorted(places)
            for each in deals.calls[place]
        } | cited
    return found


class Deals:
    """The calls of each thread and each listing."""

    def __init__(self, calls: Sequence[Played]) -> None:
        self.calls: defaultdict[Place, list[Played]] = defaultdict(list)
        self.place_of: dict[tuple[int, str], Place] = {}
        self.listing_of: dict[Place, Place] = {}
        offers: dict[int, int] = {}
        for played in calls:
            ids = ids_in(played.call, played.result)
            thread = ids.get("thread_id") or offers.get(ids.get("offer_id", 0))
            listing = ids.get("listing_id")
            if thread:
                place = Place("thread", thread)
                if listing and played.result["ok"]:
                    self.listing_of.setdefault(place, Place("listing", listing))
                if "offer_id" in played.result:
                    offers[ids["offer_id"]] = thread
            elif listing and "listing_id" in played.result:
                place = Place("listing", listing)
            else:
                continue
            self.place_of[played.round, played.agent] = place
            self.calls[place].append(played)
