"""The least that makes an .xlsx file."""

from zipfile import ZipFile

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def write_workbook(path, sheets):
    """`sheets` holds each sheet's rows of text and numbers, by its name."""
    names = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="s{n}"/>' for n, name in enumerate(sheets, 1))
    links = "".join(
        f'<Relationship Id="s{n}" Type="{RELATIONS}/worksheet" Target="worksheets/sheet{n}.xml"/>'
        for n, _ in enumerate(sheets, 1)
    )
    top = f'<Relationship Id="w" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
    with ZipFile(path, "w") as book:
        book.writestr("_rels/.rels", f"<Relationships>{top}</Relationships>")
        book.writestr(
            "xl/workbook.xml", f'<workbook xmlns:r="{RELATIONS}"><sheets>{names}</sheets></workbook>'
        )
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        for n, rows in enumerate(sheets.values(), 1):
            cells = "".join(f'<row r="{line}">{_cells(line, row)}</row>' for line, row in enumerate(rows, 1))
            book.writestr(
                f"xl/worksheets/sheet{n}.xml", f"<worksheet><sheetData>{cells}</sheetData></worksheet>"
            )
    return path


def _cells(line, row):
    return "".join(
        f'<c r="{column}{line}" t="{"str" if isinstance(cell, str) else "n"}"><v>{cell}</v></c>'
        for column, cell in zip("ABCDEFGH", row, strict=False)
    )
