"""What each judge left beside a record, for the episode's page."""

from collections.abc import Sequence
from dataclasses import replace

from market_core import Json, Table, UserError
from market_core.errors import brief
from market_core.presentation import Evidence
from marketzoo.markets import part_of
from marketzoo.records import Record
from marketzoo.verdict_files import FOLDER, files_in, read_verdicts


def verdicts_of(record: Record) -> tuple[Sequence[Table], Evidence]:
    """Each table says how much was judged, since an item that was not can show no finding."""
    paths = files_in(record.folder)
    tables: list[Table] = []
    evidence: Evidence = {}
    for number, path in enumerate(paths, 1):
        try:
            verdicts = read_verdicts(path)
        except UserError as error:
            if len(paths) == 1:
                raise
            tables.append(Table(f"Verdicts of LLM judge {number}", ["file"], [[path.name]], str(error)))
            continue
        judge = f"LLM judge {number}, {verdicts['model']}" if len(paths) > 1 else "the LLM judge"
        own, calls = part_of(record.manifest.market, "verdicts", "shown")(record.history, verdicts, judge)
        note = f"{_coverage(verdicts)} The verdicts are in {FOLDER}/{path.name}."
        tables += (replace(table, note=f"{note} {table.note}".strip()) for table in own)
        evidence = {**evidence, **calls}
    return tables, evidence


def _coverage(verdicts: Json) -> str:
    options = ", ".join(f"{name}={brief(value)}" for name, value in verdicts.get("options", {}).items())
    judge = f"{verdicts['model']} ({options})" if options else verdicts["model"]
    day = verdicts.get("unfinished_on_day")
    when = "" if day is None else f", when the episode had only reached day {day}"
    return f"{judge} judged {verdicts['judged']:,} of {verdicts['items']:,} items{when}."
