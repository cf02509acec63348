"""Running the bazaar's commands in this process."""

from typer.testing import CliRunner

from marketzoo.cli import build_app


def marketzoo(*arguments):
    """What the command prints. A `UserError` is raised as it is."""
    result = CliRunner().invoke(
        build_app(("study", "judge", "accuracy")), list(map(str, arguments)), catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    return result.stdout
