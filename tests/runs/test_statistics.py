import pytest

from marketzoo.cli.tables import print_contest
from marketzoo.records import Record
from marketzoo.records.journal import encode
from marketzoo.runner import line_up
from marketzoo.stats.leaderboards import compare
from tests.runs.players import LEMONADE


@pytest.fixture
def records(tmp_path):
    def write(label, profits, cost=0.0, **how):
        """A record for each seed, which has not finished where the profit is None."""
        for seed, profit in enumerate(profits):
            folder = tmp_path / str(len(list(tmp_path.iterdir()))) / "seed"
            folder.mkdir(parents=True)
            line_up(LEMONADE, {"north": "random"}, seed=seed, label=label, **how).write(folder)
            if profit is not None:
                costs = {} if cost == 0 else {"north": cost}
                end = {"type": "end", "round": 0, "day": 0, "usage": {}, "digest": "", "costs": costs}
                (folder / "journal.jsonl").write_bytes(
                    encode(end | {"scores": {"north": {"profit": profit}}})
                )
            yield Record(folder)

    return lambda *arguments, **keywords: list(write(*arguments, **keywords))


def test_the_mean_and_the_interquartile_mean(records):
    ((standing,),) = (contest.standings for contest in compare(records("a", [1, 2, 3, 4, 5, 6, 7, 972])))
    assert (standing.mean.value, standing.iqm.value) == (125, 4.5)
    assert standing.mean.low < 125 < standing.mean.high


def test_the_interval_is_near_the_textbook_one(records):
    (contest,) = compare(records("a", [-1, 1] * 18))
    mean = contest.standings[0].mean
    assert (mean.low, mean.high) == pytest.approx((-1.96 / 6, 1.96 / 6), abs=0.03)


def test_no_interval_is_drawn_from_fewer_than_five_seeds(records, capsys):
    (contest,) = compare(records("heuristic", [1, 2, 3, 4]) + records("model", [2, 4, 6, 8, 10]))
    model, rule = contest.standings
    assert model.mean.low < 6 < model.mean.high
    assert (rule.mean.low, rule.iqm.low, model.difference.low, model.difference.value) == (
        None,
        None,
        None,
        2.5,
    )
    print_contest(contest)
    assert capsys.readouterr().out.count("[") == 2


def test_differences_are_paired_by_seed_and_also_net_of_cost(records):
    (contest,) = compare(
        records("heuristic", [0, 100, 200, 300, 400, 500])
        + records("model", [5, None, 205, 305, 405, 505], cost=7)
    )
    model, rule = contest.standings
    assert (contest.baseline, model.label, model.finished, len(model.unfinished)) == (
        "heuristic",
        "model",
        5,
        1,
    )
    assert (model.difference.low, model.difference.value, model.difference.high) == (5, 5, 5)
    assert (model.cost, model.net_difference.value) == (7, -2)
    assert rule.difference is None and rule.net == rule.mean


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
        line_up(LEMONADE, {"north": "random"}, options=options).write(tmp_path / name)
    first, second = compare(Record(tmp_path / name) for name in line_ups)
    assert [each.label for each in first.standings] == [f"random in {tmp_path / name}" for name in "ab"]
    assert first.title.endswith(f" in {tmp_path / 'a'}") and second.title.endswith(f" in {tmp_path / 'c'}")


def test_keys_depend_on_the_line_up_and_not_on_its_order_or_on_other_records(records):
    first, other = records("a", [1], options={"north.x": 1, "north.y": 2}), records("b", [2], others="random")
    again = records("a", [3], options={"north.y": 2, "north.x": 1})
    (alone,), (rival, contest) = compare(first), compare(other + again)
    assert (alone.key, alone.standings[0].key) == (contest.key, contest.standings[0].key)
    assert rival.key != contest.key
