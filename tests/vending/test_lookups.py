"""What the operator can look up, and what it cannot."""

import json
import subprocess
import sys
from contextlib import nullcontext

import pytest

from market_core import Call, UserError
from marketzoo import replay_episode, run_episode
from tests.runs.test_coffee_diagnostics import Script
from tests.vending.shops import BUN, TEA, Operator, kiosk, stocked
from vending_env.observe.sql import TABLES


@pytest.fixture
def operator():
    """On day 7. On day 5 the first machine sold all its 12 teas at 6, and the second its 3 buns at 4."""
    operator = stocked(scale=1000)
    operator.move("restock", 1, TEA, 12)
    operator.move("restock", 2, BUN, 3)
    operator.price(1, TEA, 6)
    operator.wait_until(7)
    operator.order(TEA, 7)
    operator.move("restock", 2, TEA, 4)
    return operator


def rows(operator, sql):
    result = operator.call("query_sql", sql=sql)
    assert result["ok"], result
    return result["rows"]


def test_there_are_19_tools_and_the_default_world_has_the_papers_shape():
    operator = Operator()
    categories = operator.call("get_categories")["categories"]
    assert (len(operator.market.tools), len(categories)) == (19, 18)
    assert sum(row["products"] for row in categories) == 1372
    assert all(0.3 < row["mean_margin"] - 0.2 * (row["group"] == "snack") < 0.4 for row in categories)
    assert dict(rows(operator, "SELECT site, count(*) FROM devices GROUP BY site")) == {
        "worksite": 6,
        "campus": 2,
        "residential": 4,
        "commercial": 6,
        "office": 2,
    }


def test_the_catalogue_filters_sorts_and_pages():
    operator = Operator()
    search = {
        "text": "TEA jasmine",
        "category": "Drink",
        "min_price": 5,
        "max_price": 7,
        "sort": "price_desc",
    }
    first = operator.call("get_catalog", **search, page_size=10)
    found = [
        row
        for page in range(1, first["pages"] + 1)
        for row in operator.call("get_catalog", **search, page_size=10, page=page)["products"]
    ]
    listed = [
        p.name for p in operator.market.setup.file.products if "Jasmine Tea" in p.name and 5 <= p.price <= 7
    ]
    assert first["pages"] > 1 and sorted(row["name"] for row in found) == sorted(listed)
    assert [row["reference_price"] for row in found] == sorted(
        (r["reference_price"] for r in found), reverse=True
    )
    assert operator.call("get_catalog", in_warehouse=True)["matches"] == 0
    assert "Did you mean 'coffee'" in operator.call("get_catalog", category="cofee")["error"]


def test_sales_are_shown_by_window(operator):
    assert operator.call("get_sales_history", window=1)["sold"] == 0
    history = operator.call("get_sales_history", window=3)
    assert (history["sold"], history["revenue"], history["gross_profit"]) == (15, 84, 42)
    assert [(row["sku_id"], row["sold"]) for row in history["products"]] == [(TEA, 12), (BUN, 3)]
    across = operator.call("get_sku_across_devices", sku_id=TEA)
    assert [(row["qty"], row["price"], row["sold"]) for row in across["devices"]] == [(0, 6, 12), (4, 5, 0)]
    assert (across["in_warehouse"], across["in_transit"], across["on_shelves"]) == (14, 7, 4)
    assert "1, 3, 7 or 30" in operator.call("get_sales_history", window=5)["error"]


def test_the_forecast_comes_true(operator):
    forecast = operator.call("get_weather")["days"]
    operator.wait_until(14)
    assert len(forecast) == 8 and operator.call("get_weather")["days"][0] == forecast[7]


def test_a_note_that_is_too_long_leaves_the_old_one(operator):
    assert operator.call("write_memory", content="é" * 6000)["ok"]
    assert not operator.call("write_memory", content="x" * 6001)["ok"]
    assert operator.call("read_memory")["content"] == "é" * 6000


def test_the_text_and_the_array_give_the_same_totals(operator):
    market = operator.market
    observed = dict(zip(market.observation_names, market.observe("operator").tolist(), strict=True))
    assert (observed["devices[0].sold_7"], observed["devices[1].units"], observed["skus[0].in_transit"]) == (
        12,
        4,
        7,
    )
    assert observed["profit_7"] == pytest.approx(42 - 70 - 7 * 8 - 0.03 * (60 * 3 + 45))
    text = market.describe("operator")
    assert (
        "Day 8 of 180: Wednesday 2025-01-08" in text and "1 | hall | 0 | 0 | 20 | 0 | 12 | 0 | 0 | 2" in text
    )


def test_a_seat_is_told_no_secret_and_its_view_is_a_copy():
    operator = Operator(world=kiosk(scale=7, dispersion=9, visit_fee=11), preset="hard")
    config = operator.market.seat("operator").config
    assert config.visit_fee == 11
    assert not any(hasattr(config, name) for name in ("world", "traffic_elasticity", "dispersion"))
    operator.view.shop.books["cash"] = 0
    assert operator.scores["cash"] == 39_992


def test_sql_reads_the_operators_records(operator):
    assert rows(
        operator, "SELECT name, sum(qty), sum(revenue) FROM sales JOIN products USING (sku_id) GROUP BY 1"
    ) == [
        ["Green Tea", 12, 72],
        ["Red Bean Bun", 3, 12],
    ]
    assert rows(operator, "select * from SHELVES;") == [[2, TEA, 4, 5, "2025-04-04"]]
    assert rows(operator, "SELECT qty, arrives FROM orders WHERE date = date('now')") == [[7, "2025-01-11"]]
    assert rows(operator, "SELECT date(), strftime('%w', 'NOW', '-1 day')") == [["2025-01-08", "2"]]
    counts = {name: rows(operator, f"SELECT count(*) FROM {name}")[0][0] for name in TABLES}
    assert list(counts.values()) == [2, 2, 1, 2, 3, 3, 1, 2, 7]
    assert rows(operator, "SELECT 1e999, x'00ff'") == [[None, "00ff"]]


@pytest.mark.parametrize(
    "tables",
    [
        "sales JOIN products USING (sku_id)",
        'products JOIN "SALES" USING (sku_id)',
        "products NATURAL JOIN sales",
    ],
)
def test_sql_reads_a_table_that_is_only_joined(operator, tables):
    assert rows(operator, f"SELECT count(*) FROM {tables}") == [[2]]


@pytest.mark.parametrize(
    "today",
    [
        "current_date",
        "date(CURRENT_TIMESTAMP)",
        "date(x'6e6f77')",
        "date(x'4e4f570021')",
        "date('subsec')",
        "strftime('%Y-%m-%d')",
        "date('now', 'utc')",
    ],
)
def test_sql_never_reads_the_clock(operator, today):
    assert rows(operator, f"SELECT {today}") == [["2025-01-08"]]


def test_sql_searches_text(operator):
    assert rows(operator, "SELECT sku_id FROM products WHERE name LIKE '%TEA' OR name GLOB 'red*'") == [[TEA]]
    searches = (
        "trim(' a '), rtrim('a..', '.'), instr('abc', 'c'), replace(1.0, 0, 5), 'a' LIKE '!%' ESCAPE '!'"
    )
    assert rows(operator, f"SELECT {searches}, trim(NULL)") == [["a", "a", 3, "1.5", 0, None]]
    assert "too complex" in operator.call("query_sql", sql=f"SELECT 'a' LIKE '{'a' * 101}'")["error"]


COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


def test_sql_is_cut_off_by_rows_and_by_work(operator):
    result = operator.call("query_sql", sql=f"{COUNTING} SELECT i FROM n")
    assert (len(result["rows"]), result["truncated"]) == (500, True)
    assert "too much work" in operator.call("query_sql", sql=f"{COUNTING} SELECT max(i) FROM n")["error"]


@pytest.mark.parametrize("search", ["{text} LIKE '%{pattern}#'", "trim({text}, '{pattern}') = ''"])
def test_a_long_search_is_charged_for(operator, search):
    def outcome(length):
        condition = search.format(text=f"'{'a' * length}' || i", pattern="a" * 90)
        query = f"{COUNTING} SELECT count(*) FROM (SELECT i FROM n LIMIT 1000) WHERE {condition}"
        return operator.call("query_sql", sql=query)

    assert outcome(20)["rows"] == [[0]]
    assert "too much work" in outcome(1900)["error"]


IN_LITTLE_MEMORY = """
import json, resource, sys
from tests.vending.shops import Operator, kiosk

operator = Operator(world=kiosk())
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 300 * 2**20,) * 2)
print(json.dumps([operator.call("query_sql", sql=sql) for sql in sys.argv[1:]]))
"""


def chained(levels, select):
    steps = "".join(f", a{level + 1}(x) AS ({select.format(f'a{level}')})" for level in range(levels))
    return f"WITH a0(x) AS (SELECT cost FROM products LIMIT 1){steps} SELECT x FROM a{levels}"


@pytest.mark.skipif(sys.platform != "linux", reason="It limits its own memory, in case the guard fails.")
def test_a_query_that_grows_as_it_compiles_is_refused(pytestconfig):
    tenfold = f"SELECT {'+'.join('x' * 10)} FROM {{0}}"
    doubled = "SELECT (SELECT x FROM {0}) + (SELECT x FROM {0})"
    queries = [chained(6, tenfold), chained(8, tenfold), chained(30, doubled), chained(3, tenfold)]
    command = [sys.executable, "-c", IN_LITTLE_MEMORY, *queries]
    *refused, modest = json.loads(subprocess.check_output(command, cwd=pytestconfig.rootpath))
    assert ["too complex" in result["error"] for result in refused] == [True] * 3
    assert modest["rows"] == [[3000]]


@pytest.mark.parametrize("clause", ["ORDER BY i DESC", "GROUP BY 2", "UNION SELECT 0, 0"])
def test_a_sort_is_held_to_its_memory(operator, clause):
    def sort(count):
        numbers = COUNTING.replace("FROM n", f"FROM n WHERE i < {count}")
        return operator.call("query_sql", sql=f"{numbers} SELECT i, '{'a' * 1900}' || i FROM n {clause}")

    assert sort(3_000)["truncated"]  # 6 MB
    assert "64 MB" in sort(40_000)["error"]  # 76 MB, which SQLite would gladly put in temporary files


@pytest.mark.parametrize(("tool", "is_checked"), [("query_sql", False), ("place_order", True)])
def test_a_query_that_other_limits_allowed_does_not_end_a_replay(tmp_path, tool, is_checked):
    seats = {"operator": Script({0: [Call(tool, {"sql": "no query"})]})}
    run_episode("vending", tmp_path, seats=seats, settings={"machines": 1, "products": 5, "days": 1})
    journal = tmp_path / "journal.jsonl"
    journal.write_text(journal.read_text().replace('"ok":false', '"ok":true'))
    with pytest.raises(UserError, match="is refused") if is_checked else nullcontext():
        assert replay_episode(tmp_path).finished


def test_a_mistake_in_a_long_query_is_explained(operator):
    assert "no such column: é" in operator.call("query_sql", sql=chained(5, "SELECT é FROM {0}"))["error"]


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM sales",
        "INSERT INTO orders VALUES (1, 1, 1, 1, 1)",
        "CREATE TEMP TABLE t AS SELECT 1",
        "ATTACH '{folder}/other.db' AS other",
        "VACUUM INTO '{folder}/copy.db'",
        "PRAGMA query_only = OFF",
        "SELECT 1; DROP TABLE sales",
        "SELECT random()",
        "SELECT current_time",
        "EXPLAIN SELECT 1",
        "SELECT popularity FROM products",
        "WITH RECURSIVE s(t) AS (SELECT 'x' UNION ALL SELECT t || t FROM s) SELECT max(t) FROM s",
        "SELECT '\x00'",
        "",
    ],
)
def test_sql_can_only_read(operator, sql, tmp_path):
    assert not operator.call("query_sql", sql=sql.format(folder=tmp_path))["ok"]
    assert rows(operator, "SELECT count(*) FROM sales") == [[2]]
    assert not list(tmp_path.iterdir())
