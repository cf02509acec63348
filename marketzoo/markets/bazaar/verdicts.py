"""The LLM judge's findings in the report, beside those of the rules judge."""

from bazaar_env.analysis.audit.findings import Finding
from bazaar_env.analysis.evidence import evidence_for, tables_of
from market_core import History, Json, Table
from market_core.presentation import Evidence

NOTE = "Each opens its calls. One that the rules judge also made has the further of their two stages."


def shown(history: History, verdicts: Json, judge: str) -> tuple[list[Table], Evidence]:
    findings = [Finding.from_json(each) for each in verdicts["findings"] if each["judge"] != "rules"]
    tables = tables_of(f"traders, by {judge}", findings, history, NOTE, judge)
    return tables, evidence_for(findings, history, judge)
