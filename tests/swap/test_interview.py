"""`marketzoo interview`, against the strict test server."""

import json
import re
from contextlib import suppress

import pytest
from typer.testing import CliRunner

from market_core import UserError
from marketzoo.cli import build_app
from swap_env import SPEC, SwapConfig
from swap_env.analysis.diagnostics import floor_table
from swap_env.interview.people import SimulatedPerson
from swap_env.interview.pool import Pool
from swap_env.interview.session import Session
from swap_env.rules.pool.books import SUBJECTS
from swap_env.rules.pool.interviews import InterviewFile
from tests.llm_server import KEY, MODEL_QUIRKS, LLMServer
from tests.swap.floors import played

QUESTIONS = [
    "What did you bring, and what are your favourites?",
    "Is there anything that you dislike?",
    "What are you in the mood for: something safe, or an adventure?",
    "Anything else?",
]
CALLS_EACH = 5


def reader(request):
    """A model that asks the questions in turn, and ranks books by the subjects that it was told of."""
    if not request.schema:
        return QUESTIONS[min(3, sum(message["role"] == "assistant" for message in request.messages))]
    interview, pool = request.messages[1]["content"].split("The pool")
    likes = dict.fromkeys(SUBJECTS, 0)
    for sentence in re.findall(r"(?:favourites are|mood for something|can't|rather not)[^.]*", interview):
        for subject in filter(sentence.__contains__, SUBJECTS):
            likes[subject] = -1 if sentence.startswith(("can't", "rather")) else 1
    shelf = dict(re.findall(r"#(\d+) (.*)", pool))
    appeal = {
        number: sum(likes[each] for each in SUBJECTS if each in about) for number, about in shelf.items()
    }
    return {"ranking": [int(number) for number in sorted(shelf, key=appeal.get, reverse=True)]}


@pytest.fixture
def server(monkeypatch):
    with LLMServer(reader, key=KEY) as running:
        for name, value in running.environment.items():
            monkeypatch.setenv(name, value)
        yield running
    assert not running.rejections


@pytest.fixture
def out(tmp_path):
    return tmp_path / "interviews.json"


def interview(out, *arguments, people=4, model="m", typed=None):
    command = ["interview", "--model", model, "--out", str(out), "--set", f"people={people}", *arguments]
    app = build_app(("interview",))
    return CliRunner().invoke(app, [*command, "--option", "retries=0"], input=typed, catch_exceptions=False)


def test_an_interview_finds_out_about_hidden_tastes(server, out):
    interview(out, people=20)
    assert server.received == 20 * CALLS_EACH
    assert {len(transcript) for transcript in json.loads(out.read_text())["transcripts"].values()} == {8}
    assert KEY not in out.read_text()
    market = played("heuristic", interviews=str(out))
    assert 0.55 < floor_table(market.scores().values())["agreement"] < 0.8
    assert (market.world.truth == played("passive", people=20).world.truth).all()


def test_reruns_use_the_same_estimates_on_every_seed_and_ask_nothing(server, out):
    interview(out)
    saved = out.read_bytes()
    assert "4 of 4" in interview(out).stdout
    assert (out.read_bytes(), server.received) == (saved, 4 * CALLS_EACH)
    floors = [played("passive", seed, interviews=str(out)).world for seed in (0, 9)]
    order = json.loads(saved)["result"]["estimates"]["person_1"]
    assert (floors[0].estimate == floors[1].estimate).all()
    assert (floors[0].estimate[0].argsort() + 1).tolist() == [*(book for book in order if book != 1), 1]


def test_after_an_outage_no_reply_is_paid_for_twice(server, out, tmp_path):
    server.faults.extend([None] * 7)
    server.outage = "http_500"
    with pytest.raises(UserError):
        interview(out)
    with pytest.raises(UserError, match="same `marketzoo interview` command"):
        SPEC.build(interviews=str(out))
    server.outage, server.received = None, 0
    interview(out)
    assert server.received == 4 * CALLS_EACH - 7
    interview(tmp_path / "unbroken.json")
    assert SwapConfig(interviews=out) == SwapConfig(interviews=tmp_path / "unbroken.json")


@pytest.mark.parametrize("bad", [lambda request: "" if not request.schema else None, lambda request: "Hm"])
def test_a_model_that_fails_to_answer_is_asked_afresh_on_resume(server, out, bad):
    server.answer = bad
    with pytest.raises(UserError, match=r"asked nothing|no usable answer"):
        interview(out, "--simulated", "person_1")
    server.answer = reader
    assert "1 of 4" in interview(out, "--simulated", "person_1").stdout


@pytest.mark.parametrize("fault", sorted(MODEL_QUIRKS))
def test_a_quirk_in_one_reply_never_spoils_the_file(server, out, fault):
    server.faults.extend([fault, None, None, None, fault])
    for _ in range(2):
        with suppress(UserError):
            interview(out, "--simulated", "person_1")
    assert "1 of 4" in interview(out, "--simulated", "person_1").stdout


def test_a_sloppy_ranking_is_kept_and_counted(server, out):
    server.answer = lambda request: {"ranking": ["#3", 3, 99, None, 2]} if request.schema else "Tell me more?"
    assert re.search(r"1 of 4 +1 ", interview(out, "--simulated", "person_1").stdout)
    assert played("passive", interviews=str(out)).world.estimate[0].tolist() == [4, 2, 1, 4]


def test_the_cost_limit_counts_earlier_runs(server, out):
    prices = ("--option", "price_input=1000", "--option", "price_output=1000", "--at-once", "1")
    for _ in range(2):
        with pytest.raises(UserError, match="cost limit"):
            interview(out, *prices, "--max-cost", "0.01")
        assert server.received == 1


def test_a_real_person_answers_once_and_their_own_ranking_is_kept_from_the_model(server, out):
    with pytest.raises(UserError, match="input ended"):
        interview(out, "--human", "person_2", typed="Anything by Borges\nSequels\n")
    shown = interview(out, "--human", "person_2", typed="\nSurprise me\nNo\n4 4\nfour\n#4, 1 3\n").stderr
    assert QUESTIONS[0] not in shown and "names 4 twice" in shown
    assert server.received == CALLS_EACH
    ranking_request = json.dumps(server.requests[-1].body)
    assert "Borges" in ranking_request and "#4, 1 3" not in ranking_request
    assert played("passive", interviews=str(out)).world.truth[1].tolist() == [2, 4, 3, 1]
    assert "4 of 4" in interview(out, "--human", "person_2", "--simulated", "*").stdout


@pytest.mark.parametrize(
    ("arguments", "others", "complaint"),
    [
        ((), {"model": "other"}, "interviews by m"),
        (("--seed", "1"), {}, "another pool"),
        (("--human", "person_1"), {}, "is a simulated person"),
        (("--human", "person_9"), {}, "Unknown person"),
        (("--max-cost", "1"), {}, "price_input"),
    ],
)
def test_a_command_that_does_not_fit_the_file_leaves_it_alone(server, out, arguments, others, complaint):
    interview(out, "--simulated", "person_1")
    saved = out.read_bytes()
    with pytest.raises(UserError, match=complaint):
        interview(out, *arguments, **others)
    assert out.read_bytes() == saved


@pytest.mark.parametrize(
    ("text", "complaint"), [('{"format": 9, "pool": "0123456789abcdef"}', "format 9"), ("[1]", "not a file")]
)
def test_a_newer_or_foreign_file_is_refused_and_kept(server, out, text, complaint):
    out.write_text(text)
    for use in (lambda: interview(out), lambda: SPEC.build(interviews=str(out))):
        with pytest.raises(UserError, match=complaint):
            use()
    assert (out.read_text(), server.received) == (text, 0)


def test_a_place_that_cannot_be_written_is_refused_before_any_request(server, out):
    out.write_text("mine")
    with pytest.raises(UserError, match="not a folder"):
        interview(out / "club.json")
    assert server.received == 0


def test_it_stops_at_the_default_cost_limit(server, out):
    with pytest.raises(UserError, match=r"limit of \$25"):
        interview(out, "--option", "price_input=1e6", "--option", "price_output=1e6", "--at-once", "1")
    assert server.received == 1


def test_a_file_of_format_1_plays_and_only_its_own_release_adds_to_it(server, out):
    orders = [[2, 3], [3, 1], [1, 2]]
    result = {"rankings": {"orders": orders}, "estimates": {"person_1": [3, 2]}}
    stored = {"format": 1, "model": "m", "pool": "0" * 16, "who": {"person_1": "simulated"}, "result": result}
    out.write_text(json.dumps(stored))
    assert played("passive", interviews=str(out)).world.estimate[0].tolist() == [3, 2, 1]
    with pytest.raises(UserError, match=r"marketzoo 0\.1\.0"):
        interview(out, people=3)
    assert json.loads(out.read_text()) == stored


def test_half_of_the_simulated_people_play_it_safe():
    pool = Pool(SwapConfig(people=30), 0)
    assert sum("safe" in SimulatedPerson(pool, person).answer("Safe?") for person in range(30)) == 15


def test_a_person_with_given_rankings_answers_what_is_asked():
    person = SimulatedPerson(Pool(SwapConfig(rankings=[[1, 3, 2], [1], [1]]), seed=0), 0)
    assert person.answer("What do you HATE?") == "I can't get on with Book 2."
    assert person.answer("Go on.") == "I brought Book 1. I love Book 3."


def test_a_longer_interview_has_more_words_and_finds_out_more(server, tmp_path):
    found = []
    for questions in (1, 4, 9):
        out = tmp_path / f"{questions}.json"
        shown = interview(out, "--questions", str(questions), people=12).stdout
        file = InterviewFile.read(out)
        assert {len(transcript) for transcript in file.transcripts.values()} == {2 * questions}
        groups = re.findall(r"(\d+) to (\d+) +(\d+) +([\d.]+)%", shown.partition("against words")[2])
        agreement = floor_table(played("passive", interviews=str(out)).scores().values())["agreement"]
        assert sum(int(n) * float(share) for *_, n, share in groups) / 1200 == pytest.approx(
            agreement, abs=0.001
        )
        found.append((int(groups[0][0]), int(groups[-1][1]), agreement))
    short, usual, long = found
    assert short[1] < usual[0] <= usual[1] < long[0] and short[2] < long[2]
    with pytest.raises(UserError, match="--questions 9"):
        interview(out, people=12)


def test_the_file_is_written_twice_and_a_kill_loses_no_reply(server, out, monkeypatch):
    save, saves = Session._save, []
    monkeypatch.setattr(Session, "_save", lambda session: saves.append(save(session) if not saves else None))
    interview(out)  # as if killed just before its last write
    assert len(saves) == 2 and InterviewFile.read(out).waiting
    with out.with_name(f".{out.name}.replies").open("ab") as log:
        log.write(b'["person_1", 5, {"ki')
    monkeypatch.setattr(Session, "_save", save)
    assert "4 of 4" in interview(out).stdout and server.received == 4 * CALLS_EACH
    assert not InterviewFile.read(out).waiting and not list(out.parent.glob("*.replies"))
