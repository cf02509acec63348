"""`make results` resumes, and keeps figures from other code off its page."""

import re
from functools import partial

import pytest
from matplotlib.figure import Figure

from market_core import UserError
from results import __main__ as command
from results import page
from results.page import Figures, Part

LEFT_OUT = "<!-- part {0}\n## On {0}\n\nTry `--set`.\n-->\n<!-- end -->\n"


def test_the_page_has_every_part_once():
    assert sorted(part["name"] for part in page.PART.finditer(page.PAGE.read_text())) == sorted(
        command.parts(3)
    )


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Parts `a` and `b` each report what the file of their name holds. Returns those that were measured."""
    measured = []

    def measure(name):
        measured.append(name)
        rules = (tmp_path / name).read_text()
        if rules == "edited meanwhile":
            (tmp_path / name).write_text("new")
        return Figures(f"{name} is {rules}", Figure(figsize=(1, 1)))

    (tmp_path / "images").mkdir()
    (tmp_path / "page.md").write_text(LEFT_OUT.format("a") + LEFT_OUT.format("b"))
    for name in "ab":
        (tmp_path / name).write_text("old")
    for module in (page, command):
        monkeypatch.setattr(module, "ROOT", tmp_path)
    monkeypatch.setattr(page, "PAGE", tmp_path / "page.md")
    monkeypatch.setattr(command, "parts", lambda _: {n: Part(partial(measure, n), [n]) for n in "ab"})
    return measured


def test_it_resumes_and_takes_out_only_the_parts_whose_code_has_changed(project, tmp_path):
    command.main(["a"])
    command.main()
    assert project == ["a", "b"] and page.PAGE.read_text().count(" is old") == 2
    (tmp_path / "a").write_text("new")
    command.main(["b"])
    assert page.PAGE.read_text().startswith(LEFT_OUT.format("a")) and "b is old" in page.PAGE.read_text()
    assert [file.name for file in (tmp_path / "images").iterdir()] == ["results_b.png"]
    command.main()
    assert project == ["a", "b", "a"] and "a is new" in page.PAGE.read_text()
    assert page.PAGE.read_text().count("Try `--set`.") == 2


def test_nothing_is_kept_if_the_code_changes_during_a_part(project, tmp_path):
    (tmp_path / "a").write_text("edited meanwhile")
    with pytest.raises(UserError, match="code changed"):
        command.main(["a"])
    assert "a is" not in page.PAGE.read_text() and not list(tmp_path.rglob("*.pickle"))


def test_the_pages_program_runs(capsys):
    (program,) = re.findall(r"```python\n(.*?)```", page.PAGE.read_text(), re.DOTALL)
    exec(program.replace('"coffee"', '"coffee", settings={"days": 4}'), {})
    assert -2000 < float(capsys.readouterr().out) < 2000
