"""An added domain's stored copy of its table, with the indexes, in one file that is mapped.

The file is a line of JSON that lists the arrays, then their bytes. It holds every cell, so the
domain outlives its source. Its name follows its content, because Windows cannot replace a file
that another process has mapped.
"""

import hashlib
import logging
import mmap
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from iqa_tui.catalogue.arrays import Arrays, nested, part
from iqa_tui.catalogue.importing.source import Source
from iqa_tui.catalogue.lexicon import Lexicon, Slots, index_values
from iqa_tui.catalogue.settings import SETTINGS_FILE, Settings
from iqa_tui.catalogue.table import Catalogue, Cells
from iqa_tui.errors import IqaError
from iqa_tui.files import writing

FORMAT = 1
INDEXING = 3
"""Raise this when words or values are indexed differently, so that stored indexes are rebuilt."""

_PATTERN = "table-*.index"
_ALIGNMENT = 64
_SLOW_ROWS = 50_000

_log = logging.getLogger(__name__)


class _Version(Struct):
    format: int


class _Header(_Version):
    stamp: str | None
    recipe: str
    arrays: dict[str, tuple[str, int, int]]
    """Each one's type, length, and offset from the end of the header."""


class Snapshot(NamedTuple):
    catalogue: Catalogue
    lexicon: Lexicon
    stamp: str | None
    """The state of the source that the rows came from."""
    recipe: str
    """The settings that the indexes depend on."""

    @classmethod
    def build(
        cls,
        columns: Mapping[str, Cells],
        settings: Settings,
        stamp: str | None,
        report: Callable[[str, float], None] = lambda stage, fraction: None,
    ) -> "Snapshot":
        report("encoding columns", 0.3)
        catalogue = Catalogue.build(columns, settings.slots)
        slots = Slots(catalogue, settings)
        lexicon = index_values(slots, lambda done: report("indexing values", 0.45 + 0.45 * done))
        return cls(catalogue, lexicon, stamp, _recipe(settings))

    def save(self, folder: Path) -> Path:
        arrays = nested("table", self.catalogue.arrays) | nested("lexicon", self.lexicon.arrays)
        listed, offset = {}, 0
        for name, array in arrays.items():
            listed[name] = array.dtype.str, len(array), offset
            offset += array.nbytes + -array.nbytes % _ALIGNMENT
        header = msgspec.json.encode(_Header(FORMAT, self.stamp, self.recipe, listed))
        path = folder / _PATTERN.replace("*", hashlib.sha256(header).hexdigest()[:12])
        with writing(path, force=True) as draft, draft.open("wb") as file:
            file.write(header + b" " * (-(len(header) + 1) % _ALIGNMENT) + b"\n")
            for array in arrays.values():
                file.write(array.data)
                file.write(bytes(-array.nbytes % _ALIGNMENT))
        return path

    @classmethod
    def open(cls, path: Path) -> "Snapshot | None":
        """None if the file is damaged or gone."""
        try:
            with path.open("rb") as file:
                line = file.readline(2**22)
                if (found := msgspec.json.decode(line, type=_Version).format) > FORMAT:
                    raise IqaError(
                        f"{path} is a table index in format {found}, and this iqa-tui reads up "
                        f"to {FORMAT}. Upgrade iqa-tui to open it."
                    )
                header = msgspec.json.decode(line, type=_Header)
                mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            arrays: Arrays = {
                name: np.frombuffer(mapped, kind, length, len(line) + offset)
                for name, (kind, length, offset) in header.arrays.items()
            }
            catalogue, lexicon = Catalogue(part("table", arrays)), Lexicon(part("lexicon", arrays))
        except (OSError, ValueError, KeyError, TypeError, msgspec.DecodeError):
            return None
        return cls(catalogue, lexicon, header.stamp, header.recipe)


def _recipe(settings: Settings) -> str:
    slots = sorted((name, slot.kind, slot.separator) for name, slot in settings.slots.items())
    return repr((INDEXING, settings.name_slot, slots))


def prune(folder: Path, keep: str) -> None:
    for path in folder.glob(_PATTERN):
        if path.name != keep:
            with suppress(OSError):  # Still mapped, on Windows: a later start removes it.
                path.unlink()


def current_snapshot(folder: Path, settings: Settings) -> tuple[Snapshot, str | None]:
    """The snapshot for these settings, rebuilt if need be, and a notice if its rows are old."""
    source = Source.of(folder, settings)
    stamp = source.stamp()
    paths = sorted(folder.glob(_PATTERN), key=lambda path: -path.stat().st_mtime_ns)
    stored = next(filter(None, map(Snapshot.open, paths)), None)
    columns: Mapping[str, Cells] | None = None
    notice = None
    if stored is None or stored.stamp != stamp:
        try:
            columns = _read_again(source, stamp, folder, settings)
        except IqaError as error:
            if stored is None:
                raise
            notice = f"{error} The domain {folder.name!r} keeps the rows that it had."
            _log.warning(notice)
    if stored and columns is None:
        _check_columns(stored.catalogue.cells, folder, settings)
        if stored.recipe == _recipe(settings):
            return stored, notice
        columns, stamp = stored.catalogue.cells, stored.stamp
    assert columns is not None
    if (rows := len(columns[settings.name_slot].of_row)) > _SLOW_ROWS:
        _log.warning("Indexing the %s rows of %r again, after a change.", f"{rows:,}", folder.name)
    fresh = Snapshot.build(columns, settings, stamp)
    with suppress(OSError):  # A full or read-only folder costs only the time to index again.
        saved = fresh.save(folder)
        prune(folder, keep=saved.name)
        fresh = Snapshot.open(saved) or fresh
    return fresh, notice


def _read_again(
    source: Source, stamp: str | None, folder: Path, settings: Settings
) -> Mapping[str, Cells]:
    if stamp is None:
        raise IqaError(f"{source.path} is gone: set `table` in {folder / SETTINGS_FILE}.")
    from iqa_tui.catalogue.importing.readers import read_table

    columns = read_table(source).columns
    _check_columns(columns, folder, settings)
    return columns


def _check_columns(columns: Mapping[str, Cells], folder: Path, settings: Settings) -> None:
    for name in (*settings.slots, settings.name_slot, *settings.show):
        if name not in columns:
            raise IqaError(
                f"{folder / SETTINGS_FILE} names the column {name!r}, but the table's columns "
                f"are: {', '.join(columns)}."
            )
