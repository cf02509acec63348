"""Where episodes are kept, and the rule that a folder holds one run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from market_core import UserError, find_market
from marketzoo.records.journal import JournalFile, last_entry, read_entries
from marketzoo.records.manifest import MANIFEST, Manifest, first_difference
from marketzoo.records.record import Record
from marketzoo.runner.episode_loop import rules_of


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
        raise UserError(f"{run} holds a single episode. Choose another --out.")
    for folder in _begun_in(run):
        named = folder.name.removeprefix("seed_")
        check_same_episode(folder, manifest, int(named) if named.isdecimal() else None)


def _begun_in(run: Path) -> Iterator[Path]:
    return filter(has_begun, sorted(run.glob("seed_*")))


def check_same_episode(folder: Path, manifest: Manifest, seed: int | None) -> None:
    """Refuse a folder that holds another run's episode, or another seed's."""
    record = Record(folder)
    if difference := difference_from(record.manifest, manifest):
        raise UserError(f"{folder} holds a run with another config: {difference}. Choose another --out.")
    if seed not in (None, record.manifest.seed):
        raise UserError(
            f"{folder} holds the episode of seed {record.manifest.seed}, not {seed}. Move it away."
        )
    if is_finished(folder):
        _ = record.outcome  # refuses a journal that belongs to another manifest


def difference_from(recorded: Manifest, manifest: Manifest) -> str | None:
    """The first way, other than its seed, in which a line-up is not the recorded one."""
    if recorded.market_name == manifest.market_name and recorded.config != manifest.config:
        manifest = _under_rules_of(recorded, manifest)
        recorded, manifest = _with_every_setting(recorded), _with_every_setting(manifest)
    return first_difference(recorded.identity(), manifest.identity())


def _with_every_setting(manifest: Manifest) -> Manifest:
    config = rules_of(manifest).config.recorded(manifest.config).for_record()
    return manifest.model_copy(update={"config": config})


def _under_rules_of(recorded: Manifest, manifest: Manifest) -> Manifest:
    config = find_market(manifest.market).config.resumed(recorded.config, manifest.config)
    headline = recorded.headline if recorded.market == manifest.market else manifest.headline
    return manifest.model_copy(update={"config": config, "headline": headline})


def under_recorded_rules(folder: Path, manifest: Manifest) -> Manifest:
    """An episode that began before a rule was corrected goes on under the old rule."""
    if not has_begun(folder):
        return manifest
    return _under_rules_of(Manifest.read(folder), manifest)


def first_begun(run: Path) -> Path | None:
    return next(_begun_in(run), None)


@contextmanager
def writing(folder: Path, manifest: Manifest) -> Iterator[JournalFile]:
    """Lock an episode's folder, and begin its record unless it has begun."""
    with JournalFile(folder) as journal:
        if has_begun(folder):
            check_same_episode(folder, manifest, manifest.seed)
        else:
            manifest.write(folder)
        yield journal
