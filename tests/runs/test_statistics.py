import pytest

from marketzoo.cli.tables import print_contest, print_scores
from marketzoo.records import Record
from marketzoo.records.journal import encode
from marketzoo.records.manifest import Seating
from marketzoo.runner import line_up
from marketzoo.runner.lineup import with_options
from marketzoo.stats.leaderboards import compare
from marketzoo.stats.suites import suite_scores
from tests.runs.players import LEMONADE


def given(manifest, options):
    return manifest.model_copy(update={"seats": with_options(manifest.seats, options)})


@pytest.fixture
def records(tmp_path):
    def write(label, profits, cost=0.0, seats=("north",), changes=None, options=None, **how):
        """A record for each seed, which has not finished where the profit is None."""
        for seed, profit in enumerate(profits):
            folder = tmp_path / str(len(list(tmp_path.iterdir()))) / "seed"
            folder.mkdir(parents=True)
            manifest = line_up(LEMONADE, dict.fromkeys(seats, "random"), seed=seed, label=label, **how)
            given(manifest, options or {}).model_copy(update=changes).write(folder)
            if profit is not None:
                costs = {} if cost == 0 else {"north": cost}
                end = {"type": "end", "round": 0, "day": 0, "usage": {}, "digest": "", "costs": costs}
                (folder / "journal.jsonl").write_bytes(
                    encode(end | {"scores": {seat: {"profit": profit, "cups": 1} for seat in manifest.seats}})
                )
            yield Record(folder)

    return lambda *arguments, **keywords: list(write(*arguments, **keywords))


def test_the_mean_and_the_interquartile_mean(records):
    ((standing,),) = (contest.standings for contest in compare(records("a", [1, 2, 3, 4, 5, 6, 7, 972])))
    assert (standing.mean.value, standing.iqm.value) == (125, 4.5)
    assert standing.mean.low < 125 < standing.mean.high


def test_the_interval_is_the_textbook_one(records):
    """Student's sleep data, whose paired interval is 0.70 to 2.46."""
    (contest,) = compare(records("a", [1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4]))
    mean = contest.standings[0].mean
    assert (mean.low, mean.high) == pytest.approx((0.7001, 2.4599), abs=1e-4)


def test_no_interval_is_drawn_from_fewer_than_five_seeds(records, capsys):
    (contest,) = compare(records("heuristic", [1, 2, 3, 4]) + records("model", [2, 4, 6, 8, 10]))
    model, rule = contest.standings
    assert model.mean.low < 6 < model.mean.high
    lead = contest.leads(Record.score, [(0, 1)])[0, 1].mean
    assert (rule.mean.low, rule.iqm.low, lead.low, lead.value) == (None, None, None, 2.5)
    print_contest(contest)
    assert capsys.readouterr().out.count("[") == 2


def test_differences_are_paired_by_seed_and_also_net_of_cost(records):
    (contest,) = compare(
        records("heuristic", [0, 100, 200, 300, 400, 500])
        + records("model", [5, None, 205, 305, 405, 505], cost=7)
    )
    model, rule = contest.standings
    assert (contest.baseline, model.label, model.finished, len(model.records)) == ("heuristic", "model", 5, 6)
    gross, net = (contest.leads(figure, [(0, 1)])[0, 1].mean for figure in (Record.score, Record.net_score))
    assert (gross.low, gross.value, gross.high) == (5, 5, 5)
    assert (model.cost, net.value) == (7, -2) and rule.net == rule.mean


def test_unknown_costs_and_unfinished_players_are_shown(records, capsys):
    played = (
        records("heuristic", [1, 2]) + records("[red]a\x1b[2J", [3, 4], cost=None) + records("b", [None] * 2)
    )
    (contest,) = compare(played)
    assert [(each.cost, each.net is None) for each in contest.standings] == [
        (None, True),
        (0, False),
        (None, True),
    ]
    print_contest(contest)
    shown = capsys.readouterr().out
    assert "0 of 2" in shown and shown.count("unknown") == 3
    assert r"[red]a\x1b[2J" in shown and "\x1b" not in shown


def test_other_settings_or_opponents_are_never_pooled(records):
    played = records("a", [1]) + records("a", [2], settings={"days": 5}) + records("a", [3], others="random")
    assert [contest.title for contest in compare(played)] == [
        "lemonade (days=30): profit of north, among passive",
        "lemonade (days=5): profit of north, among passive",
        "lemonade (days=30): profit of north, among random",
    ]


def test_one_label_for_two_line_ups_is_told_apart(records):
    (contest,) = compare(records("a", [1]) + records("a", [2], options={"north.boldness": 2}))
    assert [each.mean.value for each in contest.standings] == [2, 1]
    assert len({each.label for each in contest.standings}) == 2


def test_line_ups_and_contests_that_share_a_name_and_a_folder_are_all_kept(tmp_path):
    """They differ only in a player's option, which no label or title shows."""
    line_ups = {"a": {}, "b": {"north.boldness": 2}, "c": {"south.boldness": 2}}
    for name, options in line_ups.items():
        given(line_up(LEMONADE, {"north": "random"}), options).write(tmp_path / name)
    first, second = compare(Record(tmp_path / name) for name in line_ups)
    assert [each.label for each in first.standings] == [f"random in {tmp_path.name}/{name}" for name in "ab"]
    assert [each.title.rpartition(" in ")[2] for each in (first, second)] == [
        f"{tmp_path.name}/{n}" for n in "ac"
    ]


def test_keys_depend_on_the_line_up_and_not_on_its_order_or_on_other_records(records):
    first, other = records("a", [1], options={"north.x": 1, "north.y": 2}), records("b", [2], others="random")
    again = records("a", [3], options={"north.y": 2, "north.x": 1})
    (alone,), (rival, contest) = compare(first), compare(other + again)
    assert (alone.key, alone.standings[0].key) == (contest.key, contest.standings[0].key)
    assert rival.key != contest.key


@pytest.mark.parametrize(
    ("change", "sign"), [({"version": 7}, "version 7"), ({"headline": "cups"}, "cups of")]
)
def test_other_versions_or_headlines_are_never_pooled_or_paired(records, change, sign):
    usual, changed = compare(records("heuristic", [1]) + records("heuristic", [5], changes=change))
    assert [each.standings[0].finished for each in (usual, changed)] == [1, 1]
    assert sign in changed.title and sign not in usual.title


@pytest.mark.parametrize("field", ["address", "source"])
def test_one_label_at_two_addresses_or_of_two_sources_is_not_pooled(records, field):
    seats = [
        {"north": Seating(player="mine", **{field: each}), "south": Seating(player="passive")}
        for each in "ab"
    ]
    (contest,) = compare(
        records("a", [1], changes={"seats": seats[0]}) + records("a", [2], changes={"seats": seats[1]})
    )
    assert [each.mean.value for each in contest.standings] == [2, 1]


def test_a_title_shows_no_hidden_seed(records):
    played = [records("a", [1], changes={"config": {"secret_seed": seed}})[0] for seed in (987654321, 5)]
    first, second = compare(played)
    assert first.title != second.title and "987654321" not in first.title


def test_players_that_each_hold_several_seats_have_no_lead(records, capsys):
    both = {"seats": ("north", "south")}
    (contest,) = compare(records("heuristic", [1] * 5, **both) + records("cartel", [9] * 5, **both))
    assert [each.mean.value for each in contest.standings] == [9, 1]
    assert contest.leads(Record.score, [(0, 1)]) == {}
    print_contest(contest)
    assert "vs" not in capsys.readouterr().out


def test_an_oracle_is_marked_in_every_table(records, capsys):
    seats = {"north": Seating(player="seer", oracle=True), "south": Seating(player="passive")}
    played = records("seer", [3], cost=1, changes={"seats": seats})
    print_contest(*compare(played + records("blind", [1])))
    print_scores(played)
    shown = capsys.readouterr().out
    assert shown.count("seer (oracle)") == shown.count("(oracle)") == 3


def scenario(records, name, profits, **changes):
    changes |= {"suite": "mine-v1", "condition": name, "baseline": "expert"}
    return [each for label, profit in profits.items() for each in records(label, [profit], changes=changes)]


def test_a_player_that_lacks_a_scenario_has_no_score_on_the_suite(records):
    scale = {"passive": 0, "expert": 4}
    played = scenario(records, "easy", scale | {"shy": 8}) + scenario(records, "hard", scale)
    found = {each.label: each for each in suite_scores(compare(played))}
    assert (found["shy"].score, found["shy"].worst, found["expert"].score.value) == (None, None, 1)
    assert found["shy"].scenarios["easy"].score.value == 2


@pytest.mark.parametrize("second", ["easy", "hard"])
def test_a_suite_is_never_scored_across_versions_of_its_market(records, second):
    scale = {"passive": 0, "expert": 4}
    played = scenario(records, "easy", scale | {"mine": 1}, release="0.1.0")
    played += scenario(records, second, scale | {"mine": 3}, release="0.2.0", version=7)
    found = {each.suite: each.score.value for each in suite_scores(compare(played)) if each.label == "mine"}
    assert found == {"mine-v1 of release 0.1.0": 0.25, "mine-v1 of release 0.2.0": 0.75}
