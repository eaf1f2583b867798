"""One slot's column, dictionary-encoded in both directions."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from iqa_tui.catalogue.arrays import Arrays, Ints, Strings, offsets, pack, runs
from iqa_tui.catalogue.ranges import bounds, number_in, spell
from iqa_tui.catalogue.settings import SlotSettings

_BLANKS = frozenset({"", "-", "–", "—", "?", "n/a", "#n/a", "null", "\\n"})
_SUFFIXED = re.compile(r",(?! ?(?:Jr|Sr|Inc|Ltd|Ph\.?D|M\.D)\b)")


def split_cell(cell: str, separator: str | None = None) -> list[str]:
    """The values in a cell, without marks that stand for nothing."""
    values = [cell]
    if separator and separator in cell:
        parts = _SUFFIXED.split(cell) if separator == "," else cell.split(separator)
        values = [each.strip() for each in parts]
    return [value for value in values if value.lower() not in _BLANKS and value != "NaN"]


class Column:
    """A value's code is its place in `values`, which is in alphabetical or numeric order.

    Row r has the codes `row_codes[row_starts[r]:row_starts[r + 1]]` (none if its cell is empty),
    and code c is in the sorted rows `code_rows[code_starts[c]:code_starts[c + 1]]`.
    """

    def __init__(self, arrays: Arrays) -> None:
        self.values = Strings(arrays)
        self.row_starts: Ints = arrays["row_starts"]
        self.row_codes: Ints = arrays["row_codes"]
        self.code_starts: Ints = arrays["code_starts"]
        self.code_rows: Ints = arrays["code_rows"]
        self.numbers: NDArray[np.float64] | None = arrays.get("numbers")
        """Each code's number, if this is a number slot."""

    @cached_property
    def counts(self) -> Ints:
        """How many rows have each code."""
        return np.diff(self.code_starts)

    @cached_property
    def simple(self) -> bool:
        """Whether every row has exactly one value, so that `row_codes[r]` is row r's code."""
        return bool((np.diff(self.row_starts) == 1).all())

    @cached_property
    def holds_years(self) -> bool:
        if self.numbers is None or not len(self.numbers):
            return False
        typical = self.numbers[self.row_codes[:1000]]
        return bool(((typical >= 1400) & (typical <= 2100) & (typical % 1 == 0)).mean() > 0.9)

    def codes(self, value: str) -> range:
        """The codes that a value stands for: none, one, or several for a range of numbers."""
        if self.numbers is not None:
            if (ends := bounds(value)) is None:
                return range(0)
            low, high = ends
            return range(self.numbers.searchsorted(low), self.numbers.searchsorted(high, "right"))
        code = self.place(value)
        found = code < len(self.values) and self.values[code].casefold() == value.casefold()
        return range(code, code + 1) if found else range(0)

    def place(self, text: str) -> int:
        """Where text would stand among the values of a text slot."""
        return bisect_left(self.values, text.casefold(), key=str.casefold)

    def rows(self, value: str) -> Ints:
        """The sorted rows that have a value."""
        codes = self.codes(value)
        rows = self.code_rows[self.code_starts[codes.start] : self.code_starts[codes.stop]]
        if len(codes) < 2:
            return rows
        having = np.zeros(len(self.row_starts) - 1, bool)
        having[rows] = True
        return np.flatnonzero(having)

    def codes_in(self, rows: Ints) -> Ints:
        """The codes of these rows, end to end."""
        if len(rows) == len(self.row_starts) - 1 and (rows[1:] > rows[:-1]).all():
            return self.row_codes
        return self.row_codes[rows if self.simple else runs(self.row_starts, rows)]


def encode_column(cells: Sequence[str], cell_of_row: Ints, slot: SlotSettings) -> Arrays:
    """The arrays of a `Column`, from a column's distinct cells and each row's place among them."""
    parts = [split_cell(cell, slot.separator) for cell in cells]
    arrays: Arrays = {}
    if slot.kind == "number":
        amounts = [[n for n in map(number_in, each) if n is not None] for each in parts]
        numbers = sorted({number for each in amounts for number in each})
        arrays["numbers"] = np.array(numbers, np.float64)
        values = list(map(spell, numbers))
        parts = [list(map(spell, each)) for each in amounts]
    else:
        # Spellings that differ only in case are one value, spelt as in its most frequent cell.
        by_frequency = np.argsort(
            np.bincount(cell_of_row, minlength=len(cells))[::-1], kind="stable"
        )
        rarest_first = (len(cells) - 1 - by_frequency).tolist()
        spelling = {value.casefold(): value for cell in rarest_first for value in parts[cell]}
        values = [spelling[folded] for folded in sorted(spelling)]
    code_of = {value.casefold(): code for code, value in enumerate(values)}
    if slot.separator:
        parts = [list({value.casefold(): value for value in each}.values()) for each in parts]
    cell_codes = np.array([code_of[v.casefold()] for each in parts for v in each], np.int32)
    cell_starts = offsets(list(map(len, parts)))
    lengths = np.diff(cell_starts)[cell_of_row]
    row_codes = cell_codes[runs(cell_starts, cell_of_row)]
    row_of_entry = np.repeat(np.arange(len(cell_of_row), dtype=np.int32), lengths)
    return {
        **arrays,
        **pack(values),
        "row_starts": offsets(lengths),
        "row_codes": row_codes,
        "code_starts": offsets(np.bincount(row_codes, minlength=len(values))),
        "code_rows": row_of_entry[np.argsort(row_codes, kind="stable")],
    }
