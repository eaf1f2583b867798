import pytest
from click.testing import CliRunner
from hypothesis import settings

from iqa_tui.cli.main import cli

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty data folder for every test."""
    monkeypatch.setenv("IQA_TUI_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def run():
    """Run `iqa-tui` with these arguments. It must succeed, or with `fails=True` fail cleanly."""

    def invoke(*arguments, input=None, fails=False):
        result = CliRunner().invoke(cli, [str(a) for a in arguments], input, catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return invoke
