"""An episode on disk: `manifest.json` and `journal.jsonl`. docs/records.md describes both."""

from marketzoo.records.manifest import Manifest, Parent, Seating
from marketzoo.records.record import Note, Outcome, Record, find_records

__all__ = ["Manifest", "Note", "Outcome", "Parent", "Record", "Seating", "find_records"]
