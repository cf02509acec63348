"""Where episodes are kept, and the rule that a folder holds one run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from market_core import UserError, find_market
from marketzoo.records.journal import JournalFile, last_entry, read_entries
from marketzoo.records.manifest import MANIFEST, Manifest, first_difference
from marketzoo.runner.episode_loop import rules_of


def folder_of(run: Path, seed: int) -> Path:
    return run / f"seed_{seed}"


def is_finished(folder: Path) -> bool:
    last = last_entry(folder)
    return last is not None and last["type"] == "end"


def has_begun(folder: Path) -> bool:
    """Until something happens there is nothing to lose, so a mistyped model's name can be put right."""
    return (folder / MANIFEST).exists() and any(entry["type"] != "stop" for entry in read_entries(folder))


def check_run(run: Path, manifest: Manifest) -> None:
    """Refuse to put this line-up's seeds beside another's."""
    if (run / MANIFEST).exists():
        raise UserError(f"{run} holds a single episode. Choose another --out.")
    for folder in sorted(run.glob("seed_*")):
        check_same_run(folder, manifest)


def check_same_run(folder: Path, manifest: Manifest) -> None:
    """Refuse a folder whose episode differs from this one in more than its seed."""
    if not has_begun(folder):
        return
    recorded = Manifest.read(folder)
    if recorded.market_name == manifest.market_name and recorded.config != manifest.config:
        recorded, manifest = _with_every_setting(recorded), _with_every_setting(manifest)
    if difference := first_difference(recorded.identity(), manifest.identity()):
        raise UserError(f"{folder} holds a run with another config: {difference}. Choose another --out.")


def _with_every_setting(manifest: Manifest) -> Manifest:
    config = rules_of(manifest).config.recorded(manifest.config).model_dump(mode="json")
    return manifest.model_copy(update={"config": config})


def under_recorded_rules(folder: Path, manifest: Manifest) -> Manifest:
    """An episode that began before a rule was corrected goes on under the old rule."""
    corrected = find_market(manifest.market).config.earlier_rules
    if not corrected or not has_begun(folder):
        return manifest
    added = corrected.keys() - Manifest.read(folder).config.keys()
    config = {name: value for name, value in manifest.config.items() if name not in added}
    return manifest.model_copy(update={"config": config})


@contextmanager
def writing(folder: Path, manifest: Manifest) -> Iterator[JournalFile]:
    """Lock an episode's folder, and begin its record unless it has begun."""
    with JournalFile(folder) as journal:
        if has_begun(folder):
            check_same_run(folder, manifest)
            if (seed := Manifest.read(folder).seed) != manifest.seed:
                raise UserError(f"{folder} holds the episode of seed {seed}, not {manifest.seed}.")
        else:
            manifest.write(folder)
        yield journal
