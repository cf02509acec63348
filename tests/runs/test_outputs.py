"""No command writes over an input or another command's output, or crashes on what it has to print."""

import csv
from pathlib import Path

import pytest

from market_core import UserError
from market_files import alone_with
from marketzoo import find_records
from marketzoo.report import write_report
from marketzoo.runner.experiments import Experiment
from marketzoo.stats.results import RESULTS_FILE
from tests.runs.commands import marketzoo, start
from tests.runs.players import LEMONADE
from tests.training.commands import train_output

CATALOGUE = "title,price\nStool,25\n"
BAZAAR = ("bazaar", "--set", "traders=2", "--set", "days=1")


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["mine.csv", "sub/../mine.csv", "link.csv"])
def test_results_never_replace_an_input_under_any_of_its_names(name):
    Path("mine.csv").write_text(CATALOGUE)
    Path("sub").mkdir()
    Path("link.csv").symlink_to("mine.csv")
    with pytest.raises(UserError, match="not a table of results"):
        marketzoo("run", *BAZAAR, "--set", "catalogue=mine.csv", "--csv", name)
    assert Path("mine.csv").read_text() == CATALOGUE


@pytest.mark.parametrize("more", [["--out", "."], ["--csv", "study.toml"]])
def test_nor_an_experiments_file_or_a_file_that_it_names(more):
    Path("results.csv").write_text(CATALOGUE)
    Path("study.toml").write_text(
        'market = "bazaar"\nplayers = ["passive"]\n[conditions.own.config]\ncatalogue = "results.csv"'
    )
    with pytest.raises(UserError, match="not a table of results"):
        marketzoo("run", "study.toml", *more)


@pytest.mark.parametrize("name", ["sales.csv", "policy.zip", "policy.zip/results.csv"])
def test_results_replace_only_a_table_and_say_so_before_any_work(name):
    Path("policy.zip").write_bytes(b"PK")
    Path("sales.csv").write_text("market,product,sold\nLeeds,tea,3\n")
    with pytest.raises(UserError, match=r"not a table of results|not a folder"):
        marketzoo("run", LEMONADE, "--out", "a", "--csv", name)
    assert not Path("a").exists()


def test_a_second_training_of_one_file_is_refused():
    with alone_with(Path("runs/coffee-0.zip")), pytest.raises(UserError, match="Another process is writing"):
        train_output("coffee", "--seat", "roaster_B")


def test_two_writers_of_one_file_do_not_mix():
    with RESULTS_FILE.replacing(Path("out")) as first, RESULTS_FILE.replacing(Path("out")) as second:
        first.write(b"first")
        second.write(b"the second")
    assert [(path.name, path.read_bytes()) for path in Path().iterdir()] == [("out", b"first")]


def test_a_label_that_is_not_utf_8_reaches_the_table_and_the_report():
    marketzoo("run", LEMONADE, "--label", "caf\udce9", "--out", "a", "--csv", "a.csv")
    with Path("a.csv").open() as file:
        assert next(csv.DictReader(file))["label"] == "caf\\udce9"
    write_report(find_records(["a"]), Path("report.html"))


def test_a_narrow_encoding_prints_everything_and_a_file_is_announced_once(tmp_path):
    Path("mine.csv").write_text(CATALOGUE)
    Path("study.toml").write_text(
        'market = "bazaar"\nplayers = {"≥" = "passive", b = "passive"}\n'
        '[config]\ntraders = 2\ndays = 1\ncatalogue = "mine.csv"',
        "utf-8",
    )
    process = start("run", "study.toml", "--workers", 1, cwd=tmp_path, env={"PYTHONIOENCODING": "cp1252"})
    printed, said = process.communicate()
    assert process.returncode == 0 and "\\u2265" in printed
    assert said.count("Read 1 product") == 1


def test_an_experiment_takes_a_toml_date():
    Path("dated.toml").write_text(
        'market = "vending"\nplayers = ["passive"]\n[config]\nstart_date = 2025-03-01'
    )
    (job,) = Experiment.read(Path("dated.toml")).jobs(Path("out"), [0], {}, {})
    assert job.manifest.config["start_date"] == "2025-03-01"


def test_a_line_that_is_not_toml_is_quoted():
    Path("pasted.toml").write_text('seeds = "0"\nmarket =\u00a0"swap"\n', "utf-8")
    with pytest.raises(UserError, match=r"not valid TOML.*line 2.*market =\\xa0"):
        Experiment.read(Path("pasted.toml"))
