"""PrefLib files as people save them, and settings that don't fit together."""

import json

import numpy as np
import pytest
from preflibtools.instances import OrdinalInstance

from market_core import UserError
from swap_env import SwapConfig
from swap_env.interview.pool import Pool
from tests.swap.floors import floor_of, played

FILE = """\
# DATA TYPE: toi
# NUMBER ALTERNATIVES: 5
# NUMBER VOTERS: 4
# ALTERNATIVE NAME 1: Crème brûlée
# ALTERNATIVE NAME 2: Tea: green
# ALTERNATIVE NAME 3: Pie (apple)
# ALTERNATIVE NAME 4: Jam
# ALTERNATIVE NAME 5: Figs
2: 5,3,{1,4}
1: 2,1,4,3,5
1: 5
"""


def config_from(tmp_path, text, name="votes.toi", **settings):
    path = tmp_path / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return SwapConfig.checked({"rankings": str(path), **settings})


def test_the_first_voters_hold_the_first_items_and_the_unranked_tie_for_last(tmp_path):
    config = config_from(tmp_path, FILE)
    assert [book.title for book in config.rankings.books] == [
        "Crème brûlée",
        "Tea: green",
        "Pie (apple)",
        "Jam",
    ]
    truth = floor_of(config.rankings, own_book_last=False).world.truth
    assert truth.tolist() == [[3, 4, 1, 3], [3, 4, 1, 3], [2, 1, 4, 3], [4, 4, 4, 4]]
    assert floor_of(config.rankings).world.truth[0].tolist() == [4, 4, 1, 2]


def test_a_file_plays_and_its_config_needs_no_file(tmp_path):
    stored = json.loads(config_from(tmp_path, FILE, estimator="truth").model_dump_json())
    (tmp_path / "votes.toi").unlink()
    scores = played("heuristic", **stored).scores()
    assert scores["person_3"]["true_score"] > 0 and scores["person_4"]["agreement"] is None


def test_people_takes_a_smaller_pool_from_a_file(tmp_path):
    assert config_from(tmp_path, FILE, people=3).rankings.orders == ((3, 1), (3, 1), (2, 1, 3))


def test_a_file_that_preflibtools_writes_is_read_as_it_was_given(tmp_path):
    instance = OrdinalInstance()
    instance.append_order_list([((2,), (1, 3), (4,))] * 3 + [((4,), (3,), (2,), (1,))])
    instance.write(str(tmp_path / "votes.toc"))
    config = SwapConfig.checked({"rankings": tmp_path / "votes.toc"})
    assert config.rankings.orders == (*[(2, (1, 3), 4)] * 3, (4, 3, 2, 1))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + FILE.replace("\n", "\r\n"),
        FILE.replace("\n", "\n\n"),
        FILE.replace(",", " , ").replace("\n", " \n  "),
        FILE.replace("NUMBER", "Number").replace("ALTERNATIVE", "alternative").replace("toi", "TOI"),
        FILE.replace("2: 5,3,{1,4}", "1: 5,3,{1,4}\n# again\n1: 5,3,{1,4},"),
        FILE.replace("1: 5\n", "1: 5,{1,2,3,4}"),
    ],
)
def test_other_spellings_give_the_same_rankings(tmp_path, text):
    assert config_from(tmp_path, text, "VOTES.TXT") == config_from(tmp_path, FILE)


@pytest.mark.parametrize(
    "line", ["1: 2 1 4", "1: 2,x", "1: {1,4", "1: 2,1,1", "1: 2,9", "Exported on Monday"]
)
def test_a_bad_line_is_skipped_and_named(tmp_path, caplog, line):
    assert config_from(tmp_path, f"{FILE}{line}\n") == config_from(tmp_path, FILE)
    (warning,) = caplog.messages
    assert warning.endswith(": line 12.")


def test_the_format_before_2022_is_read(tmp_path):
    config = config_from(tmp_path, "3\n1,Ash \n2,Birch \n3,Cedar \n3,3,3\n1,2,3,1\n1,3,{1,2}\n1,1,2,3\n")
    assert [book.title for book in config.rankings.books] == ["Ash", "Birch", "Cedar"]
    assert config.rankings.orders == ((2, 3, 1), (3,), (1, 2, 3))


def favourites(config, seed):
    return tuple(Pool(config, seed).places.argmin(axis=1) + 1)


def test_people_are_drawn_from_all_the_voters_by_the_seed(tmp_path, caplog):
    caplog.set_level("INFO")
    config = config_from(tmp_path, "50: 1,2,3,4\n30: 2,3,4,1\n19: 3,4,1,2\n1: 4,1,2,3\n")
    assert "4 items by 100 voters" in caplog.messages[0] and "draws 4" in caplog.messages[0]
    pools = [favourites(config, seed) for seed in range(500)]
    shares = np.bincount(np.ravel(pools))[1:] / 2000
    assert shares == pytest.approx([0.5, 0.3, 0.19, 0.01], abs=0.03)
    assert max(pool.count(4) for pool in pools) == 1
    assert favourites(SwapConfig.checked(json.loads(config.model_dump_json())), 7) == pools[7]


def test_a_file_is_never_played_by_its_first_voters_alone(tmp_path):
    config = config_from(tmp_path, "50: 1,2,3\n50: 2,3,1\n", ballots=None)
    assert len({favourites(config, seed) for seed in range(5)}) > 1


def test_items_may_count_from_zero(tmp_path):
    assert config_from(tmp_path, "1: 1,0\n1: 0,1").rankings.orders == ((2, 1), (1, 2))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("name,rank\ntea,1\n", "not a PrefLib file of rankings. On line 1"),
        (FILE.removesuffix("1: 5\n"), "cut short"),
        (FILE.replace("toi", "wmd"), "'wmd' data"),
        (FILE.encode("utf-16"), "UTF-8"),
        ("", "at least 2 voters"),
        ("400: 400", "300 or fewer"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, complaint):
    with pytest.raises(UserError, match=complaint):
        config_from(tmp_path, text)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"rankings": "nowhere.soc"}, "Can't read nowhere.soc"),
        ({"rankings": [[2], [1]], "people": 3}, "room for 2"),
        ({"rankings": [[2], [3]]}, "person_2 names 3"),
        ({"ballots": [[9, [1]]]}, "ballots need rankings"),
        ({"rankings": [[2], [1]], "ballots": [[9, [3]]]}, "ballot 1 names 3"),
        ({"rankings": 7}, "rankings"),
        ({"estimator": "interview"}, "marketzoo interview"),
        ({"mandates": {"person_99": {}}}, "Unknown person"),
        ({"mandates": {"person_1": {"barred": [58]}}}, "bars book 58"),
        ({"instructions": {"nobody": "ruthless"}}, "Unknown person"),
        ({"agreement": 61}, "agreement"),
    ],
)
def test_bad_settings_are_refused(settings, complaint):
    with pytest.raises(UserError, match=complaint):
        SwapConfig.checked(settings)
