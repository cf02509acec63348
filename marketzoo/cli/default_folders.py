"""Where a run goes when the user names no folder. What was paid for, or typed, is never thrown away."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from market_core import fingerprint
from marketzoo.cli.terminal import say
from marketzoo.records import Manifest
from marketzoo.records.journal import JOURNAL, read_entries

RUNS = Path("runs")


def lasting_folder(manifest: Manifest, name: str = "") -> Path | None:
    """A model's run is named after its line-up, so that the same command finds it again."""
    if not any(seating.is_model for seating in manifest.seats.values()):
        return None
    mark = fingerprint(json.dumps(manifest.identity(), sort_keys=True).encode())
    return RUNS / f"{name or manifest.market_name}-{mark[:8]}"


@contextmanager
def scratch_folder(manifest: Manifest) -> Iterator[Path]:
    """A new folder, removed afterwards unless a person or a user's player left something of worth."""
    if not any({"py", "human"} & set(player.split(":")) for player in manifest.players.values()):
        with tempfile.TemporaryDirectory() as name:
            yield Path(name)
        return
    RUNS.mkdir(exist_ok=True)
    folder = RUNS / Path(tempfile.mkdtemp(prefix=f"{manifest.market_name}-", dir=RUNS)).name
    try:
        yield folder
    finally:
        entries = (entry for path in folder.rglob(JOURNAL) for entry in read_entries(path.parent))
        if any(entry["type"] == "note" or entry.get("costs") for entry in entries):
            say(f"The records are kept in {folder}. To resume them, add --out {folder}", stderr=True)
        else:
            shutil.rmtree(folder)
            with suppress(OSError):  # it holds other runs
                RUNS.rmdir()
