"""What `text_env`, MCP and the shell share: seats that are played from outside, and a scenario's score."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from marketzoo.records import Manifest, Record
from marketzoo.runner import Budget, record_episode
from marketzoo.runner.experiments import folder_name
from marketzoo.stats.conduct import conduct_of
from marketzoo.stats.paired import by_seed
from marketzoo.stats.suites import Results, ScenarioScore, scaled

SCALE = "scale"
"""The folder, in a scenario's episode, with the same case as played by the two who set its scale."""


def played_by(player: str, manifest: Manifest) -> Manifest:
    """An outside player can't be built, so another stands in while the tested seats are lined up."""
    own = {"player": player, "address": None, "reads_text": True}
    seats = {agent: manifest.seats[agent].model_copy(update=own) for agent in manifest.tested}
    return manifest.model_copy(update={"seats": manifest.seats | seats})


def record_scale(folder: Path, scale: Iterable[Manifest], budget: Budget) -> None:
    for manifest in scale:
        record_episode(folder / SCALE / folder_name(manifest.label), manifest, budget=budget)


def result_of(folder: Path) -> ScenarioScore:
    """What `marketzoo eval` gives for this finished episode, whose scale is recorded."""
    own = Record(folder)
    manifest = own.manifest
    scale = (Record(folder / SCALE / folder_name(label)) for label in (manifest.floor, manifest.baseline))
    results = Results(*(by_seed([record], Record.score) for record in (own, *scale)))
    scores = scaled({manifest.condition: results}, manifest.lowest_score)
    assert scores
    return replace(scores.scenarios[manifest.condition], conduct=conduct_of(own))
