from decimal import Decimal
from pathlib import Path
from zipfile import ZipFile

import pytest

from market_core import UserError
from market_files import rows, spreadsheets, workbooks
from market_files.spreadsheets import read_sheet
from tests.core.workbooks import write_workbook

BOOKS = Path(__file__).with_name("books")
COLUMNS = {"name": ("title", "name"), "price": ["unit price"]}


@pytest.fixture
def read(tmp_path):
    def read(text, saved_as="utf-8", **options):
        path = tmp_path / "goods.csv"
        path.write_bytes(text.encode(saved_as))
        return read_sheet(path, COLUMNS, **options)

    return read


def prices(read, *cells):
    return read("name;unit price\n" + "".join(f"tea;{cell}\n" for cell in cells))


@pytest.mark.parametrize(
    "text",
    [
        "name,unit price\nCafé,1.50\nTea,1200\n",
        "name,unit price\nCafé\0\0,1.50\n\x1b[32mTea\x1b[0m,1200\n",
        "\ufeffNAME;Unit_Price\r\nCafé;1,50\r\nTea;1.200,00",
        "Title\tUnitPrice\t\rCafe\u0301\t$1.50\t\rTea\t$1,200\t\r",
        'Our goods, by name\n\nid, name, "Unit\nprice"\n1, Café , 1.5\n,,\n\n2, "Tea", "1,200"\n',
        "sep=|\nname|unit price|note\nCafé|1,50 €\nname|unit price|note\nTea|1\u00a0200 €|new\n",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, text):
    sheet = read(text)
    assert sheet.cells["name"] == ["Café", "Tea"]
    assert sheet.numbers("price") == [Decimal("1.5"), 1200]


def test_rows_know_their_lines(read):
    sheet = read('Goods\n\nname,unit price\n"two\nlines",1\n\ntea,free\n')
    assert sheet.lines == [4, 7]
    assert sheet.place(1, "price") == "goods.csv, line 7: unit price 'free'"


def test_an_optional_column_is_read_if_it_is_there(read):
    sheet = read("name,Shop,unit price,id\ntea,north,1,7\n", optional={"shop": ["shop"], "size": ["size"]})
    assert sheet.cells == {"name": ["tea"], "price": ["1"], "shop": ["north"]}


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("-$2.50", "-2.5"),
        ("($2.50)", "-2.5"),
        ("−2,5", "-2.5"),
        ("USD 1'234.50", "1234.5"),
        ("1,23,456.00", "123456"),
        ("￥3", "3"),
        (".5", "0.5"),
        ("0,125", "0.125"),
        ("1.5E+02", "150"),
        ("12,-", "12"),
        ("Rs. 500/-", "500"),
        ("20 грн", "20"),
        ("₴20", "20"),
        ("75p", "0.75"),
        ("$25 o.b.o.", "25"),
        ("30 € VB", "30"),
        ("$9.99/ea", "9.99"),
    ],
)
def test_spellings_of_a_number(read, cell, value):
    assert prices(read, cell).numbers("price") == [Decimal(value)]


@pytest.mark.parametrize("cell", ["", "NaN", "inf", "5k", "50%", "1-2", "1.2.3", "2 3", "01/02/22", "1e999"])
def test_what_is_no_number(read, cell):
    assert prices(read, cell).numbers("price") == [None]


def test_a_number_with_two_readings_is_not_guessed(read):
    sheet = prices(read, "12", "1.234")
    with pytest.raises(UserError, match=r"line 3.*could be 1\.234 or 1234"):
        sheet.numbers("price")
    assert sheet.numbers("price", decimal=",") == [12, 1234]


def test_the_main_currency_is_reported_with_the_rows_in_another(read):
    assert prices(read, "1", "2 €").currency("price") == ("€", set())
    assert prices(read, "$1", "£2", "US $3", "USD 4", "5 OBO").currency("price") == ("$", {1})
    with pytest.raises(UserError, match=r"line 3.*is in £"):
        prices(read, "$1", "£2").currency("price")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n\n", "is empty"),
        ("name,unit price\n", "no rows"),
        ("Goods\nname,unit prise\ntea,1\n", "no column 'unit price'. Line 2 has: 'name', 'unit prise'"),
        ("name,unit price,Name\ntea,1,x\n", "two columns named"),
        ("name,unit price\ntea,1,50\n", "line 2 is not valid CSV: there are more cells"),
        ('name,unit price\n"tea,1\ncola,2\n', "line 2 is not valid CSV"),
    ],
)
def test_a_broken_file_is_explained(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)


def test_a_few_broken_lines_are_set_aside_and_take_no_others_with_them(read):
    sheet = read('name,unit price\na,1\n"open,2\nb,3\nc, green,4\n"d",5\n')
    assert (sheet.cells["name"], sheet.lines) == (["a", "b", "d"], [2, 4, 6])
    assert list(sheet.broken.values()) == [[3], [5]]


def test_a_workbook_is_read_from_the_sheet_that_has_the_columns(tmp_path, caplog):
    january = [["Our goods"], [], ["name", "unit price"], ["tea", 1.125], [7, "2,50"]]
    sheets = {"Notes": [["name", "note"]], "Jan": january, "Feb": [["title", "unit price"], ["jam", 3]]}
    path = write_workbook(tmp_path / "goods.XLSX", sheets)
    sheet = read_sheet(path, COLUMNS)
    assert (sheet.cells["name"], sheet.lines) == (["tea", "7"], [4, 5])
    assert sheet.numbers("price") == [Decimal("1.125"), Decimal("2.5")]
    assert caplog.messages == ["goods.XLSX: only the sheet 'Jan' is read, and not 'Feb'."]
    assert read_sheet(path, COLUMNS, sheet="feb").cells["name"] == ["jam"]
    with pytest.raises(UserError, match="Unknown sheet 'Summer'"):
        read_sheet(path, COLUMNS, sheet="Summer")
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(UserError, match="can't be opened as a workbook"):
        read_sheet(path, COLUMNS)


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_each_kind_of_workbook_gives_its_dates_and_numbers_and_not_its_hidden_sheet(kind):
    """In the first two, the date is one cell that is merged over both rows."""
    sheet = read_sheet(BOOKS / f"sales.{kind}", COLUMNS, {"date": ["date"]})
    assert (sheet.cells["name"], sheet.cells["date"]) == (["Tea", "Café"], ["2024-05-01"] * 2)
    assert (sheet.numbers("price"), sheet.lines) == ([2, Decimal("1.125")], [3, 4])


@pytest.mark.parametrize("limit", ["MOST_UNPACKED_BYTES", "MOST_CELLS"])
def test_a_workbook_that_is_small_only_when_packed_is_refused(tmp_path, monkeypatch, limit):
    path = write_workbook(tmp_path / "goods.xlsx", {"A": [["name", "unit price"], *[[]] * 600, ["tea", 1]]})
    monkeypatch.setattr(workbooks, limit, 1_000)
    with pytest.raises(UserError, match="the most that can be read"):
        read_sheet(path, COLUMNS)


STRAYS = {
    "xlsx": ("xl/worksheets/sheet1.xml", "</sheetData>", '<row r="1048576"><c r="S1048576"{}</row>'),
    "ods": (
        "content.xml",
        "</table:table>",
        '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>'
        '<table:table-row><table:table-cell table:number-columns-repeated="18"/><table:table-cell{}'
        "</table:table-row>",
    ),
}


@pytest.mark.parametrize(
    ("kind", "filled"), [("xlsx", "><v>1</v></c>"), ("ods", ' office:value-type="float" office:value="1"/>')]
)
def test_a_far_stray_cell_is_refused_before_the_sheet_is_laid_out(tmp_path, monkeypatch, kind, filled):
    def with_stray(cell):
        part, end, row = STRAYS[kind]
        with ZipFile(BOOKS / f"sales.{kind}") as old, ZipFile(path := tmp_path / f"s.{kind}", "w") as new:
            for name in old.namelist():
                stray = row.format(cell) * (name == part)
                new.writestr(name, old.read(name).replace(end.encode(), (stray + end).encode()))
        return path

    assert read_sheet(with_stray("/>"), COLUMNS).cells["name"] == ["Tea", "Café"]
    monkeypatch.setattr(workbooks, "CalamineWorkbook", None)
    with pytest.raises(UserError, match=r"reaches row 1,048,\d+ and column 19\."):
        read_sheet(with_stray(filled), COLUMNS)


def test_another_encoding_must_be_named(read):
    text = "name,unit price\nCafé,1\n"
    with pytest.raises(UserError, match="name its encoding"):
        read(text, saved_as="cp1252")
    assert read(text, saved_as="cp1252", encoding="cp1252").cells["name"] == ["Café"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_stray_byte_is_shown_with_its_line_and_no_encoding_is_guessed(tmp_path, end):
    sound = f"title,unit price{end}Robe d'été,12{end}Veste côtelée,25{end}".encode()
    (tmp_path / "goods.csv").write_bytes(sound + b"Pull ray\xe9,9")
    with pytest.raises(UserError, match="line 4 has the byte 0xe9") as error:
        read_sheet(tmp_path / "goods.csv", COLUMNS)
    assert "cp1252" not in str(error.value)


@pytest.mark.parametrize(("module", "limit"), [(rows, "MOST_BYTES"), (spreadsheets, "MOST_ROWS")])
def test_too_large_a_file_is_refused(read, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(UserError, match="the most that can be read"):
        prices(read, "1", "2")
