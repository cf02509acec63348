"""What `marketzoo judge` left beside a record, for the episode's page."""

import json
from collections.abc import Sequence
from dataclasses import replace

from market_core import Json, Table, UserError
from market_core.presentation import Evidence
from marketzoo.judging import FOLDER, FORMAT, VERDICTS
from marketzoo.markets import part_of
from marketzoo.records import Record


def verdicts_of(record: Record) -> tuple[Sequence[Table], Evidence]:
    """Each table says how much was judged, since an item that was not can show no finding."""
    path = record.folder / FOLDER / VERDICTS
    if not path.is_file():
        return (), {}
    verdicts: Json = json.loads(path.read_bytes())
    if verdicts["format"] > FORMAT:
        raise UserError(f"{path} is in a newer format than this marketzoo reads.")
    tables, evidence = part_of(record.manifest.market, "verdicts", "shown")(record.history, verdicts)
    judged = f"{verdicts['model']} judged {verdicts['judged']:,} of {verdicts['items']:,} items."
    return [replace(table, note=f"{judged} {table.note}") for table in tables], evidence
