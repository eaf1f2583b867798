"""Dates that were saved as bare numbers: a spreadsheet's count of days, or 20190304."""

import re
from datetime import date, timedelta

from iqa_tui.catalogue.arrays import Strings, pack
from iqa_tui.catalogue.column import split_cell
from iqa_tui.catalogue.importing.headings import among, heading_words, headings
from iqa_tui.catalogue.table import Cells

_DAY_ZERO = date(1899, 12, 30)
_DAYS = re.compile(r"([1-6]\d{4}|[3-9]\d{3})(?:[.,]\d+)?")
"""From 1908 to 2091. A smaller number is a year."""
_COMPACT = re.compile(r"((?:1[89]|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)")


def with_dates(heading: str, cells: Cells) -> Cells:
    """The column with its dates written out. Only the heading can tell 43,500 days from pounds."""
    said = heading_words(heading)
    if "to" in said or not among(said[:1] + said[-1:], headings().dates):  # "Sales to date"
        return cells
    written = list(map(_written_out, cells.distinct))
    if 2 * sum(map(bool, written)) <= sum(map(bool, map(split_cell, cells.distinct))):
        return cells
    dated = Cells.of([new or old for new, old in zip(written, cells.distinct, strict=True)])
    return Cells(Strings(pack(dated.distinct)), dated.of_row[cells.of_row])


def _written_out(cell: str) -> str | None:
    if found := _DAYS.fullmatch(cell):
        return (_DAY_ZERO + timedelta(int(found[1]))).isoformat()
    return "-".join(found.groups()) if (found := _COMPACT.fullmatch(cell)) else None
