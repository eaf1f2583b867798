"""Reading versioned documents, and writing results whole or not at all."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from iqa_tui.errors import IqaError

T = TypeVar("T")

MAX_DOCUMENT_BYTES = 64 * 2**20


def read_document(path: Path, shape: type[T], *, what: str, version: int = 1) -> T:
    """Read a TOML or JSON file whose `format` field is at most `version`."""
    try:
        if path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise IqaError(f"{path} is too large for a {what} (over 64 MB).")
        text = path.read_text(encoding="utf-8-sig")
        raw = (msgspec.toml if path.suffix.lower() == ".toml" else msgspec.json).decode(text)
        found = raw.get("format") if isinstance(raw, dict) else None
        if isinstance(found, int) and found > version:
            raise IqaError(
                f"{path} is a {what} in format {found}, and this iqa-tui reads up to {version}. "
                "Upgrade iqa-tui to open it."
            )
        return msgspec.convert(raw, shape, str_keys=True)
    except OSError as error:
        raise IqaError(f"Cannot read the {what} {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise IqaError(f"{path} is not UTF-8 text. Save the {what} as UTF-8.") from error
    except (msgspec.DecodeError, RecursionError) as error:
        raise IqaError(f"{path} is not a valid {what}: {error}") from error


@contextmanager
def writing(target: Path, *, force: bool = False, folder: bool = False) -> Iterator[Path]:
    """Yield a scratch path that becomes `target` only if the block finishes.

    A folder replaces only the entries of the same name, so `force` cannot wipe a user's files.
    """
    if target.exists() and target.is_dir() != folder:
        found, wanted = ("file", "folder") if folder else ("folder", "file")
        raise IqaError(f"{target} is a {found}, and a {wanted} is needed here.")
    if target.exists() and not force and (not folder or any(target.iterdir())):
        raise IqaError(f"{target} already exists. Choose another path, or add --force.")
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as scratch:
        draft = Path(scratch) / target.name
        if folder:
            draft.mkdir()
        yield draft
        if not (folder and target.exists()):
            draft.replace(target)
            return
        for entry in draft.iterdir():
            if (target / entry.name).is_dir():
                shutil.rmtree(target / entry.name)
            entry.replace(target / entry.name)
