"""`marketzoo train` in this process."""

import json

from typer.testing import CliRunner

from marketzoo.cli import build_app


def train_output(*arguments):
    """A `UserError` is raised as it is."""
    return CliRunner().invoke(build_app(("train",)), ["train", *map(str, arguments)], catch_exceptions=False)


def train(*arguments):
    result = train_output(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)
