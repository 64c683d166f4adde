"""CSV and TSV files."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from nextbest.errors import InputError
from nextbest.tables.cells import tidy
from nextbest.tables.grid import CellGrid, make_grid
from nextbest.tables.limits import check_size
from nextbest.tables.numerals import is_numeral

# In order of preference: a comma is the likeliest to be inside a cell.
_SEPARATORS = "\t;|,"
_SAMPLE_CHARACTERS = 200_000
_SAMPLE_LINES = 100
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_DECLARATION = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)


def read_delimited(origin: str, content: bytes) -> CellGrid:
    """Return the cells of a text file."""
    check_size(origin, rows=content.count(b"\n") - 1)
    text = _decode(origin, content)
    if declared := _DECLARATION.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _find_separator(text[:_SAMPLE_CHARACTERS], "\t" if origin.lower().endswith(".tsv") else ",")
    # StringIO would hold four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
    del text
    return make_grid(origin, _rows(origin, lines, separator), separator)


def _decode(origin: str, content: bytes) -> str:
    from charset_normalizer import from_bytes

    # Its statistics are made for prose, and take short UTF-8 tables for Chinese or Windows-1252. With three candidates
    # and a sample of one byte, the first encoding that fits the whole file wins.
    candidates = ["utf_8", "utf_16", "cp1252"]
    match = from_bytes(
        content, cp_isolation=candidates, steps=1, chunk_size=1, threshold=100, preemptive_behaviour=False
    ).best()
    text = str(match or "")
    start = text[:_SAMPLE_CHARACTERS]
    if match is None or start.startswith("%PDF") or len(_CONTROL.findall(start)) > 1 + len(start) // 50:
        raise InputError(f"{origin} is not a table that can be read. Save it as CSV (UTF-8) or as xlsx.")
    if re.match(r'\s*(?:<[!?]|<html|<table|\[\s*\{|\{\s*")', start, re.IGNORECASE):
        raise InputError(f"{origin} holds HTML, XML or JSON. Save it as CSV or as xlsx.")
    return tidy(text)


def _find_separator(sample: str, default: str) -> str:
    """Return the separator that cuts the most lines alike, and into the most numbers."""
    lines = [line for line in re.split(r"[\r\n]+", sample) if line.strip()][:_SAMPLE_LINES]
    if lines and "," not in lines[0] and all(map(is_numeral, lines[1:])):
        return ";" if ";" in lines[0] else "\t"  # One column, whose commas are part of its numbers.
    scores = {}
    for separator in _SEPARATORS:
        try:
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        except csv.Error:
            continue
        cut = [row for row in rows if len(row) > 1]
        if cut and (3 * len(cut) > len(rows) or len(rows[0]) > 1):
            alike = max(Counter(map(len, cut)).values())
            # Their count, not their share: cutting `a;b;c;4,5` at its comma gives one number in only two cells.
            numbers = sum(is_numeral(cell.strip()) for row in cut for cell in row[:20])
            scores[separator] = (len(cut) + alike) / len(rows) + numbers / (numbers + len(rows))
    return max(scores, key=scores.__getitem__, default=default)


def _rows(origin: str, lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    count = 0
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            count += 1
            yield row
    except csv.Error as error:
        raise InputError(
            f"Row {count + 1} of {origin} cannot be read ({error}). Look there for a stray or unclosed quotation mark."
        ) from None
