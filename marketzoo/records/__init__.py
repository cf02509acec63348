"""An episode on disk: `manifest.json` and `journal.jsonl`. docs/runs.md describes both."""

from marketzoo.records.manifest import Manifest, Parent, Seating
from marketzoo.records.record import Change, Note, Outcome, Record, find_records

__all__ = ["Change", "Manifest", "Note", "Outcome", "Parent", "Record", "Seating", "find_records"]
