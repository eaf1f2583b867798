"""A domain's rows, and searches over them."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iqa_tui.catalogue.arrays import Arrays, Ints, Strings, nested, pack, part
from iqa_tui.catalogue.column import Column, encode_column
from iqa_tui.catalogue.settings import SlotSettings
from iqa_tui.dialogue.state import Search

Rows = Ints
"""Row numbers in ascending order. They may be a view of the catalogue: do not write to them."""

_GLANCE = 64


class Cells(NamedTuple):
    """A column as its distinct cells, and each row's place among them."""

    distinct: Sequence[str]
    of_row: Ints

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Cells":
        places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
        return cls(list(places), np.fromiter(map(places.__getitem__, cells), np.int32, len(cells)))

    def keeping(self, rows: NDArray[np.bool_]) -> "Cells":
        return Cells(self.distinct, self.of_row[rows])


class Catalogue:
    """A table that is read only. It holds nothing but arrays, so it can be mapped from a file."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.columns = tuple(Strings(part("header", arrays)))
        self.fingerprint = arrays["digest"].tobytes().hex()
        self.size = len(arrays["cells/0/of_row"])
        self.cells = {
            name: Cells(Strings(part(f"cells/{place}", arrays)), arrays[f"cells/{place}/of_row"])
            for place, name in enumerate(self.columns)
        }
        self._slots = {
            name: Column(found)
            for place, name in enumerate(self.columns)
            if (found := part(f"slot/{place}", arrays))
        }
        self._all = np.arange(self.size, dtype=np.int32)
        self._all.flags.writeable = False

    @classmethod
    def build(
        cls, columns: Mapping[str, Sequence[str] | Cells], slots: Mapping[str, SlotSettings]
    ) -> "Catalogue":
        """Encode a table given as each column's cells."""
        arrays = nested("header", pack(list(columns)))
        for place, (name, cells) in enumerate(columns.items()):
            distinct, of_row = cells if isinstance(cells, Cells) else Cells.of(cells)
            arrays |= nested(f"cells/{place}", pack(distinct) | {"of_row": of_row})
            if name in slots:
                encoded = encode_column(distinct, of_row, slots[name])
                arrays |= nested(f"slot/{place}", encoded)
        digest = hashlib.sha256()
        for array in arrays.values():
            digest.update(array.data)
            array.flags.writeable = False
        return cls(arrays | {"digest": np.frombuffer(digest.digest()[:8], np.uint8)})

    def column(self, slot: str) -> Column:
        return self._slots[slot]

    def values(self, slot: str) -> Sequence[str]:
        return self._slots[slot].values

    def row(self, row: int) -> dict[str, str]:
        """A row's cells as they were written."""
        return {name: cells[of_row[row]] for name, (cells, of_row) in self.cells.items()}

    def cell(self, row: int, slot: str) -> tuple[str, ...]:
        """A row's values for a slot, in the spelling that `select` takes."""
        column = self._slots[slot]
        codes = column.row_codes[column.row_starts[row] : column.row_starts[row + 1]]
        return tuple(column.values[code] for code in codes.tolist())

    def select(self, wanted: Mapping[str, str], unwanted: Iterable[tuple[str, str]] = ()) -> Rows:
        """The rows that have every wanted value and no unwanted one."""
        having = sorted((self._slots[slot].rows(value) for slot, value in wanted.items()), key=len)
        rows = having[0] if having else self._all
        for others in having[1:]:
            rows = rows[self.among(rows, others)]
        for slot, value in unwanted:
            rows = rows[~self.among(rows, self._slots[slot].rows(value))]
        return rows

    def hits(self, search: Search) -> Rows:
        """The rows that a search still allows."""
        rows = self.select(search.wanted, search.unwanted)
        if search.rejected:
            rows = rows[~self.among(rows, np.sort(search.rejected))]
        return rows

    def varies(self, slot: str, rows: Rows) -> bool:
        """Whether some answer about this slot would keep some of these rows and not others."""
        # A glance nearly always settles it, however many rows there are.
        if len(rows) > _GLANCE and self.varies(slot, rows[:: len(rows) // _GLANCE + 1]):
            return True
        codes = self._slots[slot].codes_in(rows)
        return len(np.unique(codes)) * len(rows) != len(codes)

    def common(self, slot: str, rows: Rows, n: int) -> list[str]:
        """The slot's most frequent values among these rows."""
        column = self._slots[slot]
        counts = np.bincount(column.codes_in(rows))
        present = np.flatnonzero(counts)
        best = present[np.argsort(-counts[present], kind="stable")[:n]]
        return [column.values[code] for code in best.tolist()]

    def among(self, rows: Ints, others: Rows) -> NDArray[np.bool_]:
        """Whether each of these rows is one of the others."""
        if len(rows) * 20 < len(others):
            found: Ints = others.take(others.searchsorted(rows.astype(others.dtype)), mode="clip")
            return np.equal(found, rows)
        marked = np.zeros(self.size, bool)
        marked[others] = True
        return marked.take(rows)
