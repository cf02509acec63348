"""Made-up logs in the shapes that tills and telemetry export."""

from datetime import date, time

import pytest
from babel.dates import format_date, format_time

from market_core import UserError
from tests.fit.test_fitting import fit
from tests.fit.test_reading import DAYS, read_dates, read_text
from vending_env.fit.place import Place
from vending_env.fit.status import NOT_PAID


def with_statuses(headings, rows):
    return f"Date;Item;Price;{headings}\n" + "".join(f"2024-03-14;Mug;9;{row}\n" for row in rows.split(" | "))


@pytest.mark.parametrize(
    ("headings", "rows"),
    [
        ("Financial Status", "paid | refunded | paid | voided | paid"),
        ("Payment Result", "SUCCESS | Payment failed | Approved | Card declined | OK"),
        ("Void?", "false | true | false | TRUE | "),
        ("is_refunded", "0 | 1 | 0 | 1 | 0"),
        ("Receipt type", "Sale | Refund | Sale | Refund | Sale"),
        ("Transaction Type", "Cash | Void | Card | Reversal | Sale"),
        ("Paid?", "yes | no | yes | no | yes"),
        ("status;Payment Status;Voided", "closed;paid;no | closed;unpaid;no | ;; | closed;paid;yes | ;;no"),
    ],
)
def test_what_a_log_marks_as_unpaid_is_no_sale(tmp_path, caplog, headings, rows):
    log = read_text(tmp_path, with_statuses(headings, rows))
    assert (log.sales.units.sum(), log.skipped, caplog.messages) == (3, {NOT_PAID: [3, 5]}, [])


RUSSIAN = with_statuses("Статус", "Оплачено | Ошибка оплаты | Оплачено | Оплачено, затем возврат | Оплачено")


def test_an_unknown_status_is_shown_and_the_paid_ones_can_be_named(tmp_path, caplog):
    assert len(read_text(tmp_path, RUSSIAN).sales) == 5
    assert "5 rows whose 'Статус' is 'Оплачено', 'Ошибка оплаты', 'Оплачено, затем возврат'" in caplog.text
    options = (
        tmp_path / "log.csv",
        "--out",
        tmp_path / "world.json",
        "--status",
        "статус",
        "--paid",
        "оплачено",
    )
    assert "3 sales of 3 units" in fit(*options)
    assert "4 sales of 4 units" in fit(*options, "--paid", "Оплачено, затем возврат")
    with pytest.raises(UserError, match="Did you mean 'Оплачено'"):
        read_text(tmp_path, RUSSIAN, paid=["Оплачен"])
    with pytest.raises(UserError, match="--paid with --status"):
        read_text(tmp_path, with_statuses("Note", "fine"), paid=["fine"])


def test_a_named_status_replaces_other_statuses_and_leaves_the_flags(tmp_path):
    text = with_statuses("Void?;Sync status;Code", "no;failed;0 | no;ok;7 | yes;ok;0")
    assert read_text(tmp_path, text, status="code", paid=["0"]).skipped == {NOT_PAID: [3, 4]}


@pytest.mark.parametrize(
    ("names", "products", "doubted"),
    [
        ("Cola(11  2.50) | Cola(12  2.50) | Cola(4  2.75) | Chips(20  1.75)", 2, None),
        ("Cola (A1 = 2,50) | Cola (B2 = 2,50)", 1, None),
        ("Cola (33 cl) | Cola (50 cl) | Cola (0.33) | Cola (0.50)", 4, None),
        ("A1 - Cola | B2 - Cola", 2, "'B2 - Cola'"),
        ("Cola [11] | Cola [12]", 2, "'Cola [12]'"),
    ],
)
def test_a_slot_in_a_name_is_taken_out_or_doubted(tmp_path, caplog, names, products, doubted):
    rows = "".join(f"2024-03-14;{name};2\n" for name in names.split(" | "))
    assert read_text(tmp_path, f"Date;Product;Price\n{rows}").sales["product"].nunique() == products
    assert [message.partition(" counts as")[0] for message in caplog.messages] == [doubted] * bool(doubted)


@pytest.mark.parametrize(
    ("heading", "currency"),
    [
        *(("Price EUR", "EUR"), ("price_usd", "USD"), ("Сумма, ₽", "RUB"), ("Unit price in JPY", "JPY")),
        *(("PriceGBP", "GBP"), ("Price€", "EUR"), ("CHF price", "CHF"), ("Price (ALL)", "ALL")),
    ],
)
def test_a_heading_gives_its_currency(tmp_path, heading, currency):
    log = read_text(tmp_path, f"Date;Product;{heading}\n2024-03-14;Tea;1.50\n")
    assert (log.sales.price[2], Place.assumed(log.currency).currency) == (1.5, currency)


@pytest.mark.parametrize("heading", ["price_cents", "Total all", "Top price", "Total units", "Total tax"])
def test_another_word_makes_it_another_column(tmp_path, heading):
    with pytest.raises(UserError, match="no column 'price'"):
        read_text(tmp_path, f"Date;Product;{heading}\n2024-03-14;Tea;150\n")


@pytest.mark.parametrize("language", ["es_CO", "es_MX", "ko", "zh_TW", "ja", "el", "vi", "tr", "ar", "ms"])
@pytest.mark.parametrize("form", ["{day} {time} {half}", "{day} {half} {time}", "{time}{half}, {day}"])
def test_morning_and_afternoon_in_any_language(tmp_path, language, form):
    texts = [
        form.format(day=f"{day}/03/2024", time="02:40:00", half=format_time(time(hour), "a", locale=language))
        for day in (14, 15)
        for hour in (2, 14)
    ]
    assert read_dates(tmp_path, texts) == [date(2024, 3, day) for day in (14, 14, 15, 15)]


@pytest.mark.parametrize("language", ["en", "de", "fr", "es", "it", "pt", "nl", "pl", "ru", "el", "tr", "ko"])
def test_a_year_of_dates_with_their_weekdays(tmp_path, language):
    days = [day.replace(month=month) for month in range(1, 13) for day in DAYS[7:14]]
    for form in ("full", "EEE d MMM y" if language != "ko" else "long"):
        assert read_dates(tmp_path, [format_date(day, form, language) for day in days]) == days


def test_the_prices_show_the_decimal_mark_of_the_quantities(tmp_path):
    text = "Date,Item,Quantity,Gross sales\n2024-03-14,Latte,1.000,33.50\n2024-03-14,Muffin,2.000,41.00\n"
    sales = read_text(tmp_path, text + "2024-03-15,Latte,3.000,100.50\n").sales
    assert (sales.units.sum(), list(sales.price)) == (6, [33.5, 20.5, 33.5])
    with pytest.raises(UserError, match="--decimal"):
        read_text(tmp_path, "Date,Item,Quantity,Gross sales\n2024-03-14,Latte,1.000,33\n")


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"date": "2024-03-14", "product": "Cola", "price": "2.50"},
        {"date": "1", "product": "2", "price": "3"},
    ],
)
@pytest.mark.parametrize("row", ["2024-03-14,Cola,2.50\n", "2024-03-14;Cola;2,50\n"])
def test_a_header_row_is_needed(tmp_path, row, layout):
    with pytest.raises(UserError, match=r"line 1 looks like data\. Add a header row"):
        read_text(tmp_path, row * 4, **layout)


def test_a_column_without_a_heading_is_named_by_its_number(tmp_path):
    text = "Timestamp,Machine,,Price,\n2024-03-14 09:10,Lobby,Cola,2.50,\n"
    with pytest.raises(UserError, match=r"column 3 has no heading.*number with --product"):
        read_text(tmp_path, text)
    assert list(read_text(tmp_path, text, product="3").sales["product"]) == ["Cola"]


@pytest.mark.parametrize("title", ["Vend report for March,,,", "Period:,March,,", "Sales, by machine"])
def test_the_headings_below_a_title_are_listed_whole(tmp_path, title):
    text = (
        f"{title}\nVend Time,Unit,Selection,Settlement Value (Vend Price)\n2024-03-14 09:10,Lobby,Cola,2.50\n"
    )
    with pytest.raises(UserError, match=r"Line 2 has: 'Vend Time', .* 'Settlement Value \(Vend Price\)'"):
        read_text(tmp_path, text)
