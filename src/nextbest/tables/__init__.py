"""Files and frames in, rows out."""

from nextbest.tables.candidates import Candidates, read_candidates
from nextbest.tables.cells import id_text
from nextbest.tables.factors import Grid
from nextbest.tables.numerals import parse_number
from nextbest.tables.plates import Plate, PlateRow, read_plate
from nextbest.tables.sources import is_table, read_levels, read_table
from nextbest.tables.table import Table
from nextbest.tables.wide import read_wide
from nextbest.tables.writing import write_sheet

__all__ = [
    "Candidates",
    "Grid",
    "Plate",
    "PlateRow",
    "Table",
    "id_text",
    "is_table",
    "parse_number",
    "read_candidates",
    "read_levels",
    "read_plate",
    "read_table",
    "read_wide",
    "write_sheet",
]
