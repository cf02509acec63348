"""`marketzoo train` in this process."""

import json
from unittest.mock import patch

from typer.testing import CliRunner

from marketzoo.cli import build_app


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
