import pytest


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, and return its path."""

    def write(content, name="x.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def save_workbook(tmp_path):
    """Write sheets of rows as xlsx, with a library other than the product's. `edit` gets the first sheet."""
    openpyxl = pytest.importorskip("openpyxl")

    def write(edit=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        if edit:
            edit(book.worksheets[0])
        book.save(tmp_path / "x.xlsx")
        return tmp_path / "x.xlsx"

    return write
