"""`marketzoo train` in this process."""

import json
from unittest.mock import patch

from typer.testing import CliRunner

from market_agents.policy_file import read_network
from marketzoo.cli import build_app

EAGER = ("--steps", 4096, "--ppo", "learning_rate=0.02")
EVOLVING = ("--algo", "es", "--es", "pairs=8", "--es", "episodes=1", "--es", "learning_rate=0.1")


def train_output(*arguments):
    """A `UserError` is raised as it is."""
    return CliRunner().invoke(
        build_app(("train",)), ["train", "--no-constant", *map(str, arguments)], catch_exceptions=False
    )


def train(*arguments):
    """What `--json` prints. Drawing the curve takes longer than these runs, so it is left out."""
    with patch("marketzoo.cli.train.draw_curve"):
        result = train_output(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def shoot(out, *arguments):
    return train("archery", "--out", out, "--eval-seeds", 0, *arguments)


def progress_in(file):
    return read_network(file).description.training["progress"]
