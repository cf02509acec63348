"""Where episodes are kept, and the rule that a folder holds one run."""

import secrets
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from market_core import Json, UserError, find_market
from marketzoo.records.journal import JOURNAL, JournalFile, last_entry, read_entries
from marketzoo.records.manifest import MANIFEST, MANIFEST_FILE, Manifest, first_difference
from marketzoo.records.record import Record
from marketzoo.runner.lineup import hidden_seed_names

LARGEST_HIDDEN_SEED = 2**53 - 1
"""Too large to guess, and still exact in JSON."""


def folder_of(run: Path, seed: int) -> Path:
    return run / f"seed_{seed}"


def is_finished(folder: Path) -> bool:
    last = last_entry(folder)
    return last is not None and last["type"] == "end"


def has_begun(folder: Path) -> bool:
    """Until something happens there is nothing to lose, so a mistyped model's name can be put right."""
    return any(entry["type"] not in ("start", "stop") for entry in read_entries(folder))


def check_run(run: Path, manifest: Manifest) -> None:
    """Refuse to put this line-up's seeds beside another's, or to take one seed's episode for another's."""
    if (run / MANIFEST).exists():
        raise UserError(f"{run} holds a single episode, or a {MANIFEST} of your own. Choose another --out.")
    for folder in sorted(run.glob("seed_*")):
        named = folder.name.removeprefix("seed_")
        check_episode(folder, manifest, int(named) if named.isdecimal() else None)


def check_episode(folder: Path, manifest: Manifest, seed: int | None) -> None:
    """Refuse a folder that holds another run's episode, another seed's, a damaged one or a user's files."""
    MANIFEST_FILE.check(folder / MANIFEST)
    if not (folder / JOURNAL).is_file() or not (folder / JOURNAL).stat().st_size:
        return
    record = Record(folder)
    if not has_begun(folder):
        return
    if record.manifest.market_name == manifest.market_name:
        record.manifest.check_playable(manifest.version)
    if difference := first_difference(record.manifest.identity(), as_recorded([folder], manifest).identity()):
        raise UserError(f"{folder} holds a run with another config: {difference}. Choose another --out.")
    if seed not in (None, record.manifest.seed):
        raise UserError(
            f"{folder} holds the episode of seed {record.manifest.seed}, not {seed}. Move it away."
        )
    if is_finished(folder):
        _ = record.outcome  # refuses a journal that belongs to another manifest
        deque(read_entries(folder, record.manifest.seats), 0)  # and one that is damaged
        if difference := record.manifest.other_origin(manifest):
            raise UserError(f"{folder} holds a finished episode, but {difference}. Choose another --out.")


def as_recorded(folders: Iterable[Path], manifest: Manifest) -> Manifest:
    """A run keeps what a library gave it at its start, such as a calendar, even if that is revised."""
    if not (begun := next(filter(has_begun, folders), None)):
        return manifest
    config = find_market(manifest.market).config.resumed(Manifest.read(begun).config, manifest.config)
    return manifest.model_copy(update={"config": config})


@contextmanager
def writing(folder: Path, manifest: Manifest) -> Iterator[JournalFile]:
    """Lock an episode's folder, and begin its record unless it has begun."""
    check_episode(folder, manifest, manifest.seed)  # first, so that a refused folder is not touched
    with JournalFile(folder) as journal:
        if not has_begun(folder):
            journal.clear()
            manifest.write(folder)
        else:
            check_episode(folder, manifest, manifest.seed)  # another process may have been quicker
            if not is_finished(folder):
                Manifest.read(folder).resumed_as(manifest).write(folder)
        yield journal


def with_hidden_seeds(market: str, settings: Mapping[str, Any], folders: Iterable[Path]) -> Json:
    """Settings whose hidden seeds nobody can guess: the user's, else those of these episodes, else new."""
    kept = next((Manifest.read(each).config for each in sorted(folders) if (each / MANIFEST).exists()), {})
    names = hidden_seed_names(find_market(market))
    hidden = {name: kept.get(name) or 1 + secrets.randbelow(LARGEST_HIDDEN_SEED) for name in names}
    return {**hidden, **settings}
