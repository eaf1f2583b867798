import sys
import textwrap
from itertools import count

import pytest

_numbers = count()


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """Write a module in the current folder, and return the name of its class `Mine`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def write(source):
        module = f"mine{next(_numbers)}"
        (tmp_path / f"{module}.py").write_text(textwrap.dedent(source), encoding="utf-8")
        sys.path_importer_cache.pop(str(tmp_path), None)
        return f"{module}:Mine"

    return write
