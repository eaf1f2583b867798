"""Reading a user's table from any of the supported formats."""

import csv
import json
import re
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from iqa_tui.catalogue.importing.database import read_database
from iqa_tui.catalogue.importing.grid import MAX_COLUMNS, Grid, Table, gather
from iqa_tui.catalogue.importing.source import Source
from iqa_tui.errors import IqaError, unknown

MAX_BYTES = 2**30

_WINDOWS_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_MAX_NESTING = 3
_GAP = re.compile(r"\s*")


def read_table(source: Source) -> Table:
    try:
        with _reader(source)(source) as grid:
            return gather(grid)
    except OSError as error:
        raise IqaError(f"Cannot read {source.path}: {error.strerror}.") from error
    except RecursionError as error:
        raise IqaError(f"Cannot use {source.path.name}: it is nested too deeply.") from error
    except IqaError as error:
        if str(error)[0].isupper():
            raise
        raise IqaError(f"Cannot use {source.path.name}: {error}") from error


def _reader(source: Source) -> Callable[[Source], AbstractContextManager[Grid]]:
    if source.is_database:
        return read_database
    reader = _READERS.get(source.path.suffix.lower())
    if reader is None:
        raise IqaError(f"it is not an SQLite database or one of {', '.join(_READERS)}.")
    if source.query:
        raise IqaError("--query needs an SQLite database.")
    if source.table and reader not in (_read_workbook, _read_json):
        raise IqaError("--table needs a database, a workbook or JSON.")
    _check_bytes(source.path.stat().st_size)
    return reader


def _check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise IqaError(f"it is over the limit of {MAX_BYTES // 2**20:,} MB.")


def _text(source: Source) -> str:
    from charset_normalizer import from_path

    encodings = [source.encoding] if source.encoding else _WINDOWS_ENCODINGS
    found = from_path(source.path, cp_isolation=encodings, threshold=9, language_threshold=9)
    best = min(found, key=lambda each: each.encoding != "utf_8", default=None)
    if best is None or str(best).count("\0") > len(str(best)) / 10:
        raise IqaError(
            f"it is not text in {source.encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "Save it as UTF-8, or give its --encoding."
        )
    if not str(best) or str(best).isspace():
        raise IqaError("the file is empty.")
    return str(best).replace("\0", "")


@contextmanager
def _duckdb(sql: str, path: Path, *options: str, named: bool) -> Iterator[Grid]:
    import duckdb

    offline: dict[str, Any] = dict.fromkeys(
        ("autoinstall_known_extensions", "autoload_known_extensions"), False
    )
    # DuckDB reads a path as a pattern.
    literal = re.sub(r"([*?\[])", r"[\1]", str(path))
    try:
        with duckdb.connect(config=offline) as connection:
            connection.execute("SET enable_progress_bar = false")
            result = connection.execute(sql, [literal, *options])
            rows = (row for batch in iter(lambda: result.fetchmany(10_000), []) for row in batch)
            yield Grid(rows, [each[0] for each in result.description] if named else None)
    except duckdb.Error as error:
        said = " ".join(str(error).replace(str(path), "it").splitlines()[:3])
        if "sniffing" in said or "unterminated quote" in said:
            said = "its rows do not form a table. Look for a quotation mark that is never closed."
        raise IqaError(f"it cannot be read: {said[:300]}") from error


@contextmanager
def _read_delimited(source: Source) -> Iterator[Grid]:
    text = _text(source).replace("\r\n", "\n").replace("\r", "\n")
    top = text[:60_000].split("\n")[:200]
    delimiter = max("\t,;|", key=lambda each: _regularity(top, each))
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch) / "table.csv"
        copy.write_bytes(text.encode() + b"\n")
        del text
        sql = """FROM read_csv(?, delim = ?, header = false, all_varchar = true, skip = 0,
                 comment = '', null_padding = true, parallel = false, sample_size = -1)"""
        with _duckdb(sql, copy, delimiter, named=False) as grid:
            yield grid


def _regularity(lines: list[str], delimiter: str) -> tuple[int, int]:
    """How many lines split into the usual number of cells. DuckDB's own guess at the delimiter
    is thrown by a title or a `sep=` line above the header."""
    widths = Counter(len(row) for row in csv.reader(lines, delimiter=delimiter) if len(row) > 1)
    return max(((times, width) for width, times in widths.items()), default=(0, 0))


def _read_parquet(source: Source) -> AbstractContextManager[Grid]:
    return _duckdb("FROM read_parquet(?, hive_partitioning = false)", source.path, named=True)


@contextmanager
def _read_workbook(source: Source) -> Iterator[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if zipfile.is_zipfile(source.path):
            with zipfile.ZipFile(source.path) as archive:
                _check_bytes(sum(entry.file_size for entry in archive.infolist()))
        with CalamineWorkbook.from_path(source.path) as book:
            names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            if source.table:
                names = [_pick("sheet", source.table, book.sheet_names)]
            # The largest sheet, as a cover or a page of notes often comes first.
            sheet = max(map(book.get_sheet_by_name, names), key=lambda each: each.height)
            yield Grid(iter(sheet.iter_rows() if sheet.height else ()))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise IqaError(f"it is not a workbook that can be read ({error}).") from error


def _pick(kind: str, name: str, names: Sequence[str]) -> str:
    for each in names:
        if each.casefold() == name.casefold():
            return each
    raise unknown(kind, name, names)


@contextmanager
def _read_json(source: Source) -> Iterator[Grid]:
    """JSON and JSON Lines. Numbers are kept as the text that was written."""
    documents = _documents(_text(source))
    first, second = next(documents), next(documents, None)
    if second is None:
        records = iter(_records(first, source.table))
    else:
        records = (each for some in ((first, second), documents) for each in some)
    header: list[str] = []
    places: dict[str, int] = {}

    def rows() -> Iterator[list[object]]:
        for number, record in enumerate(records, 1):
            if not isinstance(record, dict):
                raise IqaError(f"record {number:,} is not an object with named fields.")
            row: list[object] = [""] * len(header)
            for name, cell in _fields(record):
                if name not in places:
                    if len(header) == MAX_COLUMNS:
                        raise IqaError(f"its records have over {MAX_COLUMNS} different fields.")
                    places[name] = len(header)
                    header.append(name)
                    row.append("")
                row[places[name]] = cell
            yield row

    yield Grid(rows(), header)


def _documents(text: str) -> Iterator[object]:
    decoder = json.JSONDecoder(parse_int=sys.intern, parse_float=str, strict=False)
    place = len(text) - len(text.lstrip())
    while place < len(text):
        try:
            document, place = decoder.raw_decode(text, place)
        except json.JSONDecodeError as error:
            raise IqaError(f"it is not valid JSON. {error}.") from error
        place = gap.end() if (gap := _GAP.match(text, place)) else place
        yield document


def _records(document: object, key: str | None) -> list[object]:
    """The records of a list, of an object's longest list, or of an object keyed by id."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        raise IqaError("it holds no list of records.")
    if key:
        return _records(document[_pick("field", key, list(document))], None)
    values = list(document.values())
    lists = [each for each in values if isinstance(each, list) and each and type(each[0]) is dict]
    if lists:
        return max(lists, key=len)
    if all(isinstance(each, list) for each in values) and len(set(map(len, values))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(each, dict) for each in values):
        if len(values) == 1:
            return _records(values[0], None)
        if "0" in values[0]:  # pandas writes each column as an object keyed by row.
            return [{name: cells.get(row) for name, cells in document.items()} for row in values[0]]
        return [{"key": name} | record for name, record in document.items()]
    return [document]


def _fields(record: dict[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, cell in record.items():
        if type(cell) is dict and prefix.count(".") < _MAX_NESTING:
            yield from _fields(cell, f"{prefix}{name}.")
        else:
            yield prefix + name, cell


_READERS: dict[str, Callable[[Source], AbstractContextManager[Grid]]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), _read_delimited),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), _read_json),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), _read_workbook),
    ".parquet": _read_parquet,
}
