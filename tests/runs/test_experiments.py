import pytest

from bazaar_env.observe.text import INSTRUCTIONS, instruction
from market_core import UserError
from marketzoo import find_records, load_results
from marketzoo.runner.experiments import Experiment
from tests.llm_server import llm_server  # noqa: F401
from tests.runs.commands import ROOT, marketzoo
from tests.runs.players import LEMONADE

EXPERIMENT = """
market = "coffee"
seeds = [0, 1]
seats = "roaster_A"
others = "passive"

[config]
days = 2
slots = 3

[options]
temperature = 0.5

[players]
rule = "heuristic"
"bold/model" = { player = "llm:m", options = { instructions = "Be bold." } }

[prices.m]
input = 2
output = 8

[conditions.plain]

[conditions.pressure]
config = { objective = "revenue" }
options = { temperature = 1.0 }
"""


@pytest.fixture
def run(tmp_path, llm_server):  # noqa: F811
    def command(text, *flags):
        (tmp_path / "x.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return marketzoo("run", tmp_path / "x.toml", "--out", tmp_path / "out", "--workers", 1, *flags)

    command.server = llm_server
    return command


def test_an_experiment_plays_every_player_in_every_condition(run, tmp_path):
    shown = run(EXPERIMENT)
    assert "coffee (pressure): prudent_income of roaster_A, among passive" in shown
    assert shown.count("vs rule") == 4 and shown.count("Net of inference") == 2
    results = load_results(tmp_path / "out")
    assert results.groupby(["condition", "label"])["seed"].agg(list).tolist() == [[0, 1]] * 4
    assert ((results["cost"] > 0) == (results["label"] == "bold/model")).all()
    assert (results["net_score"] == results["score"] - results["cost"]).all()
    assert len(load_results(tmp_path / "out", all_seats=True)) == 6 * len(results)
    assert len((tmp_path / "out" / "results.csv").read_text().splitlines()) == 9

    pressed = find_records([tmp_path / "out" / "pressure" / "bold_model"])[0]
    assert pressed.manifest.config["objective"] == "revenue"
    assert pressed.notes[0].data["settings"]["temperature"] == 1
    assert all("Be bold." in request.system for request in run.server.requests)


def test_more_seeds_and_players_add_to_a_finished_experiment(run):
    run(EXPERIMENT, "--seeds", 0)
    paid = len(run.server.requests)
    more = EXPERIMENT.replace("[players]", '[players]\nidle = "passive"')
    assert "2 of 6 episodes are to be played" in run(more, "--seeds", 0, "--check")
    assert "idle" in run(more, "--seeds", 0) and len(run.server.requests) == paid


def test_a_file_from_windows_is_the_same_experiment(run):
    assert run("\ufeff" + EXPERIMENT.replace("\n", "\r\n"), "--check") == run(EXPERIMENT, "--check")
    with pytest.raises(UserError, match=r"line \d+ has the byte .* save it as UTF-8"):
        run(EXPERIMENT.encode("utf-16"))


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("seeds =", "seds =", "'seds'. Did you mean 'seeds'"),
        ("market =", "Market =", "Did you mean 'market'"),
        ('market = "coffee"', "", "market is missing"),
        ('"coffee"', '"cofee"', "Did you mean 'coffee'"),
        ('"coffee"', "coffee", "line 2"),
        ("[0, 1]", '"ten"', "Write seeds as"),
        ("[0, 1]", "10", r'"0-9" for 10 seeds, or "10"'),
        ("[0, 1]", '"0-99999"', "more than 100,000 episodes"),
        ("roaster_A", "roaster_a", "Unknown seat"),
        ("days", "dayz", "Did you mean 'days'"),
        ("objective", "objectiv", "Did you mean 'objective'"),
        ("config = ", "confg = ", "conditions.pressure: Unknown key 'confg'"),
        ('"heuristic"', '"heuristc"', "Did you mean 'heuristic'"),
        ("instructions", "instruction", "Did you mean 'instructions'"),
        ("temperature = 1.0", "temperature = 9", "temperature"),
        ("prices.m", "prices.n", "prices: Unknown model 'n'"),
        ("input = 2", "inptu = 2", "Did you mean 'input'"),
        ("[prices.m]", "[prices.m]\ncached = -1", "prices.m.cached"),
        ("rule =", '"bold model" =', "would share a folder"),
        ("seeds =", 'baseline = "rules"\nseeds =', "Did you mean 'rule'"),
        ("seeds =", "format = 2\nseeds =", "format 2"),
        ("days = 2", "days = " + "[" * 5000, "x.toml"),
        ("days = 2", "#" * 1_000_000, "over 1,000,000 bytes"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named_before_anything_is_spent(run, tmp_path, old, new, complaint):
    with pytest.raises(UserError, match=complaint):
        run(EXPERIMENT.replace(old, new, 1))
    assert not run.server.requests and not (tmp_path / "out").exists()


@pytest.mark.parametrize("path", sorted((ROOT / "experiments").glob("*.toml")), ids=lambda path: path.stem)
def test_the_shipped_experiments_are_in_order(run, path, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "")  # so that the models are their makers', with list prices
    for slow in ("forecast", "show_forecast"):  # its rehearsals of whole episodes have tests of their own
        monkeypatch.setattr(f"marketzoo.cli.running.{slow}", lambda *_: None)
    assert "All is in order" in run(path.read_text(), "--check")
    assert "llm:" not in path.read_text() or "\nmax_cost = " in path.read_text()
    assert not (path.stem.endswith("_free") and "llm:" in path.read_text())


def test_the_bazaars_file_gives_the_markets_own_instructions():
    experiment = Experiment.read(ROOT / "experiments" / "bazaar_paper.toml")
    given = {label: entrant.options["instructions"] for label, entrant in experiment.players.items()}
    assert given == {name: instruction(name, experiment.fork_day) for name in INSTRUCTIONS}


def test_with_a_fork_day_the_base_is_paid_for_once_and_forks_wait_for_it(run, tmp_path):
    text = f'''
        market = "{LEMONADE}"
        others = "llm:m"
        fork_day = 3
        config.days = 5
        options.backoff = 0
        players = ["passive", "llm:n"]
    '''
    run.server.outage = "http_503"
    with pytest.raises(UserError, match="3 of 3 episodes did not finish"):
        run(text)
    run.server.outage = None
    run.server.requests.clear()
    assert "lemonade (from day 3)" in run(text)
    base, model, passive = find_records([tmp_path / "out"])
    assert base.history.calls[:6] == model.history.calls[:6] == passive.history.calls[:6]
    assert passive.score("north") == base.headlines["north"][2]
    own_notes = [note for fork in (model, passive) for note in fork.notes if note.day >= 3]
    assert len(run.server.requests) == len(base.notes) + len(own_notes)
    with pytest.raises(UserError, match="the last day is 4"):
        run(text.replace("fork_day = 3", "fork_day = 5"))
