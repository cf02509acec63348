"""The demo refuses, before it plays, to write over what is not its own."""

import pytest
from typer.testing import CliRunner

from market_core import UserError
from marketzoo import run_episode
from marketzoo.cli import build_app
from marketzoo.cli.showcases import all_showcases


def assert_refused(out, complaint):
    def contents():
        return {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}

    before = contents()
    with pytest.raises(UserError, match=complaint):
        CliRunner().invoke(build_app(("demo",)), ["demo", "swap", "--out", str(out)], catch_exceptions=False)
    assert contents() == before


def test_a_users_page_is_kept(tmp_path):
    (tmp_path / "report.html").write_text("<h1>Sales</h1>")
    assert_refused(tmp_path, "not a report that marketzoo wrote")


def test_a_users_run_of_the_same_scripts_is_kept(tmp_path):
    folder = all_showcases()["swap"].folders("heuristic", tmp_path)[0]
    run_episode("swap", folder, settings={"people": 4})
    assert_refused(tmp_path, "holds a run with another config")
