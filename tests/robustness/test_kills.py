"""A handful of the kills that `python -m benchmarks kills` makes."""

import subprocess
import sys

import pytest

from benchmarks.kills import KILLS, kill_repeatedly
from iqa_tui.files import writing
from tests.robustness.processes import posix

pytestmark = posix


@pytest.mark.parametrize("name", KILLS)
def test_a_kill_loses_nothing_and_the_command_works_again(tmp_path, name):
    (work := tmp_path / "work").mkdir()
    assert list(kill_repeatedly(name, work, 1 if "train" in name else 2)) == []


def test_a_killed_writers_draft_is_cleared_and_a_live_ones_is_not(tmp_path):
    script = (
        "import pathlib, sys; from iqa_tui.files import writing\n"
        "with writing(pathlib.Path(sys.argv[1])) as draft:\n"
        "    draft.write_text('private'); print(flush=True); input()"
    )
    command = [sys.executable, "-c", script, tmp_path / "theirs"]

    def write():
        with writing(tmp_path / "ours", force=True) as draft:
            draft.touch()
        return [each.read_text() for each in tmp_path.rglob("theirs")]

    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        assert write() == ["private"]
        other.kill()
    assert write() == []
    assert [each.name for each in tmp_path.iterdir()] == ["ours"]


def test_results_that_belong_together_appear_together_or_not_at_all(tmp_path):
    def write(fail):
        with writing(tmp_path / "data") as data:
            with writing(tmp_path / "card") as card:
                card.touch()
            assert not (tmp_path / "card").exists()
            if fail:
                raise KeyboardInterrupt
            data.touch()

    with pytest.raises(KeyboardInterrupt):
        write(fail=True)
    assert not list(tmp_path.iterdir())
    write(fail=False)
    assert {each.name for each in tmp_path.iterdir()} == {"card", "data"}
