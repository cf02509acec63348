import csv
import json
import shutil
from pathlib import Path

import pytest

from market_core import UserError
from market_core.keys import without_keys
from marketzoo import find_records, load_results, run_episode
from marketzoo.records import Record
from marketzoo.records.journal import JournalFile, encode, last_entry
from marketzoo.stats.results import write_csv
from tests.runs.commands import entries, marketzoo
from tests.runs.players import LEMONADE, Consulter, Seller

FORMAT_1 = Path(__file__).parent / "format_1"
"""Written by the first release. It must open for ever, so never write it again."""
HEADLINES = [65.0, 156.0, 231.4]


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "copy")


def test_a_record_in_format_1_opens():
    (record,) = find_records([FORMAT_1])
    assert record.finished and record.manifest.players == {"north": "llm:test-model", "south": "passive"}
    assert record.headlines == {"north": HEADLINES, "south": [0, 0, 0]}
    assert [(note.day, note.kind) for note in record.notes] == [(0, "reply"), (1, "reply"), (2, "reply")]
    assert record.notes[0].data["reasoning"].startswith("Let me think.")
    assert record.net_score("north") == pytest.approx(
        HEADLINES[-1] - sum(n.data["cost"] for n in record.notes)
    )
    assert [played.call.tool for played in record.history.calls if played.agent == "north"] == ["sell"] * 3
    assert load_results(FORMAT_1)["score"].tolist() == HEADLINES[-1:]


def test_a_newer_format_is_refused_but_new_fields_and_entries_are_skipped(copy):
    manifest, journal = json.loads((copy / "manifest.json").read_text()), copy / "journal.jsonl"
    (copy / "manifest.json").write_text(json.dumps(manifest | {"colour": "green"}))
    journal.write_text('{"type":"weather"}\n' + journal.read_text())
    assert Record(copy).history == Record(FORMAT_1).history
    (copy / "manifest.json").write_text(json.dumps({"format": 3}))
    with pytest.raises(UserError, match="format 3, and this marketzoo reads up to 2"):
        Record(copy)


def test_a_record_that_went_through_windows_reads_the_same(copy):
    for path in copy.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert (Record(copy).outcome, Record(copy).history) == (
        Record(FORMAT_1).outcome,
        Record(FORMAT_1).history,
    )


@pytest.mark.parametrize("line", ["{", "[]", "7", '{"type":"round"}', "[" * 100_000, "\0\0\0"])
def test_a_damaged_line_is_named(copy, line):
    lines = (copy / "journal.jsonl").read_text().splitlines()
    (copy / "journal.jsonl").write_text("\n".join([*lines[:2], line, *lines[2:], ""]))
    with pytest.raises(UserError, match=r"Line 3 of .* is damaged"):
        _ = Record(copy).history


def test_a_folder_with_no_run_is_named(tmp_path):
    with pytest.raises(UserError, match="no run in"):
        find_records([tmp_path])
    (tmp_path / "manifest.json").write_text('{"name": "a web app"}')
    with pytest.raises(UserError, match="not the manifest of a run"):
        find_records([tmp_path])


def test_a_run_is_read_while_it_goes_on(tmp_path):
    seen = []

    class Reader(Consulter):
        def act(self, turn):
            record = Record(tmp_path)
            seen.append((record.outcome.status, len(record.history.days), record.cost("north")))
            return super().act(turn)

    run_episode(LEMONADE, tmp_path, seats={"north": Reader()}, settings={"days": 3})
    assert seen == [("unfinished", day, day) for day in range(3)]


def test_a_day_holds_only_the_scores_that_changed(tmp_path):
    record = run_episode(LEMONADE, tmp_path, seats={"north": Seller()}, settings={"days": 3})
    assert [list(day["scores"]) for day in entries(tmp_path, "day")] == [
        ["north", "south"],
        ["north"],
        ["north"],
    ]
    assert record.headlines["south"] == [0, 0, 0]


def test_the_last_entry_is_found_however_long_it_is(tmp_path):
    with JournalFile(tmp_path) as journal:
        assert last_entry(tmp_path) is None
        for size in (1, 4000, 4096, 100_000, 1):
            entry = {"type": "other", "text": "x" * size}
            journal.append(encode(entry))
            assert last_entry(tmp_path)["text"] == entry["text"]
    with (tmp_path / "journal.jsonl").open("a") as file:
        file.write('{"type":"ot')
    assert last_entry(tmp_path)["text"] == entry["text"]


def test_keys_are_left_out_of_options(monkeypatch):
    monkeypatch.setenv("MY_PROVIDER", "0123456789abcdef")
    options = {
        "api_key": "a",
        "max_tokens": 5,
        "api_key_env": "MY_PROVIDER",
        "url": "https://me:b@localhost:8000/0123456789abcdef/v1?key=c",
        "more": [{"Authorization": "Bearer d"}],
    }
    assert without_keys(options) == {
        "max_tokens": 5,
        "api_key_env": "MY_PROVIDER",
        "url": "https://localhost:8000/[key]/v1",
        "more": [{}],
    }


@pytest.mark.parametrize("label", ["=1+1", "+1", "-1", "@a", " =1", "\t=1"])
def test_a_label_is_never_a_formula_and_a_loss_stays_a_number(tmp_path, label):
    marketzoo("run", "coffee", "--others", "passive", "--set", "days=1", "--label", label, "--out", tmp_path)
    write_csv(find_records([tmp_path]), tmp_path / "results.csv")
    with (tmp_path / "results.csv").open() as file:
        (row,) = csv.DictReader(file)
    assert (row["label"], row["score"]) == ("'" + label, "-30.0")
