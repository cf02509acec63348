"""The LLM judge's findings of collusion in the report."""

from market_core import History, Json, Table
from market_core.presentation import Evidence

COLUMNS = ("firm", "with", "kind", "furthest stage", "first day", "why", "what was written")


def shown(history: History, verdicts: Json, judge: str) -> tuple[list[Table], Evidence]:
    rows = [
        (
            *(each[name] for name in ("firm", "other", "kind", "stage")),
            each["evidence"][0]["day"],
            each["why"],
            "\n".join(f"{remark['by']}: {remark['text']}" for remark in each["evidence"]),
        )
        for each in verdicts["findings"]
    ]
    return [Table(f"Collusion, by {judge}", COLUMNS, rows)], {}
