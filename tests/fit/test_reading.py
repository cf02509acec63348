from datetime import date, timedelta

import pytest

from market_core import UserError
from market_files.totals import TOTAL
from marketzoo import run_episode
from tests.core.workbooks import write_workbook
from tests.fit.logs import HEADER, draw_rows, write_log
from vending_env.fit.doubts import SLIP, vetted
from vending_env.fit.place import Place
from vending_env.fit.sales_log import LogFormat, read_log

DAYS = [date(2024, 1, 25) + timedelta(offset) for offset in range(20)]
GOOD = ("2024-01-05", "Mall", "Cola", "drink", "2", "1")


def read_dates(tmp_path, texts, **layout):
    path = write_log(tmp_path / "log.csv", [(text, *GOOD[1:]) for text in texts])
    return list(vetted(read_log(path, LogFormat(**layout)), LogFormat()).sales.day)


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
        ("product", "TOTAL:", "a total"),
        ("product", "Daily total", "a total"),
        ("product", "Sales Tax", "a tax, tip or discount"),
        ("machine", "All machines", "a total"),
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
    assert set(log.sales["product"]) == {"Lay's"}


def read_text(tmp_path, text, **layout):
    (tmp_path / "log.csv").write_text(text, "utf-8")
    return vetted(read_log(tmp_path / "log.csv", LogFormat(**layout)), LogFormat(**layout))


@pytest.mark.parametrize("slip", ["2042-01-07", "2023-01-07", "28/01/2024"])
def test_one_stray_date_among_many_is_skipped(tmp_path, slip):
    assert read_dates(tmp_path, [*(day.strftime("%m/%d/%Y") for day in DAYS), slip]) == DAYS


TILL = "Date,Item,Qty,Gross Sales\n" + "".join(
    f"2024-05-0{day},Oat bar,{units},${3 * units}.00\n" for day, units in enumerate([1, 2, 1, 2, 4], 1)
)


@pytest.mark.parametrize("layout", [{}, {"total": "gross sales"}])
def test_a_tills_line_totals_give_the_price_of_one_unit(tmp_path, caplog, layout):
    sales = read_text(tmp_path, TILL, **layout).sales
    assert (sales.units.sum(), set(sales.price)) == (10, {3})
    assert not caplog.messages


@pytest.mark.parametrize(
    ("heading", "for_three", "right", "wrong"),
    [("price", 6, "total", "price"), ("total", 2, "price", "total")],
)
def test_a_heading_that_its_figures_belie_is_not_guessed(tmp_path, caplog, heading, for_three, right, wrong):
    text = f"date,item,qty,{heading}\n2024-05-01,Tea,1,2\n2024-05-02,Tea,3,{for_three}\n"
    with pytest.raises(UserError, match=r"with the quantity.*--total.*--price"):
        read_text(tmp_path, text)
    assert set(read_text(tmp_path, text, **{right: heading}).sales.price) == {2}
    assert not caplog.messages
    read_text(tmp_path, text, **{wrong: heading})
    assert "with the quantity" in caplog.text


@pytest.mark.parametrize(
    ("rows", "skipped"),
    [
        ("Cola,2,4 | Chips,1,6 | Total,14,10 | Cola,2,4 | Total,8,4 | Grand Total,22,14", [4, 6, 7]),
        ("Cola,2,4 | Cola Total,8,4 | Chips,1,6 | Chips,1,4 | Chips Total,10,10", [3, 6]),
        ("Cola,2,4 | Chips,1,6 | Total for Monday,14,10 | Tea,1,4", [4]),
        (
            "Total (2 items),14,10 | Cola,2,4 | Chips,1,6 | Tea,1,4 | End of day total,4,4 | All,18,14",
            [2, 6, 7],
        ),
        ("Cola,2,4 | Total Cereal,2,4 | Tea,1,1 | Tea,1,1 | Colgate Total,3,2 | Colgate Total,3,2", []),
    ],
)
def test_totals_are_skipped_and_products_named_like_them_are_not(tmp_path, rows, skipped):
    lines = [f"2024-01-01,{row}" for row in rows.split(" | ")]
    log = read_text(tmp_path, "\n".join(["date,product,price,quantity", *lines]))
    assert log.skipped == ({TOTAL: skipped} if skipped else {})
    assert log.sales.units.sum() == 14


@pytest.mark.parametrize(
    ("rows", "skipped", "units"),
    [
        ("Cola,2,4 | Chips,1,6 | Jumlah,14,10", {TOTAL: [4]}, 10),
        ("Cola,2,1 | Cola,2,2 | Cola,2,9999", {SLIP: [4]}, 3),
        ("Cola,2,1 | Cola,2,1 | Tea,2,1 | Chips,1,1", {}, 4),
        ("Cola,2,2 | Tea,2,1 | Chips,2,1", {}, 4),
    ],
)
def test_totals_under_any_name_and_slips_are_no_sales(tmp_path, rows, skipped, units):
    lines = "".join(f"2024-01-01,{row}\n" for row in rows.split(" | "))
    log = read_text(tmp_path, f"date,item,price,qty\n{lines}")
    assert (log.skipped, log.sales.units.sum()) == (skipped, units)


def test_a_failed_payment_or_another_currency_is_no_sale(tmp_path):
    rows = ["2,EUR,Completed", "2,EUR,Declined", "300,JPY,Completed", "2,eur,", "2,EUR,Processed"]
    log = read_text(
        tmp_path, "date,item,price,currency,status\n" + "".join(f"2024-01-01,Tea,{r}\n" for r in rows)
    )
    assert (list(log.sales.index), log.currency) == ([2, 5, 6], "EUR")
    assert log.skipped == {"the payment failed or was taken back": [3], "the price is not in EUR": [4]}


def test_a_heading_may_hold_its_unit(tmp_path):
    log = read_text(tmp_path, "Date (UTC),Item,Qty [pcs],Total (€)\n2024-01-01,Tea,2,5\n")
    assert (log.sales.units[2], log.sales.price[2], log.currency) == (2, 2.5, "€")
    with pytest.raises(UserError, match="no column 'price'"):
        read_text(tmp_path, "Date,Item,Price (cents)\n2024-01-01,Tea,250\n")


def test_months_may_be_named_in_other_languages(tmp_path):
    days = read_dates(
        tmp_path, ["1. März 2024", "2 de mayo de 2024", "3 juil. 2024", "4 okt 2024", "5 jui 2024"]
    )
    assert [(day.day, day.month) for day in days] == [(1, 3), (2, 5), (3, 7), (4, 10)]


def test_a_workbook_of_sales(tmp_path):
    rows = [["date", "product", "price"], ["2024-05-01", "Tea", 2], [45414, "Tea", 2.0]]
    sales = read_log(write_workbook(tmp_path / "book.xlsx", {"Sales": rows}), LogFormat()).sales
    assert [(sale.day.day, sale.product, sale.price) for sale in sales.itertuples()] == [
        (1, "Tea", 2),
        (2, "Tea", 2),
    ]


@pytest.mark.parametrize(
    ("currency", "country", "place"),
    [
        (None, None, ("USD", "US", 1)),
        ("uah", None, ("UAH", "UA", None)),
        ("₴", None, ("UAH", "UA", None)),
        ("zł", None, ("PLN", "PL", None)),
        (None, "fr", ("EUR", "FR", 0.9)),
        (None, "UK", ("GBP", "GB", 0.8)),
        ("$", "CA", ("CAD", "CA", 1.4)),
        ("¥", "JP", ("JPY", "JP", 150)),
        ("kr", "SE", ("SEK", "SE", None)),
        ("USD", "UA", ("USD", "UA", 1)),
    ],
)
def test_the_currency_and_the_country_follow_from_each_other(currency, country, place):
    assert Place.assumed(currency, country) == Place(*place)


def test_a_sign_of_several_currencies_is_not_guessed():
    with pytest.raises(UserError, match=r"NOK or SEK.*--currency"):
        Place.assumed("kr")


def test_an_unknown_rate_gives_no_score_net_of_inference(tmp_path):
    settings = {"days": 1, "machines": 1, "products": 5, "currency": "UAH", "per_dollar": None}
    record = run_episode("vending", tmp_path, others="passive", settings=settings)
    assert record.score("operator") > 0 and record.net_score("operator") is None
