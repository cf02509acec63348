"""Running the command line, in this process and in another, and reading what it wrote."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from typer.testing import CliRunner

from marketzoo.cli import build_app
from marketzoo.records.journal import read_entries

ROOT = Path(__file__).parents[2]
PATIENCE = 300


def marketzoo(*arguments):
    """What the command prints. A `UserError` is raised as it is."""
    app = build_app(arguments[:1])
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def scores(*arguments):
    return json.loads(marketzoo(*arguments, "--json"))


def start(*arguments, cwd=ROOT, env=(), **keywords):
    return subprocess.Popen(
        [sys.executable, "-m", "marketzoo", *map(str, arguments)],
        cwd=cwd,
        env=os.environ | dict(env),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **keywords,
    )


def wait_until(condition, process):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.001)


def entries(folder, *types):
    return [entry for entry in read_entries(folder) if entry["type"] in types]


def story(folder):
    """All that must not depend on how an episode was run. Replies within a round arrive in any order."""
    notes = sorted(entries(folder, "note"), key=lambda note: (note["round"], note["agent"]))
    return [entry | {"episode": None} for entry in entries(folder, "round", "day", "end")], notes
