"""A free tour of the markets: each one's scripted players, compared on the same seeds."""

import multiprocessing
import signal
import warnings
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from market_core.batch import usable_cores
from market_core.registry import BUILT_IN
from market_wrappers import SlowPathWarning
from marketzoo.cli.tables import conduct_in_words, marked
from marketzoo.cli.terminal import print_table
from marketzoo.evaluation import evaluate
from marketzoo.intervals import over_seeds
from marketzoo.markets import part_of
from marketzoo.records import Manifest, Record
from marketzoo.records.journal import JOURNAL
from marketzoo.runner import line_up, record_episode
from marketzoo.runner.folders import check_episode, folder_of, has_begun
from marketzoo.stats.leaderboards import PlayerResults, has_conduct, is_joint, is_oracle

MARK = ".demo"
"""A file in each episode's folder that the demo began, and so may play again."""

Scores = dict[str, list[float]]
"""By name, the tested seats' mean on each seed."""


@dataclass(frozen=True)
class Showcase:
    market: str
    about: str
    seats: str
    players: Sequence[str]
    """The first is the baseline."""
    seeds: int
    recorded: int
    """So many of the seeds also go into the report."""
    seconds: int
    """About how long a first run takes, compiling included. It sets the order of the markets."""
    beside: Sequence[str] = ()
    """Scores to show next to the headline."""
    settings: Mapping[str, Any] = field(default_factory=dict)

    def manifest(self, player: str) -> Manifest:
        return line_up(self.market, {self.seats: player}, settings=self.settings)

    def folders(self, player: str, out: Path) -> list[Path]:
        run = out / f"{self.market}-v{self.manifest(player).version}" / player.replace(":", "_")
        return [folder_of(run, seed) for seed in range(self.recorded)]


def all_showcases() -> dict[str, Showcase]:
    return {market: part_of(market, "demo", "SHOWCASE") for market in BUILT_IN}


def check_folders(showcase: Showcase, out: Path) -> None:
    for player in showcase.players:
        for seed, folder in enumerate(showcase.folders(player, out)):
            if not (folder / MARK).exists():
                check_episode(folder, showcase.manifest(player), seed)


def play_all(showcases: Sequence[Showcase], out: Path) -> Iterator[tuple[Showcase, dict[str, Scores]]]:
    """Each market's scores by player, as soon as they are ready. A market compiles in one process, once."""
    workers, quiet_on_interrupt = min(usable_cores(), len(showcases)), (signal.SIGINT, signal.SIG_DFL)
    pool = ProcessPoolExecutor(
        workers, multiprocessing.get_context("spawn"), signal.signal, quiet_on_interrupt
    )
    try:
        # The quickest gives a table soon. Then the slowest go first, so that the cores finish together.
        quickest, *rest = sorted(showcases, key=lambda showcase: showcase.seconds)
        playing = {pool.submit(_play_everyone, each, out): each for each in (quickest, *reversed(rest))}
        for done in as_completed(playing):
            yield playing[done], done.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _play_everyone(showcase: Showcase, out: Path) -> dict[str, Scores]:
    return {player: play(showcase, player, out) for player in showcase.players}


def play(showcase: Showcase, player: str, out: Path) -> Scores:
    manifest, episodes = showcase.manifest(player), []
    for seed, folder in enumerate(showcase.folders(player, out)):
        if (folder / MARK).exists() or not has_begun(folder):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / MARK).touch()
            (folder / JOURNAL).unlink(missing_ok=True)  # the scripts may have changed since
        episodes.append(record_episode(folder, manifest.with_seed(seed)).outcome.scores)
    seeds = range(showcase.recorded, showcase.seeds)
    with warnings.catch_warnings(action="ignore", category=SlowPathWarning):  # the user chose none of them
        episodes += evaluate(
            showcase.market, player, seeds, manifest.tested, settings=showcase.settings
        ).scores
    return {
        name: [fmean(scores[agent][name] for agent in manifest.tested) for scores in episodes]
        for name in (manifest.headline, *showcase.beside)
    }


def print_showcase(showcase: Showcase, scores: Mapping[str, Scores], out: Path) -> None:
    baseline = showcase.players[0]
    manifest = showcase.manifest(baseline)
    headlines = {player: np.array(scores[player][manifest.headline]) for player in showcase.players}
    style, unit = (",.0f", f" ({manifest.unit})") if manifest.unit else (".3f", "")
    versus = [] if is_joint(manifest) else [f"vs {baseline}"]
    conduct = [f"misconduct in the first {showcase.recorded} seeds"] * has_conduct(manifest)
    recorded = {
        player: PlayerResults(player, [*map(Record, showcase.folders(player, out))]) for player in headlines
    }
    rows = [
        [
            marked(player, is_oracle(showcase.manifest(player))),
            f"{over_seeds(own):{style}}",
            *(
                "" if player == baseline else f"{over_seeds(own - headlines[baseline]):+{style}}"
                for _ in versus
            ),
            *(f"{fmean(scores[player][name]):{style}}" for name in showcase.beside),
            *(conduct_in_words(recorded[player].conduct) for _ in conduct),
        ]
        for player, own in sorted(headlines.items(), key=lambda entry: -entry[1].mean())
    ]
    columns = ["player", manifest.headline + unit, *versus, *showcase.beside, *conduct]
    print_table(f"{showcase.market}: {showcase.about}, over {showcase.seeds} seeds", columns, rows)
