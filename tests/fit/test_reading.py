from datetime import date, timedelta

import pytest

from market_core import UserError
from tests.fit.logs import HEADER, draw_rows, write_log
from vending_env.fit.sales_log import LogFormat, read_log

DAYS = [date(2024, 1, 25) + timedelta(offset) for offset in range(20)]
GOOD = ("2024-01-05", "Mall", "Cola", "drink", "2", "1")


def read_dates(tmp_path, texts, **layout):
    log = read_log(
        write_log(tmp_path / "log.csv", [(text, *GOOD[1:]) for text in texts]), LogFormat(**layout)
    )
    return [sale.day for sale in log.sales]


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d %H:%M", "%Y%m%d", "%Y年%m月%d日", "%Y-%m-%dT23:30:00.250-05:00"),
        *("%m/%d/%Y", "%m/%d/%y 1:05 PM", "%d/%m/%Y", "%d.%m.%y", "%y-%m-%d"),
        *("%A, %B %d, %Y", "%d-%b-%y", "%dth of %B %Y", "%a %b %d 10:00:00 EST %Y"),
    ],
)
def test_every_spelling_gives_the_same_days(tmp_path, spelling):
    assert read_dates(tmp_path, [day.strftime(spelling) for day in DAYS]) == DAYS


def test_a_spreadsheets_day_numbers(tmp_path):
    assert read_dates(tmp_path, ["45292", "45293.75"]) == [date(2024, 1, 1), date(2024, 1, 2)]


def test_dates_with_two_readings_need_the_order(tmp_path):
    texts = ["01/01/2024", "01/02/2024"]
    with pytest.raises(UserError, match=r"line 3.*2024-02-01 \(--date-order dmy\) or 2024-01-02"):
        read_dates(tmp_path, texts)
    assert read_dates(tmp_path, texts, date_order="dmy")[1] == date(2024, 2, 1)


def test_dates_in_two_orders_are_refused(tmp_path):
    with pytest.raises(UserError, match=r"line 4.*not in the order"):
        read_dates(tmp_path, ["01/13/2024", "01/14/2024", "15/01/2024"])


def test_a_date_decades_off_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"2042-01-07 \(line 3\)"):
        read_dates(tmp_path, ["2024-01-06", "2042-01-07"])


@pytest.mark.parametrize(
    ("column", "cell", "reason"),
    [
        ("date", "Total", "date"),
        ("date", "2024-02-31", "date"),
        ("date", "March 2024", "date"),
        ("product", "N/A", "product is missing"),
        ("machine", "", "machine is missing"),
        ("price", "free", "price is missing"),
        ("price", "-2.00", "refund"),
        ("price", "0", "price is 0"),
        ("quantity", "1.5", "whole number"),
        ("quantity", "0", "quantity is 0"),
    ],
)
def test_a_bad_row_is_skipped_with_its_line_and_reason(tmp_path, column, cell, reason):
    bad = [cell if heading == column else good for heading, good in zip(HEADER, GOOD, strict=True)]
    log = read_log(write_log(tmp_path / "log.csv", [GOOD, bad, GOOD]), LogFormat())
    [(why, lines)] = log.skipped.items()
    assert (len(log.sales), lines) == (2, [3]) and reason in why


def test_a_wrong_column_is_refused_rather_than_skipped(tmp_path):
    path = write_log(tmp_path / "log.csv", draw_rows(days=3))
    with pytest.raises(UserError, match=r"Most rows.*price is missing or not a number"):
        read_log(path, LogFormat(price="product"))
    with pytest.raises(UserError, match=r"no column 'units'.*--quantity"):
        read_log(path, LogFormat(quantity="units"))


def test_spellings_of_a_name_are_one_name(tmp_path):
    rows = [(*GOOD[:2], name, *GOOD[3:]) for name in ("LAY'S", "Lay's", "Lay’s ", "Lay's")]
    log = read_log(write_log(tmp_path / "log.csv", rows), LogFormat())
    assert {sale.product for sale in log.sales} == {"Lay's"}
